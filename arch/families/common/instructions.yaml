# How instructions are told apart and judged. docs/reference/code.md has the definitions.

# By mnemonic. The first pattern that fits counts.
classes:
  wait: {pattern: ^s_wait, title: waits}
  barrier: {pattern: ^s_barrier, title: barriers}
  nop: {pattern: ^s_(nop|delay_alu), title: padding}
  sleep: {pattern: ^s_(sleep|monitor_sleep|sethalt), title: sleeping}
  end: {pattern: ^s_endpgm, title: ending}
  branch: {pattern: ^s_(c?branch|set_?pc|swap_?pc|call), title: branches}
  smem: {pattern: ^s_(load|store|buffer_|scratch_|dcache|atomic|memtime|memrealtime), title: scalar memory}
  salu: {pattern: ^s_, title: scalar ALU}
  matrix: {pattern: ^v_(mfma|smfmac|wmma|swmmac), title: matrix}
  valu: {pattern: ^v_, title: vector ALU}
  lds: {pattern: ^ds_, title: LDS}
  scratch: {pattern: ^scratch_, title: scratch}
  vmem: {pattern: ^(t?buffer|global|flat|image|cluster|tensor)_, title: vector memory}
  other: {pattern: "", title: other}

patterns:
  load: ^\w+_(load|read|sample)
  narrow: ^\w+_load_(\w*byte|\w*short|dword|\w*[biu](8|16|32))(_d16\w*)?\b
  # Before gfx942, spills are buffer accesses. A called function's are relative to its stack or frame pointer.
  spill: ^scratch_|^buffer_(load|store)_dword \S+ off, s\[0:3\], s3[2-4]\b|Folded (Spill|Reload)
  # A kernel's own look like any access at a constant offset. They count where a slot is stored and later loaded.
  slot: '^buffer_(?:load|store)_dword \S+ off, (s\[\d+:\d+\], \w+(?: offset:\d+)?)$'
  # The decoder gives these no hits, however often they ran.
  uncounted: ^(s_(delay_|clause|wait_alu|wait_dep|waitcnt_depctr|set_vgpr)|buffer_nop)
  # A wait that leaves no load on its way.
  drain: vmcnt\(0\)|(load|async|tensor)cnt\w* (0x)?0$
  # While one of these is on its way, a queue can retire in any order.
  unordered: ^(flat_|s_(buffer_|scratch_)?(load|store))

# Which instructions join which counter's queue. The first dialect whose sign is in the code counts.
# An instruction that joins a queue under `apart` joins no other.
dialects:
  - sign: ^s_wait_\w+cnt
    queues:
      loadcnt: ^(t?buffer|global|scratch|flat|image|cluster)_(load|inv|atomic.*RETURN)
      storecnt: ^(t?buffer|global|scratch|flat|image)_(store|wb|atomic)
      dscnt: ^(ds|flat)_
      kmcnt: ^s_(sendmsg|load|buffer_load)
      samplecnt: ^image_(sample|gather)
      bvhcnt: ^image_bvh
    apart:
      asynccnt: ^(global|cluster)_(load|store)_async|^ds_atomic_async
      tensorcnt: ^tensor_(load|store)
  - sign: ^(s_waitcnt_vscnt|s_delay_alu|s_clause|s_inst_prefetch|buffer_gl[01]_inv)
    queues:
      vmcnt: ^(t?buffer|global|scratch|flat|image)_(load|sample|atomic.*glc)
      vscnt: ^(t?buffer|global|scratch|flat|image)_(store|atomic)
      lgkmcnt: ^(ds_|flat_|s_(sendmsg|load|buffer_load))
  - sign: ""
    queues:
      vmcnt: ^(t?buffer|global|scratch|flat|image)_
      lgkmcnt: ^(ds_|flat_|s_(sendmsg|load|store|buffer_load))

# The cycles for which a matrix instruction holds its pipe: its FLOPs over the pipe's peak rate.
# Those that differ between chips under one name are left out, so the pipe's share is unknown with them.
pipe_cycles:
  ^v_mfma_\w32_16x16x(16|32)_(bf16|f16)\b: 16
  ^v_mfma_\w32_32x32x(8|16)_(bf16|f16)\b: 32
  ^v_mfma_\w32_16x16x(32|64)_(i8|[bf][fp]8_): 16
  ^v_mfma_\w32_32x32x(16|32)_(i8|[bf][fp]8_): 32
  ^v_mfma_f32_16x16x(16f16|16bf16_1k|4_?f32)\b: 32
  ^v_mfma_f32_32x32x(8f16|8bf16_1k|2_?f32)\b: 64

