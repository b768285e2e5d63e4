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
  // Of the feature that wants a landing pad wherever an indirect call arrives.
  const char *name;
  // The property, all of its features, and that one.
  uint32_t property, features, landing_pad_feature;
  // The first four bytes of each landing pad for calls. The list ends in 0.
  const uint32_t *landing_pads;
} branch_protection;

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
  // Whether a relocation of four bytes that has no addend finds it there as a plain number.
  bool has_plain_implicit_addends;
} elf_description;

typedef struct ir_description {
  const char *intrinsic_prefix;
  // Whether the back end can compile x86_fp80.
  bool has_fp80;
  // Callers read only the own bits of a result that is narrower than a register.
  bool callers_extend_results;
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

// Where the C ABI puts the values of a call.
typedef struct convention_description {
  // The general registers, in order.
  const char *const *arguments, *const *results;
  // What stands before a vector register's number, for values of 1, 2, 4, ... 64 bytes.
  const char *vector_prefixes[7];
  // For results of type x86_fp80.
  const char *fp80_results[2];
  // For the address of a result in memory, or null if that is passed as the first argument.
  const char *result_address;
  // A value of two words begins at an even register.
  bool aligns_pairs;
  // After a value has gone to the stack, later ones may still take the registers that are left.
  bool backfills;
  // Each element of a short array takes a register.
  bool splits_arrays;
  // Patterns of the registers that plugins may assign to arguments: calls may overwrite them, and
  // neither prologues nor the linker's stubs do. They have the width of the `whole` register.
  const char *const *assignable;
  const char *whole[BANK_COUNT];
  // The assignable register that stack probes overwrite, if any.
  const char *probe_register;
} convention_description;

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
  // How many bytes a call pushes.
  unsigned return_address_size;
  // How many bytes below the stack pointer a function may keep data in.
  unsigned red_zone;
  // For an instruction that uses the stack pointer. False if it does so in some other way.
  bool (*effect)(const target_tables *tables, const mc_code *code, stack_effect *effect);
  // For code that would overwrite the red zone or the link register.
  stack_guard guard;
  // These also align the stack for a call that the code makes with an even and with an odd number
  // of words pushed. Null if the stack is always aligned, or no way is known.
  stack_guard aligning_guards[2];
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

typedef struct instruction_description {
  // The features with which the assembler takes every instruction.
  const char *all_features;
  // Every encoding is a multiple of this many bytes.
  unsigned size_unit;
  // An opcode with none of these target flags has no encoding. 0 if all such are marked as pseudo.
  uint64_t encoding_flags;
  // Patterns of the opcodes that change the meaning of the next instruction.
  const char *const *prefixes;
  // Whether the linker rewrites the instruction together with the next one.
  bool (*begins_tls_sequence)(const target_tables *tables, mc_toolkit *toolkit,
                              const mc_code *code);
  // Whether indirect branches may land on the instruction, under branch protection.
  landing_pad (*landing_pad)(const target_tables *tables, const mc_code *code);

  // Null if the assembler lengthens branches by itself. Otherwise the compiler sizes branches and
  // jump tables. This turns a conditional branch into one that skips the next instruction where it
  // was not taken, and gives its opcode; for any other instruction, null.
  const char *(*invert_branch)(const target_tables *tables, mc_code *code);
  const char *jump;

  // The decoder gives a branch's target as a distance, which the encoder takes for an address.
  bool decodes_distances;
  // The decoder may name a whole register in place of its half.
  bool decodes_whole_registers;
  // These three may be null. Whether a register operand may be absent:
  bool (*may_omit_register)(const target_tables *tables, unsigned opcode, unsigned index);
  // Whether the decoder's number is another spelling of the operand:
  bool (*is_same_number)(const target_tables *tables, const mc_code *code, unsigned index,
                         int64_t decoded);
  // What the encoder would get wrong about operands of the right classes, or null. To be freed.
  char *(*find_problem)(const target_tables *tables, mc_toolkit *toolkit, const mc_code *code);
} instruction_description;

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
} back_end_description;

struct architecture {
  // LLVM's names for it and its variants, the usual one first.
  const char *const *names;
  const elf_description *elf;
  const ir_description *ir;
  const register_description *registers;
  // Null if it is not known.
  const convention_description *convention;
  const stack_description *stack;
  const instruction_description *instructions;
  const back_end_description *back_end;
};

extern const architecture x86_64_architecture, aarch64_architecture, i386_architecture;
enum { ARCHITECTURE_COUNT = 3 };
extern const architecture *const architectures[ARCHITECTURE_COUNT];

// Each is null for an architecture without a description.
const architecture *architecture_for_triple(const char *triple);
const architecture *architecture_for_elf(uint16_t machine);
// Made at first use, from any thread, and never freed.
const target_tables *target_tables_for(const char *triple);

const architecture *architecture_of(const target_tables *tables);
// Its place in `architectures`.
size_t architecture_index(const architecture *self);
// "unknown" if the architecture, which may be null, has no such relocation.
const char *architecture_relocation_name(const architecture *self, uint32_t type);

#define NAMES(...) ((const char *const[]){__VA_ARGS__ __VA_OPT__(, ) NULL})

bool name_matches(const char *name, const char *const *patterns);
bool opcode_matches(const target_tables *tables, unsigned opcode, const char *const *patterns);
bool may_omit_register(const target_tables *tables, unsigned opcode, unsigned index);
bool operand_is_register(const target_tables *tables, mc_operand operand, const char *name);
