// Checking edits. LLVM's verifier takes whole functions, so running it on every small commit would
// be quadratic. A commit runs it for edits that need it, while the function's allowance lasts, and
// otherwise only once a quick look at what was touched has found something amiss. For the same
// reason, the callbacks for the loops of a large function have it read only an excerpt.

#include "domains/ir/analysis_cache.h"
#include "domains/ir/excerpt.h"
#include "domains/ir/order.h"

#include <llvm-c/Analysis.h>

// In instructions: what starting the verifier costs, and how often it may read any function.
enum { VERIFIER_OVERHEAD = 100, FREE_VERIFICATIONS = 8 };
enum { COMPLAINT_LIMIT = 2000 };
// Further concerns: the quick look applies, and it has found something.
enum { LOOK = IR_CHECK_MODULE << 1, SUSPECT = IR_CHECK_MODULE << 2 };

static void charge(ir_edited_function *owner) {
  int64_t cost = VERIFIER_OVERHEAD;
  ir_each_block (block, owner->function)
    ir_each_instruction (instruction, block)
      cost++;
  owner->allowance -= owner->is_measured ? cost : -FREE_VERIFICATIONS * cost;
  owner->is_measured = true;
}

static NevercStatus complain(const char *subject, char *complaint) {
  return fail(NEVERC_STATUS_VERIFICATION_FAILED, "the edits leave %s invalid: %.*s", subject,
              COMPLAINT_LIMIT, g_strchomp(complaint));
}

static NevercStatus verify_function(ir_edited_function *owner) {
  LLVMBasicBlockRef unfinished = ir_unfinished_block(owner->function);
  g_autofree char *complaint =
      unfinished ? g_strdup_printf("%s has no terminator", ir_describe(ir_block_value(unfinished)))
                 : engine_ir_verify_function(owner->function);
  owner->is_verified = !complaint;
  return complaint ? complain(ir_describe(owner->function), complaint) : OK;
}

static bool block_dominates(ir_edited_function *owner, LLVMBasicBlockRef upper,
                            LLVMBasicBlockRef lower) {
  if (owner->is_checked_in_part)
    return engine_analyses_dominates(ir_facts_of(owner->function)->analyses, false,
                                     ir_block_value(upper), ir_block_value(lower));
  if (!owner->dominators && owner->allowance > 0) {
    charge(owner);
    owner->dominators = engine_ir_dominators_new(owner->function);
  }
  return !owner->dominators || engine_ir_dominators_query(owner->dominators, upper, lower);
}

static bool operand_is_dominated(ir_edited_function *owner, LLVMValueRef user, unsigned index) {
  LLVMValueRef value = index < ir_operand_count(user) ? LLVMGetOperand(user, index) : NULL;
  if (!value || !engine_ir_opcode(value))
    return true;
  bool is_phi = engine_ir_opcode(user) == IR_PHI;
  LLVMBasicBlockRef home = LLVMGetInstructionParent(value);
  LLVMBasicBlockRef place =
      is_phi ? LLVMGetIncomingBlock(user, index) : LLVMGetInstructionParent(user);
  if (home == place)
    return is_phi || ir_comes_before(value, user);
  return !scope_is_erased(place) && (ir_is_entry(home) || block_dominates(owner, home, place));
}

static bool is_well_placed(ir_edited_function *owner, LLVMValueRef instruction) {
  if (ir_is_terminator(instruction) && LLVMGetNextInstruction(instruction))
    return false;
  for (unsigned i = 0; i < ir_operand_count(instruction); i++)
    if (!operand_is_dominated(owner, instruction, i))
      return false;
  ir_each_use (use, instruction)
    if (!operand_is_dominated(owner, LLVMGetUser(use), engine_ir_use_index(use)))
      return false;
  return true;
}

