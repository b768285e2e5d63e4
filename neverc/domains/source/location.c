// The slots of SOURCE_LOCATION that take a location.
#include "slots/source.h"

#include <inttypes.h>
#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

void source_location_locate(source_location_ref location, source_place *place) {
  place->location = source_location_raw(location);
}

static source_presumed presume(source_location_ref location) {
  return engine_source_presume(source_location_raw(location));
}

static source_position position_of(source_location_ref location) {
  return engine_source_position_of(source_location_raw(location));
}

static bool ends_line(char character) {
  return character == '\n' || character == '\r';
}

static uint32_t end_of_line(source_position file, uint32_t offset) {
  while (offset < file.size && !ends_line(file.text[offset]))
    offset++;
  return offset;
}

// Returns more than the file's size after its last line.
static uint32_t next_line(source_position file, uint32_t offset) {
  offset = end_of_line(file, offset);
  return offset + (offset + 1 < file.size && memcmp(file.text + offset, "\r\n", 2) == 0 ? 2 : 1);
}

NevercStatus source_location_find_location(scope_ref, const char *path, uint32_t line,
                                           uint32_t column, source_location_ref *location) {
  raw_location start = engine_source_file_start(path);
  if (!start)
    return fail(NEVERC_STATUS_NOT_FOUND, "this task has not read '%s'", path);
  source_position file = engine_source_position_of(start);
  uint32_t offset = 0;
  for (uint32_t skipped = 1; skipped < line && offset <= file.size; skipped++)
    offset = next_line(file, offset);
  if (line == 0 || offset > file.size)
    return bad_argument("line", "a line of the file, from 1", "%" PRIu32, line);
  if (column == 0 || column - 1 > end_of_line(file, offset) - offset)
    return bad_argument("column", "a column of the line, from 1", "%" PRIu32, column);
  *location = source_location_from_raw(start + offset + column - 1);
  return OK;
}

NevercStatus source_location_get_file(source_location_ref location, const char **file) {
  *file = presume(location).file;
  return OK;
}

NevercStatus source_location_get_line(source_location_ref location, uint32_t *line) {
  *line = presume(location).line;
  return OK;
}

NevercStatus source_location_get_column(source_location_ref location, uint32_t *column) {
  *column = presume(location).column;
  return OK;
}

NevercStatus source_location_print_location(source_location_ref location, const char **text) {
  source_presumed place = presume(location);
  *text = result_printf("%s:%u:%u", place.file, place.line, place.column);
  return OK;
}

NevercStatus source_location_get_path(source_location_ref location, const char **path) {
  *path = position_of(location).path;
  return OK;
}

NevercStatus source_location_get_offset(source_location_ref location, uint32_t *offset) {
  *offset = position_of(location).offset;
  return OK;
}

NevercStatus source_location_get_line_text(source_location_ref location, NevercText *text) {
  source_position file = position_of(location);
  uint32_t start = file.offset;
  while (start > 0 && !ends_line(file.text[start - 1]))
    start--;
  if (start == 0 && g_str_has_prefix(file.text, BYTE_ORDER_MARK))
    start = strlen(BYTE_ORDER_MARK);
  *text = (NevercText){file.text + start, end_of_line(file, start) - start};
  return OK;
}

NevercStatus source_location_get_include_location(source_location_ref location,
                                                  source_location_ref *include) {
  *include = source_location_from_raw(presume(location).included_from);
  return OK;
}

#define TRAIT_SLOT(slot, trait)                                                                    \
  NevercStatus source_location_##slot(source_location_ref location, bool *result) {                \
    *result = engine_source_has(source_location_raw(location), trait);                             \
    return OK;                                                                                     \
  }
TRAIT_SLOT(is_in_main_file, SOURCE_IN_MAIN_FILE)
TRAIT_SLOT(is_in_system_header, SOURCE_IN_SYSTEM_HEADER)
TRAIT_SLOT(is_in_macro, SOURCE_IN_MACRO)
TRAIT_SLOT(is_in_macro_argument, SOURCE_IN_MACRO_ARGUMENT)

#define RELATION_SLOT(slot, relation)                                                              \
  NevercStatus source_location_##slot(source_location_ref location, source_location_ref *result) { \
    *result =                                                                                      \
        source_location_from_raw(engine_source_related(source_location_raw(location), relation));  \
    return OK;                                                                                     \
  }
RELATION_SLOT(get_spelling, SOURCE_SPELLING)
RELATION_SLOT(get_expansion, SOURCE_EXPANSION)
RELATION_SLOT(get_macro_caller, SOURCE_MACRO_CALLER)

NevercStatus source_location_get_macro_name(source_location_ref location, const char **name) {
  raw_location raw = source_location_raw(location);
  size_t size = 0;
  const char *text =
      engine_source_has(raw, SOURCE_IN_MACRO) ? engine_source_macro_name(raw, &size) : NULL;
  *name = size ? result_text(text, size) : NULL;
  return OK;
}

NevercStatus source_location_is_before(source_location_ref location, source_location_ref other,
                                       bool *result) {
  *result = engine_source_is_before(source_location_raw(location), source_location_raw(other));
  return OK;
}

NevercStatus source_location_shift(source_location_ref location, int64_t bytes,
                                   source_location_ref *shifted) {
  source_position file = position_of(location);
  if (bytes < -(int64_t)file.offset || bytes > file.size - file.offset)
    return bad_argument("bytes", "a distance that stays in the file", "%" PRId64, bytes);
  *shifted = source_location_from_raw(file.start + file.offset + bytes);
  return OK;
}

NevercStatus source_location_get_token_range(source_location_ref location,
                                             source_range_ref *range) {
  raw_location raw = source_location_raw(location);
  *range = source_range_from_raw((raw_range){raw, raw, true});
  return OK;
}

NevercStatus source_location_make_range(source_location_ref location, source_location_ref end,
                                        source_range_ref *range) {
  source_position from = position_of(location);
  source_position to = position_of(end);
  if (from.start != to.start || to.offset < from.offset)
    return bad_argument("end", "a later location in the same file", "one in %s, line %u",
                        presume(end).file, presume(end).line);
  *range =
      source_range_from_raw((raw_range){from.start + from.offset, to.start + to.offset, false});
  return OK;
}
