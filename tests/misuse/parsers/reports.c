// The input is any of LLD's reports.
#include "domains/link/reports.h"
#include "target.h"

static void check_row(const report_row *row, size_t text_length) {
  REQUIRE(row->name && strlen(row->name) <= text_length);
  REQUIRE(row->file || row->kind == ROW_OUTPUT || row->kind == ROW_SYMBOL);
  REQUIRE(!row->cause || strlen(row->cause) <= text_length);
}

static void try_text(const char *text) {
  report_parser *const parsers[] = {report_parse_map,         report_parse_references,
                                    report_parse_extractions, report_parse_discards,
                                    report_parse_folds,       report_parse_chains};
  g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GStringChunk) strings = g_string_chunk_new(1);
  g_hash_table_add(files, "a.o");
  g_hash_table_add(files, "l.a(:(b.o)");
  REQUIRE(strlen(report_find_references(text)) <= strlen(text));
  for (size_t i = 0; i < G_N_ELEMENTS(parsers); i++) {
    g_autoptr(GArray) rows = parsers[i](&(report_reader){files, strings}, text);
    for (size_t j = 0; j < rows->len; j++)
      check_row(&g_array_index(rows, report_row, j), strlen(text));
  }
}
