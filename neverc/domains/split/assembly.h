// What inline assembly has to do with the rest of its unit.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>

// The text of an asm statement, for the caller to free. NULL for any other instruction.
char *assembly_of(LLVMValueRef instruction);
// Whether it surely leaves nothing behind, such as a label or a macro, that other code could need.
bool assembly_stands_alone(const char *text);
// All that could be the name of a symbol. The caller frees the vector.
char **assembly_words(const char *text);

// The module's assembly at file scope, for the caller to free.
char *assembly_of_module(LLVMModuleRef module);
// Whether that only defines code and data, and chooses versions of other files' symbols.
bool assembly_can_go_in_a_part(LLVMModuleRef module);
// The statements of it that bear on every part. The caller frees them.
char *assembly_for_all_parts(LLVMModuleRef module);
