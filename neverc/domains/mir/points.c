// Where in LLVM's pipeline each per-function phase fires, and the MIR_PASS table.
#include "domains/mc/machine.h"
#include "domains/mir/backend.h"
#include "domains/mir/journal.h"
#include "domains/mir/liveness.h"
#include "domains/mir/protected_code.h"
#include "domains/target/conventions.h"
#include "engine/emission.h"
#include "host/diagnostics.h"
#include "host/pass_filter.h"
#include "slots/mir.h"

const subject_type mir_subject_type = {"a machine function"};

// Stands for the target's own pass that writes the instructions out.
static const char printer[] = "asm-printer";

// In pipeline order, each with the passes that it stands before or after. Where those do not run,
// as the scheduler does not at -O0, a point is placed with the next one.
static const struct {
  phase_id phase;
  const char *before[5], *after[3];
  // Whether later passes need no analysis that a barrier there would lose.
  bool allows_barrier;
} points[] = {
    {PHASE_MIR_PASS_POST_ISEL, .after = {"finalize-isel"}, .allows_barrier = true},
    {PHASE_MIR_PASS_PRE_SCHEDULER, .before = {"machine-scheduler"}},
    {PHASE_MIR_PASS_POST_SCHEDULER, .after = {"machine-scheduler"}},
    {PHASE_MIR_PASS_PRE_REGALLOC, .before = {"greedy", "regallocfast", "regallocbasic"}},
    {PHASE_MIR_PASS_POST_REGALLOC, .after = {"virtregrewriter", "regallocfast"}},
    {PHASE_MIR_PASS_POST_PROLOG_EPILOG, .after = {"prologepilog"}, .allows_barrier = true},
    // WebAssembly leaves that pass out, and starts to turn registers into stack operands there.
    {PHASE_MIR_PASS_PREEMIT, .before = {"wasm-nullify-dbg-value-lists"},
     .after = {"patchable-function"}, .allows_barrier = true},
    {PHASE_MIR_PASS_FINAL, .before = {printer}, .allows_barrier = true},
};

static NevercHandle seal_subject(const phase_event *event, bool output) {
  const mir_subject *subject = event->subject;
  if (event->phase == PHASE_CODEGEN_IR_TO_MIR && !output)
    return NEVERC_ANY(seal_ir_operand(engine_machine_describe_function(subject->function).source));
  if (event->phase == PHASE_CODEGEN_MIR_TO_MC && output)
    return NEVERC_NO_HANDLE;
  return NEVERC_ANY(seal_machine_function(subject->function));
}

phase_event backend_function_event(phase_id phase, mir_subject *subject) {
  return (phase_event){phase, &mir_subject_type, subject, mir_function_name(subject->function),
                       .handle = seal_subject};
}

static bool verify_with_analyses(phase_event *event) {
  const mir_subject *subject = event->subject;
  g_autofree char *report =
      subject->was_invalid ? NULL : engine_machine_verify(subject->pass, subject->function);
  return !report || mir_judge_report(report, NULL) == OK ||
         report_error("'%s' after a plugin's edits: %s", event->label, last_error()->Message);
}

typedef struct hook_call {
  const backend_hook *hook;
  mir_subject *subject;
} hook_call;

static void call_hook(void *data) {
  const hook_call *self = data;
  machine_set_function(engine_machine_describe_function(self->subject->function).source);
  self->hook->run(self->hook, self->subject);
  if (self->subject->edited && phase_active(PHASE_MIR_FINAL_VERIFY)) {
    phase_event event = backend_function_event(PHASE_MIR_FINAL_VERIFY, self->subject);
    phase_run(&event, verify_with_analyses);
  }
  machine_set_function(NULL);
}

