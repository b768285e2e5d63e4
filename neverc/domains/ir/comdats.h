// Each unit that uses an inline function or a template defines it, in a group that is named for it.
// The linker keeps one group of each name. So a symbol that is no longer the same as the other
// units' must leave that name behind, or it would be discarded in favour of theirs.
#pragma once

#include <llvm-c/Types.h>

// For a symbol that has got a new name, and one that becomes local. A rollback undoes both.
void ir_rename_comdat(LLVMValueRef symbol);
void ir_dissolve_comdat(LLVMValueRef symbol);
// Such a symbol cannot be private: the object's symbol table has to have it.
bool ir_leads_coff_comdat(LLVMValueRef symbol);
// A new table of blocks has to be dropped when the linker drops their function.
void ir_join_comdat_of_blocks(LLVMValueRef variable);
