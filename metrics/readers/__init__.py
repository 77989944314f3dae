"""One reader per file layout. Each yields the same `RankData`."""
