#include "domains/link/results.h"

#include "domains/architecture/architecture.h"
#include "domains/link/image.h"
#include "domains/link/inputs.h"
#include "host/diagnostics.h"
#include "host/scope.h"

#include <string.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments make a declaration.
#define EACH_ROW(row, rows)                                                                        \
  for (const report_row *row = (report_row *)(rows)->data, *row##_first = row;                     \
       row && row < row##_first + (rows)->len; row++)
// NOLINTEND(bugprone-macro-parentheses)

static link_facts facts_of(phase_id stage) {
  switch (stage) {
  case PHASE_LINK_RESOLVE_SYMBOLS: return FACTS_LOADS | FACTS_MAP | FACTS_EXTRACTIONS;
  case PHASE_LINK_SELECT_COMDAT: return FACTS_LOADS;
  case PHASE_LINK_GC: return FACTS_LOADS | FACTS_DISCARDS;
  case PHASE_LINK_ICF: return FACTS_LOADS | FACTS_FOLDS;
  case PHASE_LINK_RELOCATE: return 0;
  default: return FACTS_LOADS | FACTS_MAP;
  }
}

link_facts link_subscribed_facts(void) {
  link_facts facts = 0;
  EACH_PHASE (stage)
    EACH_SUBSCRIPTION (each, stage)
      if (phase_is_in(stage, GROUP_LINK_STAGE) && each->role == ROLE_OBSERVER &&
          (each->when & ~NEVERC_WHEN_BEFORE))
        facts |= facts_of(stage);
      else if (each->needs_whole_program)
        facts |= FACTS_LOADS;
  return facts;
}

NevercStatus link_require_facts(const link_state *link, link_facts facts, phase_id stage) {
  if (link->progress != LINK_REPORTED)
    return fail(NEVERC_STATUS_INVALID_STATE,
                "it is a result of the built-in LLD, which has not linked the image by %s",
                scope_place(current_scope));
  if ((link->facts & facts) != facts)
    return fail(NEVERC_STATUS_INVALID_STATE,
                "it was not collected; observe %s 'after', or name it in need_link_results",
                phase_infos[stage].name);
  return OK;
}

void link_note_loaded(link_input *input) {
  if (input->load_order)
    return;
  input->load_order = input->link->loaded->len + 1;
  const link_input *given = g_hash_table_lookup(input->link->substituted, input->name);
  if (given)
    input->path = given->path;
  g_ptr_array_add(input->link->loaded, input);
}

link_input *link_loaded_file(link_state *link, const char *name) {
  link_input *input = g_hash_table_lookup(link->reader.files, name);
  return input && input->load_order ? input : NULL;
}

static input_section *new_part(link_state *link, const report_row *row) {
  return LINK_NEW(link, input_section, .link = link, .name = row->name,
                  .input = link_loaded_file(link, row->file), .address = row->address,
                  .size = row->size);
}

static void append(link_state *link, GPtrArray **array, void *item) {
  if (!*array)
    *array = link_new_array(link);
  g_ptr_array_add(*array, item);
}

static link_symbol *add_symbol(link_state *link, const report_row *row, input_section *part) {
  link_symbol *symbol =
      LINK_NEW(link, link_symbol, .link = link, .name = row->name, .section = part,
               .input = part ? part->input : NULL, .address = row->address, .size = row->size,
               .next_of_same_name = g_hash_table_lookup(link->symbols_by_name, row->name));
  g_hash_table_insert(link->symbols_by_name, (char *)row->name, symbol);
  g_ptr_array_add(link->symbols, symbol);
  if (part)
    append(link, &part->symbols, symbol);
  return symbol;
}

// The map does not say which architecture it is for.
static bool is_mapping_symbol(const char *name) {
  for (size_t i = 0; i < ARCHITECTURE_COUNT; i++)
    if (architectures[i]->elf && name_matches(name, architectures[i]->elf->mapping_symbols))
      return true;
  return false;
}

static void gather_map(link_state *link) {
  g_autoptr(GArray) rows = report_parse_map(&link->reader, link->reports[REPORT_MAP]);
  output_section *output = NULL;
  input_section *part = NULL;
  EACH_ROW (row, rows) {
    if (row->kind == ROW_OUTPUT) {
      output = LINK_NEW(link, output_section, row->name, row->address, row->load_address, row->size,
                        link_new_array(link));
      g_ptr_array_add(link->sections, output);
    } else if (row->kind == ROW_PART && output) {
      part = new_part(link, row);
      part->output = output;
      g_ptr_array_add(output->parts, part);
      if (!part->input)
        g_ptr_array_add(link->synthetic, part);
      if (!part->input && g_str_equal(part->name, ".text.thunk"))
        g_ptr_array_add(link->thunks, part);
    } else if (row->kind == ROW_SYMBOL && part && !is_mapping_symbol(row->name)) {
      add_symbol(link, row, part);
    }
  }
}

// Finds the symbol from this file in a list of symbols of one name. The map lists a symbol under
// another file if its section was folded, and under none if the linker copied it from a shared
// library.
static link_symbol **find_in_file(link_symbol **first, link_input *file) {
  bool is_shared = file && g_str_equal(link_input_kind(file), "shared");
  link_symbol **moved = NULL;
  for (link_symbol **each = first; *each; each = &(*each)->next_of_same_name) {
    if ((*each)->input == file)
      return each;
    if (file && is_shared == !(*each)->input)
      moved = each;
  }
  return moved;
}

// Moves the global to the head of the symbols of its name, so that a look-up finds it.
static link_symbol *define_global(link_state *link, const report_row *row) {
  link_input *file = link_loaded_file(link, row->file);
  link_symbol *first = g_hash_table_lookup(link->symbols_by_name, row->name);
  link_symbol **found = find_in_file(&first, file);
  link_symbol *symbol = found ? *found : add_symbol(link, row, NULL);
  if (found && symbol != first) {
    *found = symbol->next_of_same_name;
    symbol->next_of_same_name = first;
    g_hash_table_insert(link->symbols_by_name, (char *)symbol->name, symbol);
  }
  symbol->input = file;
  return symbol;
}

static void gather_references(link_state *link, const char *text) {
  g_autoptr(GArray) rows = report_parse_references(&link->reader, text);
  link_symbol *symbol = NULL;
  EACH_ROW (row, rows) {
    link_input *file = link_loaded_file(link, row->file);
    if (row->kind == ROW_DEFINITION)
      symbol = define_global(link, row);
    else if (symbol && file)
      append(link, &symbol->referrers, file);
  }
}

// The map does not name the stubs, but the image's symbol table does.
static void name_thunks(link_state *link) {
  object_file *image = NULL;
  if (link->thunks->len == 0 || link_image(link, &image) != OK)
    return;
  EACH_LIVE (object_symbol, symbol, image->symbols) {
    report_row row = {
        .name = symbol->name, .address = symbol->entry.st_value, .size = symbol->entry.st_size};
    for (size_t i = 0; strstr(row.name, "Thunk_") && i < link->thunks->len; i++) {
      input_section *part = link->thunks->pdata[i];
      if (row.address - part->address < part->size)
        add_symbol(link, &row, part);
    }
  }
}

// LLD demangles the names in its other reports. This maps those back to the symbols' real names.
static GHashTable *index_demangled(const link_state *link) {
  GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; i < link->symbols->len; i++) {
    const char *name = ((link_symbol *)link->symbols->pdata[i])->name;
    if (g_str_has_prefix(name, "_Z") || g_str_has_prefix(name, "_R"))
      g_hash_table_insert(index, engine_demangle(name), (char *)name);
  }
  return index;
}

