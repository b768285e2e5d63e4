// x86-64, and the parts of i386 that it shares.
#include "domains/architecture/architecture.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define ELF_RELOC(name, number) {#name, number},
static const named_number relocations_64[] = {
#include "llvm/BinaryFormat/ELFRelocs/x86_64.def"
};
static const named_number relocations_32[] = {
#include "llvm/BinaryFormat/ELFRelocs/i386.def"
};

// The five operands of an address.
enum { BASE, SCALE, INDEX, DISPLACEMENT, SEGMENT, ADDRESS_PARTS };

static const char *class_of(const target_tables *tables, unsigned opcode, unsigned index) {
  int class = engine_target_describe_operand(tables, opcode, index).register_class;
  return class < 0 ? "" : engine_target_class_name(tables, class);
}

// The index of the base of the opcode's address, or -1 if it has none.
static int address_start(const target_tables *tables, unsigned opcode) {
  unsigned count = engine_target_describe_opcode(tables, opcode).operand_count;
  for (unsigned base = 0; base + SEGMENT < count; base++)
    if (g_str_equal(class_of(tables, opcode, base + SEGMENT), "SEGMENT_REG") &&
        !*class_of(tables, opcode, base + DISPLACEMENT) && !*class_of(tables, opcode, base + SCALE))
      return (int)base;
  return -1;
}

// Which part of an address the operand is, or -1.
static int address_part(const target_tables *tables, unsigned opcode, unsigned index) {
  int start = address_start(tables, opcode);
  return start >= 0 && index - start < ADDRESS_PARTS ? (int)index - start : -1;
}

static bool takes_symbol(const target_tables *tables, unsigned opcode, unsigned index, unsigned *) {
  return address_part(tables, opcode, index) == DISPLACEMENT;
}

static bool takes_stack_slot(const target_tables *tables, unsigned opcode, unsigned index) {
  return address_part(tables, opcode, index) == BASE;
}

static bool is_optional_register(const target_tables *tables, unsigned opcode, unsigned index) {
  const char *class = class_of(tables, opcode, index);
  // A gather or a scatter needs its vector of indices.
  if (address_part(tables, opcode, index) >= 0)
    return !g_str_has_prefix(class, "VR");
  return engine_target_describe_operand(tables, opcode, index).in_address &&
         g_str_equal(class, "SEGMENT_REG");
}

// The first number in an opcode's name is the width at which it works, in bits.
static long width_of(const target_tables *tables, unsigned opcode) {
  const char *name = engine_target_opcode_name(tables, opcode);
  return strtol(name + strcspn(name, "0123456789"), NULL, 10);
}

// At a width of 8 bits, -1 and 255 are the same.
static bool is_same_number(const target_tables *tables, const mc_code *code, unsigned index,
                           int64_t decoded) {
  int64_t given = code->operands[index].value;
  if (address_part(tables, code->opcode, index) >= 0)
    return false;
  // The decoder gives a byte that is never extended as a positive number.
  if (given < 0 && given >= INT8_MIN && decoded == (uint8_t)given)
    return true;
  long width = width_of(tables, code->opcode);
  if (width != 8 && width != 16 && width != 32)
    return false;
  int64_t range = INT64_C(1) << width;
  return given >= -range / 2 && given < range && (given - decoded) % range == 0;
}

// Puts AL in the place of AH, BH, CH and DH. Returns whether there were any.
static bool replace_high_bytes(const target_tables *tables, mc_code *code) {
  unsigned low = 0;
  for (mc_operand *each = code->operands; each < code->operands + code->operand_count; each++) {
    if (each->kind != MC_REGISTER ||
        !g_strv_contains(NAMES("AH", "BH", "CH", "DH"),
                         engine_target_register_name(tables, each->value)))
      continue;
    while (!g_str_equal(engine_target_register_name(tables, low), "AL"))
      low++;
    each->value = low;
  }
  return low != 0;
}

// The high bytes do not exist after a REX prefix, and the encoder aborts on that. Whether the
// instruction needs such a prefix shows with AL in their place.
static char *find_high_byte_problem(const target_tables *tables, mc_toolkit *toolkit,
                                    mc_code code) {
  static const char legacy_prefixes[] = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
  if (!replace_high_bytes(tables, &code))
    return NULL;
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  unsigned fixups = 0;
  char *error = engine_mc_toolkit_encode(toolkit, &code, bytes, &fixups);
  if (error)
    return error;
  g_byte_array_append(bytes, (const uint8_t *)"", 1);
  uint8_t first = bytes->data[strspn((char *)bytes->data, legacy_prefixes)];
  bool has_rex = (first & 0xf0) == 0x40 || first == 0xd5 || first == 0x62;
  return has_rex ? g_strdup("AH, BH, CH and DH cannot be used with a REX prefix") : NULL;
}

