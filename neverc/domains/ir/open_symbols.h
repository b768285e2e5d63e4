// Keeping LLVM from relying on what an edit that is still to come may change.
#pragma once

#include "domains/ir/values.h"

// The names of the program's own functions whose prototypes promise something that an edit in
// another unit may break. `has_source` says whether their C declarations are at hand.
GPtrArray *ir_doubtful_prototypes(LLVMModuleRef module, bool has_source);
// Drops those promises, and frees the array.
void ir_doubt_prototypes(LLVMModuleRef module, GPtrArray *names);
// Call it before LLVM optimises a module.
void ir_prepare_for_late_edits(LLVMModuleRef module);
// Call it once no edit can follow. What was kept open and is still unused goes.
void ir_close_symbols(LLVMModuleRef module);

// LLVM takes a kept symbol for used. Plugins are not to see that: these two go around their turn.
void ir_release_open_symbols(LLVMModuleRef module);
void ir_hold_open_symbols(LLVMModuleRef module);

// From now on nothing is inferred about the symbol. LLVM's own lists have to keep it alive.
void ir_open_symbol(LLVMValueRef symbol);
