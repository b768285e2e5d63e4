// WebAssembly. Its machine code keeps virtual registers until the last passes turn them into
// operands on a stack, and its encoded instructions can only be read.
#include "domains/architecture/architecture.h"

static landing_pad landing_pad_of(const target_tables *, const mc_code *) {
  return LANDING_PAD_NONE;
}

static const instruction_description instructions = {
    .all_features = "",
    .size_unit = 1,
    .landing_pad = landing_pad_of,
    // A floating-point constant is a kind of operand that plugins cannot give.
    .reserved_opcodes = NAMES("*_S", "LOCAL_*", "DROP_*", "TEE_*", "ARGUMENT_*", "BLOCK", "LOOP",
                              "IF", "ELSE", "END*", "TRY*", "CATCH*", "CONST_F*", "CONST_V128_F*"),
};

static bool takes_symbol(const target_tables *tables, unsigned opcode, unsigned index,
                         unsigned *flags) {
  return *flags == 0 && (opcode_matches(tables, opcode, NAMES("CALL", "RET_CALL")) ||
                         (index == 1 && opcode_matches(tables, opcode, NAMES("CONST_I*"))));
}

// Only instruction selection knows how to address a slot.
static bool takes_stack_slot(const target_tables *, unsigned, unsigned) {
  return false;
}

static const back_end_description back_end = {
    .selector = "wasm-isel",
    .printer = "webassembly-asm-printer",
    .optional_passes = NAMES(),
    .constant_loads = NAMES("CONST_I32", "CONST_I64"),
    .takes_symbol = takes_symbol,
    .takes_stack_slot = takes_stack_slot,
};

// The stack in memory is moved by plain arithmetic.
static bool effect_on_stack(const target_tables *, const mc_code *, stack_effect *) {
  return false;
}

static const ir_description ir = {.intrinsic_prefix = "llvm.wasm."};
static const bank_class widths[] = {{}};

#define WASM(bits)                                                                                 \
  {.names = NAMES("wasm" #bits),                                                                   \
   .ir = &ir,                                                                                      \
   .registers = &(const register_description){widths, .special = NAMES(),                          \
                                              .stack_pointer = "SP" #bits, .unread = "ARGUMENTS"}, \
   .stack = &(const stack_description){.alignment = 16,                                            \
                                       .word = (bits) / 8,                                         \
                                       .effect = effect_on_stack,                                  \
                                       .guard = {"", ""},                                          \
                                       .assembly_words = "__stack_pointer|call"},                  \
   .instructions = &instructions,                                                                  \
   .back_end = &back_end}

const architecture wasm32_architecture = WASM(32);
const architecture wasm64_architecture = WASM(64);
