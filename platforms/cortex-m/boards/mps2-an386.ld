/* SSRAM 1 stands for flash, and the PSRAM for RAM. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x21000000, LENGTH = 16M
}
REGION_ALIAS("CONSTANTS", FLASH);
INCLUDE sections.ld
