#include "job/obstacles.h"

#include "host/diagnostics.h"
#include "host/pass_filter.h"
#include "host/session.h"
#include "host/task.h"
#include "host/transaction.h"
#include "job/language.h"
#include "job/linker.h"
#include "job/options.h"
#include "job/steps.h"

#include <string.h>

// Which subscriptions an obstacle hinders.

static phase_step step_of(const subscription *each) {
  return phase_infos[each->phase].step;
}

static bool edits(const subscription *each) {
  return each->role != ROLE_OBSERVER;
}

static bool edits_tree(const subscription *each) {
  return each->role == ROLE_EDITOR && step_of(each) == STEP_PARSE;
}

static bool is_kept_to_c(const subscription *each) {
  return step_of(each) == STEP_PARSE && session_is_c_only(each->plugin->descriptor.Id);
}

// A visitor is an observer with a `run` of its own.
static bool uses_tree(const subscription *each) {
  return step_of(each) == STEP_PARSE && (edits(each) || each->run) && !is_kept_to_c(each);
}

// The phases about the whole unit fire in any language, and their slots refuse to give out the
// tree.
static bool observes_nodes(const subscription *each) {
  return phase_is_in(each->phase, GROUP_SEMA) && each->phase != PHASE_SEMA_ANALYZE &&
         !is_kept_to_c(each);
}

static bool edits_system_tree(const subscription *each) {
  return edits_tree(each) && !each->skips_system_headers;
}

// Injected text is never precompiled: it goes into the unit that uses the header.
static bool edits_header_otherwise(const subscription *each) {
  return edits_front_end(each) && !edits_tree(each) && each->phase != PHASE_PREP_BUILD_TOKEN_STREAM;
}

static bool edits_encoding(const subscription *each) {
  return edits(each) && step_of(each) == STEP_ENCODE;
}

static bool edits_instructions(const subscription *each) {
  return edits_assembly(each) && step_of(each) != STEP_PRINT;
}

static bool edits_in_assembler(const subscription *each) {
  return edits_instructions(each) || edits_encoding(each);
}

static bool edits_in_lto(const subscription *each) {
  phase_in_lto part = phase_infos[each->phase].in_lto;
  return edits(each) && (part == IN_LTO_DEFERRED || part == IN_LTO_ONLY);
}

static bool needs_whole_program(const subscription *each) {
  return each->needs_whole_program;
}

static bool needs_link_stage(const subscription *each) {
  return phase_is_in(each->phase, GROUP_LINK_STAGE);
}

static bool steers_link_stage(const subscription *each) {
  return needs_link_stage(each) && edits(each);
}

static bool observes_link_stage(const subscription *each) {
  return needs_link_stage(each) && !edits(each);
}

static bool needs_registers(const subscription *each) {
  return each->phase == PHASE_MIR_PASS_PRE_REGALLOC ||
         each->phase == PHASE_MIR_PASS_POST_REGALLOC || each->phase == PHASE_MIR_PASS_POST_LEGALIZE;
}

// By then the operands of WebAssembly's instructions are on a stack, which no edit may disturb.
static bool edits_final_code(const subscription *each) {
  return edits(each) && (each->phase == PHASE_MIR_PASS_FINAL || step_of(each) == STEP_EMIT ||
                         step_of(each) == STEP_ENCODE);
}

// A step that only some options bring about is often one of several ways in which a plugin does its
// work. So it is missed only if the plugin has no other way to reach the code.
static bool is_only_way(const subscription *way) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (other, phase) {
      phase_step step = step_of(other);
      bool reaches_code = step == STEP_LINK ? edits(other) : step != STEP_DRIVER;
      if (other->plugin == way->plugin && step != step_of(way) && reaches_code)
        return false;
    }
  return true;
}

static bool edits_only_text(const subscription *each) {
  return edits(each) && step_of(each) == STEP_PRINT && is_only_way(each);
}

static bool edits_only_bitcode(const subscription *each) {
  return edits(each) && phase_is_in(each->phase, GROUP_LTO) && !needs_whole_program(each) &&
         is_only_way(each);
}

// The obstacles that a command shows. Each gives the name for its message, or NULL.

static const char *foreign_source(const struct job *job) {
  bool only_preprocesses = options_have_any(job->options, (const char *[]){"-E", "-Eonly", NULL});
  if (only_preprocesses || !job_foreign_language(job))
    return NULL;
  return job->command.inputs[0] ?: "-";
}

