# A metric file of version 1. Never edit this file: a new version gets a new one.
version: 1
quantities:
  my_lookups: TCC_HIT_sum + TCC_MISS_sum
metrics:
  my.miss_share:
    name: L2 miss share
    formula: 100 * TCC_MISS_sum / my_lookups
    unit: "%"
    peak: 100
    better: lower
    about: Lookups that had to go to memory.
block: {id: 50, title: My solver}
tables:
  1:
    title: Cache behaviour
    rows: [my.miss_share, l2.hit_rate]
sets:
  my_cache:
    title: Cache check
    metrics: [my.miss_share]
rules:
  streaming:
    title: Streams through the L2
    when: bound.hbm and my.miss_share > 70
    evidence: [my.miss_share]
    advice: Fuse it with the kernel that reads its output.
