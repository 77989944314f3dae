"""What the keys do. `shell` and `table` give the action for each id of `keys.KEYS`."""
