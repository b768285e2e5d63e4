#include "domains/diagnostics/rechecking.h"

#include "domains/diagnostics/composing.h"
#include "domains/diagnostics/link_checks.h"
#include "domains/diagnostics/unit_store.h"
#include "domains/diagnostics/units.h"
#include "engine/code_text.h"
#include "engine/trials.h"
#include "host/diagnostics.h"
#include "host/session.h"

// One unit with the changed files that it reads.
typedef struct check {
  const unit *subject;
  GPtrArray *files; // struct fixed_file.
  // Its trial_symbol with the fixes, and without.
  GArray *symbols, *old_symbols;
  // The errors of the files on disk, once they are known, and the first new one.
  GHashTable *old_errors;
  trial_error fault;
  char *fault_key;
  // Or else a symbol whose definition has come or gone, so that the units no longer link.
  const char *fault_symbol;
  // Why its errors say nothing about the fixes, or NULL.
  const char *obstacle;
} check;

static void run_in_parallel(GArray *checks, GFunc work) {
  GThreadPool *pool = g_thread_pool_new(work, NULL, (int)g_get_num_processors(), false, NULL);
  for (guint i = 0; i < checks->len; i++)
    g_thread_pool_push(pool, &g_array_index(checks, check, i), NULL);
  g_thread_pool_free(pool, false, true);
}

static GArray *symbols_new(void) {
  return g_array_new(false, false, sizeof(trial_symbol));
}

// Gives the errors. `versions` has one for each of the check's files, or is NULL for those on disk.
static GArray *compile(const check *self, const GPtrArray *versions, trial job) {
  trial_file *files = g_new(trial_file, versions ? versions->len : 0);
  for (guint i = 0; versions && i < versions->len; i++)
    files[job.file_count++] = (trial_file){((struct fixed_file *)self->files->pdata[i])->path,
                                           ((file_version *)versions->pdata[i])->text};
  job.files = files;
  job.directory = self->subject->directory;
  job.arguments = (const char *const *)self->subject->arguments->pdata;
  job.errors = g_array_new(false, false, sizeof(trial_error));
  if (!session_cancelled() && self->subject->arguments->len)
    engine_run_trial(&job);
  g_free(files);
  return job.errors;
}

// What stays the same of an error whichever fixes are made: its kind, and its place in the text on
// disk. All places in the text of an edit count as one.
static char *key_of(const check *self, const trial_error *error, const GPtrArray *versions) {
  const char *path = error->place.path ? source_real_path(error->place.path) : "";
  uint32_t offset = error->place.offset;
  for (guint i = 0; i < self->files->len; i++) {
    const struct fixed_file *file = self->files->pdata[i];
    if (file->path != path)
      continue;
    if (versions)
      offset = offset_before(((file_version *)versions->pdata[i])->changes, offset);
    offset = offset_of_change(file->version->changes, offset);
  }
  return g_strdup_printf("%u %u %s", error->id, offset, path);
}

static unsigned count_of(GHashTable *counts, const char *key) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
}

static GHashTable *count_errors(const check *self, const GArray *errors,
                                const GPtrArray *versions) {
  GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < errors->len; i++) {
    char *key = key_of(self, &g_array_index(errors, trial_error, i), versions);
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count_of(counts, key) + 1));
  }
  return counts;
}

static void find_fault(void *data, void *) {
  check *self = data;
  g_autoptr(GPtrArray) versions = g_ptr_array_new();
  for (guint i = 0; i < self->files->len; i++)
    g_ptr_array_add(versions, (void *)((struct fixed_file *)self->files->pdata[i])->version);
  self->symbols = symbols_new();
  self->old_symbols = symbols_new();
  g_autoptr(GArray) errors =
      compile(self, versions, (trial){.generates_code = true, .symbols = self->symbols});
  g_autoptr(GArray) old =
      compile(self, NULL, (trial){.generates_code = errors->len > 0, .symbols = self->old_symbols});
  if (self->subject->is_doubtful && old->len) {
    self->obstacle = errors->len ? g_array_index(old, trial_error, 0).message : NULL;
    return;
  }
  self->old_errors = count_errors(self, old, NULL);
  g_autoptr(GHashTable) counts = count_errors(self, errors, versions);
  for (guint i = 0; i < errors->len && !self->fault_key; i++) {
    self->fault = g_array_index(errors, trial_error, i);
    g_autofree char *key = key_of(self, &self->fault, versions);
    if (count_of(counts, key) > count_of(self->old_errors, key))
      self->fault_key = g_steal_pointer(&key);
  }
}

