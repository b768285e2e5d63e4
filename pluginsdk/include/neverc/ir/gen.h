// Bringing code into a module, and finding the IR of a C declaration.
//
// Linking needs a phase that can edit the whole module. It cannot be rolled back, is refused inside
// a transaction, and ends all IR handles but the module's. The module's declarations are resolved
// by the new definitions; a name that both define is an error, as is one that two helpers define
// differently.
#ifndef NEVERC_IR_GEN_H
#define NEVERC_IR_GEN_H

#include "neverc/ast/handles.h"
#include "neverc/ir/objects.h"

/// What becomes of the definitions that are linked in.
NEVERC_ENUM(NevercIRSharing){
    /// A run-time helper of which a program or shared library has one copy, however many of its
    /// translation units link the same text. That goes for `static` variables and constructors too.
    NEVERC_IR_SHARING_SHARED = 0,
    /// A run-time helper of this module alone. The optimiser removes what is unused. It cannot
    /// define a name that the program itself refers to.
    NEVERC_IR_SHARING_PRIVATE = 1,
    /// Ordinary code of the program, with the linkage that it was written with.
    NEVERC_IR_SHARING_AS_WRITTEN = 2,
};

/// Parse or link in IR, bitcode or C text; from a declaration to its IR value.
NEVERC_TABLE(NevercIRGenAPI, IR_GEN, ir.GEN, 1) {
  NevercTableHeader Header;

  /// Compiles C text at -O2 with the unit's options and links it in. It sees the system's headers,
  /// but not the user's macros, instrumentation or plugins. `flags` takes -D, -U, -I and -std=.
  NEVERC_METHOD(link_c)
  NEVERC_EDITS
  NEVERC_BLOCKS
  NevercStatus (*LinkC)(NevercIRModule module, const char *text,
                        NEVERC_OPTIONAL NevercIRSharing sharing,
                        NEVERC_OPTIONAL NevercStringList flags);
  /// Parses and verifies LLVM's text, and links it in. It need not name a target.
  NEVERC_METHOD(link_ir)
  NEVERC_EDITS
  NEVERC_BLOCKS
  NevercStatus (*LinkIR)(NevercIRModule module, const char *text,
                         NEVERC_OPTIONAL NevercIRSharing sharing);
  /// Reads and verifies bitcode, and links it in.
  NEVERC_METHOD(link_bitcode)
  NEVERC_EDITS
  NEVERC_BLOCKS
  NevercStatus (*LinkBitcode)(NevercIRModule module, NevercBytes bitcode,
                              NEVERC_OPTIONAL NevercIRSharing sharing);
  /// The module as bitcode. It is refused inside a transaction.
  NEVERC_METHOD(bitcode)
  NevercStatus (*WriteBitcode)(NevercIRModule module, NevercBytes *bitcode);
  /// Whether some plugin linked the function in as a run-time helper.
  NEVERC_PROPERTY(is_helper)
  NevercStatus (*IsHelper)(NevercIRFunction function, bool *helper);

  /// The symbol of a function or a file-scope variable, if the module has it at this point.
  NEVERC_METHOD(value_of)
  NevercStatus (*GetValueOf)(NevercIRModule module, NevercASTDecl declaration,
                             NEVERC_OPTIONAL NevercIRGlobal *symbol);
  /// The function or file-scope variable that a symbol stands for: its definition, or else its last
  /// declaration. There is none at link time, or when the input is IR. For C++ it fails.
  NEVERC_PROPERTY(declaration)
  NevercStatus (*GetDeclaration)(NevercIRGlobal symbol, NEVERC_OPTIONAL NevercASTDecl *declaration);

  /// Whether a tracer, a profiler or the like may add code to the function. It may not to a
  /// declaration, a naked function, a helper, a system header's inline function or template,
  /// or one with the attribute "no_instrument_function", from the source or from a plugin.
  ///
  /// Nor may it to the resolver of an `ifunc` or of `target_clones`, or to what a resolver calls in
  /// this module, since those run before libraries and thread-local variables can be used. Code
  /// that needs neither, as a plain counter, is `early_safe`, and may go into what a resolver
  /// calls.
  NEVERC_METHOD(may_instrument)
  NevercStatus (*MayInstrument)(NevercIRFunction function, NEVERC_OPTIONAL bool early_safe,
                                bool *allowed);
  /// The absolute path of the file of the value's `location`, if it has one. Unlike that file's
  /// name, it does not depend on the folder in which the compiler ran.
  NEVERC_PROPERTY(source_path)
  NevercStatus (*GetSourcePath)(NevercIRValue value, NEVERC_OPTIONAL NevercPath *path);

  /// A C++ symbol's name as `c++filt` prints it, such as "geo::Box<int>::area(int) const". Any
  /// other name is given as it is.
  NEVERC_PROPERTY(demangled_name)
  NevercStatus (*GetDemangledName)(NevercIRGlobal symbol, const char **name);
  /// The name that all overloads, instances and copies share, such as "geo::Box::area", or "parse"
  /// for "parse.1". It has no anonymous namespaces. Match what users write against this.
  NEVERC_PROPERTY(qualified_name)
  NevercStatus (*GetQualifiedName)(NevercIRGlobal symbol, const char **name);
};

#endif
