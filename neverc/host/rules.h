// The named rules under which plugins report.
#pragma once

#include "engine/diagnostic.h"
#include "host/plugin.h"
#include "neverc/core/diagnostics.h"

// It lasts as long as the process.
typedef struct rule {
  const plugin *owner;
  // The tag is "PLUGIN:NAME". The help and the link may be null.
  const char *name, *tag, *help, *link;
  // SEVERITY_IGNORED if it is off by default.
  severity level;
} rule;

NevercStatus rule_register(const plugin *owner, const NevercRuleDescriptor *descriptor);
// Fails, with a suggestion, unless the plugin has registered a rule of this name.
NevercStatus rule_look_up(const plugin *owner, const char *name, const rule **found);
// Null if no rule has the tag.
const rule *rule_with_tag(const char *tag);

// In order of registration.
size_t rule_count(void);
const rule *rule_at(size_t index);

// For --list-rules, and with a heading for --help.
void rules_list(void);
void rules_print_help(void);
