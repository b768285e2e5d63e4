#include "domains/diagnostics/fixes.h"

#include "domains/diagnostics/composing.h"
#include "domains/diagnostics/rechecking.h"
#include "domains/diagnostics/rename_checks.h"
#include "domains/diagnostics/shapes.h"
#include "host/diagnostics.h"
#include "host/session.h"

#include <errno.h>
#include <stdio.h>

const subject_type fix_plan_subject = {"collected source edits"};

static struct fixed_file *read_file(const char *path) {
  struct fixed_file *file = g_new0(struct fixed_file, 1);
  file->path = path;
  file->edits = g_ptr_array_new();
  g_autofree char *bytes = NULL;
  g_autoptr(GError) error = NULL;
  size_t size = 0;
  if (stat(path, &file->status) != 0)
    file->problem = g_strerror(errno);
  else if (!S_ISREG(file->status.st_mode))
    file->problem = "it is not a regular file";
  else if (!g_file_get_contents(path, &bytes, &size, &error))
    file->problem = g_intern_string(error->message);
  file->before = g_string_new_len(bytes, (gssize)size);
  file->checksum = source_checksum(file->before->str, size);
  return file;
}

static const char *check_against_disk(struct fix_plan *plan, const struct source_edit *edit) {
  struct fixed_file *file = g_hash_table_lookup(plan->by_path, edit->path);
  if (!file)
    g_hash_table_insert(plan->by_path, (char *)edit->path, file = read_file(edit->path));
  if (file->problem)
    return file->problem;
  if (file->checksum != edit->checksum)
    return "it has changed since it was compiled";
  return (size_t)edit->offset + edit->length > file->before->len ? "an edit lies beyond its end"
                                                                 : NULL;
}

static void append_identity(GString *key, const struct source_edit *edit) {
  g_string_append_printf(key, "%p %p %u %u %zu ", (const void *)edit->path,
                         (const void *)edit->checksum, edit->offset, edit->length, edit->text->len);
  g_string_append_len(key, edit->text->str, (gssize)edit->text->len);
}

static GHashTable *seen_new(void) {
  return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

static bool is_first_seen(GHashTable *seen, void *const *edits, size_t count) {
  GString *key = g_string_new("");
  for (size_t i = 0; i < count; i++)
    append_identity(key, edits[i]);
  return g_hash_table_add(seen, g_string_free_to_bytes(key));
}

// A header's fixes come again from each unit that includes it.
static void collect(struct fix_plan *plan, const GPtrArray *findings) {
  g_autoptr(GHashTable) seen = seen_new();
  for (guint i = 0; i < findings->len; i++) {
    const struct finding *fix = findings->pdata[i];
    if (fix->level != SEVERITY_NOTE && is_first_seen(seen, fix->edits->pdata, fix->edits->len))
      g_ptr_array_extend(plan->edits, fix->edits, NULL, NULL);
  }
  for (guint i = 0; i < plan->edits->len; i++) {
    struct source_edit *edit = plan->edits->pdata[i];
    edit->refusal = edit->refusal ?: check_against_disk(plan, edit);
  }
}

// Two fixes that each add the same #include need it once. Two that each add a "(" need both.
static bool can_be_shared(const struct source_edit *edit) {
  return edit->length > 0 || edit->text->len == 0 || edit->text->str[edit->text->len - 1] == '\n';
}

static bool sort_into_files(struct fix_plan *plan) {
  g_autoptr(GHashTable) seen = seen_new();
  g_autoptr(GHashTable) refused = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < plan->edits->len; i++) {
    struct source_edit *edit = plan->edits->pdata[i];
    if (edit->fix->is_dropped)
      continue;
    if (edit->refusal) {
      if (g_hash_table_add(refused,
                           (char *)(shape_renames(edit->shape) ? edit->refusal : edit->path)))
        report_error("cannot fix '%s' for %s: %s", edit->path, edit->fix->rule, edit->refusal);
    } else if (!can_be_shared(edit) || is_first_seen(seen, &plan->edits->pdata[i], 1)) {
      struct fixed_file *file = g_hash_table_lookup(plan->by_path, edit->path);
      g_ptr_array_add(file->edits, edit);
    }
  }
  return g_hash_table_size(refused) == 0;
}

static int compare_paths(const void *left, const void *right) {
  return strcmp(((const struct fixed_file *)left)->path, ((const struct fixed_file *)right)->path);
}

static bool find_changes(struct fix_plan *plan) {
  bool valid = sort_into_files(plan);
  g_autoptr(GList) files = g_list_sort(g_hash_table_get_values(plan->by_path), compare_paths);
  for (const GList *each = files; each; each = each->next) {
    struct fixed_file *file = each->data;
    file->version = file_compose(file);
    valid &= file->version != NULL;
    file->after = file->version ? file->version->text : file->before;
    if (!g_string_equal(file->before, file->after))
      g_ptr_array_add(plan->changed, file);
  }
  return valid;
}

static bool print_diff(const GPtrArray *files) {
  g_autoptr(GString) diff = diff_format(files);
  return (fwrite(diff->str, 1, diff->len, stdout) == diff->len && fflush(stdout) == 0) ||
         report_error("cannot print the diff: %s", g_strerror(errno));
}

static bool commit(phase_event *event) {
  struct fix_plan *plan = event->subject;
  renames_drop_partial(plan);
  return find_changes(plan) && (!plan->prints || print_diff(plan->changed)) &&
         (!plan->applies || (fixes_recheck(plan) && sources_replace(plan->changed)));
}

bool fixes_deliver(bool prints, bool applies) {
  const GPtrArray *findings = findings_in_order();
  for (guint i = 0; i < findings->len; i++) {
    const struct finding *each = findings->pdata[i];
    if (each->blocks_fixes)
      return report_error("no fixes are made, since this error may have left code unchecked: %.*s",
                          (int)strcspn(each->message, "\n"), each->message);
  }
  g_autoptr(GPtrArray) edits = g_ptr_array_new();
  g_autoptr(GPtrArray) changed = g_ptr_array_new();
  g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
  struct fix_plan plan = {edits, by_path, changed, prints, applies};
  collect(&plan, findings);
  renames_drop_partial(&plan);
  renames_check_symbols(&plan);
  phase_event event = {
      .phase = PHASE_SOURCE_REWRITE, .type = &fix_plan_subject, .subject = &plan, .commit = commit};
  return phase_run(&event, NULL) && !session_failed();
}
