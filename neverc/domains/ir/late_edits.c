// Refusing an edit that needs what LLVM has already optimised away.
//
// An edit may always do again what the old code did: pass an argument that was passed, or store a
// value that was stored. Arithmetic that takes the place of other arithmetic counts as its equal.

#include "domains/ir/addresses.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/editors.h"
#include "domains/ir/linking.h"
#include "domains/ir/specialisation.h"
#include "domains/ir/steps.h"
#include "engine/ir_promises.h"
#include "host/scope.h"
#include "host/symbol_names.h"

typedef struct inquiry {
  const ir_changes *changes;
  // What the old code passed and stored, as a set of precedent_key, and the symbols whose remaining
  // uses are in it.
  GHashTable *precedents, *collected;
  // The variables that have lost a use, and those whose uses or loaded values the plugin has
  // redone.
  GHashTable *abandoned, *reworked;
  // The tables that have both new contents and new code.
  GHashTable *remade;
} inquiry;

static NevercStatus refuse(const char *deed, LLVMValueRef symbol) {
  g_autofree char *name = symbol_demangled(ir_name(symbol));
  return fail(NEVERC_STATUS_VERIFICATION_FAILED,
              "the edits %s '%s', which LLVM has already optimised for the uses that it saw; make "
              "them at ir.pass.pre_opt, or `keep` '%s' there, or call `keep_symbols_open` when "
              "registering",
              deed, name, ir_name(symbol));
}

static bool is_call(LLVMValueRef value) {
  return ir_operand_classify(value) == KIND_IR_CALL;
}

static LLVMValueRef variable_at(LLVMValueRef address) {
  return ir_is_pointer(address) && !scope_is_erased(address)
             ? LLVMIsAGlobalVariable(engine_ir_base_object(address))
             : NULL;
}

// `place` is a variable, or the assumption about a parameter, so that clones share precedents.
static char *precedent_key(const void *place, unsigned index, LLVMValueRef value) {
  return g_strdup_printf("%p %u %p", place, index, (void *)value);
}

static void add_precedents(inquiry *self, const ir_changed *old) {
  if (LLVMIsAStoreInst(old->value) && variable_at(ir_old_operand(old, 1)))
    g_hash_table_add(self->precedents,
                     precedent_key(variable_at(ir_old_operand(old, 1)), 0, ir_old_operand(old, 0)));
  unsigned count = is_call(old->value) ? ir_operand_count(old->value) : 0;
  LLVMValueRef callee = count ? LLVMIsAFunction(ir_old_operand(old, count - 1)) : NULL;
  for (unsigned i = 0; callee && i < count - 1; i++) {
    const char *assumption =
        scope_is_erased(callee) ? NULL : ir_parameter_assumption(self->changes, callee, i);
    if (assumption)
      g_hash_table_add(self->precedents, precedent_key(assumption, i, ir_old_operand(old, i)));
  }
}

static bool has_precedent(inquiry *self, LLVMValueRef symbol, const void *place, unsigned index,
                          LLVMValueRef value) {
  g_autofree char *key = precedent_key(place, index, value);
  if (!g_hash_table_contains(self->precedents, key) && g_hash_table_add(self->collected, symbol))
    ir_each_use (use, symbol)
      if (!ir_history_of(self->changes, LLVMGetUser(use)))
        add_precedents(self, &(ir_changed){.value = LLVMGetUser(use)});
  return g_hash_table_contains(self->precedents, key);
}

static void study_old_code(inquiry *self, const ir_changed *changed) {
  if (changed->history & IR_IS_NEW || !changed->old_operands)
    return;
  add_precedents(self, changed);
  for (unsigned i = 0; i < changed->old_count; i++) {
    LLVMValueRef old = changed->old_operands[i];
    if (variable_at(old))
      g_hash_table_add(self->abandoned, variable_at(old));
    if (LLVMIsALoadInst(old) && old != LLVMGetOperand(changed->value, i) &&
        variable_at(LLVMGetOperand(old, 0)))
      g_hash_table_add(self->reworked, variable_at(LLVMGetOperand(old, 0)));
  }
}

static void study_new_code(inquiry *self, const ir_changed *changed) {
  bool is_code = engine_ir_opcode(changed->value) && !scope_is_erased(changed->value);
  for (unsigned i = 0; is_code && i < ir_operand_count(changed->value); i++) {
    LLVMValueRef variable = variable_at(LLVMGetOperand(changed->value, i));
    if (variable && ir_is_new_use(changed, i))
      g_hash_table_add(self->reworked, variable);
  }
}

static bool is_computed_from_operands(LLVMValueRef value) {
  ir_opcode opcode = engine_ir_opcode(value);
  return opcode && opcode != IR_Load && opcode != IR_Alloca && !is_call(value);
}

