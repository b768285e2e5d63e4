#include "domains/ir/addresses.h"

#include "domains/ir/attribute_lists.h"
#include "engine/ir_promises.h"

bool ir_is_lifetime_marker(LLVMValueRef instruction) {
  LLVMValueRef callee = ir_direct_callee(instruction);
  return callee && LLVMGetIntrinsicID(callee) &&
         g_str_has_prefix(ir_name(callee), "llvm.lifetime.");
}

LLVMValueRef ir_function_behind(LLVMValueRef value) {
  return LLVMIsAFunction(LLVMIsAGlobalAlias(value) ? LLVMAliasGetAliasee(value) : value);
}

static unsigned use_by_call(LLVMValueRef call, unsigned index) {
  if (index == ir_operand_count(call) - 1)
    return IR_USE_CALL;
  LLVMValueRef callee = ir_direct_callee(call);
  if (ir_is_lifetime_marker(call) || index >= LLVMGetNumArgOperands(call))
    return 0;
  if (ir_find_attribute(call, index + 1, "byval"))
    return IR_USE_READ;
  // The attributes of a definition may be about to go.
  if (!callee || !LLVMIsDeclaration(callee) || !ir_find_attribute(callee, index + 1, "captures"))
    return IR_USE_ESCAPE;
  if (ir_find_attribute(callee, index + 1, "readonly"))
    return IR_USE_READ;
  return ir_find_attribute(callee, index + 1, "writeonly") ? IR_USE_WRITE : IR_USE_ESCAPE;
}

static bool derives_address(LLVMValueRef user) {
  switch (engine_ir_opcode(user)) {
  case IR_AddrSpaceCast:
  case IR_BitCast:
  case IR_Freeze:
  case IR_GetElementPtr:
  case IR_PHI:
  case IR_Select: return true;
  case IR_Call: return ir_is_pointer(user) && engine_ir_base_object(user) != user;
  default: return LLVMIsAConstantExpr(user) && ir_is_pointer(user);
  }
}

static unsigned direct_use(LLVMValueRef user, unsigned index) {
  switch (engine_ir_opcode(user)) {
  case IR_Load: return IR_USE_READ | (LLVMGetVolatile(user) ? IR_USE_VOLATILE : 0);
  case IR_Store:
    return index ? IR_USE_WRITE | (LLVMGetVolatile(user) ? IR_USE_VOLATILE : 0) : IR_USE_ESCAPE;
  case IR_AtomicCmpXchg:
  case IR_AtomicRMW: return index ? IR_USE_ESCAPE : IR_USE_READ | IR_USE_WRITE | IR_USE_VOLATILE;
  case IR_ICmp: return IR_USE_COMPARE;
  case IR_PtrToAddr:
  case IR_PtrToInt: return IR_USE_NUMBER;
  case IR_Call:
  case IR_CallBr:
  case IR_Invoke: return use_by_call(user, index);
  default:
    return !ir_is_compound_constant(user) || engine_ir_is_constant_used(user) ? IR_USE_ESCAPE : 0;
  }
}

// `changes` is null to count new uses too.
static unsigned uses_of(const ir_changes *changes, LLVMValueRef address, unsigned enough) {
  unsigned found = 0;
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_ptr_array_add(pending, address);
  while (pending->len) {
    LLVMValueRef next = g_ptr_array_remove_index(pending, pending->len - 1);
    ir_each_use (use, next) {
      LLVMValueRef user = LLVMGetUser(use);
      if (changes && ir_history_of(changes, user) & (IR_IS_NEW | IR_WAS_REWIRED))
        continue;
      if (!derives_address(user))
        found |= direct_use(user, engine_ir_use_index(use));
      else if (g_hash_table_add(seen, user))
        g_ptr_array_add(pending, user);
      if (found & enough)
        return found;
    }
  }
  return found;
}

unsigned ir_uses_through(LLVMValueRef user, unsigned index) {
  return derives_address(user) ? uses_of(NULL, user, 0) : direct_use(user, index);
}

unsigned ir_old_uses_of(const ir_changes *changes, LLVMValueRef object, unsigned enough) {
  return uses_of(changes, object, enough);
}

static bool is_beside(const ir_changes *changes, LLVMValueRef instruction, LLVMValueRef object,
                      LLVMValueRef (*step)(LLVMValueRef)) {
  enum { REACH = 32 };
  for (int i = 0; i < REACH && instruction && ir_history_of(changes, instruction) & IR_IS_NEW; i++)
    instruction = step(instruction);
  if (!instruction || ir_history_of(changes, instruction) & (IR_IS_NEW | IR_WAS_MOVED) ||
      !engine_ir_accesses_memory(instruction) || ir_is_lifetime_marker(instruction))
    return false;
  for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    if (ir_is_pointer(operand) && engine_ir_base_object(operand) == object)
      return true;
  }
  return false;
}

bool ir_accompanies_access(const ir_changes *changes, LLVMValueRef instruction,
                           LLVMValueRef object) {
  return ir_history_of(changes, instruction) & IR_IS_NEW &&
         (is_beside(changes, instruction, object, LLVMGetNextInstruction) ||
          is_beside(changes, instruction, object, LLVMGetPreviousInstruction));
}
