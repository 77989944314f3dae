block:
  id: 5
  title: Command processor
  about: The front end, which fetches packets from the queues (CPF) and turns them into dispatches (CPC).

metrics:
  cpf.utilization:
    name: CPF utilization
    formula: 100 * CPF_CPF_STAT_BUSY / (CPF_CPF_STAT_BUSY + CPF_CPF_STAT_IDLE)
    unit: "%"
    peak: 100
    idle: no CPF cycles counted
    about: Share of cycles in which the packet fetcher had work. A high value is normal while a dispatch is in
      flight.

  cpf.stall:
    name: CPF stall
    formula: 100 * CPF_CPF_STAT_STALL / CPF_CPF_STAT_BUSY
    unit: "%"
    peak: 100
    idle: the CPF was never busy
    about: Share of the fetcher's busy cycles in which it could not advance, for any reason.

  cpf.l2_utilization:
    name: CPF-L2 utilization
    formula: 100 * CPF_CPF_TCIU_BUSY / (CPF_CPF_TCIU_BUSY + CPF_CPF_TCIU_IDLE)
    unit: "%"
    peak: 100
    idle: no CPF-L2 cycles counted
    about: Share of cycles in which the fetcher's port to the L2, through which it reads the queues, was in
      use.

  cpf.l2_stall:
    name: CPF-L2 stall
    formula: 100 * CPF_CPF_TCIU_STALL / CPF_CPF_TCIU_BUSY
    unit: "%"
    peak: 100
    idle: the CPF did not use the L2
    about: Share of that port's busy cycles spent blocked. It delays the start of kernels, not their
      execution.

  cpf.translation_stall:
    name: CPF translation stall
    formula: 100 * CPF_CMP_UTCL1_STALL_ON_TRANSLATION / CPF_CPF_STAT_BUSY
    unit: "%"
    peak: 100
    idle: the CPF was never busy
    about: Share of the fetcher's busy cycles spent waiting for an address translation.

  cpc.sync_fifo_full:
    name: CPC sync FIFO full
    formula: {gfx950: 100 * CPC_SYNC_FIFO_FULL / CPC_SYNC_WRREQ_FIFO_BUSY}
    unit: "%"
    peak: 100
    idle: the sync FIFO was not used
    about: How often the packet processor's synchronization queue was full while it held requests.

  cpc.cane_stall:
    name: CPC CANE stall
    formula: {gfx950: 100 * CPC_CANE_STALL / CPC_CANE_BUSY}
    unit: "%"
    peak: 100
    idle: the CANE bus was not used
    about: Share of busy cycles in which the CANE bus, which carries the packet processor's synchronization
      traffic, was blocked.

  cpc.adc_utilization:
    name: CPC ADC utilization
    formula: {gfx950: 100 * CPC_TG_SEND / CPC_GD_BUSY}
    unit: "%"
    peak: 100
    idle: the dispatch controller was never busy
    about: Share of the dispatch controller's busy cycles in which it sent out a workgroup.

  cpc.utilization:
    name: CPC utilization
    formula: 100 * CPC_CPC_STAT_BUSY / (CPC_CPC_STAT_BUSY + CPC_CPC_STAT_IDLE)
    unit: "%"
    peak: 100
    idle: no CPC cycles counted
    about: Share of cycles in which the packet processor had work. A high value is normal while a dispatch is
      in flight.

  cpc.stall:
    name: CPC stall
    formula: 100 * CPC_CPC_STAT_STALL / CPC_CPC_STAT_BUSY
    unit: "%"
    peak: 100
    idle: the CPC was never busy
    about: Share of the packet processor's busy cycles in which it could not advance, for any reason.

  cpc.decode_utilization:
    name: CPC packet decoding
    formula: 100 * CPC_ME1_BUSY_FOR_PACKET_DECODE / CPC_CPC_STAT_BUSY
    unit: "%"
    peak: 100
    idle: the CPC was never busy
    about: Share of the packet processor's busy cycles spent decoding packets. It is a fixed cost, so it is
      largest for short kernels.

  cpc.dispatch_utilization:
    name: CPC workgroup dispatch
    formula: 100 * CPC_ME1_DC0_SPI_BUSY / CPC_CPC_STAT_BUSY
    unit: "%"
    peak: 100
    idle: the CPC was never busy
    about: Share of the packet processor's busy cycles spent handing workgroups to the workgroup managers.

  cpc.l2_utilization:
    name: CPC-L2 utilization
    formula: 100 * CPC_CPC_TCIU_BUSY / (CPC_CPC_TCIU_BUSY + CPC_CPC_TCIU_IDLE)
    unit: "%"
    peak: 100
    idle: no CPC-L2 cycles counted
    about: Share of cycles in which the packet processor's port to the L2 was in use.

  cpc.translation_stall:
    name: CPC translation stall
    formula: 100 * CPC_UTCL1_STALL_ON_TRANSLATION / CPC_CPC_STAT_BUSY
    unit: "%"
    peak: 100
    idle: the CPC was never busy
    about: Share of the packet processor's busy cycles spent waiting for an address translation.

  cpc.utcl2_utilization:
    name: CPC-UTCL2 utilization
    formula: 100 * CPC_CPC_UTCL2IU_BUSY / (CPC_CPC_UTCL2IU_BUSY + CPC_CPC_UTCL2IU_IDLE)
    unit: "%"
    peak: 100
    idle: no CPC-UTCL2 cycles counted
    about: Share of cycles in which the packet processor was using the second-level translation cache.

tables:
  1:
    title: Packet fetcher (CPF)
    about: The fetcher reads packets from the queues in memory. It seldom matters unless kernels last only
      microseconds.
    rows:
      - cpf.utilization
      - cpf.stall
      - cpf.l2_utilization
      - cpf.l2_stall
      - cpf.translation_stall

  2:
    title: Packet processor (CPC)
    about: The packet processor decodes each dispatch and feeds its workgroups to the shader engines.
    rows:
      - cpc.sync_fifo_full
      - cpc.cane_stall
      - cpc.adc_utilization
      - cpc.utilization
      - cpc.stall
      - cpc.decode_utilization
      - cpc.dispatch_utilization
      - cpc.l2_utilization
      - cpc.translation_stall
      - cpc.utcl2_utilization