// Whether the operand was chosen for this place: not copied with its user, nor merely rewritten.
static bool is_chosen(const inquiry *self, const ir_changed *changed, unsigned index) {
  LLVMValueRef value = LLVMGetOperand(changed->value, index);
  if (changed->history & IR_WAS_BUILT)
    return true;
  if (ir_old_operand(changed, index) == value ||
      (engine_ir_opcode(value) && ir_history_of(self->changes, value) & IR_WAS_COPIED))
    return false;
  LLVMValueRef old = ir_old_operand(changed, index);
  bool is_rewritten = old && scope_is_erased(old) && is_computed_from_operands(old) &&
                      is_computed_from_operands(value);
  return changed->history & IR_WAS_SET || !is_rewritten;
}

static bool is_passable(inquiry *self, LLVMValueRef callee, const char *assumption, unsigned index,
                        LLVMValueRef value, int depth);

// A new function can pass on its parameter, if its own callers pass nothing worse.
static bool is_forwarded(inquiry *self, LLVMValueRef callee, const char *assumption, unsigned index,
                         LLVMValueRef parameter, int depth) {
  enum { DEPTH_LIMIT = 4 };
  LLVMValueRef wrapper = LLVMIsAArgument(parameter) ? ir_function_of(parameter) : NULL;
  if (!wrapper || depth > DEPTH_LIMIT || !ir_is_local(wrapper) ||
      !(ir_history_of(self->changes, wrapper) & IR_IS_NEW))
    return false;
  ir_each_use (use, wrapper) {
    LLVMValueRef call = LLVMGetUser(use);
    if (ir_direct_callee(call) != wrapper || ir_value_type(call) != ir_value_type(wrapper) ||
        !is_passable(self, callee, assumption, index,
                     LLVMGetOperand(call, ir_parameter_index(parameter)), depth + 1))
      return false;
  }
  return true;
}

static bool is_passable(inquiry *self, LLVMValueRef callee, const char *assumption, unsigned index,
                        LLVMValueRef value, int depth) {
  return has_precedent(self, callee, assumption, index, value) ||
         (!g_str_equal(assumption, IR_UNUSED_PARAMETER) &&
          LLVMTypeOf(value) == LLVMTypeOf(LLVMGetParam(callee, index)) &&
          engine_ir_satisfies(value, LLVMGetGlobalParent(callee), assumption)) ||
         is_forwarded(self, callee, assumption, index, value, depth);
}

// LLVM passes poison for a parameter that the callee ignores.
static bool needs_dropped_argument(LLVMValueRef call, unsigned index) {
  LLVMValueRef callee = ir_function_behind(LLVMGetCalledValue(call));
  if (!LLVMIsPoison(LLVMGetOperand(call, index)) || (callee && LLVMGetIntrinsicID(callee)))
    return false;
  return !callee || LLVMIsDeclaration(callee) || index >= LLVMCountParams(callee) ||
         LLVMGetFirstUse(LLVMGetParam(callee, index));
}

static NevercStatus check_call(inquiry *self, const ir_changed *changed) {
  LLVMValueRef call = changed->value, callee = ir_direct_callee(call);
  bool is_new = changed->history & IR_WAS_BUILT || ir_is_redirected(changed);
  LLVMValueRef first = LLVMIsAFunction(ir_old_operand(changed, ir_operand_count(call) - 1));
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    if (!is_new && !is_chosen(self, changed, i))
      continue;
    if (is_new && needs_dropped_argument(call, i))
      return refuse("use an argument that is no longer passed, in a call to",
                    first ? first : changed->function);
    const char *assumption = callee ? ir_parameter_assumption(self->changes, callee, i) : NULL;
    if (assumption && !is_passable(self, callee, assumption, i, LLVMGetOperand(call, i), 0))
      return refuse(is_new ? "add a call to" : "change an argument to", callee);
  }
  bool needs_result = is_new && callee && LLVMGetFirstUse(call);
  return needs_result && ir_is_result_dropped(callee) ? refuse("use the result of", callee) : OK;
}

static bool follows_store_to(LLVMValueRef instruction, LLVMValueRef object) {
  for (; instruction; instruction = LLVMGetPreviousInstruction(instruction))
    if (LLVMIsAStoreInst(instruction) &&
        engine_ir_base_object(LLVMGetOperand(instruction, 1)) == object)
      return true;
  return false;
}

static NevercStatus check_parameter_use(LLVMValueRef user, LLVMValueRef parameter, unsigned uses) {
  LLVMValueRef function = ir_function_of(parameter);
  unsigned index = ir_parameter_index(parameter);
  if (uses & IR_USE_READ && ir_is_parameter_unread(function, index) &&
      !follows_store_to(user, parameter))
    return refuse("read through a parameter of", function);
  return OK;
}

