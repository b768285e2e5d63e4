// Standing in for one of the back end's passes, or for all of it.
#ifndef NEVERC_MIR_PROVIDER_H
#define NEVERC_MIR_PROVIDER_H

#include "neverc/ir/builder.h"
#include "neverc/mir/pass.h"

/// A callback that runs in place of a built-in machine pass. Its frame's phase is the last
/// `mir.pass` point before that pass.
typedef struct NevercMachineReplacementDescriptor {
  size_t StructSize;
  /// LLVM's name of the pass, such as "machine-cse".
  const char *Name;
  NevercMachineCallback Callback;
  void *UserData;
} NevercMachineReplacementDescriptor;

/// Skip or replace a built-in machine pass, or supply the back end's product.
NEVERC_TABLE(NevercMIRProviderAPI, MIR_PROVIDER, mir.PROVIDER, 1) {
  NevercTableHeader Header;

  /// The passes that can be skipped or replaced: those that correct code does not depend on.
  NEVERC_PROPERTY(optional_machine_passes)
  NevercStatus (*GetOptionalPasses)(NevercScope scope, NevercNameList *passes);
  /// Keeps a built-in pass from running.
  NEVERC_METHOD(skip_machine_pass)
  NEVERC_REGISTERS
  NevercStatus (*SkipPass)(NevercContext context, const char *name);
  /// Calls back wherever a built-in pass would run. A pass takes one replacement. If the target or
  /// the optimisation level has no such pass, the user gets a warning.
  NEVERC_METHOD(replace_machine_pass)
  NEVERC_REGISTERS
  NevercStatus (*ReplacePass)(NevercContext context,
                              const NevercMachineReplacementDescriptor *replacement);
  /// In a replacement: lets the built-in pass run on this function after all, once the callback has
  /// returned.
  NEVERC_METHOD(keep_machine_pass)
  NevercStatus (*KeepPass)(NevercFrame frame);

  /// "object" or "assembly": what `codegen.coarse_lower` has to make.
  NEVERC_PROPERTY(product_kind)
  NevercStatus (*GetProductKind)(NevercFrame frame, NevercName *kind);
  /// What `codegen.coarse_lower` has made so far, or what `codegen.product_verify` checks.
  NEVERC_PROPERTY(product)
  NevercStatus (*GetProduct)(NevercFrame frame, NEVERC_OPTIONAL NevercBytes *product);
  /// Supplies or replaces the product of `codegen.coarse_lower`.
  NEVERC_METHOD(set_product)
  NEVERC_EDITS
  NevercStatus (*SetProduct)(NevercFrame frame, NevercBytes product);

  /// From an IR pass: keeps optional machine passes off one function, besides those that were named
  /// before. The function carries the request, so it holds in a later link that has no plugin, but
  /// not for copies that are inlined.
  NEVERC_METHOD(skip_machine_passes)
  NevercStatus (*SkipPassesInFunction)(NevercIRBuilder builder, NevercIRFunction function,
                                       NevercStringList names);
};

#endif
