// LLD's options, and watching it while it runs.
#pragma once

#include "engine/jobs.h"

G_BEGIN_DECLS

// LLD's drivers. MinGW's passes the link on to COFF's.
enum linker_flavor { LINKER_ELF, LINKER_MINGW, LINKER_COFF, LINKER_MACHO, LINKER_WASM };
enum linker_flavor linker_flavor_of(const struct engine_job *job);

struct link_option {
  char *name;  // The canonical spelling without a final '=', or one of those in "engine/options.h".
  char *value; // NULL for a flag.
  char **words; // As they were written.
};

// Expands response files, and appends a struct link_option for each option. The caller owns them.
void engine_parse_link_options(const struct engine_job *job, GArray *options);

struct link_watcher {
  void *data;
  // What LLD reads in place of a file, or NULL. Unless it `is_virtual`, LLD opens the file too, and
  // so lists it as a dependency.
  GBytes *(*substitute)(void *data, const char *path, bool *is_virtual);
  // A file has been read, with `archive` NULL, or taken as an object or bitcode, with `archive`
  // empty unless it is a member. The bytes last until engine_link_release.
  void (*opened)(void *data, const char *archive, const char *name, const void *bytes, size_t size);
  // What LLD parses in place of an object, which may be a member of an archive, or NULL.
  GBytes *(*revise_object)(void *data, const char *name, const void *bytes, size_t size);
  // Returns whether to keep a message off standard output.
  bool (*take_message)(void *data, const char *text, size_t size);
  // Optional. The map has been written with `exact` names, or with demangled ones as the user
  // expects. Returns whether the latter is wanted next.
  bool (*take_map)(void *data, bool exact);
};

// As engine_link, with other arguments. Call engine_link_release after a success.
bool engine_link_watched(const struct engine_job *job, const char *const *arguments,
                         const struct link_watcher *watcher);
void engine_link_release(const struct engine_job *job);

// The caller owns the results. Broken bitcode has no groups.
char *engine_demangle(const char *name);
char **engine_bitcode_comdats(const void *bytes, size_t size);

G_END_DECLS
