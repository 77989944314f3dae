"""The synthetic MI300X profile behind --demo, generated in memory."""
