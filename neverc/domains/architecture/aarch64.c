// AArch64.
#include "domains/architecture/architecture.h"

#include <elf.h>
#include <string.h>

#define ELF_RELOC(name, number) {#name, number},
static const named_number relocations[] = {
#include "llvm/BinaryFormat/ELFRelocs/AArch64.def"
};

static bool has_unsigned_offset(const target_tables *tables, unsigned opcode) {
  return opcode_matches(tables, opcode, NAMES("ADDXri", "LDR*ui", "STR*ui"));
}

static bool takes_symbol(const target_tables *tables, unsigned opcode, unsigned index,
                         unsigned *flags) {
  // From AArch64II, whose header LLVM does not install.
  enum { PAGE = 0x1, PAGE_OFFSET = 0x22, FRAGMENT_MASK = 0x7 };
  unsigned needed = 0;
  if (index == 1 && opcode_matches(tables, opcode, NAMES("ADRP")))
    needed = PAGE;
  if (index == 2 && has_unsigned_offset(tables, opcode))
    needed = PAGE_OFFSET;
  // A symbol from another instruction brings its own kind of relocation, such as one for the GOT.
  *flags = *flags ?: needed;
  return needed && (*flags & FRAGMENT_MASK) == (needed & FRAGMENT_MASK);
}

static bool takes_stack_slot(const target_tables *tables, unsigned opcode, unsigned index) {
  return index == 1 && has_unsigned_offset(tables, opcode);
}

static bool begins_tls_sequence(const target_tables *tables, mc_toolkit *, const mc_code *code) {
  return opcode_matches(tables, code->opcode, NAMES("TLSDESCCALL"));
}

static landing_pad landing_pad_of(const target_tables *tables, const mc_code *code) {
  enum { PACIASP = 25, PACIBSP = 27, BTI = 32, BTI_TARGETS = 6 };
  if (opcode_matches(tables, code->opcode, NAMES("PACI[AB]SP*")))
    return LANDING_PAD_IF_FIRST;
  if (!opcode_matches(tables, code->opcode, NAMES("HINT")))
    return LANDING_PAD_NONE;
  int64_t hint = code->operands[0].value;
  if (hint == PACIASP || hint == PACIBSP)
    return LANDING_PAD_IF_FIRST;
  return (hint & ~BTI_TARGETS) == BTI ? LANDING_PAD_ALWAYS : LANDING_PAD_NONE;
}

