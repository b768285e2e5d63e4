#include "domains/link/reports.h"

#include <limits.h>
#include <string.h>

#define REFERENCES_TITLE "\nCross Reference Table\n\n"
#define SELECTED "selected section "
#define FOLDED "  removing identical section "
#define LIVE "live symbol: "
#define LIVE_STEP ">>> "

enum {
  MAP_INDENT = 8,
  REFERENCE_FILE_COLUMN = 49,
  LONGEST_FILE_NAME = 2 * PATH_MAX, // An archive and its member.
};

// A line parser gets a copy that it may cut up, and the row points into that.
typedef bool line_parser(const report_reader *reader, char *line, report_row *row);

static char *after(char *line, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(line, prefix, length) == 0 ? line + length : NULL;
}

static bool is_file(const report_reader *reader, const char *name) {
  return g_hash_table_contains(reader->files, name) || g_str_equal(name, INTERNAL_FILE);
}

// "FILE:(NAME)"
static bool split_place(const report_reader *reader, char *text, report_row *row) {
  if (!text || !g_str_has_suffix(text, ")"))
    return false;
  for (char *end = text; (end = strstr(end, ":(")) && end - text < LONGEST_FILE_NAME; end++) {
    *end = '\0';
    if (is_file(reader, text)) {
      row->file = text;
      row->name = end + 2;
      *strrchr(end + 2, ')') = '\0';
      return true;
    }
    *end = ':';
  }
  return false;
}

// Reads the four columns that start a line of the map, and gives what follows them.
static const char *read_columns(const char *line, report_row *row) {
  uint64_t alignment = 0;
  uint64_t *const columns[] = {&row->address, &row->load_address, &row->size, &alignment};
  for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
    line += strspn(line, " ");
    size_t digits = strspn(line, "0123456789abcdef");
    if (!digits || line[digits] != ' ')
      return NULL;
    *columns[i] = g_ascii_strtoull(line, NULL, 16);
    line += digits + 1;
  }
  return line;
}

static bool starts_map_line(const char *text) {
  return read_columns(text, &(report_row){});
}

// A name may contain a line break. If `starts_line` is given, a break ends a line only where that
// accepts the text after it.
static GArray *parse_lines(const report_reader *reader, const char *text, line_parser *parse,
                           bool (*starts_line)(const char *)) {
  GArray *rows = g_array_new(false, false, sizeof(report_row));
  while (*text) {
    const char *end = strchrnul(text, '\n');
    while (starts_line && *end && end[1] && !starts_line(end + 1))
      end = strchrnul(end + 1, '\n');
    report_row row = {};
    if (parse(reader, g_string_chunk_insert_len(reader->strings, text, end - text), &row))
      g_array_append_val(rows, row);
    text = *end ? end + 1 : end;
  }
  return rows;
}

static bool parse_map_line(const report_reader *reader, char *line, report_row *row) {
  char *rest = (char *)read_columns(line, row);
  if (!rest || !*rest)
    return false;
  size_t depth = MIN(strspn(rest, " ") / MAP_INDENT, 2);
  rest += depth * MAP_INDENT;
  row->kind = (row_kind[]){ROW_OUTPUT, ROW_PART, ROW_SYMBOL}[depth];
  row->name = rest;
  if (row->kind != ROW_PART)
    return true;
  if (!split_place(reader, rest, row))
    return false;
  if (g_str_has_prefix(row->name, ".eh_frame+0x"))
    row->name = ".eh_frame";
  return true;
}

GArray *report_parse_map(const report_reader *reader, const char *text) {
  g_autoptr(GArray) all = parse_lines(reader, text, parse_map_line, starts_map_line);
  GArray *rows = g_array_sized_new(false, false, sizeof(report_row), all->len);
  for (size_t i = 0; i < all->len; i++) {
    const report_row *row = &g_array_index(all, report_row, i);
    // A script's assignments are listed among the output sections.
    bool has_parts = i + 1 < all->len && row[1].kind == ROW_PART;
    if (row->kind != ROW_OUTPUT || has_parts || !strchr(row->name, '='))
      g_array_append_val(rows, *row);
  }
  return rows;
}

const char *report_find_references(const char *text) {
  return strstr(text, REFERENCES_TITLE) ?: strchr(text, '\0');
}

// A script's symbol is said to come from "SCRIPT:LINE".
static bool ends_with_line_number(const char *text) {
  const char *colon = strrchr(text, ':');
  return colon && colon[1] && colon[1 + strspn(colon + 1, "0123456789")] == '\0';
}

// "NAME FILE", with the name padded, or blank where the file only refers to it.
static bool parse_reference(const report_reader *reader, char *line, report_row *row) {
  size_t length = strlen(line);
  bool is_scripts = ends_with_line_number(line);
  size_t earliest = length - MIN(length, LONGEST_FILE_NAME);
  for (size_t at = MAX(REFERENCE_FILE_COLUMN, earliest); at < length; at++) {
    if (line[at] != ' ' || !(is_scripts || is_file(reader, line + at + 1)))
      continue;
    line[at] = '\0';
    row->file = line + at + 1;
    row->name = g_strchomp(line);
    row->kind = *line ? ROW_DEFINITION : ROW_REFERENCE;
    return true;
  }
  return false;
}

GArray *report_parse_references(const report_reader *reader, const char *text) {
  return parse_lines(reader, text, parse_reference, NULL);
}

// "CAUSE\tFILE\tNAME"
static bool parse_extraction(const report_reader *reader, char *line, report_row *row) {
  row->kind = ROW_EXTRACTION;
  row->cause = strsep(&line, "\t");
  row->file = strsep(&line, "\t");
  row->name = line;
  return line && is_file(reader, row->file);
}

GArray *report_parse_extractions(const report_reader *reader, const char *text) {
  return parse_lines(reader, text, parse_extraction, NULL);
}

static bool parse_discard(const report_reader *reader, char *line, report_row *row) {
  row->kind = ROW_DISCARDED;
  return split_place(reader, after(line, "removing unused section "), row);
}

GArray *report_parse_discards(const report_reader *reader, const char *text) {
  return parse_lines(reader, text, parse_discard, NULL);
}

bool report_is_fold(const char *message) {
  return g_str_has_prefix(message, SELECTED) || g_str_has_prefix(message, FOLDED);
}

static bool parse_fold(const report_reader *reader, char *line, report_row *row) {
  char *selected = after(line, SELECTED);
  row->kind = selected ? ROW_SELECTED : ROW_FOLDED;
  return split_place(reader, selected ?: after(line, FOLDED), row);
}

GArray *report_parse_folds(const report_reader *reader, const char *text) {
  return parse_lines(reader, text, parse_fold, report_is_fold);
}

bool report_is_chain(const char *message) {
  return g_str_has_prefix(message, LIVE);
}

// "live symbol: PLACE" or ">>> RELATION: PLACE", which at a root is followed by " (CAUSE)".
static bool parse_chain_line(const report_reader *reader, char *line, report_row *row) {
  row->kind = report_is_chain(line) ? ROW_LIVE : ROW_LIVE_STEP;
  char *place = strstr(line, ": ");
  if (!place || (row->kind == ROW_LIVE_STEP && !after(line, LIVE_STEP)) ||
      !split_place(reader, place + 2, row))
    return false;
  char *cause = g_strrstr(row->name, ") (");
  if (cause && !strpbrk(cause + 3, "()")) {
    *cause = '\0';
    row->cause = cause + 3;
  }
  return true;
}

GArray *report_parse_chains(const report_reader *reader, const char *text) {
  return parse_lines(reader, text, parse_chain_line, NULL);
}
