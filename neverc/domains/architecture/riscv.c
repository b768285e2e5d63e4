// RISC-V, with registers of 32 and of 64 bits. X1 is `ra`, X2 is `sp` and X10 is `a0`.
#include "domains/architecture/architecture.h"

#include <elf.h>
#include <string.h>

#define ELF_RELOC(name, number) {#name, number},
static const named_number relocations[] = {
#include "llvm/BinaryFormat/ELFRelocs/RISCV.def"
};

// Instructions.

// Each has a register, a base and an offset.
#define ACCESSES "L[BHWD]", "L[BHW]U", "S[BHWD]", "F[LS][HWDQ]"

static bool has_offset(const char *opcode) {
  return name_matches(opcode, NAMES("ADDI", ACCESSES));
}

static bool suits_field(const char *opcode, target_operand operand, const char *text) {
  if (operand.kind == TARGET_OPERAND_LABEL)
    return *text != '%';
  if (g_str_equal(opcode, "LUI"))
    return name_matches(text, NAMES("%hi(*", "%tprel_hi(*"));
  if (g_str_equal(opcode, "AUIPC"))
    return name_matches(text, NAMES("%*pcrel_hi(*", "%tlsdesc_hi(*"));
  return (has_offset(opcode) || name_matches(opcode, NAMES("ADDIW", "JALR"))) &&
         name_matches(text, NAMES("%lo(*", "%[a-z]*_lo(*"));
}

// The encoder chooses a relocation by the expression, whatever the instruction is.
static char *find_problem(const target_tables *tables, mc_toolkit *toolkit, const mc_code *code) {
  for (unsigned i = 0; i < code->operand_count; i++) {
    if (code->operands[i].kind != MC_EXPRESSION)
      continue;
    g_autofree char *text =
        engine_mc_toolkit_print_expression(toolkit, code->operands[i].expression);
    if (!suits_field(engine_target_opcode_name(tables, code->opcode),
                     describe_operand_of(tables, code->opcode, i), text))
      return g_strdup_printf("operand %u cannot be the expression '%s'", i, text);
  }
  // It has no case for the other numbers.
  static const uint32_t lists = 0x80018117;
  int64_t list = code->operands[0].value;
  if (opcode_matches(tables, code->opcode, NAMES("QC_C_SYNC*")) &&
      ((uint64_t)list > 31 || !(lists >> list & 1)))
    return g_strdup("operand 0 is out of range");
  return NULL;
}

// A vector instruction without a mask has no register for one.
static bool is_optional_register(const target_tables *tables, unsigned opcode, unsigned index) {
  int class = describe_operand_of(tables, opcode, index).register_class;
  return g_str_equal(engine_target_class_name(tables, class), "VMV0");
}

static bool is_auipc(const target_tables *tables, const mc_code *code) {
  return opcode_matches(tables, code->opcode, NAMES("AUIPC"));
}

static landing_pad landing_pad_of(const target_tables *tables, const mc_code *code) {
  return is_auipc(tables, code) && operand_is_register(tables, code->operands[0], "X0")
             ? LANDING_PAD_ALWAYS
             : LANDING_PAD_NONE;
}

static bool reads_own_address(const target_tables *tables, const mc_code *code) {
  return is_auipc(tables, code) && landing_pad_of(tables, code) == LANDING_PAD_NONE;
}

static const char *control_flow(const target_tables *tables, const mc_code *code) {
  const char *name = engine_target_opcode_name(tables, code->opcode);
  const mc_operand *operands = code->operands;
  if (name_matches(name, NAMES("*CM_POPRET*")))
    return "return";
  if (g_str_equal(name, "C_JR"))
    return operand_is_register(tables, operands[0], "X1") ? "return" : "branch";
  if (!name_matches(name, NAMES("JAL", "JALR")))
    return NULL;
  if (!operand_is_register(tables, operands[0], "X0"))
    return "call";
  return operand_is_register(tables, operands[1], "X1") ? "return" : "branch";
}

static const instruction_description instructions = {
    .size_unit = 2,
    .landing_pad = landing_pad_of,
    .decodes_exactly = true,
    .anchors = NAMES(".Lpcrel_hi*", ".Ltlsdesc_hi*"),
    .reads_own_address = reads_own_address,
    .control_flow = control_flow,
    .may_omit_register = is_optional_register,
    .find_problem = find_problem,
};

static bool takes_symbol(const target_tables *tables, unsigned opcode, unsigned index,
                         unsigned *flags) {
  // From RISCVII, whose header LLVM does not install.
  enum { LOW = 3, HIGH = 4 };
  const char *name = engine_target_opcode_name(tables, opcode);
  if (index == 1 && g_str_equal(name, "PseudoLLA"))
    return *flags == 0;
  unsigned needed = g_str_equal(name, "LUI") ? HIGH : LOW;
  *flags = *flags ?: needed;
  return *flags == needed && (needed == HIGH ? index == 1 : index == 2 && has_offset(name));
}

