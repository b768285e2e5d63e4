// Passes over IR, at an `ir.pass.*` phase or an `lto.*` phase that has a module. They run at every
// level, and on `optnone` functions too.
//
// Where a phase fires for one function or loop, a pass of a wider kind is called each time, with
// the function or module around it.
#ifndef NEVERC_IR_PASS_H
#define NEVERC_IR_PASS_H

#include "neverc/ir/analysis.h"

/// A callback for a whole module.
typedef struct NevercIRModulePassDescriptor {
  size_t StructSize;
  NevercPhase Phase;
  NevercStatus (*Callback)(void *user_data, NevercFrame frame, NevercIRModule module);
  void *UserData;
  /// Limits the calls to the modules of these source files. A name may leave out leading folders.
  NEVERC_OPTIONAL NevercStringList Only;
} NevercIRModulePassDescriptor;

/// A callback for each defined function.
typedef struct NevercIRFunctionPassDescriptor {
  size_t StructSize;
  NevercPhase Phase;
  NevercStatus (*Callback)(void *user_data, NevercFrame frame, NevercIRFunction function);
  void *UserData;
  /// Limits the calls to the functions of these names.
  NEVERC_OPTIONAL NevercStringList Only;
} NevercIRFunctionPassDescriptor;

/// A callback for each loop.
typedef struct NevercIRLoopPassDescriptor {
  size_t StructSize;
  NevercPhase Phase;
  NevercStatus (*Callback)(void *user_data, NevercFrame frame, NevercIRLoop loop);
  void *UserData;
  /// Limits the calls to the loops in the functions of these names.
  NEVERC_OPTIONAL NevercStringList Only;
} NevercIRLoopPassDescriptor;

/// Module, function and loop passes.
NEVERC_TABLE(NevercIRPassAPI, IR_PASS, ir.PASS, 1) {
  NevercTableHeader Header;

  /// Calls back with the module.
  NEVERC_METHOD(module_pass)
  NEVERC_REGISTERS
  NevercStatus (*RegisterModulePass)(NevercContext context,
                                     const NevercIRModulePassDescriptor *pass);
  /// Calls back with each function that is defined when the pass starts, in the module's order.
  /// Plugins' run-time helpers are left out. A pass that fails by inserting into a naked function
  /// gets a warning, and goes on with the next.
  NEVERC_METHOD(function_pass)
  NEVERC_REGISTERS
  NevercStatus (*RegisterFunctionPass)(NevercContext context,
                                       const NevercIRFunctionPassDescriptor *pass);
  /// Calls back with each loop of those functions, inner loops first.
  NEVERC_METHOD(loop_pass)
  NEVERC_REGISTERS
  NevercStatus (*RegisterLoopPass)(NevercContext context, const NevercIRLoopPassDescriptor *pass);

  /// The module that the phase works on.
  NEVERC_PROPERTY(module)
  NevercStatus (*GetModule)(NevercFrame frame, NevercIRModule *module);
  /// The one function that the phase or the pass is working on, if there is one.
  NEVERC_PROPERTY(function)
  NevercStatus (*GetFunction)(NevercFrame frame, NEVERC_OPTIONAL NevercIRFunction *function);
  /// The one loop that the phase or the pass is working on, if there is one.
  NEVERC_PROPERTY(loop)
  NevercStatus (*GetLoop)(NevercFrame frame, NEVERC_OPTIONAL NevercIRLoop *loop);
  /// Whether the module is going to be written as bitcode for `-flto`, so that the linker optimises
  /// it again.
  NEVERC_PROPERTY(awaits_lto)
  NevercStatus (*AwaitsLTO)(NevercFrame frame, bool *awaits);

  /// Promises that the plugin's edits never change what the program computes or does, as an
  /// optimiser's or an obfuscator's do not. The program then keeps its `const` and `pure`, its
  /// poison flags and its aliasing facts, and no late edit is refused. Call it when registering, or
  /// when the session begins.
  NEVERC_METHOD(declare_behaviour_kept)
  NevercStatus (*DeclareBehaviourKept)(NevercContext context);
  /// Keeps every function and variable open to edits at later phases: LLVM neither deletes nor
  /// specialises one, and tells its users nothing about it. It still inlines. Call it when
  /// registering, or when the session begins.
  NEVERC_METHOD(keep_symbols_open)
  NevercStatus (*KeepSymbolsOpen)(NevercContext context);
};

#endif
