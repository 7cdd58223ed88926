/* The sizes are those that cortex-m0/toolchain.cmake asks QEMU for. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 16M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16M
}
REGION_ALIAS("CONSTANTS", FLASH);
INCLUDE sections.ld
