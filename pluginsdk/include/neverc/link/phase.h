// Steering the stages of a link, and reading what each did.
//
// LLD's stages cannot be entered while they run. A request becomes one of its options, so it can be
// made at any link phase until the linker starts, and it overrides the command line. Apart from the
// edits of the input list, requests need the built-in LLD.
#ifndef NEVERC_LINK_PHASE_H
#define NEVERC_LINK_PHASE_H

#include "neverc/link/objects.h"
#include "neverc/object/objects.h"

/// Which identical sections are folded into one.
NEVERC_ENUM(NevercFolding){
    NEVERC_FOLDING_NONE = 0,
    /// Those whose address the program does not use.
    NEVERC_FOLDING_SAFE = 1,
    NEVERC_FOLDING_ALL = 2,
};

/// One input's copy of a COMDAT group.
typedef struct NevercComdatCopy {
  const char *Signature;
  NevercLinkInput Input;
  /// Whether this is the copy that the linker took.
  bool Won;
} NevercComdatCopy;
NEVERC_LIST(NevercComdatCopyList, NevercComdatCopy);

/// A file that is put in place together with the image.
typedef struct NevercLinkSideOutput {
  NevercPath Path;
  /// Where its contents are now.
  NevercPath StagedPath;
} NevercLinkSideOutput;
NEVERC_LIST(NevercLinkSideOutputList, NevercLinkSideOutput);

