"""What the commands print for people to read, put together from views and shared parts."""
