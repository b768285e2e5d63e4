// The opcodes and registers of a target, as LLVM's tables describe them. All names are static.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef struct target_tables target_tables;
// Defined by the architecture domain. The engine only keeps the pointer.
typedef struct architecture architecture;

typedef enum target_operand_kind {
  // Part of an address or a condition, which the description leaves open.
  TARGET_OPERAND_OTHER,
  TARGET_OPERAND_REGISTER,
  TARGET_OPERAND_IMMEDIATE,
  // A branch or call target.
  TARGET_OPERAND_LABEL,
} target_operand_kind;

typedef struct target_operand {
  target_operand_kind kind;
  // The register class, or -1.
  int register_class;
  // The operand that must be the same register, or -1.
  int tied_to;
  // Marked as part of a memory address.
  bool in_address;
  // Part of a condition, and a register that is written if it is given.
  bool is_predicate, is_optional_definition;
} target_operand;

typedef struct target_opcode {
  // The explicit operands, of which the definitions come first.
  unsigned operand_count, definition_count;
  // Bit N is the flag that engine_target_opcode_flag_name(N) names.
  uint64_t flags;
  bool is_variadic, is_pseudo;
  const uint16_t *implicit_uses, *implicit_definitions;
  unsigned implicit_use_count, implicit_definition_count;
} target_opcode;

// A set of the indivisible parts of registers. Two registers overlap if they share a unit.
typedef struct target_units {
  uint64_t words[8];
} target_units;

// LLVM's name of the triple's architecture: "i386" for i686-linux-gnu.
const char *engine_target_architecture_name(const char *triple);
// Never freed. If `encoding_flags` is not 0, an opcode with none of these target flags is a pseudo.
target_tables *engine_target_tables_new(const char *triple, const architecture *description,
                                        uint64_t encoding_flags);
const architecture *engine_target_architecture(const target_tables *tables);

// The caller frees these, with g_free and g_strfreev. `features` is such as "+avx,-sse4a".
char *engine_target_data_layout(const char *triple);
char **engine_target_enabled_features(const char *triple, const char *cpu, const char *features);

unsigned engine_target_opcode_count(const target_tables *tables);
const char *engine_target_opcode_name(const target_tables *tables, unsigned opcode);
target_opcode engine_target_describe_opcode(const target_tables *tables, unsigned opcode);
target_operand engine_target_describe_operand(const target_tables *tables, unsigned opcode,
                                              unsigned index);
// Such as "call" or "may_load". Null for the bits that have no name.
const char *engine_target_opcode_flag_name(unsigned bit);

// Register 0 stands for none.
unsigned engine_target_register_count(const target_tables *tables);
const char *engine_target_register_name(const target_tables *tables, unsigned reg);
bool engine_target_registers_overlap(const target_tables *tables, unsigned left, unsigned right);
// Whether `part` is `whole` or one of its subregisters.
bool engine_target_register_contains(const target_tables *tables, unsigned whole, unsigned part);
// Adds the register's units to the set.
void engine_target_register_units(const target_tables *tables, unsigned reg, target_units *units);
// -1 if it has none.
int engine_target_register_dwarf_number(const target_tables *tables, unsigned reg);

unsigned engine_target_class_count(const target_tables *tables);
const char *engine_target_class_name(const target_tables *tables, unsigned register_class);
unsigned engine_target_class_bits(const target_tables *tables, unsigned register_class);
// In the order in which the register allocator prefers them.
const uint16_t *engine_target_class_members(const target_tables *tables, unsigned register_class,
                                            unsigned *count);
bool engine_target_class_contains(const target_tables *tables, unsigned register_class,
                                  unsigned reg);

G_END_DECLS
