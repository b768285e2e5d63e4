// Reading and editing object files: ELF, and in part COFF, Mach-O and WebAssembly.
//
// The host keeps the symbol, string, relocation and group tables in step with the edits, so their
// sections can be read but not changed. In a linked image nothing that is loaded can move: its
// bytes can be patched, and only sections that are not loaded can be added, resized or removed.
#ifndef NEVERC_OBJECT_CORE_H
#define NEVERC_OBJECT_CORE_H

#include "neverc/object/objects.h"

/// Sections, symbols and relocations; edits in transactions.
NEVERC_TABLE(NevercObjectAPI, OBJECT, object.CORE, 1) {
  NevercTableHeader Header;

  /// Reads a built-in format, or one that has a reader, into a file of the plugin's own.
  NEVERC_METHOD(read_object)
  NEVERC_BLOCKS
  NevercStatus (*Read)(NevercScope scope, NevercBytes data, NevercObjectFile *file);
  /// An empty relocatable object for the current target. It is written with a stack note, and
  /// with a branch protection note if all of its functions start with landing pads.
  NEVERC_METHOD(new_object)
  NevercStatus (*Create)(NevercScope scope, NevercObjectFile *file);
  /// The file's bytes, with the edits so far. No transaction may be open.
  NEVERC_METHOD(to_bytes)
  NevercStatus (*Write)(NevercObjectFile file, NevercBytes *data);

  /// "relocatable", "executable" or "shared". A position-independent executable is "shared".
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetKind)(NevercObjectFile file, NevercName *kind);
  /// "x86_64", "i386", "aarch64", "arm", "riscv32", "riscv64", "wasm32" or "unknown".
  NEVERC_PROPERTY(machine)
  NevercStatus (*GetMachine)(NevercObjectFile file, NevercName *machine);
  /// The address at which a linked image starts to run, or 0.
  NEVERC_PROPERTY(entry)
  NevercStatus (*GetEntry)(NevercObjectFile file, uint64_t *address);
  /// The loaded parts of a linked image.
  NEVERC_PROPERTY(segments)
  NevercStatus (*GetSegments)(NevercObjectFile file, NevercObjectSegmentList *segments);
  /// Every section, in the file's order.
  NEVERC_PROPERTY(sections)
  NevercStatus (*GetSections)(NevercObjectFile file, NevercObjectSectionList *sections);
  /// The entries of `.symtab`.
  NEVERC_PROPERTY(symbols)
  NevercStatus (*GetSymbols)(NevercObjectFile file, NevercObjectSymbolList *symbols);
  /// The entries of `.dynsym`, which cannot be changed.
  NEVERC_PROPERTY(dynamic_symbols)
  NevercStatus (*GetDynamicSymbols)(NevercObjectFile file, NevercObjectSymbolList *symbols);
  /// The first section of that name.
  NEVERC_METHOD(section)
  NevercStatus (*FindSection)(NevercObjectFile file, const char *name,
                              NEVERC_OPTIONAL NevercObjectSection *section);
  /// The first symbol of that name, from `.symtab` or else from `.dynsym`.
  NEVERC_METHOD(symbol)
  NevercStatus (*FindSymbol)(NevercObjectFile file, const char *name,
                             NEVERC_OPTIONAL NevercObjectSymbol *symbol);

  /// The section's name.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetSectionName)(NevercObjectSection section, const char **name);
  /// The ELF type without `SHT_`, in lower case: "progbits", "nobits", "note"... or "other". The
  /// processors have "x86_64_unwind", "arm_exidx", "arm_attributes" and "riscv_attributes".
  NEVERC_PROPERTY(type)
  NevercStatus (*GetSectionType)(NevercObjectSection section, NevercName *type);
  /// The section's attributes.
  NEVERC_PROPERTY(flags)
  NevercStatus (*GetSectionFlags)(NevercObjectSection section, NevercSectionFlags *flags);
  /// Where the section is loaded. It is 0 in a relocatable object.
  NEVERC_PROPERTY(address)
  NevercStatus (*GetSectionAddress)(NevercObjectSection section, uint64_t *address);
  /// Where the section is in the file. Edits change this only when the file is laid out.
  NEVERC_PROPERTY(offset)
  NevercStatus (*GetSectionOffset)(NevercObjectSection section, uint64_t *offset);
  /// The section's size in bytes.
  NEVERC_PROPERTY(size)
  NevercStatus (*GetSectionSize)(NevercObjectSection section, uint64_t *size);
  /// The section's alignment in bytes.
  NEVERC_PROPERTY(alignment)
  NevercStatus (*GetSectionAlignment)(NevercObjectSection section, uint64_t *alignment);
  /// The section's bytes. A "nobits" section has none.
  NEVERC_PROPERTY(data)
  NevercStatus (*GetSectionData)(NevercObjectSection section, NevercBytes *data);
  /// The symbol that names the section's group.
  NEVERC_PROPERTY(group)
  NevercStatus (*GetSectionGroup)(NevercObjectSection section,
                                  NEVERC_OPTIONAL NevercObjectSymbol *signature);
  /// The entries of `.symtab` that are defined in the section.
  NEVERC_PROPERTY(symbols)
  NevercStatus (*GetSectionSymbols)(NevercObjectSection section, NevercObjectSymbolList *symbols);
  /// The relocations that apply to the section, the loader's included.
  NEVERC_PROPERTY(relocations)
  NevercStatus (*GetSectionRelocations)(NevercObjectSection section,
                                        NevercObjectRelocationList *relocations);

  /// The symbol's name. A section's own symbol has the section's name.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetSymbolName)(NevercObjectSymbol symbol, const char **name);
  /// Whether this file defines the symbol.
  NEVERC_PROPERTY(is_defined)
  NevercStatus (*IsSymbolDefined)(NevercObjectSymbol symbol, bool *defined);
  /// The symbol's section. Undefined, absolute and common symbols have none.
  NEVERC_PROPERTY(section)
  NevercStatus (*GetSymbolSection)(NevercObjectSymbol symbol,
                                   NEVERC_OPTIONAL NevercObjectSection *section);
  /// The symbol's ELF value: its offset in a relocatable object, its address in a linked image. A
  /// Thumb function's is one more, which its `offset` is not.
  NEVERC_PROPERTY(value)
  NevercStatus (*GetSymbolValue)(NevercObjectSymbol symbol, uint64_t *value);
  /// Where the symbol is in its section, or 0 if it has none.
  NEVERC_PROPERTY(offset)
  NevercStatus (*GetSymbolOffset)(NevercObjectSymbol symbol, uint64_t *offset);
  /// The symbol's size in bytes.
  NEVERC_PROPERTY(size)
  NevercStatus (*GetSymbolSize)(NevercObjectSymbol symbol, uint64_t *size);
  /// Which other files see the symbol.
  NEVERC_PROPERTY(binding)
  NevercStatus (*GetSymbolBinding)(NevercObjectSymbol symbol, NevercSymbolBinding *binding);
  /// What the symbol stands for.
  NEVERC_PROPERTY(type)
  NevercStatus (*GetSymbolType)(NevercObjectSymbol symbol, NevercSymbolType *type);
  /// Whether the symbol is exported from a shared object.
  NEVERC_PROPERTY(visibility)
  NevercStatus (*GetSymbolVisibility)(NevercObjectSymbol symbol,
                                      NevercSymbolVisibility *visibility);

  /// The section that the relocation applies to.
  NEVERC_PROPERTY(section)
  NevercStatus (*GetRelocationSection)(NevercObjectRelocation relocation,
                                       NevercObjectSection *section);
  /// Where the relocation is in its section.
  NEVERC_PROPERTY(offset)
  NevercStatus (*GetRelocationOffset)(NevercObjectRelocation relocation, uint64_t *offset);
  /// Such as "R_X86_64_PLT32", or "unknown".
  NEVERC_PROPERTY(type)
  NevercStatus (*GetRelocationType)(NevercObjectRelocation relocation, NevercName *type);
  /// The symbol that the relocation refers to. For a local one, compilers often use its section's.
  NEVERC_PROPERTY(symbol)
  NevercStatus (*GetRelocationSymbol)(NevercObjectRelocation relocation,
                                      NEVERC_OPTIONAL NevercObjectSymbol *symbol);
  /// What is added to the symbol's address. On i386 and ARM it is read from the section's bytes,
  /// and is 0 for a type whose field is not known.
  NEVERC_PROPERTY(addend)
  NevercStatus (*GetRelocationAddend)(NevercObjectRelocation relocation, int64_t *addend);

  /// Begins a transaction. A phase's file can be edited only where the phase says so.
  NEVERC_METHOD(edit)
  NEVERC_EDITS
  NevercStatus (*Edit)(NevercObjectFile file, NevercObjectBuilder *builder);
  /// Keeps the edits if nothing that was removed is still in use, everything lies inside its
  /// section and no two global symbols share a name. Otherwise it undoes them and fails.
  NEVERC_METHOD(commit)
  NevercStatus (*Commit)(NevercObjectBuilder builder);
  /// Undoes the edits.
  NEVERC_METHOD(rollback)
  NevercStatus (*Rollback)(NevercObjectBuilder builder);

  /// Adds a section under a new name. By default it is "progbits" and is not loaded. The other
  /// types are "note", "init_array", "fini_array", "preinit_array" and "nobits", whose data is
  /// zeros. A "merge" section needs its `entry_size`.
  NEVERC_METHOD(add_section)
  NevercStatus (*AddSection)(NevercObjectBuilder builder, const char *name,
                             NEVERC_OPTIONAL NevercBytes data,
                             NEVERC_OPTIONAL NevercSectionFlags flags,
                             NEVERC_OPTIONAL const char *type, NEVERC_DEFAULT(1) uint32_t alignment,
                             NEVERC_OPTIONAL uint32_t entry_size, NevercObjectSection *section);
  /// Renames a section, and its relocation table with it.
  NEVERC_METHOD(rename_section)
  NevercStatus (*RenameSection)(NevercObjectBuilder builder, NevercObjectSection section,
                                const char *name);
  /// Removes a section with its symbols, its relocations and the sections that only describe it.
  /// The commit removes its debug, unwind and call graph records, and its jump tables.
  NEVERC_METHOD(remove_section)
  NevercStatus (*RemoveSection)(NevercObjectBuilder builder, NevercObjectSection section);
  /// Overwrites bytes of a section. Its relocations are still applied on top of them.
  NEVERC_METHOD(patch)
  NevercStatus (*Patch)(NevercObjectBuilder builder, NevercObjectSection section, uint64_t offset,
                        NevercBytes data);
  /// Adds bytes at the end of a section, and gives their offset.
  NEVERC_METHOD(append)
  NevercStatus (*Append)(NevercObjectBuilder builder, NevercObjectSection section, NevercBytes data,
                         uint64_t *offset);
  /// Replaces all of a section's bytes. Its symbols and relocations keep their offsets.
  NEVERC_METHOD(set_data)
  NevercStatus (*SetData)(NevercObjectBuilder builder, NevercObjectSection section,
                          NevercBytes data);

  /// Adds a symbol. Without a section it is undefined, for relocations to refer to. An ARM
  /// function is Thumb where a mapping symbol says so, or none does and the target is Thumb.
  NEVERC_METHOD(add_symbol)
  NevercStatus (*AddSymbol)(
      NevercObjectBuilder builder, const char *name, NEVERC_OPTIONAL NevercObjectSection section,
      NEVERC_OPTIONAL uint64_t offset, NEVERC_OPTIONAL uint64_t size,
      NEVERC_OPTIONAL NevercSymbolType type, NEVERC_OPTIONAL NevercSymbolBinding binding,
      NevercObjectSymbol *symbol);
  /// Renames a symbol. The relocations that refer to it follow.
  NEVERC_METHOD(rename_symbol)
  NevercStatus (*RenameSymbol)(NevercObjectBuilder builder, NevercObjectSymbol symbol,
                               const char *name);
  /// Removes a symbol.
  NEVERC_METHOD(remove_symbol)
  NevercStatus (*RemoveSymbol)(NevercObjectBuilder builder, NevercObjectSymbol symbol);
  /// Makes a symbol global, local or weak.
  NEVERC_METHOD(set_binding)
  NevercStatus (*SetBinding)(NevercObjectBuilder builder, NevercObjectSymbol symbol,
                             NevercSymbolBinding binding);
  /// Changes whether a symbol is exported from a shared object.
  NEVERC_METHOD(set_visibility)
  NevercStatus (*SetVisibility)(NevercObjectBuilder builder, NevercObjectSymbol symbol,
                                NevercSymbolVisibility visibility);

  /// Adds a relocation, of a type such as "R_AARCH64_ABS64", to a relocatable object. On i386 and
  /// ARM the addend is written into the section's bytes.
  NEVERC_METHOD(add_relocation)
  NevercStatus (*AddRelocation)(NevercObjectBuilder builder, NevercObjectSection section,
                                uint64_t offset, const char *type, NevercObjectSymbol symbol,
                                NEVERC_OPTIONAL int64_t addend, NevercObjectRelocation *relocation);
  /// Makes a relocation refer to another symbol, as far into it as it was into its `target`. From
  /// one section's symbol to another's, it keeps its offset in the section.
  NEVERC_METHOD(retarget)
  NevercStatus (*Retarget)(NevercObjectBuilder builder, NevercObjectRelocation relocation,
                           NevercObjectSymbol symbol);
  /// Removes a relocation, and on RISC-V the R_RISCV_RELAX that goes with it.
  NEVERC_METHOD(remove_relocation)
  NevercStatus (*RemoveRelocation)(NevercObjectBuilder builder, NevercObjectRelocation relocation);

  /// What the relocation refers to: its `symbol`, or if that stands for a section, the symbol that
  /// it reaches there. Literals and other unnamed data have none.
  NEVERC_PROPERTY(target)
  NevercStatus (*GetRelocationTarget)(NevercObjectRelocation relocation,
                                      NEVERC_OPTIONAL NevercObjectSymbol *symbol);
  /// The name as `c++filt` prints it. Only a C++ name differs from `name`.
  NEVERC_PROPERTY(demangled_name)
  NevercStatus (*GetDemangledName)(NevercObjectSymbol symbol, const char **name);
};

#endif
