// What a link was given, and what it made of that.
//
// Results come from LLD's reports. They can be read once the linker has finished, if a plugin
// observes the phase that they belong to `after`, or names it in `need_link_results`.
#ifndef NEVERC_LINK_CORE_H
#define NEVERC_LINK_CORE_H

#include "neverc/link/objects.h"

/// One step from a symbol towards the root that keeps it in the image.
typedef struct NevercLiveStep {
  /// A symbol or a section.
  const char *Name;
  NEVERC_OPTIONAL NevercLinkInput Input;
  /// On the last step, what makes it a root, such as "entry point".
  NEVERC_OPTIONAL const char *Root;
} NevercLiveStep;
NEVERC_LIST(NevercLiveStepList, NevercLiveStep);

/// Inputs, symbols, sections and the map.
NEVERC_TABLE(NevercLinkAPI, LINK, link.CORE, 1) {
  NevercTableHeader Header;

  /// "executable", "shared" or "relocatable".
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetKind)(NevercLink link, NevercName *kind);
  /// The linker's arguments, with response files expanded and the plugins' requests so far.
  NEVERC_PROPERTY(arguments)
  NevercStatus (*GetArguments)(NevercLink link, NevercStringList *arguments);
  /// The files and libraries on the linker's command line, start-up files included.
  NEVERC_PROPERTY(inputs)
  NevercStatus (*GetInputs)(NevercLink link, NevercLinkInputList *inputs);
  /// The objects, archive members and shared libraries that the linker loaded, in that order, and
  /// the objects that LTO made. A result of every stage but `link.relocate`.
  NEVERC_PROPERTY(loaded)
  NevercStatus (*GetLoaded)(NevercLink link, NevercLinkInputList *inputs);
  /// LLD's map as text. It, the sections and the symbols are results of `link.resolve_symbols`,
  /// `link.synthesize`, `link.relax_thunks` and `link.layout` alike.
  NEVERC_PROPERTY(map)
  NevercStatus (*GetMap)(NevercLink link, const char **text);
  /// The image's sections, in the map's order.
  NEVERC_PROPERTY(sections)
  NevercStatus (*GetSections)(NevercLink link, NevercOutputSectionList *sections);
  /// The symbols in the image's sections, even if it is stripped, and then the absolute and shared
  /// ones that its objects name.
  NEVERC_PROPERTY(symbols)
  NevercStatus (*GetSymbols)(NevercLink link, NevercLinkSymbolList *symbols);
  /// The symbol of that name. A global one is preferred to local ones.
  NEVERC_METHOD(symbol)
  NevercStatus (*FindSymbol)(NevercLink link, const char *name,
                             NEVERC_OPTIONAL NevercLinkSymbol *symbol);

  /// Such as "main.o", "-lm" or "libz.a(crc32.o)".
  NEVERC_PROPERTY(name)
  NevercStatus (*GetInputName)(NevercLinkInput input, const char **name);
  /// The file, which for a member is its archive. A library that is yet to be searched for has
  /// none, nor has what a plugin made.
  NEVERC_PROPERTY(path)
  NevercStatus (*GetInputPath)(NevercLinkInput input, NEVERC_OPTIONAL NevercPath *path);
  /// "object", "bitcode", "archive", "shared", "library" for `-l`, or "other", as a script is.
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetInputKind)(NevercLinkInput input, NevercName *kind);
  /// The input's bytes, after any conversion. `read_object` takes those of an object.
  NEVERC_PROPERTY(data)
  NevercStatus (*GetInputData)(NevercLinkInput input, NevercBytes *data);
  /// The symbol for which a member was taken from its archive. A result of `link.resolve_symbols`.
  NEVERC_PROPERTY(extracted_for)
  NevercStatus (*GetExtractedFor)(NevercLinkInput input, NEVERC_OPTIONAL const char **symbol);
  /// The input that referred to that symbol, unless an option or a script asked for it.
  NEVERC_PROPERTY(extracted_by)
  NevercStatus (*GetExtractedBy)(NevercLinkInput input, NEVERC_OPTIONAL NevercLinkInput *referrer);

  /// The section's name.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetOutputName)(NevercOutputSection section, const char **name);
  /// Where the section is when the program runs, or 0 if it is not loaded.
  NEVERC_PROPERTY(address)
  NevercStatus (*GetOutputAddress)(NevercOutputSection section, uint64_t *address);
  /// Where the section is stored, which a linker script can set apart from its address.
  NEVERC_PROPERTY(load_address)
  NevercStatus (*GetOutputLoadAddress)(NevercOutputSection section, uint64_t *address);
  /// The section's size in bytes.
  NEVERC_PROPERTY(size)
  NevercStatus (*GetOutputSize)(NevercOutputSection section, uint64_t *size);
  /// The input sections that it is made of, in order.
  NEVERC_PROPERTY(parts)
  NevercStatus (*GetOutputParts)(NevercOutputSection section, NevercInputSectionList *parts);

  /// The section's name in its input.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetPartName)(NevercInputSection section, const char **name);
  /// Its file. What the linker made has none, and that includes merged strings and constants.
  NEVERC_PROPERTY(input)
  NevercStatus (*GetPartInput)(NevercInputSection section, NEVERC_OPTIONAL NevercLinkInput *input);
  /// Where it went, according to the map. A discarded or folded section went nowhere.
  NEVERC_PROPERTY(output)
  NevercStatus (*GetPartOutput)(NevercInputSection section,
                                NEVERC_OPTIONAL NevercOutputSection *output);
  /// Its address, or 0 without an `output`.
  NEVERC_PROPERTY(address)
  NevercStatus (*GetPartAddress)(NevercInputSection section, uint64_t *address);
  /// How many bytes of its `output` it takes.
  NEVERC_PROPERTY(size)
  NevercStatus (*GetPartSize)(NevercInputSection section, uint64_t *size);
  /// The symbols in it, by address.
  NEVERC_PROPERTY(symbols)
  NevercStatus (*GetPartSymbols)(NevercInputSection section, NevercLinkSymbolList *symbols);
  /// The identical section that took its place. A result of `link.icf`.
  NEVERC_PROPERTY(folded_into)
  NevercStatus (*GetFoldedInto)(NevercInputSection section,
                                NEVERC_OPTIONAL NevercInputSection *kept);

  /// The symbol's name, never demangled.
  NEVERC_PROPERTY(name)
  NevercStatus (*GetSymbolName)(NevercLinkSymbol symbol, const char **name);
  /// The file whose definition won. A symbol that the linker defines has none.
  NEVERC_PROPERTY(input)
  NevercStatus (*GetSymbolInput)(NevercLinkSymbol symbol, NEVERC_OPTIONAL NevercLinkInput *input);
  /// The section that holds it. An absolute symbol has none, nor has a shared library's.
  NEVERC_PROPERTY(section)
  NevercStatus (*GetSymbolSection)(NevercLinkSymbol symbol,
                                   NEVERC_OPTIONAL NevercInputSection *section);
  /// Its address, or for a thread-local symbol its offset. It is 0 for a shared library's.
  NEVERC_PROPERTY(address)
  NevercStatus (*GetSymbolAddress)(NevercLinkSymbol symbol, uint64_t *address);
  /// Its size in the image.
  NEVERC_PROPERTY(size)
  NevercStatus (*GetSymbolSize)(NevercLinkSymbol symbol, uint64_t *size);
  /// The other objects that name it. LLD does not report them for a local or hidden symbol.
  NEVERC_PROPERTY(referenced_by)
  NevercStatus (*GetReferrers)(NevercLinkSymbol symbol, NevercLinkInputList *inputs);
  /// The chain of references that keeps it, from itself to a root. Ask for it with `explain`. It is
  /// empty without `--gc-sections`, where everything stays.
  NEVERC_PROPERTY(why_live)
  NevercStatus (*GetWhyLive)(NevercLinkSymbol symbol, NevercLiveStepList *steps);
  /// The name as `c++filt` prints it. Only a C++ name differs from `name`.
  NEVERC_PROPERTY(demangled_name)
  NevercStatus (*GetDemangledName)(NevercLinkSymbol symbol, const char **name);
};

#endif