static bool is_scale(mc_operand operand) {
  return operand.kind == MC_IMMEDIATE &&
         (operand.value == 1 || operand.value == 2 || operand.value == 4 || operand.value == 8);
}

static char *find_problem(const target_tables *tables, mc_toolkit *toolkit, const mc_code *code) {
  int base = address_start(tables, code->opcode);
  if (base >= 0 && !is_scale(code->operands[base + SCALE]))
    return g_strdup_printf("operand %d is a scale, which must be 1, 2, 4 or 8", base + SCALE);
  return find_high_byte_problem(tables, toolkit, *code);
}

static bool begins_tls_sequence(const target_tables *tables, mc_toolkit *toolkit,
                                const mc_code *code) {
  if (!opcode_matches(tables, code->opcode, NAMES("LEA*")))
    return false;
  for (unsigned i = 0; i < code->operand_count; i++) {
    if (code->operands[i].kind != MC_EXPRESSION)
      continue;
    g_autofree char *text =
        engine_mc_toolkit_print_expression(toolkit, code->operands[i].expression);
    if (strstr(text, "@TLSGD") || strstr(text, "@TLSLD"))
      return true;
  }
  return false;
}

static address_step address_step_of(const target_tables *tables, mc_toolkit *toolkit,
                                    const mc_code *code) {
  if (!opcode_matches(tables, code->opcode, NAMES("CALLpcrel32", "ADD32*")))
    return ADDRESS_STEP_NONE;
  g_autofree char *text = engine_mc_toolkit_print_expression(
      toolkit, code->operands[code->operand_count - 1].expression);
  if (opcode_has_flag(tables, code->opcode, "call"))
    return name_matches(text, NAMES(".L*", "L*$pb", "*get_pc_thunk*")) ? ADDRESS_STEP_CALL
                                                                       : ADDRESS_STEP_NONE;
  return strstr(text, "_GLOBAL_OFFSET_TABLE_") ? ADDRESS_STEP_ADD : ADDRESS_STEP_NONE;
}

static landing_pad landing_pad_of(const target_tables *tables, const mc_code *code) {
  return opcode_matches(tables, code->opcode, NAMES("ENDBR*")) ? LANDING_PAD_ALWAYS
                                                               : LANDING_PAD_NONE;
}

static bool is_stack_pointer(const target_tables *tables, mc_operand operand) {
  return operand_is_register(tables, operand, architecture_of(tables)->registers->stack_pointer);
}

// Adds the instruction's address to the effect, if it is the stack pointer plus a number. Returns
// how many of the other operands are the stack pointer.
static unsigned read_stack_address(const target_tables *tables, const mc_code *code,
                                   stack_effect *effect) {
  unsigned uses = 0;
  for (unsigned i = 0; i < code->operand_count; i++)
    uses += is_stack_pointer(tables, code->operands[i]);
  int start = address_start(tables, code->opcode);
  const mc_operand *address = code->operands + MAX(start, 0);
  if (start < 0 || !is_stack_pointer(tables, address[BASE]) || address[INDEX].value ||
      address[DISPLACEMENT].kind != MC_IMMEDIATE)
    return uses;
  *effect = (stack_effect){.has_address = true, .offset = address[DISPLACEMENT].value};
  return uses - 1;
}

static bool effect_on_stack(const target_tables *tables, const mc_code *code,
                            stack_effect *effect) {
  unsigned opcode = code->opcode;
  unsigned other_uses = read_stack_address(tables, code, effect);
  if (opcode_matches(tables, opcode, NAMES("PUSH*", "POP[!C]*"))) {
    // PUSH2 and POP2 move two registers.
    long width = width_of(tables, opcode);
    long size = width == 2 ? 16 : width / 8;
    effect->pushes = opcode_matches(tables, opcode, NAMES("PUSH*"));
    effect->growth = effect->pushes ? size : -size;
    return other_uses == 0;
  }
  if (!other_uses || !is_stack_pointer(tables, code->operands[0]))
    return effect->has_address && !other_uses;
  if (effect->has_address && opcode_matches(tables, opcode, NAMES("LEA??r"))) {
    *effect = (stack_effect){.growth = -effect->offset};
    return true;
  }
  if (!opcode_matches(tables, opcode, NAMES("SUB??ri*", "ADD??ri*")) ||
      code->operands[2].kind != MC_IMMEDIATE)
    return false;
  int64_t amount = code->operands[2].value;
  effect->growth = opcode_matches(tables, opcode, NAMES("SUB*")) ? amount : -amount;
  return true;
}

static const char *const helper_calls[] = {"TLS_*", "FENTRY_CALL", "ASAN_CHECK*", NULL};
static const char assembly_words[] =
    "\\b([re]?sp|push(f|2p?|p|a)?[wlqd]?|pop(f|2p?|p|a)?[wlqd]?|l?call\\w?|enter\\w?|leave\\w?)\\b"
    "|\\bj\\w+" TO_OUTER_LABEL;

