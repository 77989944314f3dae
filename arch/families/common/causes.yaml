# What each cause says and advises. docs/reference/findings.md explains the fields.

causes:
  outlier:
    limit: a few slow calls
    says: A few calls take most of the time
    advice: A slow first call is usually page faults or loading, so warm up or prefetch. Otherwise profile again.
  launch:
    limit: too short
    says: The kernel is over almost as soon as it has launched
    evidence: [kernel.time]
    advice: Fuse it with a neighbour, or batch its calls.
  small-grid:
    limit: grid too small
    says: The grid is too small to keep the GPU busy
    advice: Launch more waves, spread evenly over the CUs.
  unknown:
    limit: unknown
    says: The cause is unknown
    advice: Record its counters.
