# Ranks and their communication. gaps.yaml explains the fields.

names:
  communication: (?i)nccl|rccl|cross_device_reduce

measures:
  run.communication: {name: Exposed communication, unit: "%"}
  run.overlap: {name: Communication hidden by compute, unit: "%"}
  run.own_work: {name: Own work over the other ranks', unit: ×}
  run.lag: {name: Own work beyond the other ranks', unit: "%"}

rules:
  exposed-communication:
    title: Communication is not hidden
    when: run.communication >= 5
    stake: run.communication
    warns: "1"
    evidence: [run.communication, run.overlap]
    advice: Overlap collectives with compute on another stream, send fewer bytes, or give each GPU more work.
      Their time includes waiting for the slowest rank, so compare the ranks first.

  straggler:
    title: One rank keeps the others waiting
    when: run.own_work >= 1.15 and run.lag >= 5
    stake: run.lag
    warns: "1"
    evidence: [run.own_work, run.lag]
    advice: Compare its kernels and gaps with another rank's. Look for an uneven split of the data, extra work
      such as logging, or a slower GPU or CPU binding.