bool backend_run_hook(backend_hook *hook, machine_pass *pass, machine_function *function) {
  mir_subject subject = {hook->owner, hook->owner->tables, pass, .function = function};
  hook_call call = {hook, &subject};
  if (hook->owner->part)
    hook->owner->part->call(call_hook, &call);
  else
    call_hook(&call);
  g_clear_pointer(&subject.printer, engine_machine_printer_free);
  g_clear_pointer(&subject.flow, engine_machine_flow_free);
  g_clear_pointer(&subject.liveness, mir_liveness_free);
  return subject.edited;
}

static void fire_point(const backend_hook *hook, mir_subject *subject) {
  if (hook->phase == PHASE_MIR_PASS_POST_LEGALIZE &&
      engine_machine_describe_function(subject->function).selection_failed)
    return;
  subject->cannot_grow = hook->phase == PHASE_MIR_PASS_FINAL &&
                         architecture_of(subject->tables)->instructions->has_fixed_ranges;
  phase_event event = backend_function_event(hook->phase, subject);
  phase_run(&event, NULL);
}

static void fire_before(const backend_hook *hook, mir_subject *subject) {
  phase_event event = backend_function_event(hook->phase, subject);
  phase_before(&event);
}

static void fire_after(const backend_hook *hook, mir_subject *subject) {
  phase_event event = backend_function_event(hook->phase, subject);
  phase_after(&event);
}

// If a function is named, it leaves out the passes whose `only` excludes that.
static void warn_of_passes(phase_id phase, const char *function, const char *reason) {
  EACH_SUBSCRIPTION (each, phase) {
    if (each->role != ROLE_EDITOR ||
        (function && !filter_wants_function(each->pass_filter, function)))
      continue;
    g_autofree char *message = g_strdup_printf("the machine pass at %s cannot be applied: %s",
                                               phase_infos[phase].name, reason);
    report_diagnostic(SEVERITY_WARNING, each->plugin, 0, message,
                      &(source_place){.symbol = function}, NULL);
  }
}

// When GlobalISel gives up on a function, the other selector starts again from the IR.
static void warn_of_fallback(const backend_hook *hook, mir_subject *subject) {
  if (!engine_machine_describe_function(subject->function).selection_failed)
    return;
  const char *name = mir_function_name(subject->function);
  g_autofree char *reason = g_strdup_printf("GlobalISel cannot compile '%s'", name);
  warn_of_passes(hook->phase, name, reason);
}

void backend_report_missing_points(const backend *self) {
  if (!self->has_legalizer)
    warn_of_passes(PHASE_MIR_PASS_POST_LEGALIZE, NULL,
                   "GlobalISel does not run for this target and optimisation level");
  for (size_t i = self->points_passed; i < G_N_ELEMENTS(points); i++)
    warn_of_passes(points[i].phase, NULL, "the back end stops before that point");
}

void backend_add_hook(backend *self, backend_hook hook) {
  hook.owner = self;
  backend_hook *kept = g_memdup2(&hook, sizeof hook);
  g_ptr_array_add(self->hooks, kept);
  engine_codegen_add_hook(self->pipeline, kept);
}

static void add_if_active(backend *self, phase_id phase, typeof(fire_point) *run) {
  if (phase_active(phase))
    backend_add_hook(self, (backend_hook){run, .phase = phase});
}

static bool has_active_point(size_t from, size_t to) {
  for (size_t i = from; i < to; i++)
    if (phase_active(points[i].phase))
      return true;
  return false;
}

// Parts take turns at their callbacks. Barriers as near to those as can be keep the rest of a
// part's work out of its turn.
static bool begins_turn(size_t point) {
  size_t next = point + 1;
  while (next < G_N_ELEMENTS(points) && !points[next].allows_barrier)
    next++;
  return !has_active_point(0, point) && has_active_point(point, next);
}

static void place_point(backend *self, size_t point) {
  bool takes_barrier = self->part && points[point].allows_barrier;
  if (takes_barrier && begins_turn(point))
    engine_codegen_add_barrier(self->pipeline, false);
  add_if_active(self, points[point].phase, fire_point);
  if (takes_barrier && !self->has_ended_turn &&
      !has_active_point(point + 1, G_N_ELEMENTS(points))) {
    self->has_ended_turn = true;
    engine_codegen_add_barrier(self->pipeline, true);
  }
}

