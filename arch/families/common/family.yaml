# What holds for any GPU. A chip that no family declares gets this folder alone.

# What each choice of -n divides by.
normalizations:
  per_kernel: "1"
  per_wave: SQ_WAVES
  per_cycle: GRBM_GUI_ACTIVE / xcds
  per_second: ns / 1e9

# What a plan collects when only times and launch sizes are wanted, since they come with any counter.
any_counter: SQ_WAVES

# The events whose channels any family's verdicts read. They are loaded with the totals, before the chip is known.
verdict_channels: [TCC_REQ]
