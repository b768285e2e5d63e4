// Files: reading them, inventing them, and writing side outputs.
#ifndef NEVERC_SOURCE_IO_H
#define NEVERC_SOURCE_IO_H

#include "neverc/base.h"

/// A file that the preprocessor reads.
NEVERC_HANDLE(NevercSourceFile, SourceFile, CALLBACK);

/// A header whose text a callback computes.
typedef struct NevercVirtualFileDescriptor {
  size_t StructSize;
  /// The name as it stands in `#include`.
  const char *Name;
  /// Called at `source.open`, once in each unit that includes the header.
  NevercStatus (*Callback)(void *user_data, NevercFrame frame, NevercText *text);
  void *UserData;
} NevercVirtualFileDescriptor;

/// Real and virtual files, and side outputs that commit with the main one.
NEVERC_TABLE(NevercIOAPI, IO, source.IO, 1) {
  NevercTableHeader Header;

  /// Adds a header that exists only in memory. `#include`, `__has_include` and `-include` find it
  /// by this name, ahead of any real file. Its path is "<virtual>/NAME"; depfiles leave it out.
  NEVERC_METHOD(_fixed_virtual_file)
  NEVERC_REGISTERS
  NevercStatus (*AddVirtualFile)(NevercContext context, const char *name, NevercText text);
  /// As AddVirtualFile, with the text computed when a unit first includes the header.
  NEVERC_METHOD(_computed_virtual_file)
  NEVERC_REGISTERS
  NevercStatus (*RegisterVirtualFile)(NevercContext context,
                                      const NevercVirtualFileDescriptor *file);

  /// The bytes of a virtual header or a real file. A real one becomes a dependency of the outputs.
  /// A computed header can be read once the unit has included it.
  NEVERC_METHOD(read_file)
  NevercStatus (*ReadFile)(NevercScope scope, NevercPath path, NevercBytes *data);
  /// Whether there is a virtual header or a real file of this name.
  NEVERC_METHOD(file_exists)
  NevercStatus (*FileExists)(NevercScope scope, NevercPath path, bool *exists);

  /// Writes a side output, or adds to what the plugin has written to it. The file appears together
  /// with the running job's product, or outside a job when the invocation succeeds. A failure
  /// removes it. It cannot be an input, another output, or a file that another job has written.
  NEVERC_METHOD(write_output)
  NevercStatus (*WriteOutput)(NevercScope scope, NevercPath path, NevercText data,
                              NEVERC_OPTIONAL bool append);
  /// The product of the running job, if it has one. When the same command also links, a compile's
  /// product is a temporary file.
  NEVERC_PROPERTY(output_path)
  NevercStatus (*GetOutputPath)(NevercScope scope, NEVERC_OPTIONAL NevercPath *path);

  /// The file that is being opened, entered, left or parsed.
  NEVERC_PROPERTY(source_file)
  NevercStatus (*GetSourceFile)(NevercFrame frame, NevercSourceFile *file);
  /// The path under which the compiler found the file.
  NEVERC_PROPERTY(path)
  NevercStatus (*GetFilePath)(NevercSourceFile file, NevercPath *path);
  /// Whether it is a system header.
  NEVERC_PROPERTY(is_system)
  NevercStatus (*IsSystemFile)(NevercSourceFile file, bool *is_system);
  /// Whether a plugin made it up.
  NEVERC_PROPERTY(is_virtual)
  NevercStatus (*IsVirtualFile)(NevercSourceFile file, bool *is_virtual);
  /// Its exact bytes, with the replacements so far.
  NEVERC_PROPERTY(data)
  NevercStatus (*GetFileData)(NevercSourceFile file, NevercBytes *data);
  /// The same without a UTF-8 byte order mark. Line endings and stray bytes are kept.
  NEVERC_PROPERTY(text)
  NevercStatus (*GetFileText)(NevercSourceFile file, NevercText *text);
  /// Has the compiler read this text in its place, at `source.open` or `source.after_open`. The
  /// file on disk is not touched.
  NEVERC_METHOD(replace)
  NEVERC_EDITS
  NevercStatus (*ReplaceFileText)(NevercSourceFile file, NevercText text);
};

#endif
