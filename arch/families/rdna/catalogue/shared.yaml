# Quantities that several blocks share. A formula for gfx1030 holds for every RDNA chip, and not for gfx1250.

quantities:
  unknown: 0 / 0
  cycles: GRBM_GUI_ACTIVE / xcds
  # Each shader array has one GL1 cache.
  arrays: first(gl1s, 2 * ses)
  # The counters do not tell arithmetic from other vector work, so each lane of each instruction is one FLOP.
  valu_flops:
    gfx1030: wave_size * SQ_INSTS_VALU_sum
  valu_peak:
    gfx1030: 128 * cus * ghz
  l1_peak: 128 * cus * ghz
  gl1_peak: 128 * arrays * ghz
  l2_peak: 128 * l2_channels * ghz
  lds_peak: 4 * lds_banks * wgps * ghz
  sqc_peak: 64 * sqcs * ghz
  l1_bytes: {gfx1151: 64 * TCP_REQ_sum}
  l1_to_gl1_bytes: 64 * (TCP_GL1_REQ_READ_sum + TCP_GL1_REQ_WRITE_sum)
  gl1_read_bytes: 32 * GL1C_GL2_REQ_READ_32B_sum + 64 * GL1C_GL2_REQ_READ_64B_sum + 128 *
    GL1C_GL2_REQ_READ_128B_sum
  gl1_write_bytes: 32 * GL1C_GL2_REQ_WRITE_32B_sum + 64 * GL1C_GL2_REQ_WRITE_64B_sum
  lds_bytes_moved: 4 * lds_banks * (SQC_LDS_IDX_ACTIVE_sum - SQC_LDS_BANK_CONFLICT_sum)
  sized_reads: GL2C_EA_RDREQ_32B_sum + GL2C_EA_RDREQ_64B_sum + GL2C_EA_RDREQ_128B_sum
  sized_read_bytes: 32 * GL2C_EA_RDREQ_32B_sum + 64 * GL2C_EA_RDREQ_64B_sum + 128 * GL2C_EA_RDREQ_128B_sum
  # On RDNA 4 a request of none of the counted sizes has 256 bytes. For writes that is an upper limit.
  fabric_read_bytes:
    gfx1030: sized_read_bytes + 96 * GL2C_EA_RDREQ_96B_sum
    gfx1201: sized_read_bytes + 256 * first(GL2C_EA_RDREQ_sum - sized_reads, GL2C_EA_RDREQ_256B_sum)
    gfx1250: 32 * GC_EA_SE_SARB_DRAM_RD_SIZE_REQ_sum
  fabric_write_bytes:
    gfx1030: 64 * GL2C_EA_WRREQ_64B_sum + 32 * (GL2C_MC_WRREQ_sum - GL2C_EA_WRREQ_64B_sum)
    gfx1201: 64 * GL2C_EA_WRREQ_64B_sum + 256 * (GL2C_EA_WRREQ_sum - GL2C_EA_WRREQ_64B_sum)
    gfx1250: 32 * GC_EA_SE_SARB_DRAM_WR_SIZE_REQ_sum
  known_read_bytes:
    gfx1030: first(fabric_read_bytes, 1024 * FETCH_SIZE)
    # Here FETCH_SIZE may leave out nearly all of the reads.
    gfx1201: fabric_read_bytes
  known_write_bytes:
    gfx1030: first(fabric_write_bytes, 1024 * WRITE_SIZE)
  fabric_bytes: known_read_bytes + known_write_bytes
  least_read_bytes:
    gfx1030: first(known_read_bytes, 1024 * FETCH_SIZE)
  least_fabric_bytes: largest(least_read_bytes + known_write_bytes, least_read_bytes, known_write_bytes)
  known_read_rate: known_read_bytes / ns
  known_write_rate: known_write_bytes / ns
  gl1_share: 100 * gl1.bandwidth / gl1_peak
