// One description of each target architecture. No other code asks which architecture it works for,
// so adding one takes a file beside x86.c and an entry in `architectures`.
#pragma once

#include "engine/mc.h"
#include "engine/target.h"

// Lists of names end in null. Patterns are those of fnmatch.

typedef struct named_number {
  const char *name;
  uint32_t number;
} named_number;

// What an object claims in its GNU property note.
typedef struct branch_protection {
  // Of the feature that wants a landing pad wherever an indirect call arrives. Null if none does.
  const char *name;
  // The property, all of its features, and that one.
  uint32_t property, features, landing_pad_feature;
  // The first four bytes of each landing pad for calls. The list ends in 0.
  const uint32_t *landing_pads;
} branch_protection;

// Relocations that keep their addend in the field that they change. Each function fails if the type
// has no known field, or the addend does not fit.
typedef struct implicit_addends {
  bool (*read)(const char *type, uint32_t field, int64_t *addend);
  bool (*write)(const char *type, uint32_t *field, int64_t addend);
} implicit_addends;

// The options that decide the ABI and the instruction set.
typedef struct target_variant {
  // `abi` is LLVM's name, such as "lp64d", and `features` is such as "+m,-c". Both may be empty.
  const char *triple, *cpu, *abi, *features;
} target_variant;

typedef struct elf_description {
  // As in the header: EM_* and ELFCLASS*.
  uint16_t machine;
  uint8_t class;
  const named_number *relocations;
  size_t relocation_count;
  // The relocation that adds the load address.
  uint32_t relative_relocation;
  branch_protection protection;
  // Patterns of the symbols that only mark where code or data begins.
  const char *const *mapping_symbols;
  // Patterns of the relocations that hold a plain distance, and of those that branch in code.
  const char *const *distances, *const *branches;
  // Whether a distance in code counts from the end of its instruction.
  bool counts_from_next_instruction;
  // Null if relocations carry their addends.
  const implicit_addends *implicit_addends;

  // The rest may be null. Patterns of relocations, with the bytes that they change, where their
  // names do not tell; and the processor's own types of section. Both lists end in an empty entry.
  const named_number *widths, *section_types;
  // The header's flags for an object that is to be linked with code of this variant.
  uint32_t (*flags)(const target_variant *variant);
  // The mapping symbol of the code that a variant has unless it says otherwise.
  const char *(*code_symbol)(const target_variant *variant);
  // The mapping symbol of code whose functions have the lowest bit of their address set.
  const char *odd_code_symbol;
  // The relocation that lets the linker shorten the code of another one at the same place.
  const char *relaxation;
  // Patterns of the relocations that name the place of their other half, in place of a target.
  const char *const *second_halves;
} elf_description;

typedef struct ir_description {
  const char *intrinsic_prefix;
  // Whether the back end can compile x86_fp80.
  bool has_fp80;
  // Callers read only the own bits of a result that is narrower than a register.
  bool callers_extend_results;
  // A feature that the driver gives the front end, and that the back end does not know. It may be
  // null.
  const char *front_end_feature;
} ir_description;

typedef enum register_bank { BANK_NONE, BANK_GENERAL, BANK_VECTOR, BANK_COUNT } register_bank;

typedef struct bank_class {
  register_bank bank;
  const char *name;
} bank_class;

typedef struct register_description {
  // A register class for each width of general and of vector registers.
  const bank_class *widths;
  // Patterns of the members of those classes that cannot hold an ordinary value.
  const char *const *special;
  const char *stack_pointer;
  // Where a call leaves its return address, or null if it pushes it.
  const char *link;
  // A reserved register that no code reads.
  const char *unread;
} register_description;

typedef enum value_splitting {
  SPLITS_NEVER,
  SPLITS_WHILE_STACK_IS_EMPTY,
  SPLITS_ALWAYS,
} value_splitting;

