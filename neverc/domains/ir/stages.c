// The middle end of a compile, from Clang's module to the IR that is written or lowered.
#include "domains/ir/stages.h"

#include "domains/ir/applied_edits.h"
#include "domains/ir/editors.h"
#include "domains/ir/firing.h"
#include "domains/ir/indirect_branches.h"
#include "domains/ir/instrumentability.h"
#include "domains/ir/linking.h"
#include "domains/ir/lto_marks.h"
#include "domains/ir/open_symbols.h"
#include "domains/ir/points.h"
#include "domains/ir/unit_defaults.h"
#include "domains/ir/unit_options.h"
#include "engine/lto.h"
#include "host/diagnostics.h"
#include "job/steps.h"
#include "slots/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>

typedef struct stage {
  ir_subject subject;
  ir_compile *compile;
} stage;

static thread_local bool is_in_lto_module;

void ir_set_in_lto_module(bool value) {
  is_in_lto_module = value;
}

bool lto_in_module(void) {
  return is_in_lto_module;
}

static const task_local_type awaits_lto_type = {sizeof(bool), NULL};

static bool *awaits_lto(void) {
  return task_local(&awaits_lto_type);
}

NevercStatus ir_pass_awaits_lto(scope_ref frame, bool *awaits) {
  const ir_subject *subject;
  TRY(frame_subject(frame, &ir_subject_type, &subject));
  *awaits = *awaits_lto();
  return OK;
}

static bool has_failed(void) {
  return current_task->failed || scope_halted();
}

bool ir_compile_wanted(void) {
  return current_task && (phase_group_active(GROUP_IR) || ir_pass_events_wanted() ||
                          ir_may_be_edited() || lto_edits_wanted() || ir_records_wanted());
}

static bool take_generated_module(phase_event *event) {
  stage *self = event->subject;
  LLVMModuleRef blank = self->subject.module;
  ir_hand_over(&self->subject);
  self->subject.module = self->compile->module;
  // An interceptor may still hold the blank module, and may have put something in it.
  return !self->subject.changes || ir_link_or_report(self->subject.module, LLVMCloneModule(blank));
}

LLVMModuleRef ir_compile_generate(ir_compile *compile) {
  *awaits_lto() = compile->prepares_for_lto && compile->writes_ir;
  if (!compile->from_source || !phase_active(PHASE_IR_GENERATE))
    return compile->module;
  LLVMModuleRef blank = engine_ir_blank_module(compile->module);
  stage self = {{.module = blank, .editable = true}, compile};
  ir_fire(&(phase_event){.phase = PHASE_IR_GENERATE, .subject = &self}, take_generated_module);
  if (self.subject.module != blank)
    LLVMDisposeModule(blank);
  return self.subject.module;
}

static bool run_pipeline(phase_event *event) {
  stage *self = event->subject;
  ir_hand_over(&self->subject);
  engine_ir_optimize(self->compile);
  return !has_failed();
}

static void optimize(ir_compile *compile) {
  if (!compile->optimizes && phase_has(PHASE_IR_INLINE_DECISION, ROLE_PROVIDER))
    report_diagnostic(SEVERITY_REMARK, NULL, 0,
                      "inlining advice is not asked for, because -O0 has no inliner", NULL, NULL);
  if (compile->optimizes)
    ir_prepare_for_late_edits(compile->module);
  stage self = {{.module = compile->module, .editable = true}, compile};
  phase_event event = {.phase = PHASE_IR_OPTIMIZE, .subject = &self};
  if (!ir_fire(&event, run_pipeline) || event.builtin_ran || compile->passes_disabled)
    return;
  ir_points_forget_claims();
  engine_ir_run_mandatory_passes(compile);
}

static bool verify(phase_event *event) {
  char *message = NULL;
  const ir_subject *subject = event->subject;
  bool valid = !LLVMVerifyModule(subject->module, LLVMReturnStatusAction, &message) ||
               report_error("the plugins left invalid IR: %s", g_strchomp(message));
  LLVMDisposeMessage(message);
  return valid;
}

