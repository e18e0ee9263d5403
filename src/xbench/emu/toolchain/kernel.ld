/* The memory map's symbols come from abi.h, through runtime.cpp. */
ENTRY(_start)
SECTIONS {
    .text xbench_code_base : {
        *(.text._start) *(.text .text.*)
        . = ALIGN(4);
        xbench_constructors = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        xbench_constructors_end = .;
        /* Prints and assertions take none of a processor's RAM on silicon either. */
        *(.rodata.str*)
        *.a:*(.rodata .rodata.* .srodata .srodata.*)
        . = ALIGN(4);
    }
    .data ((xbench_ram_end - SIZEOF(.data)) & ~(MAX(ALIGNOF(.data), 16) - 1)) : {
        xbench_stack_top = .;
        *(.rodata .rodata.* .data .data.* .bss .bss.*)
        /* The small ones are nearest to gp. */
        *(.srodata .srodata.* .sdata .sdata.* .sbss .sbss.*)
        BYTE(0)
    }
    .firmware_memory 0 (INFO) : { KEEP(*(.firmware_memory)) }
    /DISCARD/ : { *(.eh_frame .eh_frame_hdr .comment .fini_array) }
}
ASSERT(SIZEOF(.text) <= xbench_code_bytes, "the kernel's code is over 1 MiB")
ASSERT(SIZEOF(.data) < xbench_ram_end - xbench_ram_base,
       "the kernel's statics and constant tables do not fit in the 8 KiB of RAM that a processor has")
