"""The Textual explorer. `app` starts without polars; the engine loads behind the first frame."""
