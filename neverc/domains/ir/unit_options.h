// The options under which a plugin's code is compiled to fit into a module. Lists of arguments own
// their strings.
#pragma once

#include "neverc/ir/gen.h"

#include <glib.h>
#include <llvm-c/Types.h>

// The unit's options for -cc1, without those that new code does not inherit. The task owns them.
const GPtrArray *ir_unit_options(LLVMModuleRef module);
// Adds the -cc1 options that say where the system's headers are.
void ir_add_header_search(LLVMModuleRef module, GPtrArray *options);
// Adds the -D, -U, -I and -std= flags that a plugin gives with its C text.
NevercStatus ir_add_plugin_flags(NevercStringList flags, GPtrArray *options);
// Writes the unit's options into the module, for the plugins of a later link.
void ir_record_unit_options(LLVMModuleRef module);
// Adds the arguments of the invocation that can affect new code, as the driver takes them.
void ir_add_driver_arguments(GPtrArray *arguments);

// Adds the -cc1 options that the module's flags and attributes show it to have been compiled with,
// and removes those that they replace.
void ir_infer_options(LLVMModuleRef module, GPtrArray *options);

static inline void ir_add_option(GPtrArray *options, const char *argument) {
  g_ptr_array_add(options, g_strdup(argument));
}
