/* A small part, within the memory of QEMU's mps2-an386. The stack lies lowest, so an overflow spoils no data. */
MEMORY {
    FLASH (rx) : ORIGIN = 0, LENGTH = 64K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 32K
}
ENTRY(reset)
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
    .stack (NOLOAD) : { . += 20K; stack_top = .; } > RAM
    .bss (NOLOAD) : { bss_start = .; *(.bss*) bss_end = .; } > RAM
    /DISCARD/ : { *(.ARM.exidx*) }
}