static bool has_fault_with(const check *self, const GPtrArray *edits, guint count) {
  g_autoptr(GHashTable) fixes = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < count; i++)
    g_hash_table_add(fixes, ((struct source_edit *)edits->pdata[i])->fix);
  g_autoptr(GPtrArray) versions = g_ptr_array_new_with_free_func(file_version_free);
  for (guint i = 0; i < self->files->len; i++)
    g_ptr_array_add(versions, file_compose_some(self->files->pdata[i], fixes));
  g_autoptr(GArray) symbols = symbols_new();
  g_autoptr(GArray) errors =
      compile(self, versions, (trial){.generates_code = true, .symbols = symbols});
  if (self->fault_symbol)
    return symbols_define(symbols, self->fault_symbol) !=
           symbols_define(self->old_symbols, self->fault_symbol);
  g_autoptr(GHashTable) counts = count_errors(self, errors, versions);
  return count_of(counts, self->fault_key) > count_of(self->old_errors, self->fault_key);
}

// An error can be far from its cause. This bisects for the fix with which it first appears, and
// gives that one's first edit.
static const struct source_edit *find_culprit(const check *self) {
  g_autoptr(GPtrArray) firsts = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < self->files->len; i++) {
    const GPtrArray *edits = ((struct fixed_file *)self->files->pdata[i])->edits;
    for (guint k = 0; k < edits->len; k++)
      if (g_hash_table_add(seen, ((struct source_edit *)edits->pdata[k])->fix))
        g_ptr_array_add(firsts, edits->pdata[k]);
  }
  guint good = 0;
  for (guint bad = firsts->len; bad - good > 1;) {
    guint middle = good + (bad - good) / 2;
    *(has_fault_with(self, firsts, middle) ? &bad : &good) = middle;
  }
  return firsts->pdata[good];
}

static bool report_fault(const check *self, const struct fix_plan *plan) {
  const struct source_edit *culprit = find_culprit(self);
  const struct fixed_file *file = g_hash_table_lookup(plan->by_path, culprit->path);
  const trial_place *at = &self->fault.place;
  g_autofree char *place = at->path ? g_strdup_printf(" on line %u of the new '%s'", at->line,
                                                      source_real_path(at->path))
                                    : NULL;
  return report_error("no fixes are made, since the one for %s at %s:%u would cause an error%s: %s",
                      culprit->fix->rule, culprit->path,
                      line_number_at(file->before, culprit->offset), place ?: "",
                      self->fault.message);
}

static void clear_check(void *data) {
  check *self = data;
  g_clear_pointer(&self->files, g_ptr_array_unref);
  g_clear_pointer(&self->symbols, g_array_unref);
  g_clear_pointer(&self->old_symbols, g_array_unref);
  g_clear_pointer(&self->old_errors, g_hash_table_unref);
  g_free(self->fault_key);
}

static GArray *checks_new(void) {
  GArray *checks = g_array_new(false, false, sizeof(check));
  g_array_set_clear_func(checks, clear_check);
  return checks;
}

static GPtrArray *changed_files_of(const unit *subject, const struct fix_plan *plan) {
  if (!subject->files)
    return g_ptr_array_ref(plan->changed);
  GPtrArray *files = g_ptr_array_new();
  for (guint i = 0; i < subject->files->len; i++) {
    struct fixed_file *file = g_hash_table_lookup(plan->by_path, subject->files->pdata[i]);
    if (file && !g_string_equal(file->before, file->after))
      g_ptr_array_add(files, file);
  }
  return files;
}

