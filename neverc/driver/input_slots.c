// The slots for inputs and the steps planned for them.
#include "driver/argument_slots.h"
#include "driver/frames.h"
#include "driver/planning.h"
#include "job/arguments.h"
#include "job/invocation.h"
#include "slots/driver.h"

NevercStatus driver_get_input_files([[maybe_unused]] scope_ref frame, input_file_list *inputs) {
  TRY(require_phase(PHASES_WITH_INPUT_FILES));
  struct plan *plan = plan_preview(invocation.compiler_arguments);
  g_autofree struct planned_input *planned = engine_plan_inputs(plan);
  for (struct planned_input *each = planned; each->path; each++) {
    NevercNameList steps = {(const NevercName *)result_copy(each->steps, sizeof each->steps),
                            g_strv_length((char **)each->steps)};
    list_add(inputs, (NevercInputFile){result_string(each->path), each->language, steps});
    g_free(each->path);
  }
  engine_plan_free(plan);
  return OK;
}

static NevercStatus check_language(const char *language) {
  if (engine_is_language(language))
    return OK;
  return bad_argument("language", "a language that -x takes, such as 'c' or 'assembler'", "'%s'",
                      language);
}

// The language that -x has set by the option at `end`.
static const char *language_before(const GArray *options, size_t end) {
  while (end-- > 0)
    if (option_is_named(option_at(options, end), "-x"))
      return option_at(options, end)->values[0];
  return "none";
}

NevercStatus driver_add_input_file([[maybe_unused]] scope_ref frame, const char *path,
                                   const char *language) {
  TRY(driver_require_open_options());
  if (language)
    TRY(check_language(language));
  if (!*path)
    return bad_argument("path", "a file", "an empty string");
  g_autoptr(GArray) options = arguments_parse(invocation.compiler_arguments);
  const char *unlike_an_option = path[0] == '-' ? result_printf("./%s", path) : path;
  const char *values[] = {"-x", language ? language : "none", unlike_an_option, "-x",
                          language_before(options, options->len)};
  driver_add_options(values, G_N_ELEMENTS(values));
  return OK;
}

// Replaces each mention of the input with one in another language, or with nothing.
static NevercStatus replace_input(const char *path, const char *language) {
  TRY(driver_require_open_options());
  g_autoptr(GArray) options = arguments_parse(invocation.compiler_arguments);
  bool found = false;
  for (size_t i = options->len; i-- > 0;) {
    const struct parsed_option *option = option_at(options, i);
    if (!option_is_named(option, OPTION_INPUT) || !g_str_equal(option->values[0], path))
      continue;
    const char *values[] = {"-x", language, path, "-x", language_before(options, i)};
    driver_splice(invocation.compiler_arguments, option->first, 1, values,
                  language ? G_N_ELEMENTS(values) : 0);
    found = true;
  }
  return found ? OK : fail(NEVERC_STATUS_NOT_FOUND, "'%s' is not an input", path);
}

NevercStatus driver_remove_input_file([[maybe_unused]] scope_ref frame, const char *path) {
  return replace_input(path, NULL);
}

NevercStatus driver_set_input_language([[maybe_unused]] scope_ref frame, const char *path,
                                       const char *language) {
  TRY(check_language(language));
  return replace_input(path, language);
}
