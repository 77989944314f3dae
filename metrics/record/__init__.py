"""Keeps the folder of a recording, and checks what each step wrote there."""
