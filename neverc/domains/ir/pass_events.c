// ir.run_pass, and the passes that plugins have asked to skip.
#include "domains/ir/coroutine.h"
#include "domains/ir/firing.h"
#include "domains/ir/pass_names.h"
#include "domains/ir/values.h"
#include "engine/ir_pipeline.h"
#include "host/diagnostics.h"

#include <llvm-c/Core.h>

typedef struct pass_run {
  ir_subject subject;
  const char *name;
  bool optional, runs, changed;
  // Null if no plugin is told of the pass.
  coroutine *phase;
  struct pass_run *outer;
} pass_run;

typedef struct pass_state {
  pass_run *innermost;
  // A set of skip_key.
  GHashTable *skipped;
} pass_state;

static void release_state(void *state) {
  g_clear_pointer(&((pass_state *)state)->skipped, g_hash_table_unref);
}

static const task_local_type state_type = {sizeof(pass_state), release_state};

static char *skip_key(const char *pass, const char *function) {
  return g_strconcat(pass, " ", function, NULL);
}

static bool is_listed(GHashTable *skipped, const char *pass, const char *function) {
  g_autofree char *key = skip_key(pass, function);
  return g_hash_table_contains(skipped, key);
}

static bool is_skipped(const pass_state *state, const pass_run *pass) {
  if (scope_halted())
    return true;
  LLVMValueRef function = pass->subject.function;
  return state->skipped && (is_listed(state->skipped, pass->name, NULL) ||
                            (function && is_listed(state->skipped, pass->name, ir_name(function))));
}

bool ir_pass_events_wanted(void) {
  return phase_active(PHASE_IR_RUN_PASS) || scope_halted() ||
         ((pass_state *)task_local(&state_type))->skipped;
}

static bool let_pass_run(phase_event *event) {
  pass_run *pass = event->subject;
  ir_hand_over(&pass->subject);
  pass->runs = true;
  coroutine_pause();
  return !scope_halted();
}

static void fire_pass(void *data) {
  pass_run *pass = data;
  phase_event event = {.phase = PHASE_IR_RUN_PASS, .subject = pass, .label = pass->name};
  if (ir_fire(&event, let_pass_run) && !pass->runs && !pass->optional)
    report_error("a plugin skipped the pass '%s', which is not optional", pass->name);
}

bool ir_pass_begin(const char *name, LLVMModuleRef module, LLVMValueRef function, bool optional) {
  pass_state *state = task_local(&state_type);
  pass_run *pass = g_new(pass_run, 1);
  *pass = (pass_run){.subject = {.module = module, .function = function},
                     .name = name,
                     .optional = optional && ir_is_optimization(name),
                     .outer = state->innermost};
  state->innermost = pass;
  if (pass->optional && is_skipped(state, pass))
    return false;
  if (!phase_wants(PHASE_IR_RUN_PASS, name))
    return true;
  pass->phase = coroutine_start(fire_pass, pass);
  return pass->runs || !pass->optional;
}

void ir_pass_end(bool changed) {
  pass_state *state = task_local(&state_type);
  pass_run *pass = state->innermost;
  pass->changed = changed;
  if (pass->phase)
    coroutine_finish(pass->phase);
  state->innermost = pass->outer;
  g_free(pass);
}

NevercStatus ir_optimization_skip_passes(scope_ref, string_list names, const char *function) {
  if (!current_task)
    return fail(NEVERC_STATUS_INVALID_STATE, "passes are skipped for a task, and none is running");
  for (size_t i = 0; i < names.count; i++)
    TRY(ir_check_optimization(names.items[i]));
  pass_state *state = task_local(&state_type);
  if (!state->skipped)
    state->skipped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; i < names.count; i++)
    g_hash_table_add(state->skipped, skip_key(names.items[i], function));
  return OK;
}

NevercStatus ir_optimization_get_pass_name(scope_ref frame, NevercName *name) {
  const pass_run *pass;
  TRY(ir_frame_subject(frame, PHASE_IR_RUN_PASS, &pass));
  *name = pass->name;
  return OK;
}

NevercStatus ir_optimization_is_pass_optional(scope_ref frame, bool *optional) {
  const pass_run *pass;
  TRY(ir_frame_subject(frame, PHASE_IR_RUN_PASS, &pass));
  *optional = pass->optional;
  return OK;
}

NevercStatus ir_optimization_has_pass_changed(scope_ref frame, bool *changed) {
  const pass_run *pass;
  TRY(ir_frame_subject(frame, PHASE_IR_RUN_PASS, &pass));
  *changed = pass->changed;
  return OK;
}