static const char *outside_linker(const struct job *job) {
  return job->kind == JOB_COMMAND && job->command.links ? job->command.arguments[0] : NULL;
}

static const char *target_without_stages(const struct job *job) {
  return job->kind == JOB_LINK && linker_flavor_of(&job->engine) != LINKER_ELF
             ? session_target.triple
             : NULL;
}

static bool is_bitcode_file(const char *path) {
  static const char MAGIC[] = "BC\xc0\xde";
  g_autoptr(GMappedFile) file =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
  return file && g_mapped_file_get_length(file) >= strlen(MAGIC) &&
         memcmp(g_mapped_file_get_contents(file), MAGIC, strlen(MAGIC)) == 0;
}

static bool has_bitcode_input(const struct job *job) {
  for (char **input = job->command.inputs; *input; input++)
    if (is_bitcode_file(*input))
      return true;
  return false;
}

// Another LLD optimises bitcode also without -flto.
static const char *outside_optimizer(const struct job *job) {
  if (!outside_linker(job))
    return NULL;
  for (char **argument = job->command.arguments; *argument; argument++)
    if (g_str_has_prefix(*argument, "-plugin-opt="))
      return outside_linker(job);
  return has_bitcode_input(job) ? outside_linker(job) : NULL;
}

// A compile with -flto counts too, since its link could never succeed.
static bool leads_to_code(const struct job *job) {
  if (job->kind == JOB_COMPILE)
    return options_have(job->options, "-emit-obj") || options_have(job->options, "-flto=") ||
           job_makes_assembly(job);
  return job->kind == JOB_ASSEMBLE || (job->kind == JOB_LINK && has_bitcode_input(job));
}

static const char *target_without_registers(const struct job *job) {
  const char *triple = session_target.triple;
  return triple && g_str_has_prefix(triple, "wasm") && leads_to_code(job) ? triple : NULL;
}

static const char *replaced_linker(const struct job *job) {
  return job->kind == JOB_LINK && phase_has(PHASE_LINK_FULL, ROLE_PROVIDER) ? "" : NULL;
}

static const char *distributed_back_end(const struct job *job) {
  return options_have(job->options, "-fthinlto-index=") ? job->command.inputs[0] : NULL;
}

static bool is_outside_assembler(const struct job *job) {
  return job->kind == JOB_COMMAND && job->command.assembles;
}

static const char *outside_encoder(const struct job *job) {
  return is_outside_assembler(job) && job_reads_compiled_code(job) ? "" : NULL;
}

static const char *outside_assembler(const struct job *job) {
  return is_outside_assembler(job) && !job_reads_compiled_code(job) ? "" : NULL;
}

static const char *no_encoding(const struct job *job) {
  return job_makes_assembly(job) && job->is_final ? "" : NULL;
}

static const char *no_text(const struct job *job) {
  bool awaits_link =
      options_have(job->options, "-emit-llvm-bc") && options_have(job->options, "-flto=");
  return options_have(job->options, "-emit-obj") || awaits_link ? "" : NULL;
}

typedef struct rule {
  obstacle obstacle;
  severity level;
  subscription_test *hinders;
  // With {plugin}, {phase} and {name}. One that does not name the plugin is tagged with it.
  const char *message;
  // For OBSTACLE_COMMAND.
  const char *(*find)(const struct job *job);
  // Whether a pass that its `only` keeps from this link is spared.
  bool heeds_filter;
  // What the records must say of a subscription for it to be hindered.
  record_match record;
} rule;

#define TREE_IS_FOR_C                                                                              \
  "the syntax tree, an API for C, and '{name}' is not C; name the plugin for C files only, or "    \
  "add --plugin-c-only={plugin}"
#define NOT_APPLIED "edits at {phase} cannot be applied "
#define OUTSIDE_ASSEMBLER "an outside assembler (-fno-integrated-as)"
#define NEEDS_STAGE "plugin '{plugin}' needs {phase}, a stage of the built-in LLD, but "
#define NOT_ON_TARGET "plugin '{plugin}' needs {phase}, which the target '{name}' does not have"
#define NEEDS_WHOLE_PROGRAM "plugin '{plugin}' must see the whole program at once, but "
#define NOT_PRECOMPILED                                                                            \
  "'{name}' was precompiled without plugin '{plugin}', which edits at {phase}; precompile it "     \
  "with the plugin, or include its headers as text"
