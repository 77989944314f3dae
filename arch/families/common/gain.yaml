# What tuning could give. The constants were fitted to recorded profiles: docs/use/gains.md has their error.

efficiency: 0.8     # the share of a peak that a well-tuned kernel reaches
launch_ns: 3000     # the least time that any kernel takes
least_speedup: 1.15 # a smaller estimate is within the method's error

# A family's formulas, in order. Each may name those above it, the constants as gain.NAME, what a rule may name,
# and finding.RULE, which is 1 where that rule holds. gain.floor and gain.target are the results,
# with gain.packed_target for a kernel whose FMAs may be packed.
formulas: {}

# The first that holds is the reason why a kernel has no figure.
declines:
  - {when: "1", reason: this chip's counters do not give its arithmetic and bytes}
