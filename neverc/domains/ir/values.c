// What all values have: a kind, a type, operands and users.

#include "domains/ir/values.h"

#include <llvm-c/DebugInfo.h>

// A table, since a jump on the opcode is mispredicted all through a loop over instructions.
static handle_kind classify_instruction(ir_opcode opcode) {
  static const handle_kind narrower[IR_OPCODE_LIMIT] = {
      [IR_Call] = KIND_IR_CALL, [IR_Invoke] = KIND_IR_CALL,   [IR_CallBr] = KIND_IR_CALL,
      [IR_PHI] = KIND_IR_PHI,   [IR_Switch] = KIND_IR_SWITCH,
  };
  return narrower[opcode] ? narrower[opcode] : KIND_IR_INSTRUCTION;
}

handle_kind ir_operand_classify(ir_operand_ref object) {
  if (ir_is_literal(object))
    return KIND_IR_LITERAL;
  ir_opcode opcode = engine_ir_opcode(object);
  if (opcode)
    return classify_instruction(opcode);
  switch (LLVMGetValueKind(object)) {
  case LLVMArgumentValueKind: return KIND_IR_ARGUMENT;
  case LLVMBasicBlockValueKind: return KIND_IR_BLOCK;
  case LLVMInlineAsmValueKind: return KIND_IR_ASSEMBLY;
  case LLVMMetadataAsValueValueKind: return KIND_IR_METADATA;
  case LLVMFunctionValueKind: return KIND_IR_FUNCTION;
  case LLVMGlobalVariableValueKind: return KIND_IR_VARIABLE;
  default: return LLVMIsAGlobalValue(object) ? KIND_IR_GLOBAL : KIND_IR_CONSTANT;
  }
}

const char *ir_kind_name(LLVMValueRef value) {
  switch (LLVMGetValueKind(value)) {
  case LLVMArgumentValueKind: return "argument";
  case LLVMBasicBlockValueKind: return "block";
  case LLVMFunctionValueKind: return "function";
  case LLVMGlobalVariableValueKind: return "variable";
  case LLVMGlobalAliasValueKind: return "alias";
  case LLVMGlobalIFuncValueKind: return "ifunc";
  case LLVMConstantIntValueKind: return "integer";
  case LLVMConstantFPValueKind: return "float";
  case LLVMConstantPointerNullValueKind: return "null";
  case LLVMUndefValueValueKind: return "undef";
  case LLVMPoisonValueValueKind: return "poison";
  case LLVMConstantArrayValueKind:
  case LLVMConstantStructValueKind:
  case LLVMConstantVectorValueKind:
  case LLVMConstantAggregateZeroValueKind:
  case LLVMConstantDataArrayValueKind:
  case LLVMConstantDataVectorValueKind: return "aggregate";
  case LLVMConstantExprValueKind: return "expression";
  case LLVMBlockAddressValueKind: return "blockaddress";
  case LLVMInlineAsmValueKind: return "assembly";
  case LLVMMetadataAsValueValueKind: return "metadata";
  default: return engine_ir_opcode(value) ? "instruction" : "other";
  }
}

LLVMValueRef ir_function_of(LLVMValueRef value) {
  if (LLVMIsAArgument(value))
    return LLVMGetParamParent(value);
  LLVMBasicBlockRef block = engine_ir_opcode(value)        ? LLVMGetInstructionParent(value)
                            : LLVMValueIsBasicBlock(value) ? ir_block(value)
                                                           : NULL;
  return block ? LLVMGetBasicBlockParent(block) : NULL;
}

unsigned ir_parameter_index(LLVMValueRef parameter) {
  unsigned index = 0;
  while (LLVMGetParam(LLVMGetParamParent(parameter), index) != parameter)
    index++;
  return index;
}

unsigned ir_operand_count(LLVMValueRef value) {
  return LLVMIsAUser(value) ? LLVMGetNumOperands(value) : 0;
}

bool ir_is_compound_constant(LLVMValueRef value) {
  return LLVMIsAConstant(value) && !LLVMIsAGlobalValue(value) && ir_operand_count(value);
}

const char *ir_name(LLVMValueRef value) {
  size_t length;
  const char *name = LLVMGetValueName2(value, &length);
  return length ? name : "";
}

