// The slots that read a link's results.
#include "domains/link/image.h"
#include "domains/link/inputs.h"
#include "domains/link/results.h"
#include "host/symbol_names.h"
#include "slots/link.h"

static NevercStatus require_map(const link_state *link) {
  return link_require_facts(link, FACTS_MAP, PHASE_LINK_LAYOUT);
}

NevercStatus link_phase_get_link(scope_ref frame, link_ref *link) {
  return frame_subject(frame, &link_subject, (void *)link);
}

NevercStatus link_phase_get_probed(scope_ref frame, link_input_ref *input) {
  link_state *link = NULL;
  TRY(link_phase_get_link(frame, &link));
  *input = link->probed;
  return *input ? OK : fail(NEVERC_STATUS_INVALID_STATE, "only link.input_probe has one input");
}

NevercStatus link_get_kind(link_ref link, NevercName *kind) {
  const char *linked = linker_makes_library(link->options) ? "shared" : "executable";
  *kind = link_is_relocatable(link) ? "relocatable" : linked;
  return OK;
}

NevercStatus link_get_loaded(link_ref link, link_input_list *inputs) {
  LINK_GIVE(inputs, link->loaded);
  return link_require_facts(link, FACTS_LOADS, PHASE_LINK_RESOLVE_SYMBOLS);
}

NevercStatus link_get_map(link_ref link, const char **text) {
  *text = link->reports[REPORT_MAP] ?: "";
  return require_map(link);
}

NevercStatus link_get_sections(link_ref link, output_section_list *sections) {
  LINK_GIVE(sections, link->sections);
  return require_map(link);
}

NevercStatus link_get_symbols(link_ref link, link_symbol_list *symbols) {
  LINK_GIVE(symbols, link->symbols);
  return require_map(link);
}

NevercStatus link_find_symbol(link_ref link, const char *name, link_symbol_ref *symbol) {
  *symbol = g_hash_table_lookup(link->symbols_by_name, name);
  return require_map(link);
}

NevercStatus link_phase_get_discarded(link_ref link, input_section_list *sections) {
  LINK_GIVE(sections, link->discarded);
  return link_require_facts(link, FACTS_DISCARDS, PHASE_LINK_GC);
}

NevercStatus link_phase_get_folded(link_ref link, input_section_list *sections) {
  LINK_GIVE(sections, link->folded);
  return link_require_facts(link, FACTS_FOLDS, PHASE_LINK_ICF);
}

NevercStatus link_phase_get_synthetic(link_ref link, input_section_list *sections) {
  LINK_GIVE(sections, link->synthetic);
  return link_require_facts(link, FACTS_MAP, PHASE_LINK_SYNTHESIZE);
}

NevercStatus link_phase_get_thunks(link_ref link, input_section_list *sections) {
  LINK_GIVE(sections, link->thunks);
  return link_require_facts(link, FACTS_MAP, PHASE_LINK_RELAX_THUNKS);
}

NevercStatus link_get_extracted_for(link_input_ref input, const char **symbol) {
  *symbol = input->extracted_for;
  return link_require_facts(input->link, FACTS_EXTRACTIONS, PHASE_LINK_RESOLVE_SYMBOLS);
}

NevercStatus link_get_extracted_by(link_input_ref input, link_input_ref *referrer) {
  *referrer = input->extracted_by;
  return link_require_facts(input->link, FACTS_EXTRACTIONS, PHASE_LINK_RESOLVE_SYMBOLS);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments make declarations.
#define FIELD_SLOT(slot, owner, type, field)                                                       \
  NevercStatus link_get_##slot(owner self, type *value) {                                          \
    *value = self->field;                                                                          \
    return OK;                                                                                     \
  }
#define LIST_SLOT(slot, owner, type, field)                                                        \
  NevercStatus link_get_##slot(owner self, type *list) {                                           \
    LINK_GIVE(list, self->field);                                                                  \
    return OK;                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

FIELD_SLOT(output_name, output_section_ref, const char *, name)
FIELD_SLOT(output_address, output_section_ref, uint64_t, address)
FIELD_SLOT(output_load_address, output_section_ref, uint64_t, load_address)
FIELD_SLOT(output_size, output_section_ref, uint64_t, size)
LIST_SLOT(output_parts, output_section_ref, input_section_list, parts)
FIELD_SLOT(part_name, input_section_ref, const char *, name)
FIELD_SLOT(part_input, input_section_ref, link_input_ref, input)
FIELD_SLOT(part_output, input_section_ref, output_section_ref, output)
FIELD_SLOT(part_address, input_section_ref, uint64_t, address)
FIELD_SLOT(part_size, input_section_ref, uint64_t, size)
LIST_SLOT(part_symbols, input_section_ref, link_symbol_list, symbols)
FIELD_SLOT(folded_into, input_section_ref, input_section_ref, folded_into)
FIELD_SLOT(symbol_name, link_symbol_ref, const char *, name)
FIELD_SLOT(symbol_input, link_symbol_ref, link_input_ref, input)
FIELD_SLOT(symbol_section, link_symbol_ref, input_section_ref, section)
FIELD_SLOT(symbol_size, link_symbol_ref, uint64_t, size)
LIST_SLOT(referrers, link_symbol_ref, link_input_list, referrers)

NevercStatus link_get_symbol_address(link_symbol_ref symbol, uint64_t *address) {
  *address = symbol->address;
  if (symbol->section || (symbol->input && g_str_equal(link_input_kind(symbol->input), "shared")))
    return OK;
  object_file *image = NULL;
  TRY(link_image(symbol->link, &image));
  const object_symbol *entry = model_find_symbol(image, symbol->name);
  if (!entry)
    return fail(NEVERC_STATUS_NOT_FOUND,
                "'%s' is in no input section, and the image's symbol table lacks it", symbol->name);
  *address = entry->entry.st_value;
  return OK;
}

NevercStatus link_get_why_live(link_symbol_ref symbol, live_step_list *steps) {
  g_autofree char *printed = engine_demangle(symbol->name);
  if (!g_hash_table_contains(symbol->link->explained, printed))
    return fail(NEVERC_STATUS_INVALID_STATE, "no link pass has called explain for '%s'",
                symbol->name);
  for (size_t i = 0; i < symbol->chain_length; i++) {
    const report_row *row = &symbol->chain[i];
    link_input *input = link_loaded_file(symbol->link, row->file);
    list_add(steps, (NevercLiveStep){row->name, seal_link_input(input), row->cause});
  }
  return OK;
}

NevercStatus link_get_demangled_name(link_symbol_ref symbol, const char **name) {
  *name = result_take(symbol_demangled(symbol->name));
  return OK;
}