static bool looks_valid(const ir_edit *edit) {
  if (scope_is_erased(edit->value))
    return true;
  if (LLVMValueIsBasicBlock(edit->value))
    return LLVMGetBasicBlockTerminator(ir_block(edit->value)) != NULL;
  if (edit->bits & IR_CHECK_PLACE)
    return is_well_placed(edit->owner, edit->value);
  return !(edit->bits & IR_CHECK_OPERAND) ||
         operand_is_dominated(edit->owner, edit->value, edit->index);
}

static bool is_valid_in_part(ir_edited_function *owner, size_t mark) {
  if (!owner->is_checked_in_part)
    return false;
  const GArray *log = ir_journal_get()->edits;
  for (size_t i = mark; i < log->len; i++) {
    const ir_edit *edit = &g_array_index(log, ir_edit, i);
    if (edit->owner == owner && edit->bits & IR_CHECK_FULLY && !engine_ir_opcode(edit->value))
      return false;
  }
  g_autoptr(GPtrArray) touched = g_ptr_array_new();
  ir_journal_touched_since(mark, owner->function, touched);
  for (size_t i = 0; i < touched->len; i++)
    if (!is_well_placed(owner, touched->pdata[i]))
      return false;
  return ir_excerpt_is_valid(owner->function, touched);
}

// An enclosing transaction that is midway through reshaping the function has to do the checking.
static bool is_left_to_outer(const ir_edited_function *owner, size_t mark) {
  return owner->first_unfinished && owner->first_unfinished <= mark;
}

static void choose_checks(ir_edited_function *owner, size_t mark) {
  if (scope_is_erased(owner->function) || is_left_to_outer(owner, mark))
    return;
  bool needs_verifier = owner->concerns & (IR_CHANGED_CONTROL_FLOW | IR_CHECK_FULLY);
  owner->concerns |=
      needs_verifier && owner->allowance > 0 && !is_valid_in_part(owner, mark) ? SUSPECT : LOOK;
}

static NevercStatus verify_suspects(const GPtrArray *owners, size_t mark) {
  NevercStatus status = OK;
  for (size_t i = 0; i < owners->len; i++) {
    ir_edited_function *owner = owners->pdata[i];
    if (status == OK && owner->concerns & SUSPECT) {
      charge(owner);
      status = verify_function(owner);
    }
    owner->concerns = 0;
    if (!is_left_to_outer(owner, mark))
      owner->first_unfinished = 0;
  }
  return status;
}

NevercStatus ir_verify_since(size_t mark) {
  const GArray *log = ir_journal_get()->edits;
  const ir_edit *edits = (const ir_edit *)log->data;
  g_autoptr(GPtrArray) owners = g_ptr_array_new();
  for (size_t i = mark; i < log->len; i++) {
    if (!edits[i].owner || !edits[i].bits)
      continue;
    if (!edits[i].owner->concerns)
      g_ptr_array_add(owners, edits[i].owner);
    edits[i].owner->concerns |= edits[i].bits;
  }
  for (size_t i = 0; i < owners->len; i++)
    choose_checks(owners->pdata[i], mark);
  for (size_t i = mark; i < log->len; i++) {
    ir_edited_function *owner = edits[i].owner;
    if (owner && (owner->concerns & (LOOK | SUSPECT)) == LOOK && !looks_valid(&edits[i]))
      owner->concerns |= SUSPECT;
  }
  return verify_suspects(owners, mark);
}

NevercStatus ir_verify_all(void) {
  const ir_journal *journal = ir_journal_get();
  for (size_t i = 0; journal->edits->len && i < journal->edited_functions->len; i++) {
    ir_edited_function *owner = journal->edited_functions->pdata[i];
    if (!owner->is_verified && !scope_is_erased(owner->function) && !is_valid_in_part(owner, 0))
      TRY(verify_function(owner));
  }
  if (!(ir_journal_bits_since(0) & IR_CHECK_MODULE))
    return OK;
  char *complaint;
  bool is_broken = LLVMVerifyModule(journal->subject->module, LLVMReturnStatusAction, &complaint);
  NevercStatus status = is_broken ? complain("the module", complaint) : OK;
  LLVMDisposeMessage(complaint);
  return status;
}
