"""The chip families: a folder of YAML for each, and the code that loads them."""