// Where a calling convention puts the values of a call.
typedef struct convention_description {
  // The size of a general register, and the general registers, in order.
  unsigned word;
  const char *const *arguments, *const *results;
  // The same for vectors and floating-point values, in any width. Null where there are none.
  const char *const *vector_arguments, *const *vector_results;
  // The class of such a register, for values of 1, 2, 4, ... 64 bytes.
  const char *vector_classes[7];
  // The size of the largest floating-point argument that takes one.
  unsigned float_size;
  // For floating-point results that are larger than that.
  const char *x87_results[2];
  // For the address of a result in memory, or null if that is passed as the first argument.
  const char *result_address;
  // If not 0: a larger scalar is passed by address, and the most that the stack is aligned to.
  unsigned largest_scalar, stack_alignment;
  // Whether a value may begin in the last general registers and go on in the stack.
  value_splitting splitting;
  // Only the arguments that are marked `inreg` take general registers.
  bool needs_mark;
  // A value that is aligned to two words begins at an even register.
  bool aligns_pairs;
  // After a value has gone to the stack, later ones may still take the registers that are left.
  bool backfills;
  // Each element of a short array takes a register.
  bool splits_arrays;
  // A floating-point value takes general registers when its own are used up, and else the stack.
  bool floats_take_words;
  // The vector registers are single floats, and each value takes the first aligned run that is
  // free.
  bool packs_floats;
  // A copy that is passed `byval` takes registers as an array does.
  bool copies_take_registers;
  // Where a vector goes does not depend on the processor's features.
  bool has_fixed_vectors;
} convention_description;

typedef struct call_kind {
  // `is_fast` stands for the convention that LLVM gives internal functions.
  bool is_fast, is_variadic;
} call_kind;

typedef struct calls_description {
  // False if that is not known.
  bool (*describe_convention)(const target_variant *variant, call_kind kind,
                              convention_description *convention);
  // Whether the fast convention passes values as that of C does.
  bool fast_is_c;
  // The conventions that plugins may choose.
  const char *const *choices;
  // Patterns of the registers that plugins may assign to arguments: calls may overwrite them, and
  // neither prologues nor the linker's stubs do. They have the width of the `whole` register.
  // Those that arguments take least often come first.
  const char *const *assignable;
  const char *whole[BANK_COUNT];
  // The assignable register that stack probes overwrite, if any.
  const char *probe_register;
  // Whether the variant has an assignable register. Null if all have each.
  bool (*has_register)(const target_variant *variant, const char *name);
} calls_description;

// What one instruction does with the stack pointer. A call is not counted as a push.
typedef struct stack_effect {
  // By how many bytes it moves the stack pointer down.
  int64_t growth;
  // It stores at the new stack pointer.
  bool pushes;
  // It has an address at this offset from the old stack pointer.
  bool has_address;
  int64_t offset;
} stack_effect;

// Assembly to put around a plugin's code.
typedef struct stack_guard {
  const char *before, *after;
} stack_guard;

typedef struct stack_description {
  // How many bytes a call pushes, what the stack is aligned to there, and the size of a push.
  unsigned return_address_size, alignment, word;
  // How many bytes below the stack pointer a function may keep data in.
  unsigned red_zone;
  // For an instruction that uses the stack pointer. False if it does so in some other way.
  bool (*effect)(const target_tables *tables, const mc_code *code, stack_effect *effect);
  // For code that would overwrite the red zone or the link register.
  stack_guard guard;
  // These also align the stack for a call that the code makes with 0, 1, ... words pushed, up to
  // the alignment. Null if the stack is always aligned.
  stack_guard aligning_guards[4];
  // Patterns of the pseudo-instructions that become calls only when they are printed, and of the
  // opcodes that move the stack pointer by a multiple of the vector length.
  const char *const *helper_calls, *const *scalable_steps;
  // A regular expression that inline assembly matches if it may use the stack, call, or jump out.
  const char *assembly_words;
} stack_description;

