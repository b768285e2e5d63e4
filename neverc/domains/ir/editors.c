#include "domains/ir/editors.h"

#include "host/scope.h"
#include "slots/ir.h"

// Both are set before any task begins.
static GSList *keeping_behaviour;
static bool wants_open_symbols;

NevercStatus ir_pass_declare_behaviour_kept(scope_ref context) {
  TRY(scope_require_declaration());
  keeping_behaviour = g_slist_prepend(keeping_behaviour, context->plugin);
  return OK;
}

NevercStatus ir_pass_keep_symbols_open(scope_ref) {
  TRY(scope_require_declaration());
  wants_open_symbols = true;
  return OK;
}

bool ir_keeps_behaviour(const plugin *editor) {
  return g_slist_find(keeping_behaviour, editor);
}

bool ir_wants_open_symbols(void) {
  return wants_open_symbols;
}

static bool has_editor_where(bool (*is_meant)(phase_id phase)) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (each->role == ROLE_EDITOR && is_meant(phase) && !ir_keeps_behaviour(each->plugin))
        return true;
  return false;
}

static bool has_passes(phase_id phase) {
  return phase_is_in(phase, GROUP_IR_PASS | GROUP_LTO);
}

static bool has_code(phase_id phase) {
  return has_passes(phase) || phase_is_in(phase, GROUP_SEMA);
}

static bool is_late(phase_id phase) {
  return has_passes(phase) && phase != PHASE_IR_PASS_PRE_OPT &&
         phase != PHASE_IR_PASS_PIPELINE_START;
}

static bool is_in_link(phase_id phase) {
  return has_passes(phase) && phase_infos[phase].in_lto != IN_LTO_NEVER;
}

static bool has_machine_passes(phase_id phase) {
  return phase_is_in(phase, GROUP_MIR_PASS);
}

bool ir_may_be_edited(void) {
  return has_editor_where(has_code);
}

bool ir_may_be_edited_late(void) {
  return has_editor_where(is_late);
}

bool ir_may_be_edited_in_link(void) {
  return has_editor_where(is_in_link);
}

bool ir_may_be_edited_as_machine_code(void) {
  return has_editor_where(has_machine_passes);
}
