"""From wide and long tables to counters, and from several passes to one run."""
