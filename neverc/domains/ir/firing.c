#include "domains/ir/firing.h"

#include "domains/ir/analysis_cache.h"
#include "domains/ir/applied_edits.h"
#include "domains/ir/editors.h"
#include "domains/ir/open_symbols.h"
#include "domains/ir/specialisation.h"
#include "domains/ir/values.h"
#include "domains/ir/withdrawal.h"

#include <llvm-c/Core.h>

static const task_local_type edited_type = {sizeof(bool), NULL};

bool ir_was_edited(void) {
  return *(bool *)task_local(&edited_type);
}

static NevercHandle subject_handle(const phase_event *event, bool output) {
  const ir_subject *subject = event->subject;
  if (output && current_scope->when == NEVERC_WHEN_BEFORE)
    return NEVERC_NO_HANDLE;
  if (subject->function)
    return NEVERC_ANY(seal_ir_operand(subject->function));
  return NEVERC_ANY(seal_ir_module(subject->module));
}

void ir_hand_over(const ir_subject *subject) {
  if (subject->changes) {
    *(bool *)task_local(&edited_type) = true;
    if (!subject->defers_appendices)
      ir_merge_appendices(subject->module);
    ir_withdraw_promises(subject);
  }
  if (!subject->function)
    ir_doubt_unoptimised();
  ir_analyses_clear();
}

bool ir_fire_keeping_analyses(phase_event *event, bool (*builtin)(phase_event *event)) {
  event->type = &ir_subject_type;
  event->handle = subject_handle;
  ir_analyses_hold(1);
  bool succeeded = phase_run(event, builtin);
  ir_analyses_hold(-1);
  return succeeded;
}

bool ir_fire(phase_event *event, bool (*builtin)(phase_event *event)) {
  bool succeeded = ir_fire_keeping_analyses(event, builtin);
  ir_hand_over(event->subject);
  return succeeded;
}

bool ir_fire_module(phase_id phase, LLVMModuleRef module) {
  ir_subject subject = {.module = module, .editable = true};
  if (!phase_active(phase))
    return false;
  ir_doubt_unoptimised();
  ir_release_open_symbols(module);
  ir_fire(&(phase_event){.phase = phase, .subject = &subject}, NULL);
  if (subject.changes && ir_may_be_edited_late())
    ir_survey_symbols(module);
  ir_hold_open_symbols(module);
  return subject.changes != 0;
}

NevercStatus ir_frame_subject(const scope *frame, phase_id phase, void *subject_out) {
  TRY(require_phase(phase));
  return frame_subject(frame, &ir_subject_type, subject_out);
}

NevercStatus ir_check_rewrite(LLVMModuleRef module, LLVMValueRef function) {
  ir_subject *subject;
  TRY(frame_subject(current_scope, &ir_subject_type, &subject));
  const char *phase = phase_infos[current_scope->event->phase].name;
  if (!subject->editable || subject->module != module)
    return fail(NEVERC_STATUS_INVALID_STATE, "this module cannot be changed at %s", phase);
  if (subject->loop)
    return fail(NEVERC_STATUS_INVALID_STATE, "control flow cannot be changed at %s", phase);
  if (subject->function && subject->function != function)
    return fail(NEVERC_STATUS_INVALID_STATE, "only the function '%s' can be changed at %s",
                ir_name(subject->function), phase);
  return OK;
}

NevercStatus ir_begin_rewrite(LLVMModuleRef module, LLVMValueRef function) {
  TRY(ir_check_rewrite(module, function));
  TRY(scope_renew());
  ir_subject *subject = current_scope->event->subject;
  ir_hand_over(subject);
  subject->changes |= IR_CHANGED_INSTRUCTIONS | IR_CHANGED_CONTROL_FLOW | IR_CHANGED_MODULE;
  ir_note_editor();
  return OK;
}
