// 32-bit ARM, in its two instruction sets. Thumb's opcodes begin with "t".
#include "domains/architecture/arm.h"

#include <string.h>

bool arm_is_thumb(const target_variant *variant) {
  if (strstr(variant->features, "thumb-mode"))
    return variant_has_feature(variant, "thumb-mode");
  return g_str_has_prefix(variant->triple, "thumb");
}

uint32_t arm_rotated_value(int64_t operand) {
  return __builtin_rotateright32(operand & 0xff, 2 * (operand >> 8 & 0xf));
}

// Operands.

static const char *const register_lists[] = {
    "tPUSH",  "tPOP*",  "*LDM[DI][AB]*", "*STM[DI][AB]*", "V[LS][DT]M[SD][DI][AB]*",
    "t2CLRM", "F??MX*", "VLLDM*",        "VLSTM*",        "VSCCLRM?",
    NULL};

// A condition is a number and then the register of the flags.
static const char *hidden_class(const target_tables *tables, unsigned opcode, unsigned index) {
  if (index > 0 && engine_target_describe_operand(tables, opcode, index).is_predicate &&
      engine_target_describe_operand(tables, opcode, index - 1).is_predicate)
    return "CCR";
  if (index + 1 < engine_target_describe_opcode(tables, opcode).operand_count ||
      !has_register_list(tables, opcode))
    return NULL;
  if (opcode_matches(tables, opcode, NAMES("[VF]*")))
    return opcode_matches(tables, opcode, NAMES("V??MS*", "VSCCLRMS")) ? "SPR" : "DPR";
  return "GPR";
}

// The flags and the predicates of vectors are optional, and so is the index in some addresses.
static bool is_optional_register(const target_tables *tables, unsigned opcode, unsigned index) {
  target_operand operand = describe_operand_of(tables, opcode, index);
  if (name_matches(engine_target_class_name(tables, operand.register_class),
                   NAMES("*CCR", "GPRlr")))
    return true;
  return index > 1 && operand.tied_to < 0 &&
         opcode_matches(
             tables, opcode,
             NAMES("LDR[HD]*", "LDRS[BH]*", "STR[HD]*", "*_POST_IMM", "V[LS][DT][1-4]*_UPD"));
}

static const char *prefix_of_expression(const char *opcode) {
  if (name_matches(opcode, NAMES("MOVi16", "t2MOVi16")))
    return ":lower16:";
  return name_matches(opcode, NAMES("MOVTi16", "t2MOVTi16")) ? ":upper16:" : NULL;
}

int arm_last_operand(const target_tables *tables, const mc_code *code) {
  unsigned index = 0;
  while (index < code->operand_count &&
         !describe_operand_of(tables, code->opcode, index).is_predicate)
    index++;
  return (int)index - 1;
}

// The encoder has no case for other kinds of shift and of comparison.
static bool has_known_kinds(const target_tables *tables, const mc_code *code) {
  enum {
    NO_SHIFT,
    ROTATE = 4,
    ROTATE_WITH_CARRY,
    KIND_MASK = 7,
    ADDRESS_KIND = 13,
    VECTOR_CONDITIONS = 0x3d07
  };
  const char *name = engine_target_opcode_name(tables, code->opcode);
  if (name_matches(name, NAMES("MVE_VCMP*", "MVE_VPTv*")))
    return (uint64_t)code->operands[3].value < 16 &&
           (VECTOR_CONDITIONS >> code->operands[3].value & 1);
  int64_t last = code->operands[MAX(arm_last_operand(tables, code), 0)].value;
  if (name_matches(name, NAMES("[LS][DT]R*rs", "PL*rs", "*_PRE_REG", "*_POST_REG", "*_POST_IMM")))
    return (last >> ADDRESS_KIND & KIND_MASK) <= ROTATE_WITH_CARRY;
  int64_t kind = last & KIND_MASK;
  if (name_matches(name, NAMES("[A-Z]*rsr", "M[OV][VN]sr")))
    return kind > NO_SHIFT && kind <= ROTATE;
  return !name_matches(name, NAMES("[A-Z]*rsi", "M[OV][VN]si", "t2*rs", "t2MVNs")) ||
         (kind > NO_SHIFT && kind <= ROTATE_WITH_CARRY);
}