static bool takes_stack_slot(const target_tables *tables, unsigned opcode, unsigned index) {
  return index == 1 && has_offset(engine_target_opcode_name(tables, opcode));
}

static const char *address_load(const target_variant *) {
  return "PseudoLLA";
}

static clearing clear_register(const target_variant *, const char *name) {
  return (clearing){.text = g_strdup_printf("li %s, 0", name)};
}

static unsigned nop_size(const target_variant *variant) {
  return variant_has_feature(variant, "c") || variant_has_feature(variant, "zca") ? 2 : 4;
}

static const back_end_description back_end = {
    .selector = "riscv-isel",
    .printer = "riscv-asm-printer",
    .optional_passes =
        NAMES("riscv-copyelim", "riscv-dead-defs", "riscv-fold-mem-offset",
              "riscv-make-compressible", "riscv-merge-base-offset", "riscv-opt-w-instrs"),
    .constant_loads = NAMES("PseudoMovImm"),
    .takes_symbol = takes_symbol,
    .takes_stack_slot = takes_stack_slot,
    .general_class = "GPR",
    .clear_register = clear_register,
    .nop_size = nop_size,
    // Vector registers have a round of their own.
    .earlier_allocations = 1,
    .address_load = address_load,
};

// The stack.

static bool effect_on_stack(const target_tables *tables, const mc_code *code,
                            stack_effect *effect) {
  const char *name = engine_target_opcode_name(tables, code->opcode);
  const mc_operand *operands = code->operands;
  if (code->operand_count != 3 || !operand_is_register(tables, operands[1], "X2") ||
      operands[2].kind != MC_IMMEDIATE)
    return false;
  bool is_first = operand_is_register(tables, operands[0], "X2");
  if (name_matches(name, NAMES("ADDI", "C_ADDI", "C_ADDI16SP"))) {
    effect->growth = -operands[2].value;
    return is_first;
  }
  *effect = (stack_effect){.has_address = true, .offset = operands[2].value};
  return !is_first && name_matches(name, NAMES(ACCESSES, "C_*[LS][WD]SP"));
}

#define STACK(bytes, letter)                                                                       \
  &(const stack_description){.alignment = 16,                                                      \
                             .word = (bytes),                                                      \
                             .effect = effect_on_stack,                                            \
                             .guard = {"addi sp, sp, -16; s" letter " ra, 0(sp)",                  \
                                       "l" letter " ra, 0(sp); addi sp, sp, 16"},                  \
                             .helper_calls = helper_calls,                                         \
                             .scalable_steps = scalable_steps,                                     \
                             .assembly_words = assembly_words}

static const char *const helper_calls[] = {"PseudoTLSDESCCall", "HWASAN_CHECK*", NULL};
static const char *const scalable_steps[] = {"PseudoReadVLENB*", "CSRRS", "*VSETVLI*", NULL};
static const char assembly_words[] =
    "\\b(sp|x2|call|tail|jump|jalr?|jr|cm\\.\\w+)\\b|\\bj" TO_OUTER_LABEL;

// Calls.

#define ARGUMENTS_E "X10", "X11", "X12", "X13", "X14", "X15"
#define FLOATS "F10_D", "F11_D", "F12_D", "F13_D", "F14_D", "F15_D", "F16_D", "F17_D"

static const char *const arguments_e[] = {ARGUMENTS_E, NULL};
static const char *const arguments[] = {ARGUMENTS_E, "X16", "X17", NULL};
static const char *const fast_arguments[] = {ARGUMENTS_E, "X16", "X17", "X28",
                                             "X29",       "X30", "X31", NULL};
static const char *const results[] = {"X10", "X11", NULL};
static const char *const floats[] = {FLOATS, NULL};
static const char *const fast_floats[] = {FLOATS,  "F0_D",  "F1_D",  "F2_D", "F3_D",
                                          "F4_D",  "F5_D",  "F6_D",  "F7_D", "F28_D",
                                          "F29_D", "F30_D", "F31_D", NULL};

static unsigned float_size_of_abi(const char *abi) {
  return g_str_has_suffix(abi, "d") ? 8 : g_str_has_suffix(abi, "f") ? 4 : 0;
}

static unsigned float_size_of_processor(const target_variant *variant) {
  return variant_has_feature(variant, "d") ? 8 : variant_has_feature(variant, "f") ? 4 : 0;
}

static bool describe_convention(const target_variant *variant, call_kind kind,
                                convention_description *convention) {
  unsigned word = g_str_has_prefix(variant->triple, "riscv64") ? 8 : 4;
  bool is_embedded = g_str_has_suffix(variant->abi, "e");
  *convention = (convention_description){
      .word = word,
      .arguments = is_embedded    ? arguments_e
                   : kind.is_fast ? fast_arguments
                                  : arguments,
      .results = results,
      .vector_arguments = kind.is_fast ? fast_floats : floats,
      .vector_results = floats,
      .vector_classes = {"FPR16", "FPR16", "FPR32", "FPR64"},
      .float_size =
          kind.is_fast ? float_size_of_processor(variant) : float_size_of_abi(variant->abi),
      .largest_scalar = 2 * word,
      .stack_alignment = is_embedded ? word : 16,
      .splitting = SPLITS_ALWAYS,
      .splits_arrays = true,
      .floats_take_words = true,
  };
  // With floating point in the general registers, the fast convention has rules of its own.
  return !kind.is_fast || !variant_has_feature(variant, "zfinx");
}

