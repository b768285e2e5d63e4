#include "host/caching.h"

#include "host/outer_cache.h"
#include "host/scope.h"
#include "host/session.h"

#include <stdatomic.h>

#define NAME_IT_EARLY "name, read or import the file, or call `bypass_caches`,"

static atomic_bool is_forbidden, is_bypassed, saw_write, has_begun, has_declined;
// Only reports that neverc_plugin.run keeps have forbidden caching, unless this is set.
static atomic_bool is_unrepeatable;
// An outer cache must not store the run. The first is set only by what its run with -E sees too.
static atomic_bool is_foreseen, is_kept_from_ccache;
static thread_local bool has_printed;

// By file.
static GHashTable *code_traits;
G_LOCK_DEFINE_STATIC(code_traits);

void caching_note_code(const char *file, unsigned traits) {
  if (!traits)
    return;
  G_LOCK(code_traits);
  if (!code_traits)
    code_traits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_insert(code_traits, g_strdup(file), GUINT_TO_POINTER(traits));
  G_UNLOCK(code_traits);
}

static gboolean is_loaded_from(const void *candidate, const void *file) {
  return g_str_equal(((const plugin *)candidate)->real_path, file);
}

unsigned caching_code_traits(const GPtrArray *trusted) {
  unsigned all = 0;
  G_LOCK(code_traits);
  g_autoptr(GList) files = code_traits ? g_hash_table_get_keys(code_traits) : NULL;
  for (const GList *file = files; file; file = file->next)
    if (!trusted ||
        !g_ptr_array_find_with_equal_func((GPtrArray *)trusted, file->data, is_loaded_from, NULL))
      all |= GPOINTER_TO_UINT(g_hash_table_lookup(code_traits, file->data));
  G_UNLOCK(code_traits);
  return all;
}

// The phases whose callbacks have all run when the output of -E is finished.
static bool is_early_phase(phase_id phase) {
  return phase != PHASE_DRIVER_EXECUTE_JOB && phase != PHASE_DRIVER_DEPENDENCIES &&
         (phase_infos[phase].step == STEP_PREPROCESS || phase_is_in(phase, GROUP_DRIVER));
}

static bool is_early_call(const scope *call) {
  if (!call->event)
    return call->hook < HOOK_TASK_END;
  phase_id phase = call->event->phase;
  // A request, and the job that a suspended callback waits for, are as early as their surroundings.
  return is_early_phase(phase) || call->suspended || phase_infos[phase].step == STEP_REQUEST ||
         (phase == PHASE_DRIVER_EXECUTE_JOB && call->when == NEVERC_WHEN_BEFORE);
}

// Whether the run with -E has come here too, in time to say so.
static bool is_early(void) {
  for (const scope *call = current_scope; call; call = call->outer)
    if (!is_early_call(call))
      return false;
  // Without a scope, this is a plugin that is being loaded, or a thread of its own.
  return current_scope || !has_begun;
}

static bool has_late_callbacks(void) {
  EACH_PHASE (phase)
    if (phase_active(phase) && !is_early_phase(phase))
      return true;
  for (size_t i = 0; i < plugin_count(); i++) {
    const NevercPluginDescriptor *hooks = &plugin_at(i)->descriptor;
    if (hooks->OnTaskEnd || hooks->OnSessionEnd || hooks->OnDestroy)
      return true;
  }
  return false;
}

bool caching_needs_unique_key(void) {
  return is_foreseen || ((caching_code_traits(NULL) & CODE_USES_FILES) && has_late_callbacks());
}

static NevercStatus keep_from_ccache(void) {
  is_kept_from_ccache = true;
  if (!has_begun || outer_cache_find() != OUTER_CACHE_CCACHE)
    return OK;
  has_declined = true;
  session_cancel();
  return fail(NEVERC_STATUS_CANCELLED, "ccache is to run this compile again, uncached");
}

static NevercStatus too_late_for_sccache(const char *action, const char *path, const char *remedy) {
  if (outer_cache_find() != OUTER_CACHE_SCCACHE)
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE,
              "sccache would not %s '%s', since it decides after preprocessing; %s in `register` "
              "or a begin hook",
              action, path, remedy);
}

static NevercStatus keep_from_outer_cache(const char *action, const char *path,
                                          const char *remedy) {
  if (is_early())
    is_foreseen = true;
  TRY(keep_from_ccache());
  return caching_needs_unique_key() ? OK : too_late_for_sccache(action, path, remedy);
}

void caching_note_report(void) {
  is_forbidden = is_foreseen = is_kept_from_ccache = true;
}

void caching_forbid(void) {
  is_unrepeatable = true;
  caching_note_report();
}

void caching_forbid_outer(void) {
  is_foreseen = is_kept_from_ccache = true;
}

NevercStatus caching_bypass(void) {
  is_forbidden = is_bypassed = true;
  return keep_from_outer_cache("notice", "bypass_caches", "call it");
}

bool caching_caller_is_provider(void) {
  const scope *call = current_scope;
  return call && call->event && call->event->phase == PHASE_DRIVER_EXECUTE_JOB &&
         call->role == ROLE_PROVIDER;
}

NevercStatus caching_note_unseen(const char *input) {
  is_unrepeatable = true;
  if (!caching_caller_is_provider())
    is_forbidden = true;
  return keep_from_outer_cache("notice a change in", input, "call `bypass_caches`");
}

NevercStatus caching_note_write(const char *path) {
  if (!caching_caller_is_provider())
    saw_write = true;
  return keep_from_outer_cache("restore", path, "call `bypass_caches`");
}

NevercStatus caching_note_new_input(const char *path) {
  // The fingerprint cannot cover a folder, a device or a pipe.
  if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return caching_note_unseen(path);
  if (!is_early())
    return keep_from_outer_cache("notice an edit of", path, NAME_IT_EARLY);
  // These phases fire under -E too, but for another command, which may not need the file.
  const phase_event *event = current_scope ? current_scope->event : NULL;
  return event && phase_is_in(event->phase, GROUP_DRIVER) ? keep_from_ccache() : OK;
}

// sccache also takes the depfile from its run with -E, so a unique key is not enough.
NevercStatus caching_note_new_dependency(const char *path) {
  return is_early() || is_bypassed ? OK
                                   : too_late_for_sccache("notice an edit of", path, NAME_IT_EARLY);
}

void caching_begin(void) {
  has_begun = true;
  if (caching_code_traits(NULL) & CODE_USES_UNSEEN_INPUT)
    is_foreseen = is_kept_from_ccache = true;
  if (is_kept_from_ccache)
    keep_from_ccache();
}

bool caching_declined_ccache(void) {
  return has_declined;
}

bool caching_is_bypassed(void) {
  return is_bypassed;
}

bool caching_may_serve(const GPtrArray *trusted) {
  return !is_forbidden && !(caching_code_traits(trusted) & CODE_USES_UNSEEN_INPUT);
}

const char *caching_why_not_replayed(void) {
  if (is_bypassed)
    return "a plugin calls `bypass_caches`";
  if (saw_write)
    return "a plugin writes files";
  if (caching_code_traits(NULL) & CODE_USES_UNSEEN_INPUT)
    return "a plugin can reach the environment, the clock, folders or other programs";
  return is_unrepeatable ? "an option or a plugin involves more than the contents of files" : NULL;
}

bool caching_saw_write(void) {
  return saw_write;
}

void caching_note_print(void) {
  has_printed = true;
}

bool caching_take_printed(void) {
  bool printed = has_printed;
  has_printed = false;
  return printed;
}
