# The Instinct accelerators.
product: Instinct

# An architecture extends another and states only what differs. The catalogue follows the same chain.
#   facts     constants of the design, which formulas may name
#   spelling  how this chip spells the catalogue's counter prefixes
#   variant   has exactly the tables of the architecture that it extends
architectures:
  gfx908:
    title: CDNA 1
    facts:
      simds: 4                # per CU
      wave_slots: 10          # per SIMD
      vgpr_file: 256          # per lane and SIMD
      vgpr_granule: 4
      lds_per_cu: 65536
      lds_granule: 512
      barriers_per_cu: 16     # a workgroup of several waves needs one

  gfx90a:
    title: CDNA 2
    extends: gfx908
    # The compiler's count of VGPRs includes the AGPRs from here on.
    facts: {wave_slots: 8, vgpr_file: 512, vgpr_granule: 8, agprs_among_vgprs: 1}
    spelling: {TCC_EA0_: TCC_EA_}

  gfx942:
    title: CDNA 3
    extends: gfx90a
    spelling: {TCC_EA0_: TCC_EA0_}

  gfx940: {title: CDNA 3 (early MI300A), extends: gfx942, variant: true}
  gfx941: {title: CDNA 3 (early MI300X), extends: gfx942, variant: true}

  gfx950:
    title: CDNA 4
    extends: gfx942
    facts: {lds_per_cu: 163840, lds_granule: 1280}

# Parts of counter names that profilers spell in two ways. Either stands in for the other.
synonyms: [[_EA0_, _EA_]]

# The block with a table for each L2 channel, which a report leaves out unless asked.
channel_block: 18

# The width of a memory channel. Agent files give only the whole width.
memory_channel_bits: 64