static void gather_extractions(link_state *link, const char *text, GHashTable *exact) {
  g_autoptr(GArray) rows = report_parse_extractions(&link->reader, text);
  EACH_ROW (row, rows) {
    link_input *member = link_loaded_file(link, row->file);
    link_input *referrer = link_loaded_file(link, row->cause);
    // Members of one name are one input, which must not seem to have extracted itself.
    if (!member || (referrer && referrer->load_order >= member->load_order))
      continue;
    member->extracted_for = g_hash_table_lookup(exact, row->name) ?: row->name;
    member->extracted_by = referrer;
  }
}

static void gather_chains(link_state *link, GHashTable *exact) {
  GArray *rows = report_parse_chains(&link->reader, link->chain_messages->str);
  LINK_OWN(link, rows, g_array_unref);
  link_symbol *symbol = NULL;
  for (size_t i = 0; i < rows->len; i++) {
    report_row *row = &g_array_index(rows, report_row, i);
    row->name = g_hash_table_lookup(exact, row->name) ?: row->name;
    if (row->kind == ROW_LIVE) {
      link_symbol *first = g_hash_table_lookup(link->symbols_by_name, row->name);
      link_symbol **found = find_in_file(&first, link_loaded_file(link, row->file));
      symbol = found && !(*found)->chain ? *found : NULL;
    }
    if (symbol && symbol->chain_length++ == 0)
      symbol->chain = row;
  }
}

static guint hash_part(const void *key) {
  const input_section *part = key;
  return g_str_hash(part->name) ^ g_direct_hash(part->input);
}

static gboolean same_part(const void *left, const void *right) {
  const input_section *a = left;
  const input_section *b = right;
  return a->input == b->input && g_str_equal(a->name, b->name);
}

static void gather_folds(link_state *link) {
  g_autoptr(GArray) rows = report_parse_folds(&link->reader, link->fold_messages->str);
  g_autoptr(GHashTable) mapped = g_hash_table_new(hash_part, same_part);
  for (size_t i = 0; rows->len && i < link->sections->len; i++) {
    const GPtrArray *parts = ((output_section *)link->sections->pdata[i])->parts;
    for (size_t j = parts->len; j-- > 0;)
      g_hash_table_add(mapped, parts->pdata[j]);
  }
  input_section *kept = NULL;
  EACH_ROW (row, rows) {
    input_section *part = new_part(link, row);
    if (row->kind == ROW_SELECTED) {
      kept = g_hash_table_lookup(mapped, part) ?: part;
    } else {
      part->folded_into = kept;
      g_ptr_array_add(link->folded, part);
    }
  }
}

static bool has_required_symbols(const link_state *link) {
  bool has_all = true;
  for (size_t i = 0; i < link->required->len; i++)
    if (!g_hash_table_contains(link->symbols_by_name, link->required->pdata[i]))
      has_all = report_error("a plugin requires the symbol '%s', but no input defines it",
                             (char *)link->required->pdata[i]);
  return has_all;
}

bool link_gather_results(link_state *link) {
  link->progress = LINK_REPORTED;
  if (link->reports[REPORT_MAP]) {
    char *references = (char *)report_find_references(link->reports[REPORT_MAP]);
    g_autofree char *table = g_strdup(references);
    *references = '\0';
    gather_map(link);
    gather_references(link, table);
    name_thunks(link);
  }
  g_autoptr(GHashTable) exact = index_demangled(link);
  gather_extractions(link, link->reports[REPORT_EXTRACTIONS] ?: "", exact);
  gather_chains(link, exact);
  gather_folds(link);
  g_autoptr(GArray) rows =
      report_parse_discards(&link->reader, link->reports[REPORT_DISCARDS] ?: "");
  EACH_ROW (row, rows)
    g_ptr_array_add(link->discarded, new_part(link, row));
  return has_required_symbols(link);
}
