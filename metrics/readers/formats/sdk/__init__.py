"""What rocprofv3's dispatches and its PC samples share: file names, agents and JSON."""
