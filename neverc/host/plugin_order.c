// Dependencies among plugins, and the order that follows from them.
#include "host/diagnostics.h"
#include "host/plugin.h"
#include "host/semver.h"

static bool check_dependency(const plugin *self, const NevercPluginDependency *dependency) {
  const plugin *other = plugin_find(dependency->Id);
  const char *id = self->descriptor.Id;
  if (!other && dependency->Kind == NEVERC_DEPENDENCY_REQUIRED)
    return report_error("plugin '%s' requires the plugin '%s'; load that with -fplugin= too", id,
                        dependency->Id);
  if (other && dependency->Version &&
      semver_match(other->descriptor.Version, dependency->Version) != SEMVER_MATCH)
    return report_error("plugin '%s' needs '%s' in version %s, but '%s' is version %s", id,
                        dependency->Id, dependency->Version, other->path,
                        other->descriptor.Version);
  return true;
}

static bool declares(const plugin *self, const plugin *other, bool before) {
  NevercPluginDependencyList list = self->descriptor.Dependencies;
  for (size_t i = 0; i < list.Count; i++)
    if ((list.Items[i].Kind == NEVERC_DEPENDENCY_BEFORE) == before &&
        strcmp(list.Items[i].Id, other->descriptor.Id) == 0)
      return true;
  return false;
}

// One of the waiting plugins that must run before `self`, or null.
static plugin *predecessor(const plugin *self, const GPtrArray *waiting) {
  for (size_t i = 0; i < waiting->len; i++) {
    plugin *other = waiting->pdata[i];
    if (declares(self, other, false) || declares(other, self, true))
      return other;
  }
  return NULL;
}

static bool report_cycle(const GPtrArray *waiting) {
  // Every waiting plugin has a predecessor, so this many steps end inside a cycle.
  const plugin *start = waiting->pdata[0];
  for (size_t i = 0; i < waiting->len; i++)
    start = predecessor(start, waiting);
  g_autoptr(GString) cycle = g_string_new(NULL);
  const plugin *member = start;
  do {
    g_string_append_printf(cycle, "'%s' runs after ", member->descriptor.Id);
    member = predecessor(member, waiting);
  } while (member != start);
  return report_error("plugin dependencies form a cycle: %s'%s'", cycle->str, start->descriptor.Id);
}

bool plugins_order(void) {
  for (size_t i = 0; i < plugin_count(); i++) {
    NevercPluginDependencyList list = plugin_at(i)->descriptor.Dependencies;
    for (size_t j = 0; j < list.Count; j++)
      if (!check_dependency(plugin_at(i), &list.Items[j]))
        return false;
  }
  g_autoptr(GPtrArray) waiting = g_ptr_array_copy(plugins, NULL, NULL);
  for (size_t placed = 0; waiting->len; placed++) {
    unsigned next = 0;
    while (next < waiting->len && predecessor(waiting->pdata[next], waiting))
      next++;
    if (next == waiting->len)
      return report_cycle(waiting);
    plugins->pdata[placed] = g_ptr_array_remove_index(waiting, next);
    plugin_at(placed)->index = placed;
  }
  return true;
}
