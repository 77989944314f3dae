# cdna/checks.yaml explains the fields.
incomplete:
  lds_bytes:
    recorded: 0
    signs: [SQC_LDS_IDX_ACTIVE, SQ_INSTS_LDS]
    layouts: [rocprofv3-csv]
    complete: [rocprofv3-json, rocpd]
    affects: lds_bytes
    what: LDS instructions with no LDS on record
    why: Dynamic LDS is missing from rocprofv3's CSV, but not from its JSON or rocpd

lower_limits:
  gfx1201: &rdna4
    counters: [FETCH_SIZE, FetchSize]
    note: FETCH_SIZE is a lower limit on this chip, as ROCm up to 7.14 leaves out requests of 256 bytes
  gfx1200: *rdna4

totals:
  - {counts: [GL2C_HIT_sum, GL2C_MISS_sum], within: [GL2C_REQ_sum]}
  - {counts: [GL2C_EA_RDREQ_32B_sum, GL2C_EA_RDREQ_64B_sum, GL2C_EA_RDREQ_128B_sum], within: [GL2C_EA_RDREQ_sum]}
  - {counts: [GL2C_EA_WRREQ_64B_sum], within: [GL2C_EA_WRREQ_sum]}
  - {counts: [SQC_LDS_BANK_CONFLICT], within: [SQC_LDS_IDX_ACTIVE]}
