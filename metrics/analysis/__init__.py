"""What the numbers mean. Each analysis returns plain records and draws nothing."""
