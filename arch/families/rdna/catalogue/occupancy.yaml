# How many workgroups of one launch shape fit on a WGP. Profiles record neither the mode nor, mostly, the wave
# size, so HIP's defaults are assumed: WGP mode and wave32. Compiled code tells both. SGPRs never limit.

quantities:
  wgp_cus: cus_per_wgp
  # In CU mode a workgroup has one CU's SIMDs, LDS and barriers, so each CU is filled by itself.
  wgp_parts: cus_per_wgp if largest(cu_mode, 0) > 0 else 1
  part_simds: simds * cus_per_wgp / wgp_parts
  part_lds: lds_per_wgp / wgp_parts
  cu_wave_slots: simds * wave_slots
  waves_per_workgroup: ceil(workgroup_size / launch_wave_size)
  most_workgroup_size: 1024
  # LLVM encodes 512 bytes, and Mesa allocates twice that.
  lds_granule_verified: 0
  # A wave of 64 lanes takes two of each register.
  launch_vgpr_file: vgpr_file * wave_size / launch_wave_size
  launch_vgpr_granule: vgpr_granule * wave_size / launch_wave_size
  waves_by_vgprs: floor(launch_vgpr_file / round_up(vgprs, launch_vgpr_granule)) * (vgprs <= most_vgprs)

  groups_by_vgprs: wgp_parts * floor(part_simds * waves_by_vgprs / waves_per_workgroup)
  groups_by_lds: wgp_parts * floor(part_lds / round_up(largest(lds_bytes, 1), lds_granule))
    * (lds_bytes <= most_lds_bytes)
  groups_by_workgroups: least(wgp_parts * floor(part_simds * wave_slots / waves_per_workgroup), barriers_per_wgp)
    if waves_per_workgroup > 1 else cus_per_wgp * cu_wave_slots
  resident_groups: least(groups_by_vgprs, groups_by_lds, groups_by_workgroups)
    if vgprs > 0 and workgroup_size > 0 and lds_bytes >= 0 else unknown

  # What one more workgroup on each part would take, and what it would give.
  next_part_groups: resident_groups / wgp_parts + 1
  next_simd_waves: ceil(next_part_groups * waves_per_workgroup / part_simds)
  vgpr_budget: launch_vgpr_granule * floor(launch_vgpr_file / next_simd_waves / launch_vgpr_granule)
  vgprs_to_shed: largest(vgprs - least(vgpr_budget, most_vgprs), 0)
  lds_budget: lds_granule * floor(part_lds / next_part_groups / lds_granule)
  lds_to_shed: largest(lds_bytes - least(lds_budget, most_lds_bytes), 0)
  next_waves_per_cu: waves_per_workgroup / cus_per_wgp * least(groups_by_workgroups,
    largest(groups_by_lds, wgp_parts * floor(part_lds / lds_budget)),
    largest(groups_by_vgprs,
      wgp_parts * floor(part_simds * floor(launch_vgpr_file / vgpr_budget) / waves_per_workgroup)))
