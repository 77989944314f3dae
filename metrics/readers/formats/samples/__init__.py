"""PC samples: a profile of their own, or a table of the profile that they lie beside."""