#define OTHER_OPTIONS                                                                              \
  "plugin '{plugin}' has already edited '{name}', with other options; these do not apply to it"

static const rule RULES[] = {
    {OBSTACLE_COMMAND, SEVERITY_ERROR, edits_final_code,
     .message =
         "plugin '{plugin}' edits at {phase}, which the target '{name}' only lets it observe",
     .find = target_without_registers, .heeds_filter = true},
    {OBSTACLE_COMMAND, SEVERITY_ERROR, uses_tree,
     .message = "plugin '{plugin}' uses " TREE_IS_FOR_C, .find = foreign_source},
    {OBSTACLE_COMMAND, SEVERITY_WARNING, observes_nodes,
     .message = "plugin '{plugin}' is not called at {phase}: that is about " TREE_IS_FOR_C,
     .find = foreign_source},
    {OBSTACLE_COMMAND, SEVERITY_ERROR, needs_link_stage,
     .message = NOT_ON_TARGET "; only ELF links have stages", .find = target_without_stages,
     .heeds_filter = true},
    {OBSTACLE_COMMAND, SEVERITY_ERROR, needs_registers, .message = NOT_ON_TARGET,
     .find = target_without_registers, .heeds_filter = true},
    {OBSTACLE_COMMAND, SEVERITY_ERROR, edits_in_lto,
     .message = "under -flto plugin '{plugin}' edits inside the link, which needs the built-in "
                "linker, not "
                "'{name}'",
     .find = outside_optimizer},
    {OBSTACLE_COMMAND, SEVERITY_ERROR, needs_link_stage,
     .message = NEEDS_STAGE "the linker is '{name}'; link without -fuse-ld= and --ld-path=",
     .find = outside_linker, .heeds_filter = true},
    {OBSTACLE_COMMAND, SEVERITY_ERROR, steers_link_stage,
     .message = NEEDS_STAGE "a plugin replaces the linker", .find = replaced_linker,
     .heeds_filter = true},
    {OBSTACLE_COMMAND, SEVERITY_WARNING, observes_link_stage,
     .message = NEEDS_STAGE "a plugin replaces the linker", .find = replaced_linker},
    {OBSTACLE_COMMAND, SEVERITY_ERROR, needs_whole_program,
     .message =
         NEEDS_WHOLE_PROGRAM "-fthinlto-index compiles '{name}' alone; compile and link with -flto",
     .find = distributed_back_end, .heeds_filter = true},
    {OBSTACLE_COMMAND, SEVERITY_WARNING, edits_encoding,
     .message = NOT_APPLIED "by " OUTSIDE_ASSEMBLER, .find = outside_encoder},
    {OBSTACLE_COMMAND, SEVERITY_WARNING, edits_in_assembler,
     .message = NOT_APPLIED "by " OUTSIDE_ASSEMBLER, .find = outside_assembler},
    {OBSTACLE_COMMAND, SEVERITY_WARNING, edits_encoding,
     .message = NOT_APPLIED "under -S, which encodes nothing", .find = no_encoding},
    {OBSTACLE_COMMAND, SEVERITY_WARNING, edits_only_text,
     .message = NOT_APPLIED "where no assembly text is made; use -S or -save-temps, without -flto",
     .find = no_text},

    {OBSTACLE_UNPARSED_INLINE_ASSEMBLY, SEVERITY_WARNING, edits_instructions,
     .message = NOT_APPLIED "to inline assembly that is left to " OUTSIDE_ASSEMBLER},
    {OBSTACLE_NO_BITCODE, SEVERITY_ERROR, needs_whole_program,
     .message = NEEDS_WHOLE_PROGRAM
     "the link of '{name}' optimises no bitcode; compile and link with -flto",
     .heeds_filter = true},
    {OBSTACLE_NO_BITCODE, SEVERITY_WARNING, edits_only_bitcode,
     .message =
         NOT_APPLIED "to '{name}', whose link optimises no bitcode; compile and link with -flto",
     .heeds_filter = true},
    {OBSTACLE_THIN_INPUT, SEVERITY_ERROR, needs_whole_program,
     .message = NEEDS_WHOLE_PROGRAM "'{name}' was compiled with -flto=thin; compile it with -flto",
     .heeds_filter = true},
    {OBSTACLE_DISTRIBUTED_INPUT, SEVERITY_WARNING, edits_in_lto,
     .message = "this link does not compile '{name}', so plugin '{plugin}' edits it only if the "
                "command that "
                "does names the plugin too"},

    {OBSTACLE_PREPROCESSED_INPUT, SEVERITY_WARNING, edits_preprocessing,
     .message = NOT_APPLIED
     "to '{name}', which is preprocessed already; preprocess it with the plugin, and "
     "without -P"},
    {OBSTACLE_PRECOMPILED_HEADER, SEVERITY_ERROR, edits_tree, .message = NOT_PRECOMPILED},
    {OBSTACLE_PRECOMPILED_HEADER, SEVERITY_WARNING, edits_header_otherwise,
     .message = NOT_PRECOMPILED},
    {OBSTACLE_PRECOMPILED_HEADER, SEVERITY_WARNING, edits_front_end, .message = OTHER_OPTIONS,
     .record = RECORD_OTHER_OPTIONS},
    {OBSTACLE_PRECOMPILED_SYSTEM_HEADER, SEVERITY_ERROR, edits_system_tree,
     .message = NOT_PRECOMPILED},
    {OBSTACLE_COMPILED_INPUT, SEVERITY_WARNING, edits_front_end,
     .message = NOT_APPLIED "to '{name}', which is IR already; compile its source with the plugin"},
    {OBSTACLE_EDITED_INPUT, SEVERITY_WARNING, edits, .message = OTHER_OPTIONS,
     .record = RECORD_OTHER_OPTIONS},
    {OBSTACLE_PARTLY_EDITED_INPUT, SEVERITY_WARNING, task_leaves_out,
     .message =
         "plugin '{plugin}' does not edit '{name}', which was joined with IR that it has edited; "
         "compile all the parts with the plugin, or none"},

    {OBSTACLE_IRREPLACEABLE_CODE, SEVERITY_WARNING, edits,
     .message = NOT_APPLIED "to this code: {name}"},
    {OBSTACLE_NAKED_FUNCTION, SEVERITY_WARNING, edits,
     .message = NOT_APPLIED "to '{name}', which is naked; leave it out, or use `edit_naked`"},
};

