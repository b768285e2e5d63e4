#include "domains/ir/withdrawal.h"

#include "domains/ir/addresses.h"
#include "domains/ir/analysis_cache.h"
#include "domains/ir/attribute_lists.h"
#include "domains/ir/specialisation.h"
#include "engine/ir_promises.h"
#include "host/scope.h"

enum {
  OF_VALUES = IR_IMPACT_VALUES | IR_IMPACT_ADDRESSES,
  OF_EFFECTS = IR_IMPACT_EFFECTS | IR_IMPACT_INTERFERENCE,
};

typedef struct arrival {
  LLVMValueRef symbol;
  unsigned impact;
} arrival;

typedef struct withdrawal {
  const struct plugin *author;
  // From symbols to their impact: the changes that wait, and what has been followed already.
  GHashTable *noted, *followed;
  GArray *pending;
  // The blocks that were edited at a phase for a loop.
  GPtrArray *edited_blocks;
  // The function that has lost the promises of all its loops, during the running function pass.
  LLVMValueRef swept;
} withdrawal;

static void release(void *state) {
  withdrawal *self = state;
  g_clear_pointer(&self->noted, g_hash_table_unref);
  g_clear_pointer(&self->followed, g_hash_table_unref);
  g_clear_pointer(&self->pending, g_array_unref);
  g_clear_pointer(&self->edited_blocks, g_ptr_array_unref);
}

static const task_local_type withdrawal_type = {sizeof(withdrawal), release};

static withdrawal *open_withdrawal(void) {
  withdrawal *self = task_local(&withdrawal_type);
  if (!self->noted)
    *self = (withdrawal){.noted = g_hash_table_new(NULL, NULL),
                         .followed = g_hash_table_new(NULL, NULL),
                         .pending = g_array_new(false, false, sizeof(arrival)),
                         .edited_blocks = g_ptr_array_new()};
  return self;
}

static unsigned impact_in(GHashTable *table, LLVMValueRef symbol) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(table, symbol));
}

static void add_impact(GHashTable *table, LLVMValueRef symbol, unsigned impact) {
  g_hash_table_insert(table, symbol, GUINT_TO_POINTER(impact_in(table, symbol) | impact));
}

void ir_note_impact(LLVMValueRef symbol, unsigned impact) {
  withdrawal *self = open_withdrawal();
  self->author = current_scope ? current_scope->plugin : NULL;
  if (impact)
    add_impact(self->noted, symbol, impact);
}

bool ir_awaits_withdrawal(LLVMValueRef function) {
  return impact_in(open_withdrawal()->noted, function) ||
         g_hash_table_contains(ir_journal_get()->owners, function);
}

void ir_forget_impact(LLVMValueRef symbol) {
  g_hash_table_remove(open_withdrawal()->noted, symbol);
}

void ir_note_loop_edit(LLVMValueRef instruction) {
  g_ptr_array_add(open_withdrawal()->edited_blocks, LLVMGetInstructionParent(instruction));
}

static void reach(withdrawal *self, LLVMValueRef symbol, unsigned impact) {
  g_array_append_val(self->pending, ((arrival){symbol, impact}));
}

static bool returns_data(LLVMValueRef function) {
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    if (ir_is_pointer(LLVMGetParam(function, i)))
      return true;
  return LLVMGetTypeKind(LLVMGetReturnType(ir_value_type(function))) != LLVMVoidTypeKind;
}

// Whatever holds a function's address can call it, so it counts as a caller.
static void reach_users(withdrawal *self, LLVMValueRef value, unsigned impact) {
  ir_each_use (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    if (engine_ir_opcode(user)) {
      if (ir_is_call_of(user, value))
        ir_drop_call_promises(user, impact);
      reach(self, ir_function_of(user), impact);
    } else if (LLVMIsAGlobalVariable(user)) {
      if (!g_str_has_prefix(ir_name(user), "llvm."))
        reach(self, user, impact & OF_EFFECTS);
    } else if (!LLVMIsAFunction(user)) {
      reach_users(self, user, impact);
    }
  }
}

// What an instruction that has other values now can hand them to.
static void reach_operand(withdrawal *self, LLVMValueRef operand, unsigned impact) {
  LLVMValueRef symbol = engine_ir_base_object(operand);
  if (LLVMIsAGlobalAlias(symbol))
    symbol = engine_ir_base_object(LLVMAliasGetAliasee(symbol));
  if (LLVMIsAFunction(symbol)) {
    if (LLVMCountParams(symbol) && !LLVMGetIntrinsicID(symbol))
      reach(self, symbol, impact);
  } else if (LLVMIsAGlobalVariable(symbol) && !LLVMIsGlobalConstant(symbol)) {
    reach(self, symbol, impact | IR_IMPACT_RESULT);
  }
}

