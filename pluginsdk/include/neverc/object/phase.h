// What the frames of the object phases hold.
#ifndef NEVERC_OBJECT_PHASE_H
#define NEVERC_OBJECT_PHASE_H

#include "neverc/object/objects.h"

/// A callback that edits every object that the compiler or the assembler makes.
typedef struct NevercObjectPassDescriptor {
  size_t StructSize;
  NevercStatus (*Run)(void *user_data, NevercFrame frame, NevercObjectFile file);
  void *UserData;
  /// Limits the calls to these objects, or those of these source files. A name may leave out
  /// leading folders.
  NEVERC_OPTIONAL NevercStringList Only;
} NevercObjectPassDescriptor;

/// The object or bytes of the current phase.
NEVERC_TABLE(NevercObjectPhaseAPI, OBJECT_PHASE, object.PHASE, 1) {
  NevercTableHeader Header;

  /// Calls back as an editor of `object.pre_write`.
  NEVERC_METHOD(object_pass)
  NEVERC_REGISTERS
  NevercStatus (*RegisterPass)(NevercContext context, const NevercObjectPassDescriptor *pass);

  /// The object, once it has been read.
  NEVERC_PROPERTY(object_file)
  NevercStatus (*GetFile)(NevercFrame frame, NevercObjectFile *file);
  /// The name under which the object will be put in place. `read_object` gives none.
  NEVERC_PROPERTY(object_path)
  NevercStatus (*GetPath)(NevercFrame frame, NEVERC_OPTIONAL NevercPath *path);
  /// The bytes that were read, or once `object.write` has done its work, those that it made.
  NEVERC_PROPERTY(object_bytes)
  NevercStatus (*GetBytes)(NevercFrame frame, NevercBytes *data);
  /// Gives the output's bytes, at `object.write` or `object.post_write`.
  NEVERC_METHOD(set_object_bytes)
  NEVERC_EDITS
  NevercStatus (*SetBytes)(NevercFrame frame, NevercBytes data);
  /// The input's format once it is recognised, and from `object.pre_write` on, the output's.
  NEVERC_PROPERTY(file_format)
  NevercStatus (*GetFormat)(NevercFrame frame, NEVERC_OPTIONAL NevercName *format);
  /// Names the input's format at `object.probe`, or chooses the output's at `object.pre_write`. It
  /// is "elf", or one that has a reader or a writer.
  NEVERC_METHOD(set_file_format)
  NEVERC_EDITS
  NevercStatus (*SetFormat)(NevercFrame frame, const char *format);
};

#endif
