// The files of the current task's translation unit, and the search for them.
#pragma once

#include "engine/source.h"

G_BEGIN_DECLS

// A clang::FileEntryRef: a file under one of its names.
typedef struct pp_file pp_file;
// The state of one search of the include path.
typedef struct pp_search pp_search;

typedef struct file_request {
  const char *name;
  bool is_angled;
  raw_location location;
  const pp_file *includer;
} file_request;

// Null if there is no such file.
const pp_file *engine_find_file(const char *path);
// A file that is empty until it is overridden.
const pp_file *engine_create_virtual_file(const char *path);
// `beside_main` starts the search for a quoted name in the main file's folder.
const pp_file *engine_search_file(const pp_search *search, const char *name, bool beside_main);
const pp_file *engine_main_file(void);

const char *engine_file_path(const pp_file *file);
// The same for all the names of one file.
const void *engine_file_identity(const pp_file *file);
// Null if it cannot be read.
GString *engine_read_file(const pp_file *file);
// Only before the file is first entered.
void engine_override_file(const pp_file *file, const GString *text);

// The engine calls the rest. Those that return a file give the one to use, or null.

const pp_file *prep_on_main_file(const pp_file *file);
const pp_file *prep_on_search(file_request request, const pp_search *search, bool is_directive);
// Null leaves the search to Clang.
const pp_file *prep_on_embed_search(file_request request);
void prep_on_embed(file_request request, const pp_file *file);
// Before each time that the file is entered.
void io_on_open(const pp_file *file, bool is_system, raw_location include);
void io_on_enter(const pp_file *file, bool is_system);
void io_on_exit(const pp_file *file, bool is_system);

G_END_DECLS
