# What a diff multiplies and compares.

work: {vector instructions: SQ_INSTS_VALU, LDS cycles: SQC_LDS_IDX_ACTIVE, memory bytes: fabric_bytes}