static const bank_class widths[] = {
    {BANK_GENERAL, "GR64"}, {BANK_GENERAL, "GR32"}, {BANK_GENERAL, "GR16"}, {BANK_GENERAL, "GR8"},
    {BANK_VECTOR, "VR128"}, {BANK_VECTOR, "VR256"}, {BANK_VECTOR, "VR512"}, {}};
static const char *const special_registers[] = {"*H", "RIP", NULL};

#define VECTOR_CLASSES {"VR128", "VR128", "VR128", "VR128", "VR128", "VR256", "VR512"}

static const convention_description system_v = {
    .word = 8,
    .arguments = NAMES("RDI", "RSI", "RDX", "RCX", "R8", "R9"),
    .results = NAMES("RAX", "RDX"),
    .vector_arguments = NAMES("XMM0", "XMM1", "XMM2", "XMM3", "XMM4", "XMM5", "XMM6", "XMM7"),
    .vector_results = NAMES("XMM0", "XMM1"),
    .vector_classes = VECTOR_CLASSES,
    .float_size = 16,
    .x87_results = {"ST0", "ST1"},
    .backfills = true,
    .has_fixed_vectors = true,
};

static bool convention_64(const target_variant *variant, call_kind,
                          convention_description *convention) {
  *convention = system_v;
  return !g_str_has_suffix(variant->triple, "32");
}

static const calls_description calls_64 = {
    .describe_convention = convention_64,
    .fast_is_c = true,
    .choices = NAMES("c", "fast", "preserve_most", "preserve_all", "preserve_none"),
    .assignable = NAMES("R10", "RAX", "R11", "R[89]", "R[CD]X", "R[SD]I", "XMM[0-9]", "XMM1[0-5]"),
    .whole = {[BANK_GENERAL] = "RAX", [BANK_VECTOR] = "XMM0"},
    .probe_register = "R11",
};

static const convention_description cdecl = {
    .word = 4,
    .arguments = NAMES("EAX", "EDX", "ECX"),
    .results = NAMES("EAX", "EDX"),
    .vector_arguments = NAMES("XMM0", "XMM1", "XMM2"),
    .vector_results = NAMES("XMM0", "XMM1"),
    .vector_classes = VECTOR_CLASSES,
    .x87_results = {"ST0", "ST1"},
    .needs_mark = true,
};

static bool convention_32(const target_variant *variant, call_kind kind,
                          convention_description *convention) {
  static const char *const fast_arguments[] = {"ECX", "EDX", NULL};
  *convention = cdecl;
  if (kind.is_variadic)
    convention->vector_arguments = NULL;
  if (kind.is_fast) {
    convention->arguments = fast_arguments;
    convention->needs_mark = false;
    convention->splitting = SPLITS_ALWAYS;
    convention->float_size = variant_has_feature(variant, "sse2") ? sizeof(double) : 0;
  }
  return !g_str_has_suffix(variant->triple, "iamcu");
}

static const calls_description calls_32 = {
    .describe_convention = convention_32,
    .choices = NAMES("c", "fast"),
    .assignable = NAMES("E[ACD]X", "XMM[0-7]"),
    .whole = {[BANK_GENERAL] = "EAX", [BANK_VECTOR] = "XMM0"},
    .probe_register = "EAX",
};

static const instruction_description instructions = {
    .all_features = "",
    .size_unit = 1,
    // X86II::FormMask, whose header LLVM does not install.
    .encoding_flags = 127,
    .prefixes = NAMES("*_PREFIX"),
    .begins_tls_sequence = begins_tls_sequence,
    .landing_pad = landing_pad_of,
    .decodes_distances = true,
    .address_step = address_step_of,
    .may_omit_register = is_optional_register,
    .is_same_number = is_same_number,
    .find_problem = find_problem,
};

static clearing clear_register(const target_variant *, const char *name) {
  return (clearing){.text = g_strdup_printf("movl $0, %%%s", name)};
}

static const back_end_description back_end = {
    .selector = "x86-isel",
    .printer = "x86-asm-printer",
    .optional_passes =
        NAMES("x86-avoid-sfb", "x86-cf-opt", "x86-cmov-conversion", "x86-domain-reassignment",
              "x86-fixup-bw-insts", "x86-fixup-leas", "x86-optimize-leas"),
    .constant_loads = NAMES(),
    .takes_symbol = takes_symbol,
    .takes_stack_slot = takes_stack_slot,
    .general_class = "GR32",
    .clear_register = clear_register,
};

enum { CET_FEATURES = GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK };

