// The bitcode inputs of a link, and how their symbols were resolved.
#ifndef NEVERC_LTO_CORE_H
#define NEVERC_LTO_CORE_H

#include "neverc/base.h"

/// A bitcode file or archive member that takes part in the link.
NEVERC_HANDLE(NevercLTOInput, LTOInput, TASK);
NEVERC_LIST(NevercLTOInputList, NevercLTOInput);

/// A global symbol that one input defines or refers to.
NEVERC_HANDLE(NevercLTOSymbol, LTOSymbol, TASK);
NEVERC_LIST(NevercLTOSymbolList, NevercLTOSymbol);

/// Modules and symbol resolutions in full and thin LTO.
NEVERC_TABLE(NevercLTOAPI, LTO, lto.CORE, 1) {
  NevercTableHeader Header;

  /// The inputs that the linker has handed over so far, in its order.
  NEVERC_PROPERTY(lto_inputs)
  NevercStatus (*GetInputs)(NevercScope scope, NevercLTOInputList *inputs);
  /// The input that is being resolved, or that the current ThinLTO task works on.
  NEVERC_PROPERTY(lto_input)
  NevercStatus (*GetInput)(NevercScope scope, NEVERC_OPTIONAL NevercLTOInput *input);
  /// "full" or "thin" while a module is being worked on.
  NEVERC_PROPERTY(lto_mode)
  NevercStatus (*GetMode)(NevercScope scope, NEVERC_OPTIONAL NevercName *mode);
  /// The level of link-time optimisation, from 0 to 3. It is known once that has begun.
  NEVERC_PROPERTY(lto_level)
  NevercStatus (*GetLevel)(NevercScope scope, uint32_t *level);

  /// The linker's name for the input. That of an archive member is "lib.a(name.o at OFFSET)".
  NEVERC_PROPERTY(path)
  NevercStatus (*GetInputPath)(NevercLTOInput input, NevercPath *path);
  /// The file that it was compiled from.
  NEVERC_PROPERTY(source_file)
  NevercStatus (*GetInputSourceFile)(NevercLTOInput input, NevercPath *path);
  /// "full" if it is merged with the others of that mode, "thin" if it stays a module of its own.
  NEVERC_PROPERTY(mode)
  NevercStatus (*GetInputMode)(NevercLTOInput input, NevercName *mode);
  /// Whether its object came from the ThinLTO cache, so that it had no task. It is final after
  /// `link.lto_generate`.
  NEVERC_PROPERTY(is_cached)
  NevercStatus (*IsInputCached)(NevercLTOInput input, bool *cached);
  /// Its global symbols.
  NEVERC_PROPERTY(symbols)
  NevercStatus (*GetSymbols)(NevercLTOInput input, NevercLTOSymbolList *symbols);
  /// Its symbol of this name, if it has one.
  NEVERC_METHOD(symbol)
  NevercStatus (*FindSymbol)(NevercLTOInput input, const char *name,
                             NEVERC_OPTIONAL NevercLTOSymbol *symbol);

  /// The symbol's name.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetSymbolName)(NevercLTOSymbol symbol, const char **name);
  /// Whether this input defines it.
  NEVERC_PROPERTY(is_defined)
  NevercStatus (*IsDefined)(NevercLTOSymbol symbol, bool *defined);
  /// Whether the definition or the reference is weak.
  NEVERC_PROPERTY(is_weak)
  NevercStatus (*IsWeak)(NevercLTOSymbol symbol, bool *weak);
  /// Whether it names code.
  NEVERC_PROPERTY(is_function)
  NevercStatus (*IsFunction)(NevercLTOSymbol symbol, bool *function);
  /// Whether this is the definition that the linker chose.
  NEVERC_PROPERTY(is_prevailing)
  NevercStatus (*IsPrevailing)(NevercLTOSymbol symbol, bool *prevailing);
  /// Whether shared libraries can see it: it is in the dynamic symbol table.
  NEVERC_PROPERTY(is_exported)
  NevercStatus (*IsExported)(NevercLTOSymbol symbol, bool *exported);
  /// Whether its definition may turn out to be in another image.
  NEVERC_PROPERTY(is_preemptible)
  NevercStatus (*IsPreemptible)(NevercLTOSymbol symbol, bool *preemptible);
  /// Whether something outside the bitcode needs it, so that it is neither made local nor deleted.
  NEVERC_PROPERTY(is_kept)
  NevercStatus (*IsKept)(NevercLTOSymbol symbol, bool *kept);
  /// Whether its callers must assume nothing about it, as under `--wrap`.
  NEVERC_PROPERTY(is_opaque)
  NevercStatus (*IsOpaque)(NevercLTOSymbol symbol, bool *opaque);

  /// Keeps a symbol of the input that is being resolved. Do this for what a link-time pass is going
  /// to call.
  NEVERC_METHOD(keep)
  NEVERC_EDITS
  NevercStatus (*Keep)(NevercLTOSymbol symbol);
  /// Keeps a prevailing definition of that input, and stops the link from inlining it or drawing
  /// conclusions from it. It becomes weak.
  NEVERC_METHOD(make_opaque)
  NEVERC_EDITS
  NevercStatus (*MakeOpaque)(NevercLTOSymbol symbol);

  /// What a whole-program pass cannot see: the objects, archive members and shared libraries that
  /// the linker has loaded besides the bitcode, by names such as "start.o" and "libz.a(crc32.o)".
  NEVERC_PROPERTY(native_inputs)
  NevercStatus (*GetNativeInputs)(NevercScope scope, NevercStringList *names);
  /// The name as `c++filt` prints it. Only a C++ name differs from `name`.
  NEVERC_PROPERTY(demangled_name)
  NevercStatus (*GetDemangledName)(NevercLTOSymbol symbol, const char **name);
};

#endif
