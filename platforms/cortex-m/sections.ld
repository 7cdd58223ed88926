/* What every board shares. There is no heap and no list of static constructors, so a program that
 * needs either fails to link. */

ENTRY(board_reset)

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(.text .text.*)
  } > FLASH

  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .rodata : { *(.rodata .rodata.*) . = ALIGN(4); } > CONSTANTS

  .init_array : { KEEP(*(.init_array*)) } > FLASH
  ASSERT(SIZEOF(.init_array) == 0, "the start-up code runs no static constructors")

  /* The stack comes first, so that it overflows into no variable. */
  .stack (NOLOAD) : {
    board_stack_limit = .;
    . += 16K;
    board_stack_top = .;
  } > RAM

  .data : {
    board_data = .;
    *(.data .data.*)
    . = ALIGN(4);
    board_data_end = .;
  } > RAM AT > CONSTANTS
  board_data_image = LOADADDR(.data);

  .bss (NOLOAD) : {
    board_bss = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(64);
    board_bss_end = .;
  } > RAM AT > RAM
  board_ram_end = ORIGIN(RAM) + LENGTH(RAM);
}