static const char *invert_branch(const target_tables *tables, mc_code *code) {
  static const char *const pairs[] = {"CBZW", "CBNZW", "CBZX", "CBNZX",
                                      "TBZW", "TBNZW", "TBZX", "TBNZX"};
  enum { CONDITION_ALWAYS = 14, WORDS_TO_SKIP = 2 };
  const char *name = engine_target_opcode_name(tables, code->opcode);
  const char *opposite = NULL;
  if (g_str_equal(name, "Bcc") && code->operands[0].value < CONDITION_ALWAYS) {
    code->operands[0].value ^= 1;
    opposite = name;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
    if (g_str_equal(name, pairs[i]))
      opposite = pairs[i ^ 1];
  if (!opposite || code->operands[code->operand_count - 1].kind != MC_EXPRESSION)
    return NULL;
  code->operands[code->operand_count - 1] = (mc_operand){MC_IMMEDIATE, .value = WORDS_TO_SKIP};
  return opposite;
}

// The size of the register that a load or store names in its fourth letter, as in STPXi.
static int64_t access_size(const char *name) {
  static const char letters[] = "BHSDQ";
  int letter = name[3] == 'W' ? 'S' : name[3] == 'X' ? 'D' : name[3];
  return INT64_C(1) << (strchr(letters, letter) - letters);
}

static bool effect_on_stack(const target_tables *tables, const mc_code *code,
                            stack_effect *effect) {
  const char *name = engine_target_opcode_name(tables, code->opcode);
  const mc_operand *operands = code->operands;
  if (name_matches(name, NAMES("ADDXri", "SUBXri"))) {
    if (!operand_is_register(tables, operands[0], "SP") ||
        !operand_is_register(tables, operands[1], "SP") || operands[2].kind != MC_IMMEDIATE)
      return false;
    effect->growth = (*name == 'S' ? 1 : -1) * (operands[2].value << operands[3].value);
    return true;
  }
  bool writes_back = name_matches(name, NAMES("[LS][DT][RP][WXSDQ]pre", "[LS][DT][RP][WXSDQ]post"));
  if (!writes_back && !name_matches(name, NAMES("[LS][DT]R[WXSDQ]ui", "[LS][DT]P[WXSDQ]i")))
    return false;
  mc_operand last = operands[code->operand_count - 1];
  // Only the offset of a single register with write-back counts bytes.
  int64_t offset = last.value * (writes_back && name[2] == 'R' ? 1 : access_size(name));
  if (writes_back)
    *effect = (stack_effect){.growth = -offset, .pushes = *name == 'S'};
  else
    *effect = (stack_effect){.has_address = true, .offset = offset};
  return last.kind == MC_IMMEDIATE;
}

static const char assembly_words[] =
    "\\b(w?sp|bl|bl?r(a[ab]z?)?)\\b|\\bb(\\.\\w\\w)?" TO_OUTER_LABEL;

static const bank_class widths[] = {{BANK_GENERAL, "GPR64"}, {BANK_GENERAL, "GPR32"},
                                    {BANK_VECTOR, "FPR128"}, {BANK_VECTOR, "FPR64"},
                                    {BANK_VECTOR, "FPR32"},  {BANK_VECTOR, "FPR16"},
                                    {BANK_VECTOR, "FPR8"},   {}};

static const char *const value_registers[] = {"X0", "X1", "X2", "X3", "X4", "X5", "X6", "X7", NULL};

static const char *const vector_registers[] = {"Q0", "Q1", "Q2", "Q3", "Q4",
                                               "Q5", "Q6", "Q7", NULL};

static const convention_description aapcs64 = {
    .word = 8,
    .arguments = value_registers,
    .results = value_registers,
    .vector_arguments = vector_registers,
    .vector_results = vector_registers,
    .vector_classes = {"FPR8", "FPR16", "FPR32", "FPR64", "FPR128", "FPR128", "FPR128"},
    .float_size = 16,
    .result_address = "X8",
    .aligns_pairs = true,
    .splits_arrays = true,
    .has_fixed_vectors = true,
};

static bool describe_convention(const target_variant *variant, call_kind,
                                convention_description *convention) {
  *convention = aapcs64;
  return !g_str_has_suffix(variant->triple, "32") &&
         !g_str_has_prefix(variant->triple, "aarch64_32");
}

static const calls_description calls = {
    .describe_convention = describe_convention,
    .fast_is_c = true,
    .choices = NAMES("c", "fast", "preserve_most", "preserve_all", "preserve_none"),
    .assignable = NAMES("X1[2-5]", "X1[01]", "X[0-8]", "Q[0-7]", "Q1[6-9]", "Q[23][0-9]"),
    .whole = {[BANK_GENERAL] = "X0", [BANK_VECTOR] = "Q0"},
};

static const instruction_description instructions = {
    .all_features = "+all",
    .size_unit = 4,
    .prefixes = NAMES("MOVPRFX*"),
    .begins_tls_sequence = begins_tls_sequence,
    .landing_pad = landing_pad_of,
    .has_fixed_ranges = true,
    .invert_branch = invert_branch,
    .jump = "B",
    .decodes_whole_registers = true,
};

static clearing clear_register(const target_variant *, const char *name) {
  return (clearing){.text = g_strdup_printf("mov %s, #0", name)};
}

static const back_end_description back_end = {
    .selector = "aarch64-isel",
    .printer = "aarch64-asm-printer",
    .optional_passes =
        NAMES("aarch64-a57-fp-load-balancing", "aarch64-ccmp", "aarch64-cond-br-tuning",
              "aarch64-condopt", "aarch64-copyelim", "aarch64-dead-defs", "aarch64-ldst-opt",
              "aarch64-mi-peephole-opt", "aarch64-redundantcondbranch", "aarch64-simdinstr-opt",
              "aarch64-stp-suppress"),
    .constant_loads = NAMES("MOVi32imm", "MOVi64imm"),
    .takes_symbol = takes_symbol,
    .takes_stack_slot = takes_stack_slot,
    .general_class = "GPR64",
    .clear_register = clear_register,
};

// The guarded control stack, which older versions of elf.h lack.
enum { FEATURE_GCS = 1U << 2 };

static const elf_description elf = {
    .machine = EM_AARCH64,
    .class = ELFCLASS64,
    .relocations = relocations,
    .relocation_count = G_N_ELEMENTS(relocations),
    .relative_relocation = R_AARCH64_RELATIVE,
    .protection = {"BTI", GNU_PROPERTY_AARCH64_FEATURE_1_AND,
                   GNU_PROPERTY_AARCH64_FEATURE_1_BTI | GNU_PROPERTY_AARCH64_FEATURE_1_PAC |
                       FEATURE_GCS,
                   GNU_PROPERTY_AARCH64_FEATURE_1_BTI,
                   // bti c, bti jc, paciasp and pacibsp.
                   (const uint32_t[]){0xd503245f, 0xd50324df, 0xd503233f, 0xd503237f, 0}},
    .mapping_symbols = NAMES("$[xd]", "$[xd].*"),
    .distances = NAMES("R_AARCH64_PREL*", "*_PLT32"),
    .branches = NAMES("*_CALL26", "*_JUMP26", "*_CONDBR19", "*_TSTBR14"),
};

const architecture aarch64_architecture = {
    .names = NAMES("aarch64", "aarch64_be", "aarch64_32"),
    .elf = &elf,
    .ir = &(const ir_description){.intrinsic_prefix = "llvm.aarch64."},
    .registers = &(const register_description){widths, .special = NAMES(), .stack_pointer = "SP",
                                               .link = "LR", .unread = "XZR"},
    .calls = &calls,
    .stack = &(const stack_description){.alignment = 16,
                                        .word = 8,
                                        .effect = effect_on_stack,
                                        .guard = {"str x30, [sp, #-16]!", "ldr x30, [sp], #16"},
                                        .helper_calls = NAMES("TLSDESC*CALLSEQ", "HWASAN_CHECK*"),
                                        .scalable_steps = NAMES("ADD*[VP]L_XXI"),
                                        .assembly_words = assembly_words},
    .instructions = &instructions,
    .back_end = &back_end,
};