LLVMTypeRef ir_value_type(LLVMValueRef value) {
  if (LLVMIsAGlobalValue(value))
    return LLVMGlobalGetValueType(value);
  if (LLVMIsAInlineAsm(value))
    return LLVMGetInlineAsmFunctionType(value);
  if (ir_operand_classify(value) == KIND_IR_CALL)
    return LLVMGetCalledFunctionType(value);
  if (LLVMIsAGetElementPtrInst(value) ||
      (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr))
    return LLVMGetGEPSourceElementType(value);
  return LLVMIsAAllocaInst(value) ? LLVMGetAllocatedType(value) : NULL;
}

bool ir_has_alignment(LLVMValueRef value) {
  ir_opcode opcode = engine_ir_opcode(value);
  return opcode == IR_Alloca || opcode == IR_Load || opcode == IR_Store || opcode == IR_AtomicRMW ||
         opcode == IR_AtomicCmpXchg || LLVMIsAFunction(value) || LLVMIsAGlobalVariable(value);
}

NevercStatus ir_find_name(const char *what, const char *name, const char *(*name_of)(unsigned),
                          unsigned first, unsigned limit, unsigned *found) {
  RESULT_LIST(const char *) names = {};
  for (*found = first; *found < limit; ++*found)
    if (g_strcmp0(name, name_of(*found)) == 0)
      return OK;
  for (unsigned each = first; each < limit; each++)
    if (name_of(each))
      list_add(&names, name_of(each));
  return unknown_name(what, name, names.items, names.count);
}

// A block stands at its first instruction that has a line.
static LLVMValueRef located_stand_in(LLVMValueRef value) {
  if (LLVMValueIsBasicBlock(value)) {
    ir_each_instruction (instruction, ir_block(value))
      if (LLVMGetDebugLocLine(instruction))
        return instruction;
  }
  return engine_ir_opcode(value) || LLVMIsAFunction(value) || LLVMIsAGlobalVariable(value) ? value
                                                                                           : NULL;
}

static NevercIRLocation location_of(LLVMValueRef value) {
  value = located_stand_in(value);
  unsigned length = 0;
  const char *file = value ? LLVMGetDebugLocFilename(value, &length) : NULL;
  if (!length)
    return (NevercIRLocation){};
  return (NevercIRLocation){result_text(file, length), LLVMGetDebugLocLine(value),
                            engine_ir_opcode(value) ? LLVMGetDebugLocColumn(value) : 0};
}

void ir_operand_locate(ir_operand_ref object, source_place *place) {
  if (ir_is_literal(object))
    return;
  NevercIRLocation location = location_of(object);
  if (location.Line && location.Column) {
    *place =
        (source_place){.file = location.File, .line = location.Line, .column = location.Column};
    return;
  }
  LLVMValueRef symbol = LLVMIsAGlobalValue(object) ? object : ir_function_of(object);
  place->symbol = symbol ? ir_name(symbol) : NULL;
}

NevercStatus ir_core_get_location(ir_operand_ref value, NevercIRLocation *location) {
  *location = location_of(value);
  return OK;
}

NevercStatus ir_core_get_value_kind(ir_operand_ref value, NevercName *kind) {
  *kind = ir_kind_name(value);
  return OK;
}

NevercStatus ir_core_get_name(ir_operand_ref value, const char **name) {
  *name = result_string(ir_name(value));
  return OK;
}

NevercStatus ir_core_get_type(ir_operand_ref value, ir_type_ref *type) {
  *type = LLVMTypeOf(value);
  return OK;
}

NevercStatus ir_core_get_value_type(ir_operand_ref value, ir_type_ref *type) {
  *type = ir_value_type(value);
  return OK;
}

NevercStatus ir_core_get_operands(ir_operand_ref value, ir_value_list *operands) {
  for (unsigned i = 0, count = ir_operand_count(value); i < count; i++)
    list_add(operands, LLVMGetOperand(value, i));
  return OK;
}

NevercStatus ir_core_get_users(ir_operand_ref value, ir_value_list *users) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  ir_each_use (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    bool is_dead = ir_is_compound_constant(user) && !engine_ir_is_constant_used(user);
    if (!is_dead && g_hash_table_add(seen, user))
      list_add(users, user);
  }
  return OK;
}

NevercStatus ir_core_get_function(ir_operand_ref value, ir_operand_ref *function) {
  *function = ir_function_of(value);
  return OK;
}

NevercStatus ir_core_get_alignment(ir_operand_ref value, uint64_t *alignment) {
  *alignment = ir_has_alignment(value) ? LLVMGetAlignment(value) : 0;
  return OK;
}
