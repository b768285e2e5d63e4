// The slots for raw arguments and for options by name.
#include "driver/argument_slots.h"

#include "driver/frames.h"
#include "driver/run.h"
#include "host/session.h"
#include "job/arguments.h"
#include "slots/driver.h"

#include <string.h>

static_assert((int)ORIGIN_PLUGIN == (int)NEVERC_ORIGIN_PLUGIN);

static NevercStringList copy_strings(const char *const *strings, size_t count) {
  const char **copies = (const char **)result_alloc(count * sizeof *copies);
  for (size_t i = 0; i < count; i++)
    copies[i] = result_string(strings[i]);
  return (NevercStringList){copies, count};
}

NevercStringList driver_result_strings(const char *const *strings) {
  return copy_strings(strings, g_strv_length((char **)strings));
}

void driver_splice(GArray *arguments, size_t index, size_t removed, const char *const *values,
                   size_t count) {
  const char *plugin_id = NULL;
  const char *place = NULL;
  session_running_callback(&plugin_id, &place);
  g_autoptr(GArray) added = arguments_new();
  for (size_t i = 0; i < count; i++) {
    struct argument argument = {g_intern_string(values[i]), ORIGIN_PLUGIN,
                                g_intern_string(plugin_id), 0};
    g_array_append_val(added, argument);
  }
  g_array_remove_range(arguments, index, removed);
  g_array_insert_vals(arguments, index, added->data, added->len);
}

static size_t end_of_options(const GArray *arguments) {
  g_autoptr(GArray) options = arguments_parse(arguments);
  const struct parsed_option *last = options->len ? option_at(options, options->len - 1) : NULL;
  return last && option_is_named(last, "--") ? last->first : arguments->len;
}

void driver_add_options(const char *const *values, size_t count) {
  GArray *arguments = invocation.compiler_arguments;
  driver_splice(arguments, end_of_options(arguments), 0, values, count);
  invocation_update_target();
}

NevercStatus driver_require_open_options(void) {
  return require_phase(PHASES_WITH_REMOVE_COMPILER_OPTION);
}

NevercStatus driver_get_arguments([[maybe_unused]] scope_ref frame, argument_list *arguments) {
  for (size_t i = 0; i < invocation.arguments->len; i++) {
    const struct argument *each = argument_at(invocation.arguments, i);
    list_add(arguments, (NevercArgument){each->value, each->origin,
                                         *each->source ? each->source : NULL, each->position});
  }
  return OK;
}

static NevercStatus edit_raw(size_t index, size_t removed, string_list values) {
  TRY(require_phase(PHASES_WITH_INSERT_ARGUMENTS));
  TRY(check_index("index", index, invocation.arguments->len + 1 - removed));
  driver_splice(invocation.arguments, index, removed, values.items, values.count);
  invocation.arguments_edited = true;
  return OK;
}

NevercStatus driver_insert_arguments([[maybe_unused]] scope_ref frame, uint32_t index,
                                     string_list values) {
  return edit_raw(index, 0, values);
}

NevercStatus driver_replace_argument([[maybe_unused]] scope_ref frame, uint32_t index,
                                     string_list values) {
  return edit_raw(index, 1, values);
}

// Plugins are loaded by now, so -fplugin= would reach Clang. An option that lacks its value would
// take the next added argument for it.
static NevercStatus check_compiler_options(string_list values) {
  static const char *const REFUSED[] = {OPTION_UNKNOWN, OPTION_INCOMPLETE,
                                        "-fplugin=", "--config=", NULL};
  g_autoptr(GArray) options = options_parse(values.items, values.count, OPTIONS_DRIVER);
  for (size_t i = 0; i < options->len; i++)
    if (g_strv_contains(REFUSED, option_at(options, i)->name))
      return bad_argument("values", "complete options of the compiler", "'%s'",
                          values.items[option_at(options, i)->first]);
  return OK;
}

NevercStatus driver_add_arguments(scope_ref frame, string_list values) {
  TRY(require_phase(PHASES_WITH_ADD_ARGUMENTS));
  if (frame->event->phase == PHASE_DRIVER_RAW_ARGUMENTS)
    return edit_raw(end_of_options(invocation.arguments), 0, values);
  TRY(check_compiler_options(values));
  driver_add_options(values.items, values.count);
  return OK;
}

static NevercStatus require_parsed(scope_ref frame) {
  if (frame->event->phase != PHASE_DRIVER_RAW_ARGUMENTS)
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE, "the arguments are not parsed yet at %s",
              scope_place(frame));
}

NevercStatus driver_get_compiler_options(scope_ref frame, compiler_option_list *options) {
  TRY(require_parsed(frame));
  g_autofree const char **written = arguments_values(invocation.compiler_arguments);
  g_autoptr(GArray) parsed = arguments_parse(invocation.compiler_arguments);
  for (size_t i = 0; i < parsed->len; i++) {
    const struct parsed_option *each = option_at(parsed, i);
    list_add(options,
             (NevercCompilerOption){result_string(each->name),
                                    driver_result_strings((const char *const *)each->values),
                                    copy_strings(written + each->first, each->span)});
  }
  return OK;
}

static bool has_spelling(const struct parsed_option *option, const void *name) {
  size_t length = strlen(name);
  return strncmp(option->name, name, length) == 0 &&
         (!option->name[length] || g_str_equal(option->name + length, "="));
}

NevercStatus driver_get_compiler_option_values(scope_ref frame, const char *name,
                                               string_list *values) {
  TRY(require_parsed(frame));
  g_autoptr(GArray) parsed = arguments_parse(invocation.compiler_arguments);
  for (size_t i = 0; i < parsed->len; i++)
    if (has_spelling(option_at(parsed, i), name))
      for (char **value = option_at(parsed, i)->values; *value; value++)
        list_add(values, result_string(*value));
  return OK;
}

NevercStatus driver_remove_compiler_option([[maybe_unused]] scope_ref frame, const char *name,
                                           uint32_t *count) {
  TRY(driver_require_open_options());
  g_autoptr(GArray) before = invocation.compiler_arguments;
  g_autoptr(GArray) parsed = arguments_parse(before);
  for (size_t i = 0; i < parsed->len; i++)
    *count += has_spelling(option_at(parsed, i), name);
  invocation.compiler_arguments = arguments_without(before, has_spelling, name);
  invocation_update_target();
  return OK;
}
