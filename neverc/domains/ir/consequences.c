// What follows from a callback's edits. Conventions, alignments and the like are put right at once.
// Each edit's impact is noted, so that promises can be withdrawn once for all of a phase's edits.

#include "domains/ir/addresses.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/comdats.h"
#include "domains/ir/linking.h"
#include "domains/ir/passing.h"
#include "domains/ir/specialisation.h"
#include "domains/ir/steps.h"
#include "domains/ir/withdrawal.h"
#include "engine/ir_promises.h"
#include "host/scope.h"

#include <llvm-c/Target.h>

enum {
  INTERFERES = IR_IMPACT_EFFECTS | IR_IMPACT_INTERFERENCE,
  ALTERS = IR_IMPACT_VALUES | IR_IMPACT_RESULT,
  REDIRECTS = ALTERS | INTERFERES | IR_IMPACT_ADDRESSES,
};

typedef struct review {
  const ir_changes *changes;
  // The impacts that count, which for a plugin that keeps behaviour are only those on memory.
  unsigned mask;
  // The functions in which old code can now be reached another way.
  GHashTable *rerouted;
} review;

static void note(const review *self, LLVMValueRef symbol, unsigned impact) {
  ir_note_impact(symbol, impact & self->mask);
}

static void drop_all_lifetimes(LLVMValueRef function) {
  ir_each_instruction (instruction, LLVMGetEntryBasicBlock(function))
    if (LLVMIsAAllocaInst(instruction))
      ir_drop_lifetime(instruction);
}

static unsigned alignment_of(LLVMValueRef object) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(ir_journal_get()->subject->module);
  if (LLVMIsAGlobalVariable(object) && !LLVMGetAlignment(object))
    return LLVMPreferredAlignmentOfGlobal(layout, object);
  return LLVMIsAGlobalVariable(object) || LLVMIsAAllocaInst(object) ? LLVMGetAlignment(object) : 0;
}

// Code that we cannot see may rely on the old object's alignment, or on that of `malloc`.
static void align_like(LLVMValueRef object, LLVMValueRef old_address) {
  enum { MALLOC_ALIGNMENT = 16 };
  bool is_fixed = LLVMIsAGlobalVariable(object)
                      ? LLVMIsDeclaration(object) || LLVMGetSection(object)
                      : !LLVMIsAAllocaInst(object);
  if (is_fixed || !old_address || ir_is_spared(object, IR_PROMISE_ALIGNMENT))
    return;
  bool is_gone = scope_is_erased(old_address) && !alignment_of(old_address);
  unsigned wanted = is_gone ? 0 : alignment_of(engine_ir_base_object(old_address));
  wanted = wanted ? wanted : MALLOC_ALIGNMENT;
  if (wanted > alignment_of(object))
    LLVMSetAlignment(object, wanted);
}

// The address can now be told from others, and a function be called from where LLVM does not look.
static void expose(const review *self, LLVMValueRef symbol) {
  unsigned history = ir_history_of(self->changes, symbol);
  if (history & IR_IS_NEW && !LLVMIsAFunction(symbol))
    return;
  if (LLVMIsAFunction(symbol)) {
    ir_record_specialisation(self->changes, symbol);
    // One that has just been exported was local when it got its convention.
    if (ir_is_local(symbol) || (history & IR_WAS_REDEFINED && !LLVMIsDeclaration(symbol)))
      ir_restore_c_convention(symbol);
  }
  if (LLVMGetLinkage(symbol) != LLVMPrivateLinkage)
    LLVMSetUnnamedAddress(symbol, LLVMNoUnnamedAddr);
}

static void use_symbol(const review *self, LLVMValueRef symbol, unsigned uses) {
  if (uses & (IR_USE_COMPARE | IR_USE_NUMBER | IR_USE_ESCAPE))
    expose(self, symbol);
  if (uses & IR_USE_WRITE && LLVMIsAGlobalVariable(symbol) && LLVMIsGlobalConstant(symbol) &&
      !ir_is_spared(symbol, IR_PROMISE_FLAGS)) {
    LLVMSetGlobalConstant(symbol, false);
    LLVMSetUnnamedAddress(symbol, LLVMNoUnnamedAddr);
  }
}

