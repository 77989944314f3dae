"""What moved between a baseline and a newer run."""