static void place_points(backend *self, const char *name, bool is_after) {
  for (size_t i = self->points_passed; i < G_N_ELEMENTS(points); i++)
    if (g_strv_contains(is_after ? points[i].after : points[i].before, name))
      while (self->points_passed <= i)
        place_point(self, self->points_passed++);
}

void backend_before_pass(backend *self, const char *name) {
  const back_end_description *target = architecture_of(self->tables)->back_end;
  bool is_printer = g_str_equal(name, target->printer);
  g_ptr_array_add(self->pass_names, (char *)name);
  if (!self->is_selecting && g_strv_contains(NAMES("irtranslator", target->selector), name)) {
    self->is_selecting = true;
    add_if_active(self, PHASE_CODEGEN_IR_TO_MIR, fire_before);
  }
  place_points(self, is_printer ? printer : name, false);
  if (self->points_passed)
    replacements_before_pass(self, name, points[self->points_passed - 1].phase);
  if (is_printer)
    add_if_active(self, PHASE_CODEGEN_MIR_TO_MC, fire_before);
  if (is_printer && emission_may_grow())
    backend_add_hook(self, (backend_hook){.run = mir_announce_function});
}

void backend_after_pass(backend *self, const char *name) {
  replacements_after_pass(self, name);
  if (g_str_equal(name, "legalizer")) {
    self->has_legalizer = true;
    add_if_active(self, PHASE_MIR_PASS_POST_LEGALIZE, fire_point);
  } else if (g_str_equal(name, "instruction-select")) {
    add_if_active(self, PHASE_MIR_PASS_POST_LEGALIZE, warn_of_fallback);
  } else if (g_str_equal(name, "finalize-isel")) {
    if (conventions_in_use())
      backend_add_hook(self, (backend_hook){.run = move_argument_registers});
    add_if_active(self, PHASE_CODEGEN_IR_TO_MIR, fire_after);
  } else if (g_str_equal(name, architecture_of(self->tables)->back_end->printer)) {
    if (emission_may_grow())
      backend_add_hook(self, (backend_hook){.run = mir_announce_function_end});
    add_if_active(self, PHASE_CODEGEN_MIR_TO_MC, fire_after);
  }
  bool ends_early_round =
      g_strv_contains(NAMES("virtregrewriter", "regallocfast"), name) &&
      self->allocations_passed++ < architecture_of(self->tables)->back_end->earlier_allocations;
  if (!ends_early_round)
    place_points(self, name, true);
}

bool mir_call_with_function(const subscription *callee, phase_event *event) {
  const mir_subject *subject = event->subject;
  if (!filter_wants_function(callee->pass_filter, event->label))
    return true;
  scope call;
  if (!scope_open(&call, callee, event))
    return false;
  NevercMachineCallback callback = (NevercMachineCallback)callee->callback;
  return scope_close(&call, callback(callee->user_data, seal_scope(&call),
                                     seal_machine_function(subject->function)));
}

NevercStatus mir_pass_register(scope_ref, const NevercMachinePassDescriptor *pass) {
  phase_id phase = 0;
  TRY(phase_find(pass->Phase, &phase));
  if (!phase_is_in(phase, GROUP_MIR_PASS))
    return bad_argument("phase", "one of the mir.pass phases", "%s", pass->Phase);
  subscription model = {ROLE_EDITOR, .run = mir_call_with_function,
                        .callback = (void (*)(void))pass->Callback, .user_data = pass->UserData};
  return subscribe_with_pass_filter(phase, model, pass->Only);
}

NevercStatus mir_pass_get_function(scope_ref frame, machine_function_ref *function) {
  mir_subject *subject = NULL;
  TRY(frame_subject(frame, &mir_subject_type, (void *)&subject));
  *function = subject->function;
  return OK;
}