static NevercStatus check_parameter_is_passed(inquiry *self, LLVMValueRef parameter) {
  LLVMValueRef function = ir_function_of(parameter);
  unsigned index = ir_parameter_index(parameter);
  if (!g_hash_table_add(self->collected, parameter))
    return OK;
  ir_each_use (use, function) {
    LLVMValueRef call = LLVMGetUser(use);
    if (ir_direct_callee(call) == function && index < LLVMGetNumArgOperands(call) &&
        LLVMIsPoison(LLVMGetOperand(call, index)))
      return refuse("use an argument that is no longer passed to", function);
  }
  return OK;
}

static unsigned fate_of(const inquiry *self, LLVMValueRef variable) {
  if (g_hash_table_contains(self->remade, variable))
    return 0;
  return ir_variable_fate_of(self->changes, variable,
                             g_hash_table_contains(self->abandoned, variable));
}

static bool repeats_store(inquiry *self, const ir_changed *changed, LLVMValueRef variable) {
  return LLVMIsAStoreInst(changed->value) &&
         has_precedent(self, variable, variable, 0, LLVMGetOperand(changed->value, 0));
}

static NevercStatus check_variable_use(inquiry *self, const ir_changed *changed, unsigned index,
                                       LLVMValueRef variable) {
  unsigned fate = fate_of(self, variable);
  unsigned uses = fate ? ir_uses_through(changed->value, index) : 0;
  if (fate & IR_LOADS_FOLDED && uses & IR_USE_WRITE && !repeats_store(self, changed, variable))
    return refuse("add a write to", variable);
  bool reads_as_is =
      LLVMIsALoadInst(changed->value) && LLVMTypeOf(changed->value) == ir_value_type(variable);
  if (fate & IR_STORES_DROPPED && uses & IR_USE_READ && !(fate & IR_LOADS_FOLDED && reads_as_is))
    return refuse("add a read of", variable);
  if (uses & IR_USE_ESCAPE && !(fate & IR_CONSTANT_IN_SOURCE) &&
      !ir_accompanies_access(self->changes, changed->value, variable))
    return refuse("hand out the address of", variable);
  return OK;
}

// A function that gives out its own address is taken to say who it is, as it would to a tracer.
static NevercStatus check_function_use(const inquiry *self, const ir_changed *changed,
                                       unsigned index, LLVMValueRef function) {
  if (function != changed->function && ir_uses_through(changed->value, index) & IR_USE_ESCAPE &&
      ir_is_function_specialised(self->changes, function))
    return refuse("hand out the address of", function);
  return OK;
}

static NevercStatus check_contents(inquiry *self, LLVMValueRef constant) {
  if (LLVMIsAFunction(constant) && ir_is_function_specialised(self->changes, constant))
    return refuse("hand out the address of", constant);
  unsigned fate = LLVMIsAGlobalVariable(constant) ? fate_of(self, constant) : 0;
  if (fate && !(fate & IR_CONSTANT_IN_SOURCE))
    return refuse("hand out the address of", constant);
  if (ir_is_compound_constant(constant) && g_hash_table_add(self->collected, constant))
    for (unsigned i = 0; i < ir_operand_count(constant); i++)
      TRY(check_contents(self, LLVMGetOperand(constant, i)));
  return OK;
}

static NevercStatus check_operand(inquiry *self, const ir_changed *changed, unsigned index) {
  LLVMValueRef operand = LLVMGetOperand(changed->value, index);
  if (LLVMIsAArgument(operand))
    TRY(check_parameter_is_passed(self, operand));
  LLVMValueRef source = ir_history_of(self->changes, operand) ? NULL : ir_direct_callee(operand);
  if (source && ir_is_result_dropped(source))
    return refuse("use the result of", source);
  if (!ir_is_pointer(operand))
    return OK;
  LLVMValueRef object = engine_ir_base_object(operand);
  if (LLVMIsAGlobalVariable(object))
    return check_variable_use(self, changed, index, object);
  if (LLVMIsAFunction(object))
    return check_function_use(self, changed, index, object);
  bool is_access = LLVMIsAArgument(object) && engine_ir_accesses_memory(changed->value);
  return is_access
             ? check_parameter_use(changed->value, object, ir_uses_through(changed->value, index))
             : OK;
}

static NevercStatus check_instruction(inquiry *self, const ir_changed *changed) {
  LLVMValueRef instruction = changed->value;
  if (is_call(instruction))
    TRY(check_call(self, changed));
  for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
    // To store another value is to write anew.
    bool is_new_write = i == 1 && LLVMIsAStoreInst(instruction) && is_chosen(self, changed, 0);
    if (is_new_write || is_chosen(self, changed, i))
      TRY(check_operand(self, changed, i));
  }
  return OK;
}

