#include "domains/ir/assumptions.h"

static LLVMValueRef base_of(LLVMValueRef address) {
  // Code that cannot be reached may compute an address from itself.
  enum { STEPS = 16 };
  for (int i = 0; i < STEPS; i++) {
    bool is_constant_step =
        LLVMIsAConstantExpr(address) && LLVMGetConstOpcode(address) == LLVMGetElementPtr;
    if (!is_constant_step && !LLVMIsAGetElementPtrInst(address))
      break;
    address = LLVMGetOperand(address, 0);
  }
  return LLVMIsAGlobalVariable(address);
}

static LLVMValueRef target_of(LLVMValueRef instruction) {
  switch (engine_ir_opcode(instruction)) {
  case IR_Store: return base_of(LLVMGetOperand(instruction, 1));
  case IR_AtomicRMW:
  case IR_AtomicCmpXchg: return base_of(LLVMGetOperand(instruction, 0));
  case IR_Call:
  case IR_Invoke: break;
  default: return NULL;
  }
  LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(instruction));
  bool fills_memory = callee && g_str_has_prefix(ir_name(callee), "llvm.mem");
  return fills_memory ? base_of(LLVMGetOperand(instruction, 0)) : callee;
}

void ir_count_use(LLVMValueRef instruction, int change) {
  LLVMValueRef target = target_of(instruction);
  // LLVM gives up the address of a static symbol as it finds that it knows all its uses.
  if (!target || LLVMGetLinkage(target) != LLVMInternalLinkage ||
      LLVMGetUnnamedAddress(target) != LLVMGlobalUnnamedAddr)
    return;
  ir_edit *edit = ir_log(NULL, NULL, IR_CHECK_USE_COUNT);
  edit->count.target = target;
  edit->count.change = change;
}

static bool is_only_called(LLVMValueRef function) {
  ir_each_use (use, function)
    if (ir_direct_callee(LLVMGetUser(use)) != function)
      return false;
  return true;
}

static bool depends_on_callers(LLVMValueRef function) {
  bool has_result = LLVMGetTypeKind(LLVMGetReturnType(ir_value_type(function))) != LLVMVoidTypeKind;
  return (has_result || LLVMCountParams(function)) &&
         (LLVMGetFunctionCallConv(function) == LLVMFastCallConv || is_only_called(function));
}

static NevercStatus check_new_use(LLVMValueRef target) {
  bool is_function = LLVMIsAFunction(target);
  if (scope_is_erased(target) || (is_function && !depends_on_callers(target)))
    return OK;
  return fail(NEVERC_STATUS_VERIFICATION_FAILED,
              "the edits add a %s to '%s', which LLVM has already optimised for the uses that it "
              "saw; add it at ir.pass.pre_opt, or `keep` '%s' there",
              is_function ? "call" : "write", ir_name(target), ir_name(target));
}

NevercStatus ir_check_assumptions(void) {
  if (!(ir_journal_bits_since(0) & IR_CHECK_USE_COUNT))
    return OK;
  const GArray *log = ir_journal_get()->edits;
  const ir_edit *edits = (const ir_edit *)log->data;
  g_autoptr(GHashTable) gains = g_hash_table_new(NULL, NULL);
  for (const ir_edit *each = edits; each < edits + log->len; each++)
    if (each->bits & IR_CHECK_USE_COUNT) {
      intptr_t gain = (intptr_t)g_hash_table_lookup(gains, each->count.target);
      g_hash_table_insert(gains, each->count.target, (void *)(gain + each->count.change));
    }
  // What the plugin has made or remade, such as a clone or an encrypted table, is its own affair.
  for (const ir_edit *each = edits; each < edits + log->len; each++)
    g_hash_table_remove(gains, each->value);
  for (const ir_edit *each = edits; each < edits + log->len; each++)
    if (each->bits & IR_CHECK_USE_COUNT &&
        (intptr_t)g_hash_table_lookup(gains, each->count.target) > 0) {
      TRY(check_new_use(each->count.target));
      g_hash_table_remove(gains, each->count.target);
    }
  return OK;
}
