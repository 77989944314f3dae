"""What the keys do. `keys.KEYS` names each function, which takes the app or the session."""
