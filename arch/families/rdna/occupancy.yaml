# What can limit occupancy. cdna/occupancy.yaml explains the fields.
limiters: {workgroups: the workgroup size, vgprs: VGPRs, lds: LDS}
host: WGP

resources:
  vgprs: {title: VGPRs, limiter: vgprs, step: "4", excess: vgprs_to_shed, nouns: [VGPR, VGPRs]}
  lds_bytes:
    {title: LDS, limiter: lds, step: lds_granule, excess: lds_to_shed, nouns: [byte of LDS, bytes of LDS]}
  workgroup_size: {title: workgroup size, limiter: workgroups, step: wave_size}