static void use_contents(const review *self, LLVMValueRef constant) {
  if (LLVMIsAGlobalValue(constant))
    use_symbol(self, constant, IR_USE_ESCAPE);
  for (unsigned i = 0; ir_is_compound_constant(constant) && i < ir_operand_count(constant); i++)
    use_contents(self, LLVMGetOperand(constant, i));
}

static bool is_plugins_slot(const review *self, LLVMValueRef object) {
  return LLVMIsAAllocaInst(object) && ir_history_of(self->changes, object) & IR_WAS_BUILT;
}

static unsigned use_address(const review *self, const ir_changed *changed, unsigned index) {
  LLVMValueRef user = changed->value, address = LLVMGetOperand(user, index);
  LLVMValueRef object = engine_ir_base_object(address);
  if (!(changed->history & IR_IS_NEW) && ir_old_operand(changed, index) != address)
    align_like(object, ir_old_operand(changed, index));
  bool is_stack = LLVMIsAAllocaInst(object) || LLVMIsAArgument(object);
  if (LLVMIsAGlobalValue(object))
    use_symbol(self, object, ir_uses_through(user, index));
  if (!is_stack)
    return 0;
  // The plugin has not looked whether the slot is alive there.
  bool is_own_marker = ir_is_lifetime_marker(user) && changed->history & IR_WAS_BUILT;
  if (LLVMIsAAllocaInst(object) && !is_own_marker && !is_plugins_slot(self, object) &&
      !ir_accompanies_access(self->changes, user, object))
    ir_drop_lifetime(object);
  return LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && index == 1) ? 0 : IR_IMPACT_STACK;
}

// For new code that writes there. What is reached through the plugin's variables is its own too.
static unsigned impact_of_write(const review *self, LLVMValueRef address, unsigned otherwise) {
  LLVMValueRef object = engine_ir_base_object(address);
  if (is_plugins_slot(self, object))
    return 0;
  if (ir_is_plugins_variable(object) && !LLVMIsDeclaration(object))
    return IR_IMPACT_EFFECTS;
  if (LLVMIsALoadInst(object))
    object = engine_ir_base_object(LLVMGetOperand(object, 0));
  return ir_is_plugins_variable(object) ? INTERFERES : otherwise;
}

static unsigned impact_of_new_call(const review *self, LLVMValueRef call) {
  LLVMValueRef callee = ir_function_behind(LLVMGetCalledValue(call));
  bool is_intrinsic = callee && LLVMGetIntrinsicID(callee);
  if (is_intrinsic && !engine_ir_accesses_memory(call))
    return 0;
  if (is_intrinsic && g_str_has_prefix(ir_name(callee), "llvm.mem"))
    return INTERFERES | impact_of_write(self, LLVMGetOperand(call, 0), REDIRECTS);
  // The program's own function gets arguments that it was not written for, and may call back.
  if (callee && !LLVMIsDeclaration(callee) && !ir_is_helper(callee))
    note(self, callee, IR_IMPACT_VALUES | IR_IMPACT_ADDRESSES);
  return INTERFERES;
}

static bool leads_to_old_code(const review *self, LLVMValueRef terminator) {
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    LLVMBasicBlockRef target = LLVMGetSuccessor(terminator, i);
    if (!(ir_history_of(self->changes, ir_block_value(target)) & IR_IS_NEW) &&
        !g_hash_table_contains(ir_journal_get()->halves, target))
      return true;
  }
  return false;
}

// A branch among new blocks, and on to the rest of a block that was split, is a check on the way.
static unsigned impact_of_new_terminator(const review *self, const ir_changed *changed) {
  if (ir_history_of(self->changes, changed->function) & IR_WAS_BUILT)
    return 0;
  bool reroutes = leads_to_old_code(self, changed->value);
  if (reroutes)
    g_hash_table_add(self->rerouted, changed->function);
  bool alters = reroutes || LLVMIsAReturnInst(changed->value);
  return IR_IMPACT_EFFECTS | (alters ? ALTERS : IR_IMPACT_INSPECTION);
}

