block:
  id: 15
  busy: running.queue
  leads: true
  title: Address and data return
  about: The units on either side of the vector L1, which turn a wave's addresses into requests (TA) and
    deliver the data (TD).

metrics:
  address.utilization:
    name: Address unit busy
    formula: 100 * TA_TA_BUSY_sum / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which the address unit held work, stalls included. If it is high with few
      stalls, use fewer and wider loads.

  address.address_stall:
    name: Addresses stalled by L1
    formula: 100 * TA_ADDR_STALLED_BY_TC_CYCLES_sum / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which the L1 could not accept more addresses, usually because it was waiting on
      misses.

  address.data_stall:
    name: Store data stalled by L1
    formula: 100 * TA_DATA_STALLED_BY_TC_CYCLES_sum / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which the L1 could not accept the data of a store or atomic.

  address.return_stall:
    name: Addresses stalled by TD
    formula: 100 * TA_ADDR_STALLED_BY_TD_CYCLES_sum / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which the address unit waited because the data-return unit could track no more
      instructions.

  address.address_fifo_full:
    name: TA address FIFO full
    formula: {gfx90a: SQ_VMEM_TA_ADDR_FIFO_FULL / norm}
    unit: cycles per norm
    about: Cycles in which a wave could not issue a memory instruction because the queue for its addresses was
      full.

  address.command_fifo_full:
    name: TA command FIFO full
    formula: {gfx90a: SQ_VMEM_TA_CMD_FIFO_FULL / norm}
    unit: cycles per norm
    about: Cycles in which a wave could not issue a memory instruction because too many were already queued.

  address.data_fifo_full:
    name: TA data FIFO full
    formula: {gfx90a: SQ_VMEM_WR_TA_DATA_FIFO_FULL / norm}
    unit: cycles per norm
    about: Cycles in which a wave could not issue a store because the queue for its data was full.

  address.instructions:
    name: Address unit instructions
    formula: TA_TOTAL_WAVEFRONTS_sum / norm
    unit: instructions per norm
    about: Vector memory instructions of every kind that reached the address unit.

  vmem.global_instructions:
    name: Global instructions
    formula: TA_FLAT_WAVEFRONTS_sum / norm
    unit: instructions per norm
    about: Global and generic (flat) memory instructions, which ordinary pointer accesses compile to.

  vmem.global_reads:
    name: Global reads
    formula: TA_FLAT_READ_WAVEFRONTS_sum / norm
    unit: instructions per norm
    about: Loads through a global or generic pointer. One can fetch up to 16 bytes per lane.

  vmem.global_reads_to_lds:
    name: Global reads into LDS
    formula: {gfx950: TA_FLAT_READ_LDS_WAVEFRONTS_sum / norm}
    unit: instructions per norm
    about: Global loads that write straight to the LDS, using no vector registers for the data.

  vmem.global_writes:
    name: Global writes
    formula: TA_FLAT_WRITE_WAVEFRONTS_sum / norm
    unit: instructions per norm
    about: Stores through a global or generic pointer.

  vmem.global_atomics:
    name: Global atomics
    formula: TA_FLAT_ATOMIC_WAVEFRONTS_sum / norm
    unit: instructions per norm
    about: Atomics through a global or generic pointer. Reducing within the workgroup first cuts their number.

  vmem.buffer_instructions:
    name: Buffer/spill instructions
    formula: TA_BUFFER_WAVEFRONTS_sum / norm
    unit: instructions per norm
    about: Buffer instructions. In a kernel with no scratch they are deliberate, as in many GEMM libraries,
      and are not spills.

  vmem.buffer_coalescable:
    name: Buffer/spill coalescable
    formula: {gfx950: TA_BUFFER_COALESCEABLE_WAVEFRONTS_sum / norm}
    unit: instructions per norm
    about: Buffer instructions whose lanes' addresses could be merged into fewer requests.

  vmem.buffer_reads:
    name: Buffer/spill reads
    formula: TA_BUFFER_READ_WAVEFRONTS_sum / norm
    unit: instructions per norm
    about: Buffer loads, either explicit or reloading spilled registers and stack variables.

  vmem.buffer_reads_to_lds:
    name: Buffer reads into LDS
    formula: {gfx950: TA_BUFFER_READ_LDS_WAVEFRONTS_sum / norm}
    unit: instructions per norm
    about: Buffer loads that write straight to the LDS, using no vector registers for the data.

  vmem.buffer_writes:
    name: Buffer/spill writes
    formula: TA_BUFFER_WRITE_WAVEFRONTS_sum / norm
    unit: instructions per norm
    about: Buffer stores, either explicit or saving registers and stack variables to scratch.

  vmem.buffer_atomics:
    name: Buffer atomics
    formula: TA_BUFFER_ATOMIC_WAVEFRONTS_sum / norm
    unit: instructions per norm
    about: Atomics through a buffer descriptor. Spills never need them, so they come from explicit buffer
      code.

  address.buffer_cycles:
    name: Buffer/spill cycles
    formula: TA_BUFFER_TOTAL_CYCLES_sum / norm
    unit: cycles per norm
    about: Cycles that the address unit spent on buffer instructions.

  address.coalesced_read_cycles:
    name: Buffer coalesced reads
    formula: TA_BUFFER_COALESCED_READ_CYCLES_sum / norm
    unit: cycles per norm
    about: The part of the buffer cycles spent on loads whose lanes were merged.

  address.coalesced_write_cycles:
    name: Buffer coalesced writes
    formula: TA_BUFFER_COALESCED_WRITE_CYCLES_sum / norm
    unit: cycles per norm
    about: The part of the buffer cycles spent on stores whose lanes were merged.

  data_return.utilization:
    name: Data return busy
    formula: 100 * TD_TD_BUSY_sum / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which the data-return unit was delivering data to waves or waiting for it.

  data_return.l1_stall:
    name: Data return stalled by L1
    formula: 100 * TD_TC_STALL_sum / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which the data-return unit waited for the L1. Close to its busy share, it means
      that loads mostly wait on memory.

  data_return.launch_stall:
    name: Data return stalled by SPI
    formula: {gfx90a: 100 * TD_SPI_STALL_sum / cu_cycles}
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which returning data waited for the workgroup manager, which uses the same path
      to set up new waves' registers.

  data_return.coalescable:
    name: Data return coalescable
    formula: TD_COALESCABLE_WAVEFRONT_sum / norm
    unit: instructions per norm
    about: Memory instructions that the data-return unit could handle in merged form.

  data_return.reads:
    name: Data return reads
    formula: rest(TD_LOAD_WAVEFRONT_sum, TD_STORE_WAVEFRONT_sum + TD_ATOMIC_WAVEFRONT_sum) / norm
    unit: instructions per norm
    about: Loads seen by the data-return unit. Its load counter takes in stores and atomics too, so they are
      subtracted.

  data_return.writes:
    name: Data return writes
    formula: TD_STORE_WAVEFRONT_sum / norm
    unit: instructions per norm
    about: Stores seen by the data-return unit, global and buffer alike.

  data_return.atomics:
    name: Data return atomics
    formula: TD_ATOMIC_WAVEFRONT_sum / norm
    unit: instructions per norm
    about: Atomics seen by the data-return unit, global and buffer alike.

  data_return.write_acks:
    name: Data return write acks
    formula: {gfx950: TD_WRITE_ACKT_WAVEFRONT_sum / norm}
    unit: instructions per norm
    about: Acknowledgements that told a wave that its store had completed.

