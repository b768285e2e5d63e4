#include "host/interfaces.h"

#include "host/diagnostics.h"
#include "host/plugin.h"
#include "host/session.h"

#include <stdio.h>

typedef struct publication {
  const plugin *owner;
  const NevercTableHeader *table;
} publication;

// Written only before the session begins, so any thread may read it.
static GHashTable *publications;

extern const interface interface_CORE;
const NevercCoreAPI *core_table(void) {
  return (const NevercCoreAPI *)interface_CORE.table;
}

static bool lists(NevercRequirementList list, const char *name) {
  for (size_t i = 0; i < list.Count; i++)
    if (strcmp(list.Items[i].Name, name) == 0)
      return true;
  return false;
}

static NevercStatus find_by_name(const plugin *caller, const char *name,
                                 const NevercTableHeader **table) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (const interface *const *each = host_interfaces; *each; each++) {
    *table = (*each)->table;
    if (strcmp((*each)->name, name) == 0)
      return OK;
    g_ptr_array_add(names, (void *)(*each)->name);
  }
  const publication *published = publications ? g_hash_table_lookup(publications, name) : NULL;
  if (!published || !caller)
    return unknown_name("interface", name, (const char *const *)names->pdata, names->len);
  if (caller != published->owner && !lists(caller->descriptor.RequiredInterfaces, name) &&
      !lists(caller->descriptor.OptionalInterfaces, name))
    return fail(NEVERC_STATUS_INVALID_STATE,
                "'%s' is another plugin's interface; list it among the required or optional ones",
                name);
  *table = published->table;
  return OK;
}

NevercStatus interface_find(const plugin *caller, const char *name, uint32_t version, size_t size,
                            const NevercTableHeader **table) {
  TRY(find_by_name(caller, name, table));
  if ((*table)->Version < version)
    return fail(NEVERC_STATUS_VERSION_MISMATCH,
                "the interface '%s' has version %u, not %u or later", name, (*table)->Version,
                version);
  if ((*table)->Size < size)
    return fail(NEVERC_STATUS_VERSION_MISMATCH, "the interface '%s' has %u bytes, not %zu or more",
                name, (*table)->Size, size);
  return OK;
}

NevercStatus interface_publish(const plugin *owner, const char *name,
                               const NevercTableHeader *table) {
  TRY(check_canonical_id(name, "name"));
  if (table->Size < sizeof *table)
    return bad_argument("table", "a header with the table's size", "a size of %u", table->Size);
  if (!publications)
    publications = g_hash_table_new(g_str_hash, g_str_equal);
  const publication *earlier = g_hash_table_lookup(publications, name);
  if (earlier)
    return fail(NEVERC_STATUS_CONFLICT, "plugin '%s' has already published '%s'",
                earlier->owner->descriptor.Id, name);
  publication added = {owner, table};
  g_hash_table_insert(publications, g_strdup(name), g_memdup2(&added, sizeof added));
  return OK;
}

bool interfaces_check_required(const plugin *user) {
  NevercRequirementList list = user->descriptor.RequiredInterfaces;
  const NevercTableHeader *table = NULL;
  for (size_t i = 0; i < list.Count; i++)
    if (interface_find(user, list.Items[i].Name, list.Items[i].Version, 0, &table) != OK)
      return report_error("plugin '%s' lacks a required interface: %s", user->descriptor.Id,
                          last_error()->Message);
  return true;
}

void session_list_interfaces(void) {
  for (const interface *const *each = host_interfaces; *each; each++)
    printf("%-19s v%u  %s\n", (*each)->name, (*each)->table->Version, (*each)->summary);
}
