// Taking part in links.
#ifndef NEVERC_LINK_REGISTRAR_H
#define NEVERC_LINK_REGISTRAR_H

#include "neverc/link/objects.h"

/// A callback that steers a stage of the link, or edits its inputs or its image.
typedef struct NevercLinkPassDescriptor {
  size_t StructSize;
  NevercPhase Phase;
  NevercStatus (*Run)(void *user_data, NevercFrame frame, NevercLink link);
  void *UserData;
  /// Limits the calls to the links that write these files. A name may leave out leading folders.
  NEVERC_OPTIONAL NevercStringList Only;
} NevercLinkPassDescriptor;

/// Turns files of another kind into something that the linker reads.
typedef struct NevercInputConverterDescriptor {
  size_t StructSize;
  /// The files' last suffix, such as ".png".
  const char *Suffix;
  /// Gives an object, an archive or bitcode.
  NevercStatus (*Convert)(void *user_data, NevercFrame frame, NevercLinkInput input,
                          NevercBytes *data);
  void *UserData;
} NevercInputConverterDescriptor;

/// Links in the linker's place.
typedef struct NevercLinkerDescriptor {
  size_t StructSize;
  /// Writes the image to the link's `staged_path`, or calls `set_image_bytes`.
  NevercStatus (*Run)(void *user_data, NevercFrame frame, NevercLink link);
  void *UserData;
} NevercLinkerDescriptor;

/// Link passes, input converters, a replacement linker.
NEVERC_TABLE(NevercLinkRegistrarAPI, LINK_REGISTRAR, link.REGISTRAR, 1) {
  NevercTableHeader Header;

  /// Calls back as an editor of `link.read_inputs`, of a stage, or of `link.post_emit`.
  NEVERC_METHOD(link_pass)
  NEVERC_REGISTERS
  NevercStatus (*RegisterPass)(NevercContext context, const NevercLinkPassDescriptor *pass);
  /// Provides `link.input_probe` for the files of one suffix.
  NEVERC_METHOD(input_converter)
  NEVERC_REGISTERS
  NevercStatus (*RegisterConverter)(NevercContext context,
                                    const NevercInputConverterDescriptor *converter);
  /// Provides `link.full`.
  NEVERC_METHOD(linker)
  NEVERC_REGISTERS
  NevercStatus (*RegisterLinker)(NevercContext context, const NevercLinkerDescriptor *linker);
  /// Has a stage's results collected, for a plugin that reads them at another phase.
  NEVERC_METHOD(need_link_results)
  NEVERC_REGISTERS
  NevercStatus (*NeedResults)(NevercContext context, NevercPhase stage);
};

#endif
