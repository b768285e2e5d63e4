// REWRITE: asking for source edits, and reading and changing them at source.rewrite.
#include "domains/diagnostics/rewrite.h"

#include "domains/ast/ranges.h"
#include "domains/diagnostics/fitting.h"
#include "domains/diagnostics/fixes.h"
#include "host/plugin.h"
#include "host/usage.h"
#include "slots/ast.h"
#include "slots/source.h"

NevercStatus source_extent(any_ref object, const char *argument, raw_range *extent) {
  if (object.kind == KIND_SOURCE_RANGE) {
    *extent = *(source_range_ref)object.object;
  } else if (object.kind == KIND_SOURCE_LOCATION) {
    *extent =
        (raw_range){source_location_raw(object.object), source_location_raw(object.object), false};
  } else if (handle_kind_infos[object.kind].locate == handle_kind_infos[KIND_AST_NODE].locate) {
    *extent = node_range(object.object);
  } else {
    source_place place;
    TRY(handle_locate(object, argument, &place));
    if (!place.range_begin || !place.range_end)
      return bad_argument(argument, "a source range, location, node or token", "%s",
                          handle_kind_infos[object.kind].description);
    *extent = (raw_range){place.range_begin, place.range_end, true};
  }
  return OK;
}

NevercStatus source_fixits(NevercFixItList given, const char *argument, fixit **fixits) {
  fixit *all = result_alloc(given.Count * sizeof *all);
  for (size_t i = 0; i < given.Count; i++) {
    NevercFixIt each = given.Items[i];
    all[i] = (fixit){.text = each.Text.Data ?: "", .size = each.Text.Size};
    TRY(source_extent(unseal_any(each.At), argument, &all[i].range));
  }
  *fixits = fixits_move_to_file(all, given.Count) ? all : NULL;
  // Only a place in a file shows that a unit is being compiled.
  if (*fixits && given.Count)
    fixits_fit(all, given.Count);
  return OK;
}

NevercStatus rewrite_add_fix(scope_ref scope, fix_it_list edits) {
  fixit *fixits = NULL;
  TRY(source_fixits((NevercFixItList){edits.items, edits.count}, "edits", &fixits));
  if (edits.count == 0)
    return OK;
  if (!fixits)
    return bad_argument("edits", "text that is written in a file",
                        "a part of a macro's expansion, or generated code; see `range.in_file`");
  findings_add_fix(scope->plugin->descriptor.Id, fixits, edits.count);
  return OK;
}

NevercStatus rewrite_get_edits(scope_ref frame, source_edit_list *edits) {
  const struct fix_plan *plan = NULL;
  TRY(frame_subject(frame, &fix_plan_subject, (void *)&plan));
  for (guint i = 0; i < plan->edits->len; i++) {
    struct source_edit *each = plan->edits->pdata[i];
    if (!each->fix->is_dropped)
      list_add(edits, each);
  }
  return OK;
}

NevercStatus rewrite_get_edit_path(source_edit_ref edit, NevercPath *path) {
  *path = edit->path;
  return OK;
}

NevercStatus rewrite_get_edit_offset(source_edit_ref edit, uint32_t *offset) {
  *offset = edit->offset;
  return OK;
}

// An edit's handle lasts only for a callback at source.rewrite.
static const GString *source_of(source_edit_ref edit) {
  const struct fix_plan *plan = current_scope->event->subject;
  return ((const struct fixed_file *)g_hash_table_lookup(plan->by_path, edit->path))->before;
}

NevercStatus rewrite_get_old_text(source_edit_ref edit, NevercText *text) {
  *text = edit->refusal ? (NevercText){"", 0}
                        : (NevercText){source_of(edit)->str + edit->offset, edit->length};
  return OK;
}

NevercStatus rewrite_get_edit_text(source_edit_ref edit, NevercText *text) {
  *text = (NevercText){result_text(edit->text->str, edit->text->len), edit->text->len};
  return OK;
}

NevercStatus rewrite_get_edit_rule(source_edit_ref edit, const char **rule) {
  *rule = edit->fix->rule;
  return OK;
}

NevercStatus rewrite_get_edit_refusal(source_edit_ref edit, const char **reason) {
  *reason = edit->refusal;
  return OK;
}

NevercStatus rewrite_set_edit_text(source_edit_ref edit, NevercText text) {
  if (edit->refusal)
    return fail(NEVERC_STATUS_INVALID_STATE, "'%s' cannot be edited: %s", edit->path,
                edit->refusal);
  const GString *source = source_of(edit);
  usage_compare_edit(edit->text->str, edit->text->len, text.Data, text.Size);
  g_string_free(edit->text, true);
  edit->shape = NULL;
  edit->text = text_for_source(text.Data, text.Size, source->str, source->len, edit->offset);
  return OK;
}

NevercStatus rewrite_drop_fix(source_edit_ref edit) {
  edit->fix->is_dropped = true;
  return OK;
}