// The encoder takes any other operand for a number without looking.
static char *find_problem(const target_tables *tables, mc_toolkit *toolkit, const mc_code *code) {
  const char *name = engine_target_opcode_name(tables, code->opcode);
  const char *prefix = prefix_of_expression(name);
  for (unsigned i = 0; i < code->operand_count; i++) {
    if (code->operands[i].kind != MC_EXPRESSION)
      continue;
    target_operand operand = describe_operand_of(tables, code->opcode, i);
    g_autofree char *text =
        engine_mc_toolkit_print_expression(toolkit, code->operands[i].expression);
    bool is_label = operand.kind == TARGET_OPERAND_LABEL ||
                    (i == 1 && name_matches(name, NAMES("t*LDR*pci", "ADR", "tADR", "t2ADR")));
    if (operand.is_predicate ||
        !(prefix ? g_str_has_prefix(text, prefix) : is_label && *text != ':'))
      return g_strdup_printf("operand %u cannot be the expression '%s'", i, text);
  }
  return has_known_kinds(tables, code) ? NULL
                                       : g_strdup("there is no such kind of shift or comparison");
}

// Sequences and control flow.

// The lowest bit that is set in the mask ends the block.
static unsigned governed_count(const target_tables *tables, const mc_code *code) {
  enum { LONGEST_BLOCK = 4 };
  const char *name = engine_target_opcode_name(tables, code->opcode);
  if (!name_matches(name, NAMES("t2IT", "MVE_VPST", "MVE_VPTv*")))
    return 0;
  int64_t mask = code->operands[*name == 't'].value;
  return LONGEST_BLOCK - __builtin_ctzll(mask | 1 << LONGEST_BLOCK);
}

static bool names_register(const target_tables *tables, const mc_code *code, unsigned first,
                           unsigned end, const char *name) {
  for (unsigned i = first; i < MIN(end, count_operands(tables, code)); i++)
    if (operand_is_register(tables, code->operands[i], name))
      return true;
  return false;
}

static bool reads_own_address(const target_tables *tables, const mc_code *code) {
  unsigned results = engine_target_describe_opcode(tables, code->opcode).definition_count;
  return names_register(tables, code, results, code->operand_count, "PC") &&
         !has_register_list(tables, code->opcode);
}

static const char *control_flow(const target_tables *tables, const mc_code *code) {
  target_opcode opcode = engine_target_describe_opcode(tables, code->opcode);
  if (opcode_matches(tables, code->opcode, NAMES("BX", "BX_pred", "tBX", "tBXNS")))
    return names_register(tables, code, 0, 1, "LR") ? "return" : "branch";
  bool loads_list =
      has_register_list(tables, code->opcode) && opcode_has_flag(tables, code->opcode, "may_load");
  unsigned written = loads_list ? code->operand_count : opcode.definition_count;
  if (!names_register(tables, code, 0, written, "PC"))
    return NULL;
  bool returns = opcode_matches(tables, code->opcode, NAMES("tPOP*")) ||
                 names_register(tables, code, 1, 2, "SP") ||
                 (opcode_matches(tables, code->opcode, NAMES("*MOVr")) &&
                  names_register(tables, code, 1, 2, "LR"));
  return returns ? "return" : "branch";
}

static landing_pad landing_pad_of(const target_tables *tables, const mc_code *code) {
  enum { PACBTI = 13, BTI = 15 };
  const char *name = engine_target_opcode_name(tables, code->opcode);
  int64_t hint = g_str_equal(name, "t2HINT") ? code->operands[0].value : 0;
  if (hint == BTI || g_str_equal(name, "t2BTI"))
    return LANDING_PAD_ALWAYS;
  return hint == PACBTI || g_str_equal(name, "t2PACBTI") ? LANDING_PAD_IF_FIRST : LANDING_PAD_NONE;
}