/// Steering before a link stage, its result after.
NEVERC_TABLE(NevercLinkPhaseAPI, LINK_PHASE, link.PHASE, 1) {
  NevercTableHeader Header;

  /// The link that the phase belongs to.
  NEVERC_PROPERTY(link)
  NevercStatus (*GetLink)(NevercFrame frame, NevercLink *link);
  /// The input that `link.input_probe` is about.
  NEVERC_PROPERTY(link_input)
  NevercStatus (*GetProbed)(NevercFrame frame, NevercLinkInput *input);

  /// Has the linker read an object, an archive or bitcode in place of a file among the `inputs`.
  NEVERC_METHOD(convert)
  NEVERC_EDITS
  NevercStatus (*Convert)(NevercLinkInput input, NevercBytes data);
  /// Adds a file, or a library as "-lNAME". Without `before` it follows the user's own inputs.
  NEVERC_METHOD(add_input)
  NEVERC_EDITS
  NevercStatus (*AddInput)(NevercLink link, NevercPath path, NEVERC_OPTIONAL NevercLinkInput before,
                           NevercLinkInput *input);
  /// Adds an object, an archive or bitcode from memory. Reports call it "<NAME>".
  NEVERC_METHOD(add_object)
  NEVERC_EDITS
  NevercStatus (*AddObject)(NevercLink link, const char *name, NevercBytes data,
                            NevercLinkInput *input);
  /// Takes one of the `inputs` out of the link.
  NEVERC_METHOD(remove_input)
  NEVERC_EDITS
  NevercStatus (*RemoveInput)(NevercLink link, NevercLinkInput input);

  /// Defines an absolute symbol.
  NEVERC_METHOD(define)
  NEVERC_EDITS
  NevercStatus (*Define)(NevercLink link, const char *name, uint64_t value);
  /// Defines `name` as another name of `target`. Neither may contain a double quote.
  NEVERC_METHOD(alias)
  NEVERC_EDITS
  NevercStatus (*Alias)(NevercLink link, const char *name, const char *target);
  /// Sends references to NAME to `__wrap_NAME`, and those to `__real_NAME` to NAME.
  NEVERC_METHOD(wrap)
  NEVERC_EDITS
  NevercStatus (*Wrap)(NevercLink link, const char *name);
  /// As `keep`, but the link fails if nothing defines the symbol.
  NEVERC_METHOD(require)
  NEVERC_EDITS
  NevercStatus (*Require)(NevercLink link, const char *name);

  /// Makes an object's COMDAT groups win. The first copy always does, so the object moves ahead of
  /// the `inputs` that may have one too.
  NEVERC_METHOD(prefer)
  NEVERC_EDITS
  NevercStatus (*Prefer)(NevercLink link, NevercLinkInput input);
  /// Every copy of every group, in the order of loading. A result of `link.select_comdat`.
  NEVERC_PROPERTY(comdats)
  NevercStatus (*GetComdats)(NevercLink link, NevercComdatCopyList *copies);

  /// Turns `--gc-sections` on or off.
  NEVERC_METHOD(collect_garbage)
  NEVERC_EDITS
  NevercStatus (*CollectGarbage)(NevercLink link, NEVERC_DEFAULT(true) bool enabled);
  /// Makes a global symbol a root, for LTO too, and takes it from an archive if need be.
  NEVERC_METHOD(keep)
  NEVERC_EDITS
  NevercStatus (*Keep)(NevercLink link, const char *name);
  /// Asks for the link's symbols, and for `why_live` of those that have this name.
  NEVERC_METHOD(explain)
  NEVERC_EDITS
  NevercStatus (*Explain)(NevercLink link, const char *name);
  /// The sections that nothing kept. A result of `link.gc`.
  NEVERC_PROPERTY(discarded)
  NevercStatus (*GetDiscarded)(NevercLink link, NevercInputSectionList *sections);

  /// Chooses which identical sections are folded.
  NEVERC_METHOD(fold)
  NEVERC_EDITS
  NevercStatus (*Fold)(NevercLink link, NevercFolding which);
  /// Keeps a global symbol's section from being folded.
  NEVERC_METHOD(keep_unique)
  NEVERC_EDITS
  NevercStatus (*KeepUnique)(NevercLink link, const char *name);
  /// The sections that an identical one replaced. A result of `link.icf`.
  NEVERC_PROPERTY(folded)
  NevercStatus (*GetFolded)(NevercLink link, NevercInputSectionList *sections);

  /// Adds a section that garbage collection keeps. `flags` takes "alloc", "write" and "execute". A
  /// `symbol` is defined at its start, and implies "alloc".
  NEVERC_METHOD(add_section)
  NEVERC_EDITS
  NevercStatus (*AddSection)(
      NevercLink link, const char *name, NevercBytes data, NEVERC_OPTIONAL NevercSectionFlags flags,
      NEVERC_DEFAULT(1) uint32_t alignment, NEVERC_OPTIONAL const char *symbol);
  /// The sections that the linker made, such as `.got`. A result of `link.synthesize`.
  NEVERC_PROPERTY(synthetic_sections)
  NevercStatus (*GetSynthetic)(NevercLink link, NevercInputSectionList *sections);

  /// Turns the rewriting of instructions into cheaper ones on or off.
  NEVERC_METHOD(relax)
  NEVERC_EDITS
  NevercStatus (*Relax)(NevercLink link, NEVERC_DEFAULT(true) bool enabled);
  /// The sections of stubs that extend the reach of branches. Their `symbols` name the stubs,
  /// unless the image is stripped. A result of `link.relax_thunks`.
  NEVERC_PROPERTY(thunks)
  NevercStatus (*GetThunks)(NevercLink link, NevercInputSectionList *sections);

  /// Puts the sections of these symbols first, in this order, after those that the user's
  /// `--symbol-ordering-file` and earlier calls name. A name that the link lacks is passed over.
  NEVERC_METHOD(order)
  NEVERC_EDITS
  NevercStatus (*Order)(NevercLink link, NevercStringList names);
  /// Gives an output section its address.
  NEVERC_METHOD(place)
  NEVERC_EDITS
  NevercStatus (*Place)(NevercLink link, const char *section, uint64_t address);
  /// Sets the address at which the image starts.
  NEVERC_METHOD(set_image_base)
  NEVERC_EDITS
  NevercStatus (*SetImageBase)(NevercLink link, uint64_t address);

  /// Leaves the relocations that the linker has applied in the image, as `--emit-relocs` does.
  NEVERC_METHOD(keep_relocations)
  NEVERC_EDITS
  NevercStatus (*KeepRelocations)(NevercLink link);
  /// Stores the loader's relative relocations in the compact RELR form.
  NEVERC_METHOD(pack_relocations)
  NEVERC_EDITS
  NevercStatus (*PackRelocations)(NevercLink link);
  /// Has the loader bind functions when the program starts, or else at their first call.
  NEVERC_METHOD(bind_now)
  NEVERC_EDITS
  NevercStatus (*BindNow)(NevercLink link, NEVERC_DEFAULT(true) bool enabled);
  /// The relocations that the image has, section by section.
  NEVERC_PROPERTY(relocations)
  NevercStatus (*GetRelocations)(NevercLink link, NevercObjectRelocationList *relocations);

  /// Where the image is until it is committed. Whoever stands in for the linker writes it there.
  NEVERC_PROPERTY(staged_path)
  NevercStatus (*GetStagedPath)(NevercLink link, NevercPath *path);
  /// The image, once it is written. It can be edited at `link.post_emit`.
  NEVERC_PROPERTY(image)
  NevercStatus (*GetImage)(NevercLink link, NevercObjectFile *image);
  /// The image's bytes, with the edits so far. No transaction may be open.
  NEVERC_PROPERTY(image_bytes)
  NevercStatus (*GetImageBytes)(NevercLink link, NevercBytes *data);
  /// Replaces the image, at `link.full`, `link.object_merge` or `link.post_emit`. An `image` taken
  /// earlier goes on showing the old one.
  NEVERC_METHOD(set_image_bytes)
  NEVERC_EDITS
  NevercStatus (*SetImageBytes)(NevercLink link, NevercBytes data);
  /// The map, the depfile and the other files that the linker and the plugins have written.
  NEVERC_PROPERTY(side_outputs)
  NevercStatus (*GetSideOutputs)(NevercLink link, NevercLinkSideOutputList *outputs);
};

#endif