static unsigned impact_of_addition(const review *self, const ir_changed *changed) {
  LLVMValueRef instruction = changed->value;
  unsigned impact = ir_is_terminator(instruction) ? impact_of_new_terminator(self, changed) : 0;
  switch (engine_ir_opcode(instruction)) {
  case IR_Load: return impact_of_write(self, LLVMGetOperand(instruction, 0), INTERFERES);
  case IR_Store:
    if (ir_is_pointer(LLVMGetOperand(instruction, 0)))
      return INTERFERES | impact_of_write(self, LLVMGetOperand(instruction, 1), REDIRECTS);
    return impact_of_write(self, LLVMGetOperand(instruction, 1), INTERFERES | ALTERS);
  case IR_AtomicCmpXchg:
  case IR_AtomicRMW:
    return IR_IMPACT_EFFECTS | impact_of_write(self, LLVMGetOperand(instruction, 0), REDIRECTS);
  case IR_Call:
  case IR_CallBr:
  case IR_Invoke: return impact | impact_of_new_call(self, instruction);
  case IR_Fence:
  case IR_Resume: return impact | INTERFERES;
  case IR_ICmp: return ir_is_pointer(LLVMGetOperand(instruction, 0)) ? IR_IMPACT_EFFECTS : 0;
  // An address leaks, or a division can trap.
  case IR_PtrToInt:
  case IR_SDiv:
  case IR_SRem:
  case IR_UDiv:
  case IR_URem: return IR_IMPACT_EFFECTS;
  default: return impact;
  }
}

static unsigned impact_of_rewiring(const review *self, const ir_changed *changed) {
  LLVMValueRef user = changed->value;
  bool is_addressing = LLVMIsAGetElementPtrInst(user) || LLVMIsAIntToPtrInst(user);
  unsigned impact = ALTERS | (is_addressing ? REDIRECTS : 0);
  for (unsigned i = 0; i < ir_operand_count(user); i++) {
    LLVMValueRef operand = LLVMGetOperand(user, i);
    if (ir_is_new_use(changed, i) && ir_is_pointer(operand))
      impact |= REDIRECTS;
    if (ir_is_new_use(changed, i) && LLVMValueIsBasicBlock(operand))
      g_hash_table_add(self->rerouted, changed->function);
  }
  return impact | (ir_is_terminator(user) ? IR_IMPACT_EFFECTS : 0);
}

static void redirect(LLVMValueRef call) {
  ir_match_callee(call);
  ir_drop_call_promises(call, IR_IMPACT_ALL);
}

// A plugin that keeps behaviour has only found another way to the callee. One that other ThinLTO
// modules call cannot give up its convention, so the call has to keep it too.
static bool reaches_old_callee(const review *self, const ir_changed *changed) {
  LLVMValueRef old = ir_old_operand(changed, ir_operand_count(changed->value) - 1);
  return !(self->mask & IR_IMPACT_VALUES) && !ir_direct_callee(changed->value) &&
         LLVMIsAFunction(old) && !scope_is_erased(old) && ir_is_shared_static(old);
}

static void review_instruction(const review *self, const ir_changed *changed) {
  LLVMValueRef instruction = changed->value;
  unsigned impact = changed->history & IR_IS_NEW ? impact_of_addition(self, changed)
                                                 : impact_of_rewiring(self, changed);
  // A copy comes with promises that were made for another place.
  if (changed->history & (IR_WAS_COPIED | IR_WAS_MOVED))
    impact |= ALTERS | IR_IMPACT_STACK;
  if (changed->history & IR_WAS_BUILT)
    ir_spare_promise(instruction, IR_PROMISE_FLAGS);
  if (ir_is_redirected(changed) && !reaches_old_callee(self, changed))
    redirect(instruction);
  for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    if (ir_is_new_use(changed, i) && ir_is_pointer(operand))
      impact |= use_address(self, changed, i);
    else if (ir_is_new_use(changed, i) && ir_is_compound_constant(operand))
      use_contents(self, operand);
  }
  note(self, changed->function, impact);
  if (ir_journal_get()->subject->loop)
    ir_note_loop_edit(instruction);
}

