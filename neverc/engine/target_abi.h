// What Clang knows of the target's C ABI.
#pragma once

#include "engine/ast.h"

#include <glib.h>
#include <llvm-c/Types.h>

G_BEGIN_DECLS

typedef struct abi_layout {
  uint64_t size, alignment;
} abi_layout;

typedef struct abi_scalar {
  const char *name;
  abi_layout layout;
} abi_scalar;

enum { ABI_SCALAR_COUNT = 12 };
void engine_abi_scalars(const char *triple, abi_scalar scalars[ABI_SCALAR_COUNT]);

// Fails unless the type is complete and of a fixed size.
bool engine_abi_type_layout(const ast_type *type, abi_layout *layout);

typedef enum abi_kind { ABI_IGNORED, ABI_DIRECT, ABI_BY_ADDRESS, ABI_ON_STACK } abi_kind;

typedef struct abi_value {
  abi_kind kind;
  // What a direct value is passed as.
  LLVMTypeRef type;
  // For a copy on the stack, the alignment is the one that it has there.
  abi_layout layout;
  // Whether it is marked `inreg`.
  bool is_marked;
} abi_value;

typedef enum abi_problem {
  ABI_CLASSIFIED,
  ABI_NO_PROTOTYPE,
  ABI_INCOMPLETE,
  ABI_OTHER_CONVENTION,
} abi_problem;

// Adds an abi_value for the result, then one for each parameter. Their types belong to `context`.
abi_problem engine_abi_classify(const ast_type *function, LLVMContextRef context, GArray *values,
                                bool *is_variadic);

G_END_DECLS
