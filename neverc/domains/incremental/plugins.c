#include "domains/incremental/plugins.h"

#include "host/caching.h"
#include "host/phases.h"

// It is complete before any task begins.
static GSList *cacheable;

void incremental_declare_cacheable(const plugin *declarer) {
  cacheable = g_slist_prepend(cacheable, (void *)declarer);
}

// The phases of a finished product, such as the object's, fire for a reused one too.
static bool is_skipped_phase(phase_id phase) {
  phase_step step = phase_infos[phase].step;
  return step != STEP_DRIVER && step != STEP_PREPROCESS && step != STEP_PARSE &&
         step != STEP_PRINT && step != STEP_OBJECT && step != STEP_LTO && step != STEP_LINK;
}

static bool would_be_skipped(const plugin *candidate) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (each->plugin == candidate && is_skipped_phase(phase))
        return true;
  return false;
}

const char *incremental_plugins_objection(void) {
  if (caching_is_bypassed())
    return "a plugin has called `bypass_caches`";
  g_autoptr(GPtrArray) live = g_ptr_array_new();
  for (size_t i = 0; i < plugin_count(); i++) {
    plugin *each = plugin_at(i);
    if (!would_be_skipped(each)) {
      g_ptr_array_add(live, each);
    } else if (!g_slist_find(cacheable, each)) {
      g_autofree char *text =
          g_strdup_printf("plugin '%s' has not called `declare_cacheable`", each->descriptor.Id);
      return g_intern_string(text);
    }
  }
  if (live->len == plugin_count())
    return NULL;
  if (!caching_may_serve(plugins))
    return "an option reports on the plugins, or they use something that no key covers";
  if (caching_saw_write() || (caching_code_traits(live) & (CODE_USES_FILES | CODE_PRINTS)))
    return "a plugin may print or write files";
  return NULL;
}

const char *incremental_plugins_late_objection(void) {
  return caching_take_printed() ? "a plugin prints" : incremental_plugins_objection();
}

bool incremental_plugins_see_back_end(void) {
  EACH_PHASE (phase)
    if (phase_active(phase) && is_skipped_phase(phase) && phase_infos[phase].step != STEP_OPTIMIZE)
      return true;
  return false;
}