static const elf_description elf_64 = {
    .machine = EM_X86_64,
    .class = ELFCLASS64,
    .relocations = relocations_64,
    .relocation_count = G_N_ELEMENTS(relocations_64),
    .relative_relocation = R_X86_64_RELATIVE,
    .protection = {"IBT", GNU_PROPERTY_X86_FEATURE_1_AND, CET_FEATURES,
                   GNU_PROPERTY_X86_FEATURE_1_IBT, (const uint32_t[]){0xfa1e0ff3 /* endbr64 */, 0}},
    .mapping_symbols = NAMES(),
    .distances = NAMES("*_PC[0-9]*", "*_PLT32"),
    .branches = NAMES("*_PLT32"),
    .counts_from_next_instruction = true,
    .section_types = (const named_number[]){{"x86_64_unwind", SHT_X86_64_UNWIND}, {}},
};

static unsigned field_bits(const char *type) {
  if (name_matches(type, NAMES("*_NONE", "*_DESC_CALL")))
    return 0;
  return g_str_has_suffix(type, "16") ? 16 : g_str_has_suffix(type, "8") ? 8 : 32;
}

static bool read_addend(const char *type, uint32_t field, int64_t *addend) {
  *addend = sign_extend(field, field_bits(type));
  return true;
}

static bool write_addend(const char *type, uint32_t *field, int64_t addend) {
  *field = addend;
  return fits_in_bits(addend, field_bits(type));
}

static const elf_description elf_32 = {
    .machine = EM_386,
    .class = ELFCLASS32,
    .relocations = relocations_32,
    .relocation_count = G_N_ELEMENTS(relocations_32),
    .relative_relocation = R_386_RELATIVE,
    .protection = {"IBT", GNU_PROPERTY_X86_FEATURE_1_AND, CET_FEATURES,
                   GNU_PROPERTY_X86_FEATURE_1_IBT, (const uint32_t[]){0xfb1e0ff3 /* endbr32 */, 0}},
    .mapping_symbols = NAMES(),
    .distances = NAMES("*_PC[0-9]*", "*_PLT32"),
    .branches = NAMES("*_PLT32", "*_PC32"),
    .counts_from_next_instruction = true,
    .implicit_addends = &(const implicit_addends){read_addend, write_addend},
};

// Guards must leave the flags alone, so they move the stack pointer with LEA, and align it by
// clearing its low byte. RAX holds the old pointer until that has been pushed.
#define ALIGN_STACK(pushes)                                                                        \
  "leaq -128(%rsp), %rsp; pushq %rax; movq %rsp, %rax; movb $0, %spl; " pushes "; movq (%rax), "   \
  "%rax"
#define RESTORE_STACK "movq (%rsp), %rsp; leaq 136(%rsp), %rsp"

#define GUARD_32(padding)                                                                          \
  {"pushl %eax; movl %esp, %eax; movb $0, %al; xchgl %eax, %esp; leal -" padding                   \
   "(%esp), %esp; pushl %eax; movl (%eax), %eax",                                                  \
   "movl (%esp), %esp; leal 4(%esp), %esp"}

const architecture x86_64_architecture = {
    .names = NAMES("x86_64"),
    .elf = &elf_64,
    .ir = &(const ir_description){"llvm.x86.", .has_fp80 = true, .callers_extend_results = true},
    .registers = &(const register_description){widths, special_registers, .stack_pointer = "RSP",
                                               .unread = "SSP"},
    .calls = &calls_64,
    .stack =
        &(const stack_description){
            .return_address_size = 8,
            .alignment = 16,
            .word = 8,
            .red_zone = 128,
            .effect = effect_on_stack,
            .guard = {"leaq -128(%rsp), %rsp", "leaq 128(%rsp), %rsp"},
            .aligning_guards = {{ALIGN_STACK("pushq %rax; pushq %rax"), RESTORE_STACK},
                                {ALIGN_STACK("pushq %rax"), RESTORE_STACK}},
            .helper_calls = helper_calls,
            .scalable_steps = NAMES(),
            .assembly_words = assembly_words},
    .instructions = &instructions,
    .back_end = &back_end,
};

const architecture i386_architecture = {
    .names = NAMES("i386"),
    .elf = &elf_32,
    .ir = &(const ir_description){"llvm.x86.", .has_fp80 = true, .callers_extend_results = true},
    .registers = &(const register_description){widths, special_registers, .stack_pointer = "ESP",
                                               .unread = "SSP"},
    .calls = &calls_32,
    .stack = &(const stack_description){.return_address_size = 4,
                                        .alignment = 16,
                                        .word = 4,
                                        .aligning_guards = {GUARD_32("12"), GUARD_32("8"),
                                                            GUARD_32("4"), GUARD_32("0")},
                                        .effect = effect_on_stack,
                                        .helper_calls = helper_calls,
                                        .scalable_steps = NAMES(),
                                        .assembly_words = assembly_words},
    .instructions = &instructions,
    .back_end = &back_end,
};