// The units that no fix touches are only read if some definition has come or gone.
static bool check_links(GArray *checks, const GPtrArray *untouched, const struct fix_plan *plan) {
  g_autoptr(GArray) units = g_array_new(false, false, sizeof(unit_symbols));
  bool is_needed = false;
  for (guint i = 0; i < checks->len; i++) {
    const check *each = &g_array_index(checks, check, i);
    // Without its old errors, a unit is one whose options do not suit it.
    unit_symbols own = {each->old_errors ? each->old_symbols : each->symbols, each->symbols};
    g_array_append_val(units, own);
    is_needed |= definitions_differ(&own);
  }
  if (!is_needed)
    return true;
  g_autoptr(GArray) others = symbols_of_units(untouched);
  g_array_append_vals(units, &(unit_symbols){others, others}, 1);
  link_fault found = link_find_fault((unit_symbols *)units->data, units->len);
  if (!found.symbol)
    return true;
  check *cause = &g_array_index(checks, check, found.unit);
  cause->fault_symbol = found.symbol;
  cause->fault = found.error;
  return report_fault(cause, plan);
}

static const char *and_others(guint count) {
  g_autofree char *text = g_strdup_printf(" and %u more", count - 1);
  return count > 1 ? g_intern_string(text) : "";
}

static void warn_of_gaps(const GArray *checks) {
  const check *lost = NULL;
  const check *unchecked = NULL;
  guint lost_count = 0;
  guint unchecked_count = 0;
  for (guint i = checks->len; i-- > 0;) {
    const check *each = &g_array_index(checks, check, i);
    if (each->obstacle || each->subject->arguments->len == 0) {
      unchecked = each;
      unchecked_count++;
    } else if (each->subject->is_lost) {
      lost = each;
      lost_count++;
    }
  }
  if (lost)
    report_warning("the fixes are checked in '%s'%s only with this command's options, since those "
                   "of the report are not in '%s'",
                   lost->subject->source, and_others(lost_count), unit_store_folder());
  if (unchecked)
    report_warning("the fixes are not checked in '%s'%s: %s; give this command the build's options",
                   unchecked->subject->source, and_others(unchecked_count),
                   unchecked->obstacle ?: "it cannot be compiled");
}

bool fixes_recheck(const struct fix_plan *plan) {
  g_autoptr(GPtrArray) units = units_in_order();
  g_autoptr(GArray) checks = checks_new();
  g_autoptr(GPtrArray) untouched = g_ptr_array_new();
  g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < units->len; i++) {
    g_autoptr(GPtrArray) files = changed_files_of(units->pdata[i], plan);
    for (guint k = 0; k < files->len; k++)
      g_hash_table_add(covered, files->pdata[k]);
    if (files->len)
      g_array_append_vals(checks, &(check){units->pdata[i], .files = g_ptr_array_ref(files)}, 1);
    else
      g_ptr_array_add(untouched, units->pdata[i]);
  }
  // A report need not say how its files were compiled.
  for (guint i = 0; i < plan->changed->len; i++) {
    const struct fixed_file *file = plan->changed->pdata[i];
    if (!g_hash_table_contains(covered, file))
      g_array_append_vals(
          checks, &(check){unit_guess(file->path), .files = g_ptr_array_ref(plan->changed)}, 1);
  }
  run_in_parallel(checks, find_fault);
  for (guint i = 0; i < checks->len; i++)
    if (g_array_index(checks, check, i).fault_key)
      return report_fault(&g_array_index(checks, check, i), plan);
  warn_of_gaps(checks);
  return check_links(checks, untouched, plan);
}

static void list_symbols(void *data, void *) {
  g_array_unref(compile(data, NULL, (trial){.symbols = ((check *)data)->symbols}));
}

GArray *symbols_of_units(const GPtrArray *units) {
  g_autoptr(GArray) checks = checks_new();
  for (guint i = 0; i < units->len; i++)
    g_array_append_vals(checks, &(check){units->pdata[i], .symbols = symbols_new()}, 1);
  run_in_parallel(checks, list_symbols);
  GArray *all = symbols_new();
  for (guint i = 0; i < checks->len; i++) {
    const GArray *own = g_array_index(checks, check, i).symbols;
    g_array_append_vals(all, own->data, own->len);
  }
  return all;
}
