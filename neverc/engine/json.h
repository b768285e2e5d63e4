// LLVM's JSON writer and reader.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef struct json_writer json_writer;

// `key` names a member of the open object, and is null for an item of an array or the root.
json_writer *engine_json_writer_new(void);
void engine_json_begin_object(json_writer *self, const char *key);
void engine_json_begin_array(json_writer *self, const char *key);
// Closes the innermost `count` objects and arrays.
void engine_json_end(json_writer *self, unsigned count);
// Bytes that are not UTF-8 become U+FFFD.
void engine_json_write_string(json_writer *self, const char *key, const char *text);
void engine_json_write_integer(json_writer *self, const char *key, int64_t value);
void engine_json_write_bool(json_writer *self, const char *key, bool value);
// Frees the writer. The caller owns the text.
char *engine_json_writer_finish(json_writer *self);

typedef struct json json;

// On failure it gives null, and an error that the caller owns.
json *engine_json_parse(const char *text, size_t size, char **error);
void engine_json_free(json *root);
// Each takes null, and gives null, -1 or false where there is no such value.
const json *engine_json_member(const json *object, const char *key);
const json *engine_json_item(const json *array, size_t index);
const char *engine_json_string(const json *value, size_t *size);
int64_t engine_json_integer(const json *value);
bool engine_json_is_true(const json *value);

G_END_DECLS
