// Object formats other than the built-in ones.
#ifndef NEVERC_OBJECT_FORMAT_H
#define NEVERC_OBJECT_FORMAT_H

#include "neverc/object/objects.h"

/// Reads a format. It provides `object.read` for files of that format.
typedef struct NevercObjectReaderDescriptor {
  size_t StructSize;
  /// The format's name.
  const char *Format;
  /// What its files start with. Without this, a provider of `object.probe` must recognise them.
  NEVERC_OPTIONAL NevercBytes Magic;
  /// Fills `file`, an empty relocatable object, from `data`.
  NevercStatus (*Read)(void *user_data, NevercFrame frame, NevercBytes data, NevercObjectFile file);
  void *UserData;
} NevercObjectReaderDescriptor;

/// Writes a format. It provides `object.write` for outputs of that format.
typedef struct NevercObjectWriterDescriptor {
  size_t StructSize;
  /// The format's name.
  const char *Format;
  /// Outputs whose names end so, such as ".hex", get this format.
  NEVERC_OPTIONAL const char *Suffix;
  /// Gives the bytes of the output.
  NevercStatus (*Write)(void *user_data, NevercFrame frame, NevercObjectFile file,
                        NevercBytes *data);
  void *UserData;
} NevercObjectWriterDescriptor;

/// Register a reader or writer of another format.
NEVERC_TABLE(NevercObjectFormatAPI, OBJECT_FORMAT, object.FORMAT, 1) {
  NevercTableHeader Header;

  /// Adds a format that `read_object` understands, and that a replaced back end or an outside
  /// assembler may produce. Such a product is converted to the target's format.
  NEVERC_METHOD(object_reader)
  NEVERC_REGISTERS
  NevercStatus (*RegisterReader)(NevercContext context, const NevercObjectReaderDescriptor *reader);
  /// Adds a format in which outputs can be written.
  NEVERC_METHOD(object_writer)
  NEVERC_REGISTERS
  NevercStatus (*RegisterWriter)(NevercContext context, const NevercObjectWriterDescriptor *writer);
};

#endif
