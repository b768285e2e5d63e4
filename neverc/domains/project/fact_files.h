// The stored form of facts: lines of JSON behind a line that seals them.
// docs/guides/whole-projects.md describes it.
#pragma once

#include "engine/json.h"
#include "neverc/base.h"

#define FACTS_SUFFIX ".facts"

// Frees the writer.
void facts_append_line(GString *lines, json_writer *out);
// Bytes of any kind are kept, by escaping them as a URI does.
void facts_write_text(json_writer *out, const char *key, NevercText text);
void facts_write_string(json_writer *out, const char *key, const char *text);
// NULL if the value is no such text. The caller owns the first, and the second is interned.
GString *facts_read_text(const json *value);
const char *facts_read_string(const json *value);

// Returns what is wrong with the line, or NULL.
typedef const char *facts_line_reader(void *data, const json *line);
const char *facts_read_lines(NevercText lines, facts_line_reader *read, void *data);

// Both report their own errors.
bool fact_file_write(const char *path, const GString *lines);
bool fact_file_read(const char *path, facts_line_reader *read, void *data);

// Of the file on disk, which is read once. It is interned, or NULL if there is no such file.
const char *facts_checksum_of(const char *real_path);
