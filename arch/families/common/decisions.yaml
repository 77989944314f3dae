# The decisions that lead to a kernel's cause. docs/reference/findings.md explains the fields.

decisions:
  start:
    - {when: not known(ns), cause: unknown, why: no call has a duration, advice: Record it again with timestamps.}
    - {ask: timing}
    - {when: ns < 10000, cause: launch}
    - {ask: counters}
    - {ask: signs, likely: true}
    - {cause: unknown}
  # A family fills these in.
  timing: []
  counters: []
  # What little data shows, where the counters have no answer.
  signs:
    - {when: launch.few_workgroups and not name.fixed_launch, cause: small-grid, evidence: [launch.workgroups_per_cu]}