static bool passes_filter(const subscription *each, const struct job *job, const encounter *where) {
  if (!each->filters_files)
    return true;
  for (size_t i = 0; where->sources && i < where->sources->len; i++)
    if (filter_wants_file(each->pass_filter, where->sources->pdata[i]))
      return true;
  const char *output = job->has_product ? job_planned_output(job, 0)->path : NULL;
  return filter_wants_file(each->pass_filter, job_links(job) ? output : job->command.inputs[0]);
}

static bool is_hindered(const subscription *each, const rule *by, const struct job *job,
                        const encounter *where) {
  // What has run already can be hindered only by the rule that is about just that.
  if (task_leaves_out(each) != (by->hinders == task_leaves_out))
    return false;
  return (!where->subscription || each == where->subscription) && by->hinders(each) &&
         (!by->heeds_filter || passes_filter(each, job, where)) &&
         edit_records_match(where->records ?: "", each) == by->record;
}

static const subscription *first_hindered(const plugin *owner, const rule *by,
                                          const struct job *job, const encounter *where) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (each->plugin == owner && is_hindered(each, by, job, where))
        return each;
  return NULL;
}

static void release_told(void *told) {
  g_hash_table_unref(*(GHashTable **)told);
}

// A pass may meet the same obstacle many times in a task.
static bool is_news(const rule *by, const plugin *owner, const encounter *where) {
  static const task_local_type type = {sizeof(GHashTable *), release_told};
  if (!current_task)
    return true;
  GHashTable **told = (GHashTable **)task_local(&type);
  if (!*told)
    *told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return g_hash_table_add(*told, g_strdup_printf("%td %zu %u %s", by - RULES, owner->index,
                                                 where->place.location, where->name));
}

static void tell(const rule *by, const subscription *hindered, const encounter *where) {
  g_autoptr(GString) message = g_string_new(by->message);
  bool names_plugin = g_string_replace(message, "{plugin}", hindered->plugin->descriptor.Id, 0);
  g_string_replace(message, "{phase}", phase_infos[hindered->phase].name, 0);
  g_string_replace(message, "{name}", where->name, 1);
  report_diagnostic(by->level, names_plugin ? NULL : hindered->plugin, 0, message->str,
                    &where->place, NULL);
}

