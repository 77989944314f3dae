# The floor and the target of one call, in ns. common/gain.yaml has the constants, and explains the fields.
# Only the work that tuning keeps is counted: arithmetic, and the bytes that cross the fabric.

formulas:
  gain.memory: fabric_bytes / hbm_peak
  gain.matrix: SQ_VALU_MFMA_BUSY_CYCLES / (simds * cus * ghz)
  # Each type runs on its best pipe, even if the kernel does not use that pipe.
  gain.vector: valu_f16_flops / mfma_16bit_peak + valu_f32_flops / mfma_f32_peak
    + valu_f64_flops / max(mfma_f64_peak, valu_peak)
  gain.valu_busy: SQ_ACTIVE_INST_VALU / (cus * ghz)
  # Without FLOP counts, the vector work is at most an FMA in every busy cycle, of the slowest type.
  gain.most_vector: gain.vector if known(gain.vector) else gain.valu_busy * valu_peak / max(mfma_f64_peak, valu_peak)
  # Where the ALUs are the limit and nothing better could run their instructions, those are the work.
  gain.alu: largest(gain.valu_busy, SQ_ACTIVE_INST_SCA / (cus * ghz))
    if surely(cause.valu or cause.salu) and not finding.matrix_cores_unused else 0
  gain.math: largest(gain.matrix, gain.vector, gain.alu)
  gain.clock: max(min(kernel.overhead, 1), 0.5) if known(kernel.overhead) else 1
  gain.floor: min(ns, max(gain.math, gain.memory, gain.launch_ns))
  gain.target: min(ns, max(max(gain.math, gain.most_vector) / gain.clock, gain.memory) / gain.efficiency + gain.launch_ns)
  # This differs from the target only where the vector FLOPs were not counted.
  gain.best_target: min(ns, max(gain.math / gain.clock, gain.memory) / gain.efficiency + gain.launch_ns)
  # A packed FMA counts as one and does two, so the vector work may be twice what was counted.
  gain.packed_target: min(ns, max(max(gain.math, 2 * gain.vector) / gain.clock, gain.memory) / gain.efficiency + gain.launch_ns)
    if surely(fmas_may_be_packed) else gain.target
  gain.written: first(fabric_write_bytes, nominal_write_bytes * TCC_EA0_WRREQ_sum)
  gain.may_reread: gain.memory >= max(gain.math, gain.launch_ns) and fabric_bytes - gain.written > 1.5 * gain.written

declines:
  - {when: not known(ns), reason: no call has a duration}
  - {when: not known(mfma_f64_peak) and known(cus * ghz), reason: this chip cannot count matrix work}
  - {when: not known(cus * ghz * hbm_peak), reason: the device's peaks are not known}
  - {when: cause.outlier, reason: its times and its counters disagree}
  - {when: cause.atomics, reason: "its atomics are the waste, and the work without them is not known"}
  - {when: cause.spills, reason: "its spills are the waste, and the bytes without them are not known"}
  - {when: not known(gain.memory + gain.matrix + gain.valu_busy), reason: its arithmetic and bytes were not all counted}
  - when: not known(TCC_ATOMIC_sum) or scratch_bytes > 0 and not known(path.spilling)
    reason: "its bytes may be atomics or spills, which were not counted"
  - {when: finding.timing_mismatch or surely(gain.matrix > 1.1 * ns), reason: its times and its counters disagree}
  - when: running.impossible or known(account.wave_time / SQ_WAVE_CYCLES + SQ_BUSY_CU_CYCLES) and not known(account.empty)
    reason: its passes disagree
  - {when: gain.memory > 1.02 * ns, reason: "its bytes arrive faster than HBM can send them, so HBM sets no floor"}
  # Only FLOP counts show whether the matrix cores could take over from busy vector ALUs.
  - when: gain.target > gain.least_speedup * gain.best_target or cause.valu and gain.matrix == 0 and not known(gain.vector)
    reason: it depends on the vector FLOPs, which were not counted
  - {when: gain.may_reread and cause.hbm, reason: it can gain more only by moving fewer bytes, bytes: fabric_bytes}
  - {when: gain.may_reread, reason: its bytes would set the floor but may be read more than once, bytes: fabric_bytes}
  # These findings say that some of what was counted as work is not.
  - when: (finding.divergence or finding.partial_wave or finding.index_math and gain.alu > 0)
      and gain.math > max(gain.matrix, gain.memory, gain.launch_ns)
    reason: its arithmetic includes idle lanes or index work, which a fix would remove
