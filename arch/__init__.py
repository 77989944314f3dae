"""What the hardware is: devices, counter blocks and the metric catalogue."""
