// Machine instructions as plain data, and LLVM's tools for them. Strings that these functions
// return are the caller's to free.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef struct mc_expression mc_expression;

typedef enum mc_operand_kind { MC_REGISTER, MC_IMMEDIATE, MC_EXPRESSION } mc_operand_kind;

typedef struct mc_operand {
  mc_operand_kind kind;
  union {
    // A register's number, 0 for none, or the immediate.
    int64_t value;
    const mc_expression *expression;
  };
} mc_operand;

// ARM can push 32 registers at once.
enum { MC_MAX_OPERANDS = 36 };
// The opcode of a place in assembled text where a label stands, which is its operand.
#define MC_LABEL UINT32_MAX

typedef struct mc_code {
  unsigned opcode, flags;
  // Where it stands in assembly text, if anywhere.
  const char *source;
  unsigned operand_count;
  mc_operand operands[MC_MAX_OPERANDS];
} mc_code;

// An encoder, a decoder, a printer and a parser that leave the compilation alone.
typedef struct mc_toolkit mc_toolkit;

mc_toolkit *engine_mc_toolkit_new(const char *triple, const char *cpu, const char *features);
void engine_mc_toolkit_free(mc_toolkit *toolkit);

// Appends the bytes, and counts the fields that are left to fill in. Returns an error, or null.
char *engine_mc_toolkit_encode(mc_toolkit *toolkit, const mc_code *code, GByteArray *bytes,
                               unsigned *fixup_count);
// Returns the length of the first instruction, or 0 if the bytes are none.
size_t engine_mc_toolkit_decode(mc_toolkit *toolkit, const uint8_t *bytes, size_t size,
                                mc_code *code);

char *engine_mc_toolkit_print(mc_toolkit *toolkit, const mc_code *code);
char *engine_mc_toolkit_print_expression(mc_toolkit *toolkit, const mc_expression *expression);
// The first symbol in the expression, or null.
char *engine_mc_toolkit_first_symbol(mc_toolkit *toolkit, const mc_expression *expression);

// Appends an mc_code for each instruction and label, or with no array only checks the text, which
// may then be a whole file. Returns the first error, or null; the statements without errors are
// appended all the same.
char *engine_mc_toolkit_assemble(mc_toolkit *toolkit, const char *text, size_t size, GArray *codes);

G_END_DECLS