# The counter of each class's instructions. VALU includes the matrix ones.
counted:
  SQ_INSTS_VALU: [valu, matrix]
  SQ_INSTS_MFMA: [matrix]
  SQ_INSTS_LDS: [lds]
  SQ_INSTS_VMEM: [vmem, scratch]
other_build_ratio: 1.25
# One wait must take this share, in percent, to be singled out; and its load be this near to be "right before" it.
notable_pct: 5
near_instructions: 8

# Shares are percent of the waves' time. A finding points at the instructions of its first piece of evidence.
measures:
  code.memory_waits: {name: Waiting for vector memory, unit: "%"}
  code.early_waits: {name: Waits right after their load, unit: "%"}
  code.drains: {name: Waits for every load in a loop, unit: "%"}
  code.spills: {name: Spills and the waits for them, unit: "%"}
  code.spill_instructions: {name: The spill instructions alone, unit: "%"}
  code.memory_stalls: {name: Stalls on vector memory instructions, unit: "%"}
  code.narrow: {name: Narrow loads and the waits for them, unit: "%"}
  code.narrow_loads: {name: Loads of at most 4 bytes, unit: "%"}
  code.narrow_bytes: {name: Their mean width, unit: bytes}
  code.lds: {name: LDS stalls and waits, unit: "%"}
  code.barriers: {name: Barriers, unit: "%"}
  code.late_wave: {name: The late wave's longest wait, unit: "%"}
  code.imbalance: {name: "Barrier time, most over least", unit: ×}
  code.sleep: {name: Sleeping, unit: "%"}
  code.memory_use: {name: Memory bandwidth by the counters, unit: "%"}
  code.memory: {name: Waits and stalls on vector memory, unit: "%"}
  code.padding: {name: Hazard padding, unit: "%"}
  code.outside_loops: {name: Outside the loops, unit: "%"}
  code.trips: {name: Trips of the costliest loop}
  code.besides_matrix: {name: The matrix loop's largest other class, unit: "%"}
  code.matrix_pipe: {name: Matrix pipe busy, unit: "%"}
  code.least_matrix_pipe: {name: Matrix pipe busy with one wave, unit: "%"}
  code.valu: {name: Vector ALU instructions, unit: "%"}
  code.valu_pipe: {name: Vector ALU busy, unit: "%"}

# A wait's time counts in one finding alone, the first of those whose stake is among these.
exclusive: [code.spills, code.narrow, code.memory_waits, code.early_waits, code.drains, code.lds]
# Where one of these loses its waits, its advice joins the finding that took them.
still_advised: [spills, narrow-loads, drained-prefetch]

# The metrics for code.memory_use. The first that has a value counts.
memory_use: [running.hbm, hbm.utilization]
# Where the counters show memory near its peak, waves must wait for it, and these rules do not apply.
normal_at_peak: [narrow-loads, memory-latency, early-wait, drained-prefetch, memory-queue]

# What a rule advises instead where its costliest instruction is in no loop.
advice_outside_loops:
  memory-latency: Issue these loads earlier, or give each thread several to have in flight at once. If the counters
    show memory at its bandwidth, only moving fewer bytes helps.
  early-wait: Put independent work between the load and its first use.

# Stalls are no fault while a pipe is saturated, so then there are no findings. Without the folder's
# occupancy.json the pipes are unknown, and two waves to a SIMD are assumed for this test alone.
saturated: largest(code.matrix_pipe, 0) >= 60 or largest(code.valu_pipe, 0) >= 70 or code.valu >= 60
  or (largest(code.matrix_pipe, -1) < 0 and largest(code.least_matrix_pipe, 0) >= 30)

# As in rules.yaml.
rules:
  spills:
    title: Registers spill to memory
    limit: register spills
    explains: [spills]
    when: code.spills >= 5
    stake: code.spills
    warns: "1"
    evidence: [code.spills, code.spill_instructions]
    advice: Each reload waits for memory, and other waves then wait at the barriers. Keep fewer values alive (a smaller
      tile, less unrolling or prefetching), or allow more registers with __launch_bounds__. Index no private array by a variable.

  memory-peak:
    title: Waiting is normal, as memory is near its peak
    limit: memory bandwidth
    explains: [hbm]
    when: code.memory_use >= 60 and code.memory > 0
    evidence: [code.memory, code.memory_use]
    advice: Loading earlier would only move the wait. Move fewer bytes, by fusing kernels or with narrower types.

  narrow-loads:
    title: Loads are narrow
    limit: narrow loads
    explains: [l1]
    when: code.narrow >= 10 and code.narrow_loads > 50
    stake: code.narrow
    warns: code.narrow_bytes < 4 or code.narrow_loads > 90
    evidence: [code.narrow, code.narrow_loads, code.narrow_bytes]
    advice: Let each thread load 16 aligned bytes at once (float4, or 8 halves). In PyTorch, contiguous inputs of one
      type and shape get the vectorized kernel.

  memory-latency:
    title: Waves wait for memory
    limit: memory latency
    explains: [memory-latency]
    when: code.memory_waits >= 25
    stake: code.memory_waits
    warns: "1"
    evidence: [code.memory_waits]
    advice: Issue these loads an iteration earlier, so that other work hides them. If the counters show
      memory at its bandwidth, only moving fewer bytes helps.

  early-wait:
    title: A wait comes right after its load
    limit: memory latency
    explains: [memory-latency]
    when: code.early_waits > 0
    stake: code.early_waits
    warns: "1"
    evidence: [code.early_waits]
    advice: Put independent work between the load and its first use, or load the next iteration's value in this one.

  drained-prefetch:
    title: The loop waits for all of its loads at once
    limit: memory latency
    explains: [memory-latency]
    when: code.drains > 0
    stake: code.drains
    warns: "1"
    evidence: [code.drains]
    advice: Nothing stays in flight past this wait. Use a second buffer, so that only the older loads are needed here.

  memory-queue:
    title: The memory queue is full
    limit: memory queue
    when: code.memory_stalls >= 20
    stake: code.memory_stalls
    # Narrow loads fill it, and are then what to change.
    warns: code.narrow < code.memory_stalls / 2 or code.narrow_loads <= 50
    evidence: [code.memory_stalls]
    advice: More waves will not help. Issue fewer and wider accesses, with neighbouring lanes on neighbouring addresses.

  lds-pressure:
    title: LDS holds waves up
    limit: LDS latency
    explains: [lds-latency]
    when: code.lds >= 25
    stake: code.lds
    warns: "1"
    evidence: [code.lds]
    advice: Use wider LDS accesses, keep reused values in registers, or read further ahead. Only counters can prove
      bank conflicts.

  barrier-imbalance:
    title: Waves wait at barriers for a late one
    limit: barriers
    when: code.barriers >= 15 and code.imbalance >= 2
    stake: code.barriers
    warns: "1"
    evidence: [code.late_wave, code.barriers, code.imbalance]
    advice: The barrier is not the fault. Shorten what the late wave waits for, or share the work more evenly.

  hazard-padding:
    title: Hazards are padded with s_nop
    limit: hazard padding
    when: code.padding >= 5
    stake: code.padding
    warns: code.padding >= 10
    evidence: [code.padding]
    advice: A result is used too soon after it is made. Interleave independent work, such as a second accumulator.

  sleeping:
    title: Waves sleep
    limit: sleeping
    when: code.sleep >= 25
    stake: code.sleep
    warns: "1"
    evidence: [code.sleep]
    advice: They most likely poll a flag or a lock. Look at what they wait for, such as another workgroup, GPU or the host.

  short-waves:
    title: Waves spend most of their time outside the loop
    limit: short waves
    when: code.outside_loops >= 50 and code.trips >= 4
    stake: code.outside_loops
    evidence: [code.outside_loops, code.trips]
    advice: Give each wave more iterations, so that setting up and writing back count for less.

  matrix-starved:
    title: The matrix pipe is starved
    limit: starved matrix pipe
    when: code.matrix_pipe < 50 and code.besides_matrix > 0
    evidence: [code.besides_matrix, code.matrix_pipe]
    advice: Overlap these with the matrix instructions, or do more matrix work for each of them with a larger tile.
