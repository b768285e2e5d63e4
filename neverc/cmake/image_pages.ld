/* What neverc/driver/image_pages.c puts on huge pages. */
OVERWRITE_SECTIONS { .bss : ALIGN(2M) { *(.bss .bss.*) *(COMMON) } }
zeroed_start = ADDR(.bss);
zeroed_end = ADDR(.bss) + SIZEOF(.bss);
constants_start = ADDR(.rodata);
constants_end = ADDR(.rodata) + SIZEOF(.rodata);
