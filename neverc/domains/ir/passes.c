// IR_PASS: passes are editors that call the plugin once for each unit of their kind.
#include "domains/ir/passes.h"

#include "domains/ir/analysis_cache.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/linking.h"
#include "domains/ir/values.h"
#include "engine/ir_pipeline.h"
#include "host/pass_filter.h"
#include "job/obstacles.h"
#include "slots/ir.h"

#include <llvm-c/Core.h>

typedef struct pass_call {
  const subscription *pass;
  phase_event *event;
} pass_call;

// What the running callback was called for. It is forgotten once LLVM may have deleted it.
typedef struct visited {
  LLVMValueRef function, header;
} visited;

static const scope_local_type visited_type = {sizeof(visited), NULL};

#define CALLBACK_OF(pass, Descriptor) ((typeof(((Descriptor *)NULL)->Callback))(pass)->callback)

static bool run_module_pass(const subscription *pass, phase_event *event) {
  const ir_subject *subject = event->subject;
  if (!filter_wants_task(pass->pass_filter))
    return true;
  scope call;
  return scope_open(&call, pass, event) &&
         scope_close(&call,
                     CALLBACK_OF(pass, NevercIRModulePassDescriptor)(
                         pass->user_data, seal_scope(&call), seal_ir_module(subject->module)));
}

static bool is_visited(const pass_call *self, LLVMValueRef function) {
  return !ir_is_helper(function) &&
         filter_wants_function(self->pass->pass_filter, ir_name(function));
}

// A pass that does not expect naked functions is right for all others, so the compile goes on.
static bool close_function_pass(scope *call, const subscription *pass, LLVMValueRef function,
                                NevercStatus status) {
  if (status == OK || scope_is_erased(function) || !ir_is_naked(function))
    return scope_close(call, status);
  g_autofree char *name = g_strdup(ir_name(function));
  return obstacle_close_call(call, status, IR_NAKED_REFUSAL, OBSTACLE_NAKED_FUNCTION,
                             (encounter){.name = name, .subscription = pass, .place.symbol = name});
}

// Calls a loop pass if there is a header, and else a function pass.
static bool call_pass(const pass_call *self, LLVMValueRef function, LLVMValueRef header) {
  const subscription *pass = self->pass;
  if (!is_visited(self, function))
    return true;
  scope call;
  if (!scope_open(&call, pass, self->event))
    return false;
  *(visited *)scope_local(&visited_type) = (visited){function, header};
  NevercFrame frame = seal_scope(&call);
  call.given = NEVERC_ANY(seal_ir_operand(header ?: function));
  if (header)
    return scope_close(&call, CALLBACK_OF(pass, NevercIRLoopPassDescriptor)(pass->user_data, frame,
                                                                            seal_ir_loop(header)));
  return close_function_pass(&call, pass, function,
                             CALLBACK_OF(pass, NevercIRFunctionPassDescriptor)(
                                 pass->user_data, frame, seal_ir_operand(function)));
}

static bool visit_function(LLVMValueRef function, void *call) {
  return call_pass(call, function, NULL);
}

// A callback may dissolve the loops that are still to come, or delete their function.
static bool visit_loops(LLVMValueRef function, void *call) {
  if (!is_visited(call, function))
    return true;
  g_autoptr(GPtrArray) headers = ir_loop_headers(function);
  ir_analyses *witness = engine_analyses_new(function);
  bool succeeded = true;
  for (guint i = headers->len; succeeded && i-- > 0;)
    if (engine_analyses_function(witness) && ir_is_loop_header(function, headers->pdata[i]))
      succeeded = call_pass(call, function, headers->pdata[i]);
  engine_analyses_free(witness);
  return succeeded;
}

static bool each_function(pass_call call, bool (*visit)(LLVMValueRef function, void *call)) {
  const ir_subject *subject = call.event->subject;
  return subject->function ? visit(subject->function, &call)
                           : engine_ir_each_definition(subject->module, visit, &call);
}

static bool run_function_pass(const subscription *pass, phase_event *event) {
  return each_function((pass_call){pass, event}, visit_function);
}

static bool run_loop_pass(const subscription *pass, phase_event *event) {
  ir_subject *subject = event->subject;
  pass_call call = {pass, event};
  if (subject->loop)
    return call_pass(&call, subject->function, subject->loop);
  subject->visits_loops = true;
  bool succeeded = each_function(call, visit_loops);
  subject->visits_loops = false;
  return succeeded;
}

static NevercStatus subscribe_pass(const char *name, subscription pass, NevercStringList only) {
  phase_id phase;
  TRY(phase_find(name, &phase));
  if (!phase_is_in(phase, GROUP_IR_PASS | GROUP_LTO))
    return bad_argument("Phase", "an ir.pass.* or lto.* phase", "%s", phase_infos[phase].name);
  pass.role = ROLE_EDITOR;
  return subscribe_with_pass_filter(phase, pass, only);
}

#define SUBSCRIBE_PASS(descriptor, ...)                                                            \
  subscribe_pass((descriptor)->Phase,                                                              \
                 (subscription){__VA_ARGS__, .callback = (void (*)(void))(descriptor)->Callback,   \
                                .user_data = (descriptor)->UserData},                              \
                 (descriptor)->Only)

NevercStatus ir_subscribe_module_pass(const NevercIRModulePassDescriptor *pass,
                                      bool needs_whole_program) {
  return SUBSCRIBE_PASS(pass, .run = run_module_pass, .filters_files = true,
                        .needs_whole_program = needs_whole_program);
}

NevercStatus ir_pass_register_module_pass(scope_ref, const NevercIRModulePassDescriptor *pass) {
  return ir_subscribe_module_pass(pass, false);
}

NevercStatus ir_pass_register_function_pass(scope_ref, const NevercIRFunctionPassDescriptor *pass) {
  return SUBSCRIBE_PASS(pass, .run = run_function_pass);
}

NevercStatus ir_pass_register_loop_pass(scope_ref, const NevercIRLoopPassDescriptor *pass) {
  return SUBSCRIBE_PASS(pass, .run = run_loop_pass);
}

NevercStatus ir_pass_get_module(scope_ref frame, ir_module_ref *module) {
  const ir_subject *subject;
  TRY(frame_subject(frame, &ir_subject_type, &subject));
  *module = subject->module;
  return OK;
}

NevercStatus ir_pass_get_function(scope_ref frame, ir_operand_ref *function) {
  const ir_subject *subject;
  TRY(frame_subject(frame, &ir_subject_type, &subject));
  const visited *unit = scope_local(&visited_type);
  *function = subject->function ? subject->function : unit->function;
  return OK;
}

NevercStatus ir_pass_get_loop(scope_ref frame, ir_loop_ref *loop) {
  const ir_subject *subject;
  TRY(frame_subject(frame, &ir_subject_type, &subject));
  const visited *unit = scope_local(&visited_type);
  *loop = unit->header ? unit->header : subject->loop;
  return OK;
}
