// Assembly text on its way into the assembler, or out of the compiler.
#ifndef NEVERC_MC_ASSEMBLY_H
#define NEVERC_MC_ASSEMBLY_H

#include "neverc/base.h"

/// A directive for assembly files and inline assembly.
typedef struct NevercDirectiveDescriptor {
  size_t StructSize;
  /// A dot, then letters, digits and underscores. It must be none of the assembler's own.
  const char *Name;
  /// Takes the rest of the statement, and gives the assembly text that stands for it.
  NevercStatus (*Expand)(void *user_data, NevercFrame frame, const char *arguments,
                         NEVERC_OPTIONAL const char **text);
  void *UserData;
} NevercDirectiveDescriptor;

/// An editor of assembly text.
typedef struct NevercAssemblyFilterDescriptor {
  size_t StructSize;
  /// `assembly.parse` or `assembly.print`.
  NevercPhase Phase;
  /// Gives the new text, or none to keep it.
  NevercStatus (*Filter)(void *user_data, NevercFrame frame, NevercText text,
                         NEVERC_OPTIONAL NevercText *result);
  void *UserData;
} NevercAssemblyFilterDescriptor;

/// Plugin directives; filters on assembly text.
NEVERC_TABLE(NevercAssemblyProviderAPI, ASSEMBLY_PROVIDER, mc.ASSEMBLY_PROVIDER, 1) {
  NevercTableHeader Header;

  /// Adds a directive. Its callback runs at `assembly.parse`.
  NEVERC_METHOD(assembly_directive)
  NEVERC_REGISTERS
  NevercStatus (*RegisterDirective)(NevercContext context,
                                    const NevercDirectiveDescriptor *directive);
  /// Adds a filter.
  NEVERC_METHOD(assembly_filter)
  NEVERC_REGISTERS
  NevercStatus (*RegisterFilter)(NevercContext context,
                                 const NevercAssemblyFilterDescriptor *filter);

  /// The text's file, or "<inline asm>".
  NEVERC_PROPERTY(assembly_path)
  NevercStatus (*GetPath)(NevercFrame frame, NevercPath *path);
  /// The text, with the edits so far. For a directive, its arguments.
  NEVERC_PROPERTY(assembly_text)
  NevercStatus (*GetText)(NevercFrame frame, NevercText *text);
  /// Replaces the text.
  NEVERC_METHOD(set_assembly_text)
  NEVERC_EDITS
  NevercStatus (*SetText)(NevercFrame frame, NevercText text);
};

#endif