static bool apply(const rule *by, const struct job *job, const encounter *where) {
  bool is_clear = true;
  for (size_t i = 0; i < plugin_count(); i++) {
    const plugin *owner = plugin_at(i);
    const subscription *hindered =
        where->plugin && where->plugin != owner ? NULL : first_hindered(owner, by, job, where);
    if (hindered && is_news(by, owner, where))
      tell(by, hindered, where);
    is_clear &= !hindered;
  }
  return is_clear || by->level < SEVERITY_ERROR;
}

bool obstacle_meet(obstacle which, encounter where) {
  bool passed = true;
  for (size_t i = 0; passed && i < G_N_ELEMENTS(RULES); i++)
    passed = RULES[i].obstacle != which || apply(&RULES[i], job_current(), &where);
  return passed;
}

bool obstacle_close_call(scope *call, NevercStatus status, const char *refusal, obstacle which,
                         encounter where) {
  if (status == OK || last_error()->Status != status ||
      !strstr(last_error()->Message ?: "", refusal))
    return scope_close(call, status);
  while (transaction_current())
    transaction_rollback(transaction_current());
  return scope_close(call, OK) && obstacle_meet(which, where);
}

static bool check_command(const struct job *job, severity level) {
  bool passed = true;
  for (size_t i = 0; passed && i < G_N_ELEMENTS(RULES); i++) {
    const char *name = RULES[i].find && RULES[i].level == level ? RULES[i].find(job) : NULL;
    passed = !name || apply(&RULES[i], job, &(encounter){.name = name});
  }
  return passed;
}

bool obstacles_check_plan(const GPtrArray *jobs) {
  for (size_t i = 0; plugin_count() && i < jobs->len; i++)
    if (!check_command(jobs->pdata[i], SEVERITY_ERROR))
      return false;
  return true;
}

static bool any_subscription(subscription_test *test) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (test(each))
        return true;
  return false;
}

void job_on_assembly_read(const char *path, const char *text) {
  if (any_subscription(edits_assembly))
    obstacles_leave_out_applied(path, text, edits_assembly);
}

// Reading a pipe would leave nothing for an outside assembler, which no plugin edits in anyway.
static void read_assembly_records(const struct job *job) {
  const char *input = job->command.inputs[0];
  g_autofree char *text = NULL;
  if (input && any_subscription(edits_assembly) && g_file_test(input, G_FILE_TEST_IS_REGULAR) &&
      g_file_get_contents(input, &text, NULL, NULL))
    obstacles_leave_out_applied(input, text, edits_assembly);
}

static void leave_out_for_c(void) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (is_kept_to_c(each) || observes_nodes(each))
        task_leave_out(each);
}

void obstacles_check_job(const struct job *job) {
  if (is_outside_assembler(job))
    read_assembly_records(job);
  check_command(job, SEVERITY_WARNING);
  if (foreign_source(job))
    leave_out_for_c();
}

static const task_local_type has_bitcode_type = {sizeof(bool), NULL};

void obstacles_note_bitcode(void) {
  *(bool *)task_local(&has_bitcode_type) = true;
}

// What a partial link makes is linked again, and a linker that is asked about itself links nothing.
static bool makes_program(const struct job *job) {
  g_autoptr(GArray) options = linker_options(&job->engine);
  return job->has_product && !linker_find(options, "--relocatable") &&
         !linker_find(options, "--version") && !linker_find(options, "--help");
}

static void add_sources(const struct job *job, GPtrArray *sources) {
  for (size_t i = 0; i < job->producers->len; i++) {
    const struct job *producer = job->producers->pdata[i];
    g_ptr_array_add(sources, producer->command.inputs[0]);
    add_sources(producer, sources);
  }
}

bool obstacles_check_link(const struct job *job) {
  if (!phase_group_active(GROUP_LTO) || *(bool *)task_local(&has_bitcode_type) ||
      !makes_program(job))
    return true;
  g_autoptr(GPtrArray) sources = g_ptr_array_new();
  add_sources(job, sources);
  return obstacle_meet(OBSTACLE_NO_BITCODE,
                       (encounter){.name = current_task->name, .sources = sources});
}

bool obstacles_leave_out_applied(const char *input, const char *records,
                                 subscription_test *concerns) {
  bool found = false;
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase) {
      if (!edits(each) || !concerns(each) || edit_records_match(records, each) == RECORD_ABSENT)
        continue;
      obstacle_meet(OBSTACLE_EDITED_INPUT,
                    (encounter){.name = input, .records = records, .subscription = each});
      task_leave_out(each);
      found = true;
    }
  return found;
}
