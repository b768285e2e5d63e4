// The parts of an object file.
#ifndef NEVERC_OBJECT_OBJECTS_H
#define NEVERC_OBJECT_OBJECTS_H

#include "neverc/base.h"

/// A relocatable object, an executable or a shared object.
NEVERC_HANDLE(NevercObjectFile, ObjectFile, EDITION);
/// A section of an object file.
NEVERC_HANDLE(NevercObjectSection, ObjectSection, EDITION);
/// An entry of an object file's symbol table.
NEVERC_HANDLE(NevercObjectSymbol, ObjectSymbol, EDITION);
/// A place that the linker or the loader fills in.
NEVERC_HANDLE(NevercObjectRelocation, ObjectRelocation, EDITION);
/// A transaction on an object file.
NEVERC_HANDLE(NevercObjectBuilder, ObjectBuilder, EDITION);

NEVERC_LIST(NevercObjectSectionList, NevercObjectSection);
NEVERC_LIST(NevercObjectSymbolList, NevercObjectSymbol);
NEVERC_LIST(NevercObjectRelocationList, NevercObjectRelocation);

/// A section's attributes.
NEVERC_FLAGS(NevercSectionFlags){
    NEVERC_SECTION_WRITE = 1,
    /// It is loaded into memory.
    NEVERC_SECTION_ALLOC = 2,
    NEVERC_SECTION_EXECUTE = 4,
    /// The linker may drop duplicate entries.
    NEVERC_SECTION_MERGE = 8,
    /// Its entries are NUL-terminated strings.
    NEVERC_SECTION_STRINGS = 16,
    NEVERC_SECTION_TLS = 32,
    /// `--gc-sections` keeps it.
    NEVERC_SECTION_RETAIN = 64,
    /// The linker leaves it out.
    NEVERC_SECTION_EXCLUDE = 128,
    /// Its data is a compression header and compressed bytes. Plugins cannot set this.
    NEVERC_SECTION_COMPRESSED = 256,
};

/// Which other files see a symbol.
NEVERC_ENUM(NevercSymbolBinding){
    NEVERC_BINDING_GLOBAL = 0,
    NEVERC_BINDING_LOCAL = 1,
    NEVERC_BINDING_WEAK = 2,
    NEVERC_BINDING_UNIQUE = 3,
};

/// What a symbol stands for.
NEVERC_ENUM(NevercSymbolType){
    NEVERC_SYMBOL_TYPE_UNTYPED = 0, NEVERC_SYMBOL_TYPE_OBJECT = 1, NEVERC_SYMBOL_TYPE_FUNCTION = 2,
    NEVERC_SYMBOL_TYPE_SECTION = 3, NEVERC_SYMBOL_TYPE_FILE = 4,   NEVERC_SYMBOL_TYPE_COMMON = 5,
    NEVERC_SYMBOL_TYPE_TLS = 6,     NEVERC_SYMBOL_TYPE_IFUNC = 7,
};

/// Whether a symbol is exported from a shared object.
NEVERC_ENUM(NevercSymbolVisibility){
    NEVERC_SYMBOL_VISIBILITY_DEFAULT = 0,
    NEVERC_SYMBOL_VISIBILITY_INTERNAL = 1,
    NEVERC_SYMBOL_VISIBILITY_HIDDEN = 2,
    NEVERC_SYMBOL_VISIBILITY_PROTECTED = 3,
};

/// A part of a linked image that is loaded into memory.
typedef struct NevercObjectSegment {
  uint64_t Address;
  /// Where it is stored, which a linker script can set apart from its address.
  uint64_t LoadAddress;
  uint64_t Offset;
  uint64_t FileSize;
  uint64_t MemorySize;
  bool Writable;
  bool Executable;
} NevercObjectSegment;
NEVERC_LIST(NevercObjectSegmentList, NevercObjectSegment);

#endif
