// Reading reports, and other JSON that the user names. Each function reports its own errors.
#pragma once

#include "domains/diagnostics/sarif.h"
#include "engine/json.h"

#define EACH_ITEM(item, array)                                                                     \
  for (size_t item##_index = 0; ((item) = engine_json_item(array, item##_index)); item##_index++)

// A reader returns what is wrong, or null. `root` is the folder from which the run named its files,
// if it says. `wanted` is for the error: "cannot take WANTED from PATH".
typedef const char *result_reader(const json *result, const char *root);
// Gets each run's `properties.units`. It may be null.
typedef void units_reader(const json *units, const char *root);
bool sarif_read(const char *path, const char *wanted, result_reader *read,
                units_reader *read_units);
bool json_read_list(const char *path, const char *wanted, const char *(*read)(const json *item));

// A member of a member.
const json *sarif_member(const json *object, const char *outer, const char *inner);
const char *sarif_string(const json *object, const char *outer, const char *inner);
// The interned path of an artifactLocation, or null. One with a base starts at `root`.
const char *sarif_path(const json *artifact, const char *root);
