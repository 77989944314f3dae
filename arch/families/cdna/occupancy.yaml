# What can limit occupancy. catalogue/occupancy.yaml has the arithmetic.

# The quantity groups_by_LIMITER gives the workgroups that each allows. The first wins a tie, because freeing
# registers is no use while the workgroup's size is a limit too.
limiters: {workgroups: the workgroup size, vgprs: VGPRs, sgprs: SGPRs, lds: LDS}

# What a launch asks for, by its column in the dispatch table. The quantity most_COLUMN is the most that it can.
#   step      a formula for the distance between the amounts that are tried
#   excess    the quantity that says how much must go for one more workgroup to fit
#   nouns     what one, and several, of those are called
#   optional  some profiles do not record it
resources:
  vgprs: {title: VGPRs, limiter: vgprs, step: "4", excess: vgprs_to_shed, nouns: [VGPR, VGPRs]}
  agprs: {title: AGPRs, limiter: vgprs, step: "4", excess: agprs_to_shed, nouns: [AGPR, AGPRs], optional: true}
  sgprs: {title: SGPRs, limiter: sgprs, step: "4", excess: sgprs_to_shed, nouns: [SGPR, SGPRs], optional: true}
  lds_bytes:
    {title: LDS, limiter: lds, step: lds_granule, excess: lds_to_shed, nouns: [byte of LDS, bytes of LDS]}
  workgroup_size: {title: workgroup size, limiter: workgroups, step: wave_size}