// For `assembly_words`, after a jump: its target is not evidently a label of the same function.
#define TO_OUTER_LABEL "\\s++(?!\\d+[bf]\\b|\\.L|\\S*\\$\\{(:uid|\\d+:l)\\})"

typedef enum landing_pad {
  LANDING_PAD_NONE,
  // It has another purpose, and serves as one where it comes first in a function.
  LANDING_PAD_IF_FIRST,
  LANDING_PAD_ALWAYS,
} landing_pad;

// i386 finds its own address by a call, whose return address it then adds a distance to.
typedef enum address_step { ADDRESS_STEP_NONE, ADDRESS_STEP_CALL, ADDRESS_STEP_ADD } address_step;

typedef struct instruction_description {
  // The features with which the assembler takes every instruction. Null where no processor has all,
  // so that instructions are checked against the one that the code is for.
  const char *all_features;
  // Every encoding is a multiple of this many bytes.
  unsigned size_unit;
  // An opcode with none of these target flags has no encoding. 0 if all such are marked as pseudo.
  uint64_t encoding_flags;
  // Patterns of the opcodes that change the meaning of the next instruction.
  const char *const *prefixes;
  // Whether the linker rewrites the instruction together with the next one. It may be null.
  bool (*begins_tls_sequence)(const target_tables *tables, mc_toolkit *toolkit,
                              const mc_code *code);
  // Whether indirect branches may land on the instruction, under branch protection.
  landing_pad (*landing_pad)(const target_tables *tables, const mc_code *code);

  // Whether the compiler sizes branches and jump tables, since the assembler cannot lengthen all.
  bool has_fixed_ranges;
  // Null if the assembler lengthens some by itself. This turns a conditional branch into one that
  // skips the next instruction where it was not taken, and gives its opcode; for any other
  // instruction, null.
  const char *(*invert_branch)(const target_tables *tables, mc_code *code);
  const char *jump;

  // The decoder gives a branch's target as a distance, which the encoder takes for an address.
  bool decodes_distances;
  // The decoder may name a whole register in place of its half.
  bool decodes_whole_registers;
  // What decodes as another opcode is not an instruction of the processor or of its mode.
  bool decodes_exactly;

  // The rest may be null. Patterns of the opcodes that end in any number of registers, of those
  // whose "long form" does something else, and of the labels that stand for the address of the next
  // instruction.
  const char *const *register_lists, *const *without_long_form, *const *anchors;
  // Only for a stack machine, whose machine instructions have no encoding: patterns of the opcodes
  // that only the back end may make.
  const char *const *reserved_opcodes;
  // How many of the following instructions it makes conditional.
  unsigned (*governed_count)(const target_tables *tables, const mc_code *code);
  // Whether its result depends on its own address, in a way that no fixup of its own corrects.
  bool (*reads_own_address)(const target_tables *tables, const mc_code *code);
  // For an instruction whose last operand is an expression.
  address_step (*address_step)(const target_tables *tables, mc_toolkit *toolkit,
                               const mc_code *code);
  // "call", "return" or "branch", where the operands make it one. Otherwise null.
  const char *(*control_flow)(const target_tables *tables, const mc_code *code);
  // The class of a register operand for which LLVM names none, or null.
  const char *(*hidden_class)(const target_tables *tables, unsigned opcode, unsigned index);
  // Whether a register operand may be absent:
  bool (*may_omit_register)(const target_tables *tables, unsigned opcode, unsigned index);
  // Whether the decoder's number is another spelling of the operand:
  bool (*is_same_number)(const target_tables *tables, const mc_code *code, unsigned index,
                         int64_t decoded);
  // What the encoder would get wrong about operands of the right classes, or null. To be freed.
  char *(*find_problem)(const target_tables *tables, mc_toolkit *toolkit, const mc_code *code);
} instruction_description;

// Assembly that sets a register to zero, to be freed, and the flags register if it changes that
// too.
typedef struct clearing {
  char *text;
  const char *flags;
} clearing;