static void reach_contents(withdrawal *self, LLVMValueRef constant, unsigned impact) {
  if (LLVMIsAFunction(constant))
    reach_operand(self, constant, impact);
  for (unsigned i = 0; ir_is_compound_constant(constant) && i < ir_operand_count(constant); i++)
    reach_contents(self, LLVMGetOperand(constant, i), impact);
}

static void reach_operands(withdrawal *self, LLVMValueRef instruction, unsigned impact) {
  for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    if (!LLVMIsAConstant(operand) || !ir_is_pointer(operand))
      continue;
    if (engine_ir_opcode(instruction) != IR_Load)
      reach_operand(self, operand, impact);
    // A table of functions stands for each of them.
    if (LLVMIsAGlobalVariable(operand = engine_ir_base_object(operand)))
      reach(self, operand, impact);
  }
}

static void withdraw_from_block(withdrawal *self, LLVMBasicBlockRef block, unsigned impact) {
  ir_each_instruction (instruction, block) {
    ir_drop_instruction_promises(instruction, impact | IR_IMPACT_VALUES);
    if (impact & OF_VALUES)
      reach_operands(self, instruction, impact & OF_VALUES);
  }
}

static GPtrArray *related(ir_analyses *analyses, ir_relation relation, LLVMValueRef block) {
  GPtrArray *blocks = g_ptr_array_new();
  engine_analyses_related(analyses, relation, block, blocks);
  return blocks;
}

// The outermost loop around the header with the blocks next to it, if all edits lie there.
static GPtrArray *edited_nest(const withdrawal *self, LLVMValueRef function, LLVMValueRef header) {
  ir_analyses *analyses = ir_facts_of(function)->analyses;
  for (LLVMValueRef outer = header; outer;) {
    g_autoptr(GPtrArray) parents = related(analyses, IR_RELATION_PARENT, header = outer);
    outer = parents->len ? parents->pdata[0] : NULL;
  }
  g_autoptr(GPtrArray) nest = related(analyses, IR_RELATION_BLOCKS, header);
  engine_analyses_related(analyses, IR_RELATION_PREHEADER, header, nest);
  engine_analyses_related(analyses, IR_RELATION_EXITS, header, nest);
  g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nest->len; i++)
    g_hash_table_add(members, nest->pdata[i]);
  for (guint i = 0; i < self->edited_blocks->len; i++)
    if (!g_hash_table_contains(members, self->edited_blocks->pdata[i]))
      return NULL;
  return g_steal_pointer(&nest);
}

// LLVM takes loops in the order of the program. So once a function has lost its promises, new ones
// are only in the current nest, and in earlier ones, which its values do not reach.
static void withdraw_from_body(withdrawal *self, const ir_subject *subject, LLVMValueRef function,
                               unsigned impact, bool is_repeated) {
  bool is_at_loop = subject->loop && subject->function == function;
  g_autoptr(GPtrArray) nest = is_at_loop && is_repeated && self->swept == function
                                  ? edited_nest(self, function, subject->loop)
                                  : NULL;
  for (guint i = 0; nest && i < nest->len; i++)
    withdraw_from_block(self, ir_block(nest->pdata[i]), impact);
  if (!nest)
    ir_each_block (block, function)
      withdraw_from_block(self, block, impact);
  if (is_at_loop)
    self->swept = function;
}

static bool has_stack_memory(LLVMValueRef function) {
  for (unsigned i = 1; i <= LLVMCountParams(function); i++)
    if (ir_find_attribute(function, i, "byval"))
      return true;
  ir_each_block (block, function)
    ir_each_instruction (instruction, block)
      if (LLVMIsAAllocaInst(instruction))
        return true;
  return false;
}

// `tail` promises that the callee stays out of the caller's frame.
static void drop_tail_markers(LLVMValueRef function) {
  if (!has_stack_memory(function))
    return;
  ir_each_block (block, function)
    ir_each_instruction (call, block)
      if (LLVMIsACallInst(call) && LLVMGetTailCallKind(call) == LLVMTailCallKindTail &&
          !ir_is_spared(call, IR_PROMISE_FLAGS))
        LLVMSetTailCallKind(call, LLVMTailCallKindNone);
}