// A table that comes with new code, as an encrypted one does, is the plugin's own from then on.
static NevercStatus check_initializer(inquiry *self, const ir_changed *changed) {
  LLVMValueRef variable = changed->value;
  if (!(changed->history & IR_WAS_SET) || changed->history & IR_IS_NEW ||
      !(fate_of(self, variable) & IR_LOADS_FOLDED))
    return OK;
  LLVMTypeKind kind = LLVMGetTypeKind(ir_value_type(variable));
  bool is_table = kind == LLVMArrayTypeKind || kind == LLVMStructTypeKind;
  if (!is_table || !g_hash_table_contains(self->reworked, variable))
    return refuse("change the initializer of", variable);
  ir_forget_variable_fate(variable);
  g_hash_table_add(self->remade, variable);
  return OK;
}

static NevercStatus check_all(inquiry *self) {
  ir_each_changed (each, self->changes) {
    study_old_code(self, each);
    study_new_code(self, each);
  }
  ir_each_changed (each, self->changes)
    if (!scope_is_erased(each->value) && LLVMIsAGlobalVariable(each->value))
      TRY(check_initializer(self, each));
  ir_each_changed (each, self->changes) {
    if (scope_is_erased(each->value))
      continue;
    if (engine_ir_opcode(each->value))
      TRY(check_instruction(self, each));
    else if (LLVMIsAGlobalVariable(each->value) && !LLVMIsDeclaration(each->value) &&
             each->history & (IR_IS_NEW | IR_WAS_REWIRED))
      TRY(check_contents(self, LLVMGetInitializer(each->value)));
  }
  return OK;
}

// The caller's frame is gone by the time that such a call begins.
static NevercStatus check_must_tail_calls(const ir_changes *changes) {
  ir_each_changed (each, changes) {
    if (scope_is_erased(each->value) || !ir_is_must_tail(each->value))
      continue;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(each->value); i++) {
      LLVMValueRef argument = LLVMGetOperand(each->value, i);
      if (ir_is_pointer(argument) && ir_is_new_use(each, i) &&
          LLVMIsAAllocaInst(engine_ir_base_object(argument)) &&
          !ir_find_attribute(each->value, i + 1, "byval"))
        return fail(NEVERC_STATUS_VERIFICATION_FAILED,
                    "the edits pass stack memory to a `musttail` call in '%s'; use a variable, or "
                    "clear the call's flags",
                    ir_name(each->function));
    }
  }
  return OK;
}

NevercStatus ir_check_late_edits(const ir_changes *changes) {
  TRY(check_must_tail_calls(changes));
  if (ir_keeps_behaviour(current_scope->plugin) ||
      !ir_is_optimised(ir_journal_get()->subject->module))
    return OK;
  g_autoptr(GHashTable) precedents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) collected = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) abandoned = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) reworked = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) remade = g_hash_table_new(NULL, NULL);
  return check_all(&(inquiry){changes, precedents, collected, abandoned, reworked, remade});
}

NevercStatus ir_check_exportable(LLVMValueRef symbol) {
  unsigned fate = LLVMIsAGlobalVariable(symbol) ? ir_variable_fate_of(NULL, symbol, false) : 0;
  bool is_specialised = LLVMIsAFunction(symbol) ? ir_is_function_specialised(NULL, symbol)
                                                : fate && !(fate & IR_CONSTANT_IN_SOURCE);
  return is_specialised && !ir_keeps_behaviour(current_scope->plugin) ? refuse("export", symbol)
                                                                      : OK;
}

NevercStatus ir_check_swappable(LLVMValueRef variable) {
  unsigned fate = ir_variable_fate_of(NULL, variable, false);
  bool is_specialised = fate && !(fate & IR_CONSTANT_IN_SOURCE);
  return is_specialised && !ir_keeps_behaviour(current_scope->plugin) ? refuse("replace", variable)
                                                                      : OK;
}

NevercStatus ir_check_redirectable(LLVMValueRef old, LLVMValueRef callee) {
  if (old == callee || ir_keeps_behaviour(current_scope->plugin))
    return OK;
  if (callee && ir_is_function_specialised(NULL, callee))
    return refuse("add a call to", callee);

  return old && ir_has_lost_parameters(old) ? refuse("redirect a call to", old) : OK;
}

NevercStatus ir_check_accessible(LLVMValueRef variable, bool reads, bool writes) {
  if (ir_keeps_behaviour(current_scope->plugin))
    return OK;
  unsigned fate = ir_variable_fate_of(NULL, variable, false);
  if (writes && fate & IR_LOADS_FOLDED)
    return refuse("add a write to", variable);
  bool is_stale = (fate & (IR_STORES_DROPPED | IR_LOADS_FOLDED)) == IR_STORES_DROPPED;
  return reads && is_stale ? refuse("add a read of", variable) : OK;
}
