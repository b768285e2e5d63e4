// DIAGNOSTICS: reading facts, in a callback for the whole project.
#include "domains/diagnostics/fitting.h"
#include "domains/diagnostics/source_text.h"
#include "domains/project/hooks.h"
#include "domains/project/merging.h"
#include "slots/core.h"
#include "slots/source.h"

static NevercStatus require_project(const scope *context) {
  return project_is_being_checked()
             ? OK
             : fail(NEVERC_STATUS_INVALID_STATE,
                    "this needs a callback of `whole_project`, and not %s", scope_place(context));
}

NevercStatus diagnostics_find_facts(scope_ref context, const char *kind, const char *symbol,
                                    fact_list *facts) {
  TRY(require_project(context));
  const GPtrArray *found = merging_find(context->plugin, kind, symbol);
  for (guint i = 0; found && i < found->len; i++)
    list_add(facts, found->pdata[i]);
  return OK;
}

NevercStatus diagnostics_get_project_files(scope_ref context, string_list *paths) {
  TRY(require_project(context));
  g_autoptr(GList) all = project_list_paths();
  for (const GList *each = all; each; each = each->next)
    list_add(paths, each->data);
  return OK;
}

void fact_locate(fact_ref self, source_place *place) {
  const fact_place *at = &self->at;
  if (!at->file)
    return;
  *place = (source_place){
      .file = project_file_shown_path(at->file), .line = at->line, .column = at->column};
  raw_location start = project_file_start(at->file);
  struct source_point point = source_point_in(at->file->path, at->line, at->column);
  if (!start || !point.file)
    return;
  place->location = start + point.offset;
  pragmas_set_at(place->location, at->controls);
  if (!at->after || at->before > point.offset || point.offset + at->after > point.file->size)
    return;
  place->range_begin = place->location - at->before;
  place->range_end = engine_source_related(place->location + at->after - 1, SOURCE_TOKEN_START);
}

NevercStatus diagnostics_get_fact_symbol(fact_ref self, const char **id) {
  *id = self->symbol;
  return OK;
}

NevercStatus diagnostics_get_fact_name(fact_ref self, const char **name) {
  *name = self->name;
  return OK;
}

NevercStatus diagnostics_get_fact_value(fact_ref self, NevercVariant *value) {
  *value = self->value;
  return OK;
}

NevercStatus diagnostics_get_fact_file(fact_ref self, const char **file) {
  *file = self->at.file ? self->at.file->name : NULL;
  return OK;
}

NevercStatus diagnostics_get_fact_line(fact_ref self, uint32_t *line) {
  *line = self->at.line;
  return OK;
}

NevercStatus diagnostics_get_fact_location(fact_ref self, source_location_ref *location) {
  source_place place = {};
  fact_locate(self, &place);
  *location = source_location_from_raw(place.location);
  return OK;
}

// Empty if the file cannot be edited here.
static raw_range range_of(const fact_edit *edit) {
  raw_location start = project_file_start(edit->file);
  return start && edit->offset + edit->length <= engine_source_position_of(start).size
             ? (raw_range){start + edit->offset, start + edit->offset + edit->length, false}
             : (raw_range){};
}

NevercStatus diagnostics_get_fact_fix_its(fact_ref self, fix_it_list *fixits) {
  for (guint i = 0; self->edits && i < self->edits->len; i++) {
    const fact_edit *edit = &g_array_index(self->edits, fact_edit, i);
    raw_range range = range_of(edit);
    if (!range.begin) {
      fixits->count = 0;
      break;
    }
    fixit_note_fitted((fixit){range, edit->text->str, edit->text->len, edit->shape});
    NevercHandle at = seal_any((any_ref){KIND_SOURCE_RANGE, (void *)source_range_from_raw(range)});
    list_add(fixits, (NevercFixIt){at, {edit->text->str, edit->text->len}});
  }
  return OK;
}

NevercStatus diagnostics_print_fact(fact_ref self, const char **text) {
  *text = self->at.file ? result_printf("%s %s at %s:%u:%u", self->kind, self->symbol,
                                        self->at.file->name, self->at.line, self->at.column)
                        : result_printf("%s %s", self->kind, self->symbol);
  return OK;
}
