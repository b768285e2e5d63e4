#include "domains/lto/cache.h"

#include "domains/ir/unit_options.h"
#include "domains/lto/link.h"
#include "host/caching.h"
#include "host/phases.h"
#include "host/plugin.h"
#include "host/session.h"
#include "slots/lto.h"

// Plugins may add to the key from the threads that compile.
static GMutex lock;
static GPtrArray *additions;
// The plugins that made them, which thereby answer for what else they depend on.
static GPtrArray *key_makers;
static bool is_bypassed, is_frozen;

static char *key;
static unsigned files_in_key;
static thread_local bool module_had_messages;

static unsigned dependency_count(void) {
  g_auto(GStrv) files = session_inputs();
  return g_strv_length(files);
}

void lto_cache_freeze(void) {
  is_frozen = true;
}

static int compare_additions(const void *left, const void *right) {
  return g_strcmp0(*(const char *const *)left, *(const char *const *)right);
}

static char *make_key(void) {
  g_autofree char *fingerprint = session_fingerprint();
  GString *text = g_string_new(fingerprint);
  if (additions)
    g_ptr_array_sort(additions, compare_additions);
  for (size_t i = 0; additions && i < additions->len; i++)
    g_string_append(text, additions->pdata[i]);
  // A plugin's new code may be compiled with these.
  g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
  ir_add_driver_arguments(arguments);
  for (size_t i = 0; i < arguments->len; i++)
    g_string_append_printf(text, " %s", (const char *)arguments->pdata[i]);
  return g_string_free(text, false);
}

// Such a plugin may sum up, at its end or in a file, the modules that it has seen.
static bool plugin_needs_every_module(void) {
  bool may_write = caching_code_traits(key_makers) & (CODE_USES_FILES | CODE_PRINTS);
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (phase_infos[phase].in_lto != IN_LTO_NEVER &&
          (may_write || each->plugin->descriptor.OnSessionEnd))
        return true;
  return false;
}

// The first call comes from the link's own thread, before any worker starts.
const char *lto_cache_key(void) {
  if (!key && (!caching_may_serve(key_makers) || plugin_needs_every_module()))
    is_bypassed = true;
  if (!key && !is_bypassed) {
    files_in_key = dependency_count();
    key = make_key();
  }
  return key;
}

void lto_cache_note_task(const task *ended) {
  module_had_messages = caching_take_printed() || ended->diagnostic_count > 0;
}

bool lto_cache_key_holds(void) {
  return dependency_count() == files_in_key && !module_had_messages && !caching_saw_write() &&
         caching_may_serve(key_makers);
}

void lto_note_cached(const char *path) {
  lto_input *input = g_hash_table_lookup(lto_current_link->inputs_by_path, path);
  if (input)
    input->is_cached = true;
}

static NevercStatus require_open_key(void) {
  return is_frozen ? fail(NEVERC_STATUS_INVALID_STATE,
                          "link-time code generation has begun; call this before link.lto_generate")
                   : OK;
}

NevercStatus lto_registrar_add_cache_key(scope_ref caller, NevercText addition) {
  TRY(require_open_key());
  g_autofree char *digest =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)addition.Data, addition.Size);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (!additions) {
    additions = g_ptr_array_new();
    key_makers = g_ptr_array_new();
  }
  g_ptr_array_add(key_makers, caller->plugin);
  g_ptr_array_add(additions, g_strconcat(caller->plugin->descriptor.Id, "=", digest, NULL));
  return OK;
}

NevercStatus lto_registrar_bypass_cache(scope_ref) {
  TRY(require_open_key());
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  is_bypassed = true;
  return OK;
}
