// Checking what a plugin passes to a builder, and turning its literals into constants.
#pragma once

#include "domains/ir/builder.h"

// Checks that the operand may be used in `function`, or with a null one in a constant, and that it
// has the type. A literal is replaced by a constant. With a null type any value that holds data
// will do, but no literal.
NevercStatus ir_take(const ir_builder *builder, LLVMValueRef function, const char *argument,
                     ir_operand_ref *operand, LLVMTypeRef type);
// Two operands of one type, which either may supply if `type` is null.
NevercStatus ir_take_pair(const ir_builder *builder, LLVMValueRef function,
                          const char *const arguments[2], ir_operand_ref operands[2],
                          LLVMTypeRef type);
// An integer of any width. A literal is an `i64`.
NevercStatus ir_take_index(const ir_builder *builder, LLVMValueRef function, const char *argument,
                           ir_operand_ref *operand);
// The value of an index that has to be a constant below `limit`.
NevercStatus ir_constant_index(const char *argument, LLVMValueRef index, uint64_t limit,
                               unsigned *value);
NevercStatus ir_take_node(const ir_builder *builder, LLVMValueRef node, LLVMMetadataRef *metadata);
NevercStatus ir_take_pointer(const ir_builder *builder, LLVMValueRef function, const char *argument,
                             LLVMValueRef pointer);
NevercStatus ir_take_block(LLVMValueRef function, const char *argument, LLVMValueRef block);
NevercStatus ir_check_symbol_name(const char *name);
// "argument 'x': expected ..., got i32".
NevercStatus ir_wrong_type(const char *argument, const char *expected, LLVMValueRef value);

// A type that a value, a piece of memory or a function can have.
NevercStatus ir_check_value_type(const ir_builder *builder, const char *argument, LLVMTypeRef type);
NevercStatus ir_check_memory_type(const ir_builder *builder, LLVMTypeRef type);
NevercStatus ir_check_function_type(const ir_builder *builder, LLVMTypeRef type);

// The type that C would give the literal: `i32`, `i64` or `double`.
LLVMTypeRef ir_literal_type(LLVMContextRef context, ir_operand_ref literal);
NevercStatus ir_literal_constant(const char *argument, ir_operand_ref *literal, LLVMTypeRef type);
ir_operand_ref ir_integer_literal(NevercInteger integer);
LLVMValueRef ir_constant_aggregate(LLVMTypeRef type, LLVMValueRef *elements, size_t count);
