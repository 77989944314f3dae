"""Progress and files, which every layer of the engine uses."""
