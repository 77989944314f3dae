# The Radeon GPUs, and gfx1250, which is built on the same WGP. cdna/family.yaml explains the fields.
product: Radeon

architectures:
  gfx1030:
    title: RDNA 2
    # Registers are those of wave32. A workgroup's limits are those of a WGP.
    facts: {simds: 2, wave_slots: 16, vgpr_file: 1024, vgpr_granule: 16, most_vgprs: 256, cus_per_wgp: 2,
      lds_per_wgp: 131072, most_lds_bytes: 65536, lds_granule: 1024, barriers_per_wgp: 32}
  gfx1031: &rdna2 {title: RDNA 2, extends: gfx1030, variant: true}
  gfx1032: *rdna2

  gfx1100: {title: RDNA 3, extends: gfx1030, facts: {vgpr_file: 1536, vgpr_granule: 24}}
  gfx1101: {title: RDNA 3, extends: gfx1100, variant: true}
  gfx1102: &small3 {title: RDNA 3, extends: gfx1100, variant: true, facts: &small {vgpr_file: 1024, vgpr_granule: 16}}
  gfx1103: *small3

  gfx1151: {title: RDNA 3.5, extends: gfx1100}
  gfx1150: &small35 {title: RDNA 3.5, extends: gfx1151, variant: true, facts: *small}
  gfx1152: *small35
  gfx1153: *small35

  gfx1201: {title: RDNA 4, extends: gfx1100}
  gfx1200: {title: RDNA 4, extends: gfx1201, variant: true}

  # What its tools call a CU is a whole WGP.
  gfx1250:
    title: MI455X
    facts: {simds: 4, wave_slots: 16, vgpr_file: 1024, vgpr_granule: 16, most_vgprs: 1024, cus_per_wgp: 1,
      lds_per_wgp: 327680, most_lds_bytes: 327680, lds_granule: 2048, barriers_per_wgp: 16}

# A row has one id on every chip, and a chip that lacks the row leaves a gap.
fixed_ids: true
# A chip has only the metrics whose counters stock.yaml lists for it, with or without _sum.
only_stock: true
# rocprofv3 doubles the prefix of some counters that rocprof-compute has too.
synonyms: [[CPC_CPC_, CPC_]]