static bool has_register(const target_variant *variant, const char *name) {
  return !g_str_has_suffix(variant->abi, "e") ||
         !name_matches(name, NAMES("X1[67]*", "X[23][0-9]*"));
}

static const calls_description calls = {
    .describe_convention = describe_convention,
    .choices = NAMES("c", "fast"),
    // Tail calls, stack probes and the routines of -msave-restore overwrite X5 to X7.
    .assignable =
        NAMES("X2[89]", "X3[01]", "X1[0-7]", "F[0-7]_D", "F1[0-7]_D", "F2[89]_D", "F3[01]_D"),
    .whole = {[BANK_GENERAL] = "X10", [BANK_VECTOR] = "F10_D"},
    .has_register = has_register,
};

static const bank_class widths[] = {{BANK_GENERAL, "GPR"},    {BANK_GENERAL, "GPRF32"},
                                    {BANK_GENERAL, "GPRF16"}, {BANK_VECTOR, "FPR64"},
                                    {BANK_VECTOR, "FPR32"},   {BANK_VECTOR, "FPR16"},
                                    {BANK_VECTOR, "VR"},      {}};

static const register_description registers = {widths, .special = NAMES("DUMMY*"),
                                               .stack_pointer = "X2", .link = "X1", .unread = "X0"};

// Object files.

static uint32_t flags(const target_variant *variant) {
  unsigned size = float_size_of_abi(variant->abi);
  return (size == 8 ? EF_RISCV_FLOAT_ABI_DOUBLE
          : size    ? EF_RISCV_FLOAT_ABI_SINGLE
                    : 0) |
         (g_str_has_suffix(variant->abi, "e") ? EF_RISCV_RVE : 0);
}

// What older versions of elf.h lack.
enum { PROPERTY_FEATURES = 0xc0000000, FEATURE_LANDING_PADS = 1, FEATURE_SHADOW_STACK = 2 };

static const uint32_t landing_pads[] = {0x17 /* lpad 0 */, 0};
// The assembler's own labels stay in the object, since the linker moves what they mark.
static const char *const mapping_symbols[] = {"$[xd]", "$[xd].*",     "$xrv*",
                                              ".L0 ",  ".Lpcrel_hi*", NULL};
static const named_number relocation_widths[] = {
    {"*_RELAX", 0},    {"*_ALIGN", 0}, {"*_TPREL_ADD", 0}, {"*_VENDOR", 0},     {"*_CALL", 8},
    {"*_CALL_PLT", 8}, {"*_RVC_*", 2}, {"*_ULEB128", 1},   {"*_[AS]??[68]", 1}, {}};
static const named_number section_types[] = {{"riscv_attributes", SHT_RISCV_ATTRIBUTES}, {}};

#define ELF(file_class)                                                                            \
  &(const elf_description){                                                                        \
      .machine = EM_RISCV,                                                                         \
      .class = (file_class),                                                                       \
      .relocations = relocations,                                                                  \
      .relocation_count = G_N_ELEMENTS(relocations),                                               \
      .relative_relocation = R_RISCV_RELATIVE,                                                     \
      .protection = {"Zicfilp", PROPERTY_FEATURES, FEATURE_LANDING_PADS | FEATURE_SHADOW_STACK,    \
                     FEATURE_LANDING_PADS, landing_pads},                                          \
      .mapping_symbols = mapping_symbols,                                                          \
      .distances = NAMES("*_32_PCREL", "*_PLT32"),                                                 \
      .branches = NAMES("*_CALL*", "*_JAL", "*_BRANCH", "*_RVC_JUMP", "*_PCREL_LO12_*"),           \
      .widths = relocation_widths,                                                                 \
      .section_types = section_types,                                                              \
      .flags = flags,                                                                              \
      .relaxation = "R_RISCV_RELAX",                                                               \
      .second_halves = NAMES("*_PCREL_LO12_*", "*_TLSDESC_*_LO12", "*_TLSDESC_CALL")}

static const ir_description ir = {.intrinsic_prefix = "llvm.riscv."};

const architecture riscv32_architecture = {
    .names = NAMES("riscv32", "riscv32be"),
    .elf = ELF(ELFCLASS32),
    .ir = &ir,
    .registers = &registers,
    .calls = &calls,
    .stack = STACK(4, "w"),
    .instructions = &instructions,
    .back_end = &back_end,
};

const architecture riscv64_architecture = {
    .names = NAMES("riscv64", "riscv64be"),
    .elf = ELF(ELFCLASS64),
    .ir = &ir,
    .registers = &registers,
    .calls = &calls,
    .stack = STACK(8, "d"),
    .instructions = &instructions,
    .back_end = &back_end,
};
