// Checkers that a plugin only declares, by lists of calls: protocols and taint.
#pragma once

#include "domains/paths/forms.h"
#include "host/rules.h"

typedef struct declared_list {
  form_role role;
  const char *argument;
  NevercStringList entries;
  bool is_required;
} declared_list;

typedef void declared_check(const subscription *subscriber, const rule *broken, form_table *forms);

// Registers the rule too, unless the plugin has it already.
NevercStatus declare_checker(const plugin *owner, const char *rule_name, const char *help,
                             const declared_list *lists, size_t count, declared_check *check);
// Whether a plugin has declared any.
bool checkers_are_declared(void);
