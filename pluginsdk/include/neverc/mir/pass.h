// Passes over machine functions.
#ifndef NEVERC_MIR_PASS_H
#define NEVERC_MIR_PASS_H

#include "neverc/mir/objects.h"

/// A callback for one machine function.
typedef NevercStatus (*NevercMachineCallback)(void *user_data, NevercFrame frame,
                                              NevercMachineFunction function);

/// A pass that may edit each machine function.
typedef struct NevercMachinePassDescriptor {
  size_t StructSize;
  /// One of the `mir.pass` phases.
  NevercPhase Phase;
  NevercMachineCallback Callback;
  /// Limits the calls to the functions of these names, and to LLVM's copies of them.
  NEVERC_OPTIONAL NevercStringList Only;
  void *UserData;
} NevercMachinePassDescriptor;

/// Machine passes.
NEVERC_TABLE(NevercMIRPassAPI, MIR_PASS, mir.PASS, 1) {
  NevercTableHeader Header;

  /// Adds a machine pass. Where it cannot be run, the user gets a warning that says why.
  NEVERC_METHOD(machine_pass)
  NEVERC_REGISTERS
  NevercStatus (*Register)(NevercContext context, const NevercMachinePassDescriptor *pass);
  /// The function of a `mir` phase, of `codegen.ir_to_mir` or of `codegen.mir_to_mc`.
  NEVERC_PROPERTY(machine_function)
  NevercStatus (*GetFunction)(NevercFrame frame, NevercMachineFunction *function);
  /// LLVM's names of this back end's passes, in order, at any `mir` or `codegen` phase.
  NEVERC_PROPERTY(machine_pipeline)
  NevercStatus (*GetPipeline)(NevercFrame frame, NevercNameList *passes);
};

#endif
