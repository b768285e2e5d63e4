// What LLVM-C cannot tell about IR. Strings that are not const belong to the caller, for g_free.
#pragma once

#include <glib.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

G_BEGIN_DECLS

// LLVM's own numbers, which are not those of LLVMOpcode.
typedef enum ir_opcode {
  IR_NO_OPCODE,
#define HANDLE_INST(number, name, class) IR_##name = (number),
#include <llvm/IR/Instruction.def>
  IR_OPCODE_LIMIT
} ir_opcode;

// IR_NO_OPCODE for a value that is no instruction.
ir_opcode engine_ir_opcode(LLVMValueRef value);
const char *engine_ir_opcode_name(unsigned opcode);
const char *engine_ir_predicate_name(unsigned predicate);
const char *engine_ir_ordering_name(unsigned ordering);
// The operations of `atomicrmw`, again by LLVM's own numbers.
const char *engine_ir_operation_name(unsigned operation);
unsigned engine_ir_operation_count(void);
unsigned engine_ir_operation(LLVMValueRef instruction);

unsigned engine_ir_use_index(LLVMUseRef use);
bool engine_ir_is_constant_used(LLVMValueRef constant);
bool engine_ir_is_in_metadata(LLVMValueRef value);
bool engine_ir_has_side_effects(LLVMValueRef instruction);
// The words of an integer constant or splat, or null. The bits above `width` are zero.
const uint64_t *engine_ir_integer(LLVMValueRef value, unsigned *width);
LLVMMetadataRef engine_ir_metadata(LLVMValueRef holder, unsigned kind);
char *engine_ir_attribute_text(LLVMAttributeRef attribute);
bool engine_ir_cast_is_valid(ir_opcode opcode, LLVMTypeRef from, LLVMTypeRef to);
// The cast that converts a number or pointer to another type of as many lanes.
ir_opcode engine_ir_conversion(LLVMValueRef value, LLVMTypeRef to, bool is_signed);
// Why the constraints do not fit the function type, or null.
char *engine_ir_check_constraints(LLVMTypeRef type, const char *constraints);
bool engine_ir_is_target_intrinsic(unsigned id);
// Adds the overloaded types that give the intrinsic this function type, if any do.
bool engine_ir_intrinsic_overloads(unsigned id, LLVMTypeRef type, GPtrArray *overloads);

// The text may name the structures in `named`. On failure these return null and set `problem`.
LLVMTypeRef engine_ir_parse_type(LLVMModuleRef module, const char *text, const GPtrArray *named,
                                 char **problem);
LLVMModuleRef engine_ir_parse_module(LLVMContextRef context, const char *text, char **problem);

// Prints a function or variable, or what is inside it, without numbering the rest of the module.
// It must not outlive a change to its owner.
typedef struct ir_printer ir_printer;
ir_printer *engine_ir_printer_new(LLVMValueRef owner);
char *engine_ir_printer_print(ir_printer *printer, LLVMValueRef value, bool as_reference);
void engine_ir_printer_free(ir_printer *printer);
char *engine_ir_print(LLVMValueRef value, bool as_reference);
char *engine_ir_print_type(LLVMTypeRef type);

// The verifier's complaint, or null.
char *engine_ir_verify_function(LLVMValueRef function);

typedef struct ir_dominators ir_dominators;
ir_dominators *engine_ir_dominators_new(LLVMValueRef function);
bool engine_ir_dominators_query(const ir_dominators *tree, LLVMBasicBlockRef upper,
                                LLVMBasicBlockRef lower);
void engine_ir_dominators_free(ir_dominators *tree);

G_END_DECLS