typedef struct back_end_description {
  // LLVM's names of passes. Correct code does not depend on the optional ones.
  const char *selector, *printer;
  const char *const *optional_passes;
  // The pseudo-instructions that can load any constant.
  const char *const *constant_loads;
  // Whether the operand can be a symbol. It checks the relocation's flags, or sets them if 0.
  bool (*takes_symbol)(const target_tables *tables, unsigned opcode, unsigned index,
                       unsigned *flags);
  bool (*takes_stack_slot)(const target_tables *tables, unsigned opcode, unsigned index);
  // How many rounds of register allocation come before the last.
  unsigned earlier_allocations;

  // The rest may be null. Patterns of the pseudo-instructions that stand for data, or for code that
  // counts on its own size.
  const char *const *fixed_sequences;
  // The pseudo-instruction that loads a global's address, in position-independent code too.
  const char *(*address_load)(const target_variant *variant);
  // Gives the numbers of a machine instruction the form that the assembler's has. False if one has
  // none.
  bool (*encode_numbers)(const target_tables *tables, mc_code *code);

  // Null without registers. The class that has each general register once.
  const char *general_class;
  // For a member of that class, whose name comes in lower case.
  clearing (*clear_register)(const target_variant *variant, const char *name);
  // The size of the assembler's `nop`, where that is not always `size_unit`.
  unsigned (*nop_size)(const target_variant *variant);
} back_end_description;

struct architecture {
  // LLVM's names for it and its variants, the usual one first.
  const char *const *names;
  // These two are null for WebAssembly.
  const elf_description *elf;
  const calls_description *calls;
  const ir_description *ir;
  const register_description *registers;
  const stack_description *stack;
  const instruction_description *instructions;
  const back_end_description *back_end;
};

extern const architecture x86_64_architecture, aarch64_architecture, i386_architecture,
    arm_architecture, riscv32_architecture, riscv64_architecture, wasm32_architecture,
    wasm64_architecture;
enum { ARCHITECTURE_COUNT = 8 };
extern const architecture *const architectures[ARCHITECTURE_COUNT];

// Each is null for an architecture without a description.
const architecture *architecture_for_triple(const char *triple);
const architecture *architecture_for_elf(uint16_t machine, uint8_t class);
// Made at first use, from any thread, and never freed.
const target_tables *target_tables_for(const char *triple);

const architecture *architecture_of(const target_tables *tables);
// Its place in `architectures`.
size_t architecture_index(const architecture *self);
// "unknown" if the architecture, which may be null, has no such relocation.
const char *architecture_relocation_name(const architecture *self, uint32_t type);

#define NAMES(...) ((const char *const[]){__VA_ARGS__ __VA_OPT__(, ) NULL})

// A null list has no patterns.
bool name_matches(const char *name, const char *const *patterns);
bool opcode_matches(const target_tables *tables, unsigned opcode, const char *const *patterns);
bool opcode_has_flag(const target_tables *tables, unsigned opcode, const char *flag);
bool variant_has_feature(const target_variant *variant, const char *feature);
// An index past the last operand stands for that one, as in a list of registers.
target_operand describe_operand_of(const target_tables *tables, unsigned opcode, unsigned index);
bool has_register_list(const target_tables *tables, unsigned opcode);
// How many of its operands mean something.
unsigned count_operands(const target_tables *tables, const mc_code *code);
// Whether its opcode has such a flag as "call", or its operands make it that.
bool code_has_flag(const target_tables *tables, const mc_code *code, const char *flag);
bool may_omit_register(const target_tables *tables, unsigned opcode, unsigned index);
bool operand_is_register(const target_tables *tables, mc_operand operand, const char *name);

static inline int64_t sign_extend(uint64_t value, unsigned bits) {
  return bits ? (int64_t)(value << (64 - bits)) >> (64 - bits) : 0;
}

// As a signed or as an unsigned number.
static inline bool fits_in_bits(int64_t value, unsigned bits) {
  return value == sign_extend(value, bits) || (uint64_t)value >> bits == 0;
}
