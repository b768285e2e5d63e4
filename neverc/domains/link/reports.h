// Parsers of LLD's reports. They are pure functions on any text, and pass over what they do not
// understand.
#pragma once

#include <glib.h>
#include <stdint.h>

// LLD's name for the file of what it makes itself.
#define INTERNAL_FILE "<internal>"

typedef enum row_kind {
  ROW_OUTPUT,     // An output section.
  ROW_PART,       // An input section of the last output section.
  ROW_SYMBOL,     // A symbol of the last part.
  ROW_DEFINITION, // A global symbol and its file.
  ROW_REFERENCE,  // Another file that names the last definition.
  ROW_EXTRACTION, // `file` was extracted for the symbol `name`, which `cause` wanted.
  ROW_DISCARDED,  // A section.
  ROW_SELECTED,   // A section that identical ones are folded into.
  ROW_FOLDED,     // One of those, for the last selected section.
  ROW_LIVE,       // A symbol that starts a chain.
  ROW_LIVE_STEP,  // What keeps the row before. The chain's last row may have a `cause`.
} row_kind;

typedef struct report_row {
  row_kind kind;
  const char *file, *name, *cause;
  uint64_t address, load_address, size;
} report_row;

typedef struct report_reader {
  // The names of all files, as keys. LLD quotes nothing, so only they tell where a name ends.
  GHashTable *files;
  // Holds the rows' strings.
  GStringChunk *strings;
} report_reader;

// Where the cross-reference table starts in a map file, or else the end of the text.
const char *report_find_references(const char *text);

// Each returns an array of report_row.
typedef GArray *report_parser(const report_reader *reader, const char *text);
report_parser report_parse_map, report_parse_references, report_parse_extractions,
    report_parse_discards, report_parse_folds, report_parse_chains;

bool report_is_fold(const char *message);
bool report_is_chain(const char *message);
