"""What can be said about metrics, sets and rules without a profile."""
