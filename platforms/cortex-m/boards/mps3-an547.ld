/* The core starts from its ITCM. The board's DDR holds the constants, and stands for RAM too. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  CONSTANTS (r) : ORIGIN = 0x60000000, LENGTH = 16M
  RAM (rw) : ORIGIN = 0x61000000, LENGTH = 16M
}
INCLUDE sections.ld