static void verify_if_edited(LLVMModuleRef module) {
  if (!has_failed())
    ir_settle_unknown_signs(module);
  if (!has_failed() && (ir_was_edited() || phase_active(PHASE_IR_FINAL_VERIFY)))
    ir_fire(
        &(phase_event){.phase = PHASE_IR_FINAL_VERIFY, .subject = &(ir_subject){.module = module}},
        verify);
}

void ir_leave_middle_end(LLVMModuleRef module, bool runs_back_end) {
  if (runs_back_end)
    ir_point_fire_module(IR_POINT_PRE_CODEGEN, module);
  if (runs_back_end && !has_failed())
    ir_close_symbols(module);
  if (!has_failed() && ir_was_edited())
    ir_guard_indirect_branches(module);
  verify_if_edited(module);
}

static void leave_notes_for_link(LLVMModuleRef module) {
  ir_record_unit_options(module);
  ir_record_opt_outs(module);
  lto_add_marks(module);
}

static bool write_ir(phase_event *event) {
  stage *self = event->subject;
  ir_hand_over(&self->subject);
  bool notes = *awaits_lto() && (lto_edits_wanted() || ir_was_edited());
  if (notes)
    leave_notes_for_link(self->subject.module);
  engine_ir_write(self->compile, notes || ir_was_edited());
  return true;
}

// -save-temps, -fembed-bitcode and distributed ThinLTO share a module's way among several jobs, and
// only one of them optimises.
static bool is_optimizing_job(const ir_compile *compile) {
  if (compile->is_lto_backend)
    return false;
  return !compile->passes_disabled || (compile->from_source && !compile->saves_temporaries);
}

// The first passes still see what the programmer wrote, and keep what they add themselves.
static void begin_middle_end(const ir_compile *compile) {
  GPtrArray *doubtful =
      ir_may_be_edited() ? ir_doubtful_prototypes(compile->module, compile->from_source) : NULL;
  if (is_optimizing_job(compile)) {
    ir_points_fire_in_order();
    ir_point_fire_module(IR_POINT_PRE_OPT, compile->module);
  }
  if (doubtful)
    ir_doubt_prototypes(compile->module, doubtful);
}

static bool has_editors(void) {
  EACH_PHASE (phase)
    if (phase_has(phase, ROLE_EDITOR) && phase_is_in(phase, GROUP_IR_PASS))
      return true;
  return lto_edits_wanted();
}

void ir_compile_run(ir_compile *compile) {
  ir_read_records(compile);
  if (compile->runs_back_end || *awaits_lto())
    lto_remove_marks(compile->module);
  if (compile->from_source || is_optimizing_job(compile))
    begin_middle_end(compile);
  if (is_optimizing_job(compile)) {
    optimize(compile);
    ir_point_fire_module(IR_POINT_POST_OPT, compile->module);
  } else {
    if (has_editors())
      ir_record_opt_outs(compile->module);
    engine_ir_optimize(compile);
  }
  ir_leave_middle_end(compile->module, compile->runs_back_end);
  if (compile->writes_ir)
    ir_write_records(compile->module, compile->from_source);
  if (compile->writes_ir && !has_failed())
    ir_fire(&(phase_event){.phase = PHASE_IR_WRITE,
                           .subject = &(stage){{.module = compile->module}, compile}},
            write_ir);
  if (has_failed())
    engine_ir_discard(compile);
}

bool ir_compile_finishes_copy(void) {
  return phase_has(PHASE_IR_PASS_POST_OPT, ROLE_EDITOR) || lto_edits_wanted() || ir_was_edited();
}

bool ir_compile_finish_copy(LLVMModuleRef copy) {
  bool awaited = *awaits_lto();
  *awaits_lto() = true;
  ir_fire_module(PHASE_IR_PASS_POST_OPT, copy);
  *awaits_lto() = awaited;
  verify_if_edited(copy);
  ir_write_records(copy, !job_reads_ir(job_current()));
  if (lto_edits_wanted() || ir_was_edited())
    leave_notes_for_link(copy);
  return !has_failed();
}