static const instruction_description instructions = {
    .size_unit = 2,
    .landing_pad = landing_pad_of,
    .has_fixed_ranges = true,
    .decodes_exactly = true,
    .register_lists = register_lists,
    // The assembler only ever turns these into no-ops.
    .without_long_form = NAMES("tCBZ", "tCBNZ"),
    .anchors = NAMES(".LPC*", "LPC*"),
    .governed_count = governed_count,
    .reads_own_address = reads_own_address,
    .control_flow = control_flow,
    .hidden_class = hidden_class,
    .may_omit_register = is_optional_register,
    .find_problem = find_problem,
};

// Machine instructions.

static bool takes_symbol(const target_tables *tables, unsigned opcode, unsigned index,
                         unsigned *flags) {
  // From ARMII, whose header LLVM does not install.
  enum { LOWER_HALF = 1, UPPER_HALF = 2 };
  const char *name = engine_target_opcode_name(tables, opcode);
  if (index == 1 && g_str_has_suffix(name, "LDRLIT_ga_pcrel"))
    return *flags == 0;
  unsigned needed = name_matches(name, NAMES("*MOVT*")) ? UPPER_HALF : LOWER_HALF;
  *flags = *flags ?: needed;
  return prefix_of_expression(name) && index == (needed == UPPER_HALF ? 2 : 1) && *flags == needed;
}

static bool takes_stack_slot(const target_tables *tables, unsigned opcode, unsigned index) {
  return index == 1 && opcode_matches(tables, opcode,
                                      NAMES("ADDri", "t2ADDri", "*LDR*i12", "*STR*i12", "tLDRspi",
                                            "tSTRspi", "VLDR[SD]", "VSTR[SD]"));
}

static const char *address_load(const target_variant *variant) {
  if (variant_has_feature(variant, "execute-only"))
    return NULL;
  return arm_is_thumb(variant) ? "tLDRLIT_ga_pcrel" : "LDRLIT_ga_pcrel";
}

static bool encode_rotated(mc_operand *operand) {
  for (unsigned rotation = 0; fits_in_bits(operand->value, 32) && rotation < 16; rotation++) {
    uint32_t bits = __builtin_rotateleft32(operand->value, 2 * rotation);
    if (bits <= UINT8_MAX) {
      operand->value = bits | rotation << 8;
      return true;
    }
  }
  return false;
}

// The code generator keeps the plain value of an immediate that is encoded with a rotation.
static bool encode_numbers(const target_tables *tables, mc_code *code) {
  const char *name = engine_target_opcode_name(tables, code->opcode);
  unsigned index =
      name_matches(name, NAMES("M[OV][VN]i", "MSRi", "CM[PN]ri", "TSTri", "TEQri")) ? 1 : 2;
  if (index == 2 && !name_matches(name, NAMES("AD[CD]ri", "SBCri", "SUBri", "RS[BC]ri", "ANDri",
                                              "ORRri", "EORri", "BICri")))
    return true;
  return code->operands[index].kind != MC_IMMEDIATE || encode_rotated(&code->operands[index]);
}

static clearing clear_register(const target_variant *variant, const char *name) {
  g_auto(GStrv) enabled =
      engine_target_enabled_features(variant->triple, variant->cpu, variant->features);
  if (!arm_is_thumb(variant) || g_strv_contains((void *)enabled, "thumb2"))
    return (clearing){.text = g_strdup_printf("mov %s, #0", name)};
  // Thumb-1 can give a constant only to the low registers.
  const char *low = "movs %s, #0", *high = "push {r0}\nmovs r0, #0\nmov %s, r0\npop {r0}";
  return (clearing){g_strdup_printf(name_matches(name, NAMES("r[0-7]")) ? low : high, name),
                    "CPSR"};
}

