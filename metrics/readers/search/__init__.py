"""What every reader needs to find its profiles."""
