# How many workgroups of one launch shape fit on a CU, after LLVM's AMDGPU back end.

quantities:
  waves_per_workgroup: ceil(workgroup_size / wave_size)
  cu_wave_slots: simds * wave_slots
  # Some profiles lack AGPR or SGPR counts. They count as none, which makes the result an upper bound.
  charged_vgprs:
    gfx908: largest(vgprs, agprs)
    gfx90a: round_up(vgprs, 4) + largest(agprs, 0)
  sgprs_for_10_waves: 80
  sgprs_for_9_waves: 88
  sgprs_for_8_waves: 100
  # The most that one launch can ask for. SGPRs are as profiles record them: rounded up to the granule.
  most_vgprs: 256
  most_agprs: 256
  most_sgprs: 112
  most_lds_bytes: lds_per_cu
  most_workgroup_size: 1024
  sgpr_granule: 16
  lds_granule_verified: {gfx908: 1, gfx950: 0}
  counted_sgprs: largest(sgprs, 0)
  waves_by_vgprs: floor(vgpr_file / round_up(charged_vgprs, vgpr_granule))
  waves_by_sgprs: 10 if counted_sgprs <= sgprs_for_10_waves else 9 if counted_sgprs <= sgprs_for_9_waves
    else 8 if counted_sgprs <= sgprs_for_8_waves else 7

  groups_by_vgprs: floor(simds * waves_by_vgprs / waves_per_workgroup)
  groups_by_sgprs: floor(simds * waves_by_sgprs / waves_per_workgroup)
  groups_by_lds: floor(lds_per_cu / round_up(largest(lds_bytes, 1), lds_granule))
  groups_by_workgroups: least(floor(cu_wave_slots / waves_per_workgroup), barriers_per_cu)
    if waves_per_workgroup > 1 else cu_wave_slots
  resident_groups: least(groups_by_vgprs, groups_by_sgprs, groups_by_lds, groups_by_workgroups)
    if vgprs > 0 and workgroup_size > 0 and lds_bytes >= 0 else unknown

  # What one more workgroup on each CU would take, and what it would give.
  next_simd_waves: ceil((resident_groups + 1) * waves_per_workgroup / simds)
  next_groups_by_registers: floor(simds * next_simd_waves / waves_per_workgroup)
  vgpr_budget: vgpr_granule * floor(vgpr_file / next_simd_waves / vgpr_granule)
  vgprs_beside_agprs: 4 * floor((vgpr_budget - largest(agprs, 0)) / 4)
  # Where both kinds share a file, VGPRs give way alone if half of them can stay; else both do, in proportion.
  vgprs_kept:
    gfx908: least(vgprs, vgpr_budget)
    gfx90a: least(vgprs, vgprs_beside_agprs if 2 * vgprs_beside_agprs >= vgprs
      else largest(4 * floor(vgprs * vgpr_budget / charged_vgprs / 4), vgprs_beside_agprs, 4))
  vgprs_to_shed: vgprs - vgprs_kept
  agprs_to_shed:
    gfx908: largest(largest(agprs, 0) - vgpr_budget, 0)
    gfx90a: largest(round_up(vgprs_kept, 4) + largest(agprs, 0) - vgpr_budget, 0)
  sgprs_to_shed: 0 if groups_by_sgprs > resident_groups else counted_sgprs - (sgprs_for_10_waves
    if next_simd_waves > 9 else sgprs_for_9_waves if next_simd_waves > 8 else sgprs_for_8_waves)
  lds_budget: lds_granule * floor(lds_per_cu / (resident_groups + 1) / lds_granule)
  lds_to_shed: largest(lds_bytes - lds_budget, 0)
  next_waves_per_cu: waves_per_workgroup * least(groups_by_workgroups,
    largest(groups_by_lds, floor(lds_per_cu / lds_budget)),
    largest(least(groups_by_vgprs, groups_by_sgprs), next_groups_by_registers))

metrics:
  occupancy.achieved:
    name: Achieved occupancy
    formula: 100 * wave.occupancy / (cus * cu_wave_slots)
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of the GPU's wave slots that were filled on average. Far below the theoretical figure, the grid
      is too small or its waves end too soon for the dispatcher to keep up.
