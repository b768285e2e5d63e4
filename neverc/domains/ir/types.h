// Questions about IR types.
#pragma once

#include "domains/ir/values.h"

const char *ir_type_text(LLVMTypeRef type);
bool ir_is_vector(LLVMTypeRef type);
// The type of a vector's lanes, or else the type itself.
LLVMTypeRef ir_lane_type(LLVMTypeRef type);
// Whether neither is a vector, or both are of as many lanes.
bool ir_same_shape(LLVMTypeRef left, LLVMTypeRef right);
bool ir_is_kind(LLVMTypeRef type, LLVMTypeKind kind);
// These three look at the lanes of a vector.
bool ir_holds_integers(LLVMTypeRef type);
bool ir_holds_floats(LLVMTypeRef type);
bool ir_holds_pointers(LLVMTypeRef type);
uint64_t ir_element_count(LLVMTypeRef type);
// The type of one element of an array, vector or structure.
LLVMTypeRef ir_element_type(LLVMTypeRef type, uint64_t index);
ir_type_list ir_member_types(LLVMTypeRef type);
// Whether it has a size that is known before the program runs.
bool ir_has_fixed_size(LLVMTypeRef type);
// Roughly its size in bytes, which LLVM's own arithmetic would let overflow.
double ir_rough_size(LLVMTypeRef type);
