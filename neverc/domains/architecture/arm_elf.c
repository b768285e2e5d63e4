// ARM's object files.
#include "domains/architecture/arm.h"

#include <elf.h>

#define ELF_RELOC(name, number) {#name, number},
static const named_number relocations[] = {
#include "llvm/BinaryFormat/ELFRelocs/ARM.def"
};

// Some bits of an addend. A Thumb instruction's second half is the upper one of its field.
typedef struct bit_run {
  uint8_t in_addend, in_field, count;
} bit_run;

typedef struct addend_form {
  const char *const *types;
  // From the lowest bits to the sign.
  bit_run runs[6];
  // It is data or a part of an address, so a number that is too large to be signed will do.
  bool wraps;
  // The bits of the field that are inverted unless the addend is negative.
  uint32_t inverted;
} addend_form;

static const addend_form forms[] = {
    {NAMES("*_NONE", "*_V4BX"), .runs = {}},
    {NAMES("*_ABS32*", "*REL32*", "*_TARGET[12]", "*_GOT_[PB]REL", "*_BASE_PREL", "*_GOTOFF32",
           "*_TLS_*32", "*_RELATIVE", "*_IRELATIVE"),
     {{0, 0, 32}},
     .wraps = true},
    {NAMES("*_ABS16"), {{0, 0, 16}}, .wraps = true},
    {NAMES("*_ABS8", "*_THM_ALU_ABS_G*"), {{0, 0, 8}}, .wraps = true},
    {NAMES("*_PREL31"), .runs = {{0, 0, 31}}},
    {NAMES("R_ARM_CALL", "R_ARM_JUMP24", "*_PC24", "*_PLT32"), .runs = {{2, 0, 24}}},
    {NAMES("R_ARM_MOV[WT]_*"), .runs = {{0, 0, 12}, {12, 16, 4}}},
    {NAMES("*_THM_MOV[WT]_*"), .runs = {{0, 16, 8}, {8, 28, 3}, {11, 10, 1}, {12, 0, 4}}},
    {NAMES("*_THM_CALL", "*_THM_JUMP24"),
     {{1, 16, 11}, {12, 0, 10}, {22, 27, 1}, {23, 29, 1}, {24, 10, 1}},
     .inverted = 1 << 27 | 1 << 29},
    {NAMES("*_THM_JUMP19"),
     .runs = {{1, 16, 11}, {12, 0, 6}, {18, 29, 1}, {19, 27, 1}, {20, 10, 1}}},
    {NAMES("*_THM_JUMP11"), .runs = {{1, 0, 11}}},
    {NAMES("*_THM_JUMP8"), .runs = {{1, 0, 8}}},
};

static const addend_form *form_of(const char *type) {
  for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
    if (name_matches(type, forms[i].types))
      return &forms[i];
  return NULL;
}

static uint64_t mask_of(const bit_run *run) {
  return (UINT64_C(1) << run->count) - 1;
}

static int64_t gather(const addend_form *form, uint32_t field) {
  uint64_t bits = 0;
  unsigned width = 0;
  for (const bit_run *run = form->runs; run->count; run++) {
    bits |= (field >> run->in_field & mask_of(run)) << run->in_addend;
    width = run->in_addend + run->count;
  }
  return sign_extend(bits, width);
}

static bool read_addend(const char *type, uint32_t field, int64_t *addend) {
  const addend_form *form = form_of(type);
  if (form)
    *addend = gather(form, gather(form, field) < 0 ? field : field ^ form->inverted);
  return form != NULL;
}

static bool write_addend(const char *type, uint32_t *field, int64_t addend) {
  const addend_form *form = form_of(type);
  if (!form)
    return false;
  for (const bit_run *run = form->runs; run->count; run++)
    *field = (*field & ~(mask_of(run) << run->in_field)) |
             ((uint64_t)addend >> run->in_addend & mask_of(run)) << run->in_field;
  bool fits =
      form->wraps ? fits_in_bits(addend, form->runs[0].count) : gather(form, *field) == addend;
  *field ^= addend < 0 ? 0 : form->inverted;
  return fits;
}

static uint32_t flags(const target_variant *) {
  return EF_ARM_EABI_VER5;
}

static const char *code_symbol(const target_variant *variant) {
  return arm_is_thumb(variant) ? "$t" : "$a";
}

const elf_description arm_elf = {
    .machine = EM_ARM,
    .class = ELFCLASS32,
    .relocations = relocations,
    .relocation_count = G_N_ELEMENTS(relocations),
    .relative_relocation = R_ARM_RELATIVE,
    .mapping_symbols = NAMES("$[atd]", "$[atd].*"),
    .distances = NAMES("R_ARM_REL32", "*_PREL31"),
    .branches = NAMES("*_CALL", "*_JUMP[0-9]*", "*_PC24", "*_PLT32"),
    .implicit_addends = &(const implicit_addends){read_addend, write_addend},
    .widths = (const named_number[]){{"*_ABS8", 1},
                                     {"*_THM_JUMP[68]", 2},
                                     {"*_THM_JUMP11", 2},
                                     {"*_THM_PC8", 2},
                                     {"*_THM_ALU_ABS_*", 2},
                                     {"*_V4BX", 0},
                                     {}},
    .section_types = (const named_number[]){{"arm_exidx", SHT_ARM_EXIDX},
                                            {"arm_attributes", SHT_ARM_ATTRIBUTES},
                                            {}},
    .flags = flags,
    .code_symbol = code_symbol,
    .odd_code_symbol = "$t",
};
