// The host's tables, and those that plugins publish.
#pragma once

#include "host/errors.h"

#include <stdatomic.h>

typedef struct interface {
  const char *name;
  const NevercTableHeader *table;
  const char *summary;
  // The slots' names, set apart by spaces, and whether each has been called.
  const char *slot_names;
  const atomic_bool *called;
} interface;

// Null-terminated.
extern const interface *const host_interfaces[];
const NevercCoreAPI *core_table(void);

struct plugin;
// `caller` may be null, and then only the host's tables are found.
NevercStatus interface_find(const struct plugin *caller, const char *name, uint32_t version,
                            size_t size, const NevercTableHeader **table);
NevercStatus interface_publish(const struct plugin *owner, const char *name,
                               const NevercTableHeader *table);
bool interfaces_check_required(const struct plugin *user);
