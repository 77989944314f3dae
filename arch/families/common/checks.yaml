# What the checks of the records go by. docs/reference/inputs.md says what each detects.

# An outlier call takes this many times, and this much longer than, the usual call of its launch and its work.
outliers:
  times: 5
  longer_ns: 100000
  work: [SQ_INSTS, SQ_INSTS_VALU]  # the first that the profile has
  work_step: 1.5                   # instruction counts within this factor are similar

# A duration is false if it is this many times the span from DispatchNs to CompleteNs, and this much longer.
window: {times: 1.1, longer_ns: 10000}

# No program ends, starts again and launches a kernel in less.
restart_ns: 100000000

# No dispatch reaches a count of this many times the cycles of its duration plus this allowance. The
# profiler's own work adds about 0.1 ms of cycles to a dispatch.
reach: {times: 4, longer_ns: 500000}
# A duration is doubted if it is this many times that of its cycles, and this much longer. An idle clock,
# or a count from one XCD alone, explains less.
idle: {times: 100, longer_ns: 10000000}
clock: GRBM_GUI_ACTIVE
# What a counter can add in a cycle: a fact of the device.
per_cycle: {GRBM_GUI_ACTIVE: xcds, GRBM_COUNT: xcds}
# Stand-ins for an unknown device, and a limit per nanosecond for all other counters.
most: {ghz: 3, xcds: 8, ses: 32, cus: 304, l2_channels: 128, events_per_ns: 100000000}
waves: SQ_WAVES
# No count of waves is this many times those of the grid, and this many more. Replays, and waves that
# were saved and restored, explain less.
beyond_grid: {times: 64, more: 1000000}

# A count contradicts the sum that must hold it if it is this many times that sum, and this many more. The two may
# be from different passes, whose work differs by less. A family lists its `totals`.
beyond_total: {times: 16, more: 1000000}
