#include "host/pass_filter.h"

#include "host/symbol_names.h"
#include "host/task.h"

NevercStatus subscribe_with_pass_filter(phase_id phase, subscription model, NevercStringList only) {
  model.pass_filter = strings_copy(only);
  NevercStatus status = subscribe(phase, model, (NevercStringList){});
  if (status != OK)
    g_strfreev(model.pass_filter);
  return status;
}

static bool names_function(const char *wanted, const char *name) {
  return symbol_answers_to(name, wanted);
}

// The folder that the compiler runs in makes a relative path absolute.
static bool names_file(const char *wanted, const char *path) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL);
  g_autofree char *exact = g_canonicalize_filename(wanted, NULL);
  g_autofree char *ending = g_strconcat("/", wanted, NULL);
  return g_str_equal(whole, exact) || g_str_has_suffix(whole, ending);
}

static bool wants(char *const *filter, bool (*names)(const char *, const char *),
                  const char *name) {
  for (char *const *each = filter; each && name && *each; each++)
    if (names(*each, name))
      return true;
  return !filter;
}

bool filter_wants_function(char *const *filter, const char *name) {
  return wants(filter, names_function, name);
}

bool filter_wants_file(char *const *filter, const char *path) {
  return wants(filter, names_file, path);
}

bool filter_wants_task(char *const *filter) {
  const GPtrArray *merged = current_task && filter ? current_task->merged_sources : NULL;
  for (size_t i = 0; merged && i < merged->len; i++)
    if (filter_wants_file(filter, merged->pdata[i]))
      return true;
  return filter_wants_file(filter, current_task ? current_task->name : NULL);
}
