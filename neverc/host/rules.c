#include "host/rules.h"

#include "engine/diagnostic_events.h"
#include "host/errors.h"
#include "host/option.h"

#include <stdio.h>

// Both are null while there is no rule.
static GPtrArray *rules;
static GHashTable *by_tag;

size_t rule_count(void) {
  return rules ? rules->len : 0;
}

const rule *rule_at(size_t index) {
  return rules->pdata[index];
}

const rule *rule_with_tag(const char *tag) {
  return by_tag ? g_hash_table_lookup(by_tag, tag) : NULL;
}

static char *tag_of(const plugin *owner, const char *name) {
  return g_strconcat(owner->descriptor.Id, ":", name, NULL);
}

static NevercStatus check_descriptor(const NevercRuleDescriptor *descriptor) {
  const char *name = descriptor->Name;
  if (check_canonical_id(name, "name") != OK || !name[strspn(name, "0123456789")])
    return bad_argument("name",
                        "a name made of a-z and 0-9, with -, _ or . inside, such as "
                        "'needless-test', that is not a number",
                        "'%s'", name);
  const char *link = descriptor->Link;
  if (link && *link && (!g_uri_is_valid(link, G_URI_FLAGS_NONE, NULL) || strpbrk(link, " \t\r\n")))
    return bad_argument("link", "an absolute URL", "'%s'", link);
  return OK;
}

static char *copy_unless_empty(const char *text) {
  return text && *text ? g_strdup(text) : NULL;
}

NevercStatus rule_register(const plugin *owner, const NevercRuleDescriptor *descriptor) {
  static const severity LEVELS[] = {[NEVERC_RULE_WARNING] = SEVERITY_WARNING,
                                    [NEVERC_RULE_ERROR] = SEVERITY_ERROR,
                                    [NEVERC_RULE_REMARK] = SEVERITY_REMARK,
                                    [NEVERC_RULE_IGNORED] = SEVERITY_IGNORED};
  TRY(check_descriptor(descriptor));
  g_autofree char *tag = tag_of(owner, descriptor->Name);
  if (rule_with_tag(tag))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "the plugin already has a rule named '%s'",
                descriptor->Name);
  if (!rules) {
    rules = g_ptr_array_new();
    by_tag = g_hash_table_new(g_str_hash, g_str_equal);
  }
  rule *added = g_new(rule, 1);
  *added = (rule){.owner = owner,
                  .name = g_strdup(descriptor->Name),
                  .tag = tag,
                  .help = copy_unless_empty(descriptor->Help),
                  .link = copy_unless_empty(descriptor->Link),
                  .level = LEVELS[descriptor->Severity]};
  g_ptr_array_add(rules, added);
  g_hash_table_insert(by_tag, g_steal_pointer(&tag), added);
  return OK;
}

NevercStatus rule_look_up(const plugin *owner, const char *name, const rule **found) {
  g_autofree char *tag = tag_of(owner, name);
  *found = rule_with_tag(tag);
  if (*found)
    return OK;
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (size_t i = 0; i < rule_count(); i++)
    if (rule_at(i)->owner == owner)
      g_ptr_array_add(names, (void *)rule_at(i)->name);
  if (names->len == 0)
    return fail(NEVERC_STATUS_NOT_FOUND, "unknown rule '%s'; register it first", name);
  return unknown_name("rule", name, (const char *const *)names->pdata, names->len);
}

static const char *default_of(const rule *self) {
  return self->level == SEVERITY_IGNORED ? "off" : severity_name(self->level);
}

static char *summary_of(const rule *self) {
  return self->help ? g_strndup(self->help, strcspn(self->help, "\n")) : g_strdup("");
}

void rules_list(void) {
  for (size_t i = 0; i < rule_count(); i++) {
    g_autofree char *summary = summary_of(rule_at(i));
    printf("%s %s%s%s\n", rule_at(i)->tag, default_of(rule_at(i)), *summary ? " " : "", summary);
  }
}

void rules_print_help(void) {
  if (rule_count())
    puts("\nRULES:");
  for (size_t i = 0; i < rule_count(); i++) {
    const rule *each = rule_at(i);
    g_autofree char *usage = g_strconcat("-W", each->tag, NULL);
    g_autofree char *summary = summary_of(each);
    g_autofree char *help =
        g_strdup_printf("%s (%s) %s", summary, default_of(each), each->link ?: "");
    print_help_line(usage, g_strstrip(help));
  }
}
