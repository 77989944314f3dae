# cdna/checks.yaml explains the fields.
incomplete:
  lds_bytes:
    recorded: 0
    signs: [SQC_LDS_IDX_ACTIVE, SQ_INSTS_LDS]
    layouts: [rocprofv3-csv]
    affects: lds_bytes
    what: LDS instructions with no LDS on record
    why: Dynamic LDS is missing from rocprofv3's CSV, but not from its JSON or rocpd

lower_limits:
  gfx1201: &rdna4
    counters: [FETCH_SIZE, FetchSize]
    note: FETCH_SIZE is a lower limit on this chip, as ROCm up to 7.14 leaves out requests of 256 bytes
  gfx1200: *rdna4
