"""The third stage: decides which files make a run, and which are its ranks and passes."""
