"""The process around a command: limits, signals and the terminal."""
