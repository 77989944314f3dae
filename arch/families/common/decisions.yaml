# The decisions that lead to a kernel's cause. docs/reference/findings.md explains the fields.

decisions:
  start:
    - {when: not known(ns), cause: unknown, why: no call has a duration, advice: Record it again with timestamps.}
    - {ask: timing}
    - {when: ns < 10000, cause: launch}
    - {ask: counters}
    - {cause: unknown}
  # A family fills these in.
  timing: []
  counters: []
