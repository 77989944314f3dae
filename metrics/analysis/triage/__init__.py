"""What limits each kernel, and what could be gained."""