static unsigned impact_on_callers(LLVMValueRef function, unsigned impact) {
  unsigned effects = impact & OF_EFFECTS;
  bool has_new_result = impact & IR_IMPACT_RESULT && returns_data(function);
  return effects | (has_new_result ? impact & (OF_VALUES | IR_IMPACT_RESULT) : 0);
}

static void visit_definition(withdrawal *self, const ir_subject *subject, arrival at,
                             unsigned known, bool is_edited) {
  unsigned fresh = is_edited ? at.impact : at.impact & ~known;
  unsigned own = at.impact | (at.impact & IR_IMPACT_INSPECTION ? IR_IMPACT_VALUES : 0);
  if (own & IR_IMPACT_ALL && (fresh || at.impact & OF_EFFECTS))
    ir_record_specialisation(NULL, at.symbol);
  // LLVM would go on folding calls as if it were the C library's.
  if (is_edited && own & IR_IMPACT_ALL && engine_ir_is_library_function(at.symbol))
    ir_add_named_attribute(at.symbol, LLVMAttributeFunctionIndex, "nobuiltin");
  // LLVM can have inferred effects again since, for the functions of one cycle of calls.
  bool has_dropped = (fresh || at.impact & OF_EFFECTS) && ir_drop_attributes(at.symbol, own);
  if (!fresh && !has_dropped)
    return;
  if (subject->affected)
    g_ptr_array_add(subject->affected, at.symbol);
  if (fresh & (OF_VALUES | IR_IMPACT_INSPECTION))
    withdraw_from_body(self, subject, at.symbol, at.impact, (at.impact & ~known) == 0);
  if (fresh & IR_IMPACT_STACK && !(subject->loop && known & IR_IMPACT_STACK))
    drop_tail_markers(at.symbol);
  unsigned onward = impact_on_callers(at.symbol, at.impact);
  // A callee that kept no pointer, or read no memory, may now do so.
  if (has_dropped && at.impact & OF_EFFECTS)
    onward |= IR_IMPACT_STACK;
  if (onward && (has_dropped || at.impact & ~known))
    reach_users(self, at.symbol, onward);
}

static void visit(withdrawal *self, const ir_subject *subject, arrival at, bool is_edited) {
  unsigned known = impact_in(self->followed, at.symbol);
  add_impact(self->followed, at.symbol, at.impact);
  if (LLVMIsAFunction(at.symbol) && !LLVMIsDeclaration(at.symbol)) {
    visit_definition(self, subject, at, known, is_edited);
    return;
  }
  if (!is_edited && !(at.impact & ~known))
    return;
  bool concerns_users = at.impact & (IR_IMPACT_RESULT | OF_EFFECTS);
  if (LLVMIsAFunction(at.symbol) && concerns_users)
    ir_drop_attributes(at.symbol, at.impact);
  else if (LLVMIsAFunction(at.symbol))
    ir_drop_parameter_attributes(at.symbol, at.impact);
  else if (at.impact & OF_VALUES && !LLVMIsDeclaration(at.symbol))
    reach_contents(self, LLVMGetOperand(at.symbol, 0), at.impact & OF_VALUES);
  if (concerns_users)
    reach_users(self, at.symbol, at.impact);
}

void ir_withdraw_promises(const ir_subject *subject) {
  withdrawal *self = open_withdrawal();
  if (!subject->function)
    ir_withdrawal_end_module_pass();
  GHashTableIter noted;
  g_hash_table_iter_init(&noted, self->noted);
  for (void *symbol, *impact; g_hash_table_iter_next(&noted, &symbol, &impact);)
    visit(self, subject, (arrival){symbol, GPOINTER_TO_UINT(impact)}, true);
  while (self->pending->len) {
    arrival next = g_array_index(self->pending, arrival, self->pending->len - 1);
    g_array_set_size(self->pending, self->pending->len - 1);
    visit(self, subject, next, false);
  }
  g_hash_table_remove_all(self->noted);
  g_ptr_array_set_size(self->edited_blocks, 0);
  ir_forget_spared_promises();
  if (!subject->function)
    ir_withdrawal_end_module_pass();
}

void ir_withdraw_for_other_plugins(const ir_subject *subject) {
  withdrawal *self = open_withdrawal();
  if (self->author && self->author != current_scope->plugin)
    ir_withdraw_promises(subject);
  self->author = current_scope->plugin;
}

void ir_withdrawal_end_module_pass(void) {
  withdrawal *self = task_local(&withdrawal_type);
  if (self->followed)
    g_hash_table_remove_all(self->followed);
}

void ir_withdrawal_end_function_pass(void) {
  ((withdrawal *)task_local(&withdrawal_type))->swept = NULL;
}