static unsigned nop_size(const target_variant *variant) {
  return arm_is_thumb(variant) ? 2 : 4;
}

static const back_end_description back_end = {
    .selector = "arm-isel",
    .printer = "arm-asm-printer",
    .optional_passes = NAMES("arm-ldst-opt", "arm-prera-ldst-opt"),
    .constant_loads = NAMES("MOVi32imm", "t2MOVi32imm", "tMOVi32imm"),
    .takes_symbol = takes_symbol,
    .takes_stack_slot = takes_stack_slot,
    .general_class = "GPR",
    .clear_register = clear_register,
    .nop_size = nop_size,
    .fixed_sequences = NAMES("*TB[BH]_JT", "*BR_JT*", "BMOVPC*_CALL", "*BX_CALL", "*eh_sjlj*",
                             "CONSTPOOL_ENTRY", "JUMPTABLE_*"),
    .address_load = address_load,
    .encode_numbers = encode_numbers,
};

// Calls.

static const char *const core_registers[] = {"R0", "R1", "R2", "R3", NULL};
static const char *const float_registers[] = {"S0",  "S1",  "S2",  "S3",  "S4",  "S5",
                                              "S6",  "S7",  "S8",  "S9",  "S10", "S11",
                                              "S12", "S13", "S14", "S15", NULL};

static const convention_description aapcs = {
    .word = 4,
    .arguments = core_registers,
    .results = core_registers,
    .vector_classes = {"SPR", "SPR", "SPR", "DPR", "QPR", "QPR", "QPR"},
    .stack_alignment = 8,
    .splitting = SPLITS_WHILE_STACK_IS_EMPTY,
    .aligns_pairs = true,
    .splits_arrays = true,
    .floats_take_words = true,
    .copies_take_registers = true,
};

static bool has_float_registers(const target_variant *variant) {
  g_auto(GStrv) features =
      engine_target_enabled_features(variant->triple, variant->cpu, variant->features);
  const char *const *enabled = (const char *const *)features;
  return g_strv_contains(enabled, "vfp2sp") &&
         (!arm_is_thumb(variant) || g_strv_contains(enabled, "thumb2"));
}

static bool describe_convention(const target_variant *variant, call_kind kind,
                                convention_description *convention) {
  *convention = aapcs;
  bool is_hard =
      kind.is_fast ? has_float_registers(variant) : g_str_has_suffix(variant->triple, "hf");
  if (is_hard && !kind.is_variadic && !variant_has_feature(variant, "soft-float")) {
    convention->vector_arguments = convention->vector_results = float_registers;
    convention->float_size = sizeof(double);
    convention->floats_take_words = false;
    convention->packs_floats = true;
  }
  return !g_str_has_prefix(variant->abi, "apcs") && !g_str_equal(variant->abi, "aapcs16");
}

static const calls_description calls = {
    .describe_convention = describe_convention,
    .choices = NAMES("c", "fast"),
    // The linker's veneers overwrite R12.
    .assignable = NAMES("R3", "R2", "R1", "R0", "Q[0-3]"),
    .whole = {[BANK_GENERAL] = "R0", [BANK_VECTOR] = "Q0"},
};

static const bank_class widths[] = {
    {BANK_GENERAL, "GPR"}, {BANK_VECTOR, "QPR"}, {BANK_VECTOR, "DPR"}, {BANK_VECTOR, "SPR"}, {}};

const architecture arm_architecture = {
    .names = NAMES("arm", "thumb", "armeb", "thumbeb"),
    .elf = &arm_elf,
    .ir = &(const ir_description){.intrinsic_prefix = "llvm.arm.",
                                  .front_end_feature = "+soft-float-abi"},
    .registers = &(const register_description){widths, .special = NAMES("PC"),
                                               .stack_pointer = "SP", .link = "LR", .unread = "ZR"},
    .calls = &calls,
    .stack = &arm_stack,
    .instructions = &instructions,
    .back_end = &back_end,
};