tables:
  1:
    title: Address unit (TA) stalls
    about: Whether the address unit is the limit or only passes on a stall from further out.
    rows:
      - address.utilization
      - address.address_stall
      - address.data_stall
      - address.return_stall
      - address.address_fifo_full
      - address.command_fifo_full
      - address.data_fifo_full

  2:
    title: Address unit instructions
    about: Vector memory instructions by addressing mode and direction.
    rows:
      - address.instructions
      - vmem.global_instructions
      - vmem.global_reads
      - vmem.global_reads_to_lds
      - vmem.global_writes
      - vmem.global_atomics
      - vmem.buffer_instructions
      - vmem.buffer_reads
      - vmem.buffer_reads_to_lds
      - vmem.buffer_writes
      - vmem.buffer_atomics

  3:
    title: Buffer and spill cycles
    about: What buffer instructions cost the address unit. Check the scratch allocation before taking them for
      spills.
    rows:
      - address.buffer_cycles
      - address.coalesced_read_cycles
      - address.coalesced_write_cycles

  4:
    title: Data return (TD)
    about: The path from the L1 back to the waves' registers.
    rows:
      - data_return.utilization
      - data_return.l1_stall
      - {metric: data_return.launch_stall, keep: true}
      - data_return.coalescable
      - data_return.reads
      - data_return.writes
      - data_return.atomics
      - data_return.write_acks
