MEMORY { QSPI (r) : ORIGIN = 0x20000000, LENGTH = 1M }
SECTIONS { .qspi : { *(.weights) } > QSPI }
INCLUDE boards/mps2-an386.ld
