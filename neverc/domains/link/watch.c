#include "domains/link/watch.h"

#include "domains/link/inputs.h"
#include "domains/link/results.h"
#include "domains/link/wrapping.h"

#include <fnmatch.h>
#include <unistd.h>

static GBytes *substitute(void *data, const char *path, bool *is_virtual) {
  const link_input *input = g_hash_table_lookup(((link_state *)data)->substituted, path);
  *is_virtual = input && !input->path;
  return input ? input->substitute : NULL;
}

static void opened(void *data, const char *archive, const char *name, const void *bytes,
                   size_t size) {
  link_state *link = data;
  if (!link->facts)
    return;
  bool is_member = archive && *archive;
  name = is_member ? link_printf(link, "%s(%s)", archive, name) : link_printf(link, "%s", name);
  link_input *input = g_hash_table_lookup(link->reader.files, name);
  if (!input)
    input = LINK_NEW(link, link_input, .link = link, .name = name,
                     .path = is_member ? link_printf(link, "%s", archive) : name,
                     .is_from_lto = archive && !is_member);
  GBytes *contents = LINK_OWN(link, g_bytes_new_static(bytes, size), g_bytes_unref);
  input->is_ambiguous |= is_member && input->bytes && !g_bytes_equal(input->bytes, contents);
  input->bytes = contents;
  g_hash_table_insert(link->reader.files, (char *)input->name, input);
  // An object that comes from no file is LTO's, and LLD does not trace it.
  if (input->is_from_lto) {
    input->path = NULL;
    link_note_loaded(input);
  }
}

static GBytes *revise_object(void *link, const char *name, const void *bytes, size_t size) {
  return link_restore_real_references(link, name, bytes, size);
}

static char *read_report(link_state *link, const char *path) {
  char *text = NULL;
  return path && g_file_get_contents(path, &text, NULL, NULL) ? link_own(link, text, g_free) : NULL;
}

static void write_users_report(link_state *link, const char *path, const char *text) {
  if (!path || !text)
    return;
  const struct output *output = job_find_output(link->job, path);
  link->lost_report |= !output_write(output ?: output_declare(path, OUTPUT_STREAM), text, true,
                                     link->job->engine.console);
}

// Reads the reports of extractions and discarded sections. LLD has closed both before it writes the
// map or prints anything about folding.
static void take_early_reports(link_state *link) {
  for (enum linker_report report = REPORT_EXTRACTIONS; report <= REPORT_DISCARDS; report++) {
    if (link->reports[report])
      continue;
    link->reports[report] = read_report(link, link->report_paths[report]);
    write_users_report(link, linker_report_path(link->options, report), link->reports[report]);
  }
}

static bool user_asks_why_live(const link_state *link, const char *name) {
  for (size_t i = 0; i < link->options->len; i++) {
    const struct link_option *option = linker_option_at(link->options, i);
    if (g_str_equal(option->name, "--why-live") && fnmatch(option->value, name, 0) == 0)
      return true;
  }
  return false;
}

static bool take_chain(link_state *link, const char *message) {
  g_autoptr(GArray) rows = report_parse_chains(&link->reader, message);
  const char *name =
      rows->len ? g_hash_table_lookup(link->explained, g_array_index(rows, report_row, 0).name)
                : NULL;
  if (name)
    g_string_append_printf(link->chain_messages, "%s\n", message);
  return name ? !user_asks_why_live(link, name) : !linker_find(link->options, "--why-live");
}

static bool take_message(void *data, const char *text, size_t size) {
  link_state *link = data;
  g_autofree char *message = g_strndup(text, size);
  link_input *traced = g_hash_table_lookup(link->reader.files, message);
  if (traced) {
    link_note_loaded(traced);
    return !link->user_traces;
  }
  if (report_is_fold(message)) {
    if (link->fold_messages->len == 0)
      take_early_reports(link);
    g_string_append_printf(link->fold_messages, "%s\n", message);
    return !link->user_prints_folds;
  }
  return report_is_chain(message) && take_chain(link, message);
}

// The cross-reference table goes into the map if the user has one, and else to standard output.
static bool take_map(void *data, bool exact) {
  link_state *link = data;
  take_early_reports(link);
  char *text = read_report(link, link->report_paths[REPORT_MAP]);
  unlink(link->report_paths[REPORT_MAP]); // LLD would append to it.
  const char *users = linker_report_path(link->options, REPORT_MAP);
  bool wants_references = linker_find(link->options, "--cref");
  if (exact) {
    link->reports[REPORT_MAP] = text;
  } else if (text) {
    char *references = (char *)report_find_references(text);
    if (!wants_references)
      *references = '\0';
    write_users_report(link, users ?: "-", users ? text : references);
  }
  return users || wants_references;
}

static void divert_report(link_state *link, GPtrArray *words, enum linker_report report) {
  const char *path = link->report_paths[report] = link_scratch_path();
  g_ptr_array_add(words, (char *)link_printf(link, "%s=%s", linker_report_option(report), path));
}

static void divert_map(link_state *link, GPtrArray *words) {
  // -M would override the path.
  for (size_t i = 0; i < link->options->len; i++)
    if (g_str_equal(linker_option_at(link->options, i)->name, "--print-map"))
      g_ptr_array_remove(words, linker_option_at(link->options, i)->words[0]);
  g_ptr_array_add(words, "--cref");
  divert_report(link, words, REPORT_MAP);
}

bool link_run_lld(link_state *link) {
  struct link_watcher watcher = {link, substitute, opened, revise_object, take_message, NULL};
  link->facts |= link_subscribed_facts();
  link->user_traces = linker_find(link->options, "--trace");
  link->user_prints_folds = linker_flag(link->options, "--print-icf-sections");
  g_autoptr(GPtrArray) words = link_command_line(link);
  if (link->facts & FACTS_LOADS)
    g_ptr_array_add(words, "--trace");
  if (link->facts & FACTS_FOLDS)
    g_ptr_array_add(words, "--print-icf-sections");
  if (link->facts & FACTS_MAP) {
    divert_map(link, words);
    watcher.take_map = take_map;
  }
  if (link->facts & FACTS_EXTRACTIONS)
    divert_report(link, words, REPORT_EXTRACTIONS);
  if (link->facts & FACTS_DISCARDS)
    divert_report(link, words, REPORT_DISCARDS);

  link->holds_lld =
      engine_link_watched(&link->job->engine, (const char *const *)words->pdata, &watcher);
  take_early_reports(link);
  if (!link->holds_lld)
    return linker_report_failure(&link->job->engine);
  return !link->lost_report && link_gather_results(link);
}