// What has gone has no operands left to tell by.
static void review_removal(const review *self, const ir_changed *changed) {
  if (LLVMIsAGlobalValue(changed->value))
    ir_forget_impact(changed->value);
  if (changed->history & IR_IS_NEW || !changed->function || scope_is_erased(changed->function))
    return;
  switch (engine_ir_opcode(changed->value)) {
  case IR_Br:
    if (ir_operand_count(changed->value) == 1)
      break;
    [[fallthrough]];
  case IR_AtomicCmpXchg:
  case IR_AtomicRMW:
  case IR_Call:
  case IR_CallBr:
  case IR_IndirectBr:
  case IR_Invoke:
  case IR_Store:
  case IR_Switch:
  case IR_Unreachable: note(self, changed->function, ALTERS | IR_IMPACT_EFFECTS); break;
  default: break;
  }
}

static void review_symbol(const review *self, const ir_changed *changed) {
  LLVMValueRef symbol = changed->value;
  bool is_new = changed->history & IR_IS_NEW;
  if (changed->history & IR_WAS_REDEFINED && !ir_is_local(symbol))
    expose(self, symbol);
  if (changed->history & IR_WAS_REDEFINED && !is_new)
    note(self, symbol, REDIRECTS);
  if (LLVMIsAFunction(symbol) || !ir_operand_count(symbol) ||
      !(is_new || changed->history & IR_WAS_REWIRED))
    return;
  use_contents(self, LLVMGetOperand(symbol, 0));
  if (is_new && LLVMIsAGlobalVariable(symbol))
    ir_join_comdat_of_blocks(symbol);
  if (!is_new)
    note(self, symbol, LLVMIsAGlobalVariable(symbol) ? ALTERS | IR_IMPACT_ADDRESSES : 0);
  // An alias stands for another function now.
  if (LLVMIsAGlobalAlias(symbol))
    ir_each_use (use, symbol)
      if (ir_is_call_of(LLVMGetUser(use), symbol)) {
        redirect(LLVMGetUser(use));
        note(self, ir_function_of(LLVMGetUser(use)), REDIRECTS);
      }
}

static void spare_plugins_promises(const ir_journal *journal) {
  for (guint i = 0; i < journal->edits->len; i++) {
    const ir_edit *edit = &g_array_index(journal->edits, ir_edit, i);
    if (edit->step == IR_STEP_PROMISE && !scope_is_erased(edit->value))
      ir_spare_promise(edit->value, edit->index);
  }
}

void ir_draw_consequences(const ir_changes *changes, bool keeps_behaviour) {
  const ir_journal *journal = ir_journal_get();
  g_autoptr(GHashTable) rerouted = g_hash_table_new(NULL, NULL);
  review self = {changes, keeps_behaviour ? INTERFERES | IR_IMPACT_STACK : ~0U, rerouted};
  spare_plugins_promises(journal);
  for (guint i = 0; i < journal->edited_functions->len; i++) {
    const ir_edited_function *owner = journal->edited_functions->pdata[i];
    if (!scope_is_erased(owner->function))
      ir_record_specialisation(changes, owner->function);
  }
  ir_each_changed (each, changes) {
    if (scope_is_erased(each->value))
      review_removal(&self, each);
    else if (LLVMIsAGlobalValue(each->value))
      review_symbol(&self, each);
    else if (LLVMIsAAllocaInst(each->value) && each->history & IR_WAS_REDEFINED)
      note(&self, each->function, REDIRECTS);
    else if (engine_ir_opcode(each->value))
      review_instruction(&self, each);
  }
  GHashTableIter functions;
  g_hash_table_iter_init(&functions, rerouted);
  // A new edge can lead around the start of a slot's life.
  for (void *function; g_hash_table_iter_next(&functions, &function, NULL);) {
    drop_all_lifetimes(function);
    note(&self, function, IR_IMPACT_STACK);
  }
}
