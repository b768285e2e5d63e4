#include "domains/ir/comdats.h"

#include "domains/ir/linking.h"
#include "domains/ir/operands.h"
#include "engine/host.h"
#include "engine/ir_comdats.h"

#include <llvm-c/Comdat.h>

static LLVMComdatRef comdat_of(LLVMValueRef symbol) {
  return LLVMIsAGlobalObject(symbol) ? LLVMGetComdat(symbol) : NULL;
}

static void restore_comdat(const ir_edit *edit) {
  LLVMComdatRef group = LLVMGetOrInsertComdat(ir_journal_get()->subject->module, edit->pointer);
  LLVMSetComdatSelectionKind(group, edit->index);
  LLVMSetComdat(edit->value, group);
}

// The members stay together, since a group that lacks one would fail the units that rely on it.
// The empty group goes, since in COFF no private symbol may have the name of one.
static void move_members(LLVMComdatRef from, LLVMComdatRef to) {
  if (from == to)
    return;
  const char *name = g_intern_string(engine_ir_comdat_name(from));
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  engine_ir_comdat_members(from, members);
  for (guint i = 0; i < members->len; i++) {
    ir_edit *edit = ir_log(restore_comdat, members->pdata[i], IR_CHANGED_MODULE);
    edit->pointer = (void *)name;
    edit->index = LLVMGetComdatSelectionKind(from);
    LLVMSetComdat(members->pdata[i], to);
  }
  engine_ir_erase_comdat(ir_journal_get()->subject->module, from);
}

void ir_rename_comdat(LLVMValueRef symbol) {
  LLVMComdatRef old = comdat_of(symbol);
  if (!old || ir_is_local(symbol))
    return;
  LLVMComdatRef renamed = LLVMGetOrInsertComdat(LLVMGetGlobalParent(symbol), ir_name(symbol));
  LLVMSetComdatSelectionKind(renamed, LLVMGetComdatSelectionKind(old));
  move_members(old, renamed);
}

void ir_dissolve_comdat(LLVMValueRef symbol) {
  if (comdat_of(symbol))
    move_members(comdat_of(symbol), NULL);
}

bool ir_leads_coff_comdat(LLVMValueRef symbol) {
  return comdat_of(symbol) &&
         g_str_equal(engine_ir_comdat_name(comdat_of(symbol)), ir_name(symbol)) &&
         g_str_equal(engine_object_format(LLVMGetTarget(LLVMGetGlobalParent(symbol))), "coff");
}

static LLVMComdatRef comdat_of_blocks(LLVMValueRef constant) {
  if (LLVMIsABlockAddress(constant))
    return comdat_of(LLVMGetBlockAddressFunction(constant));
  LLVMComdatRef found = NULL;
  for (unsigned i = 0; ir_is_compound_constant(constant) && i < ir_operand_count(constant); i++)
    found = found ? found : comdat_of_blocks(LLVMGetOperand(constant, i));
  return found;
}

void ir_join_comdat_of_blocks(LLVMValueRef variable) {
  if (ir_is_local(variable) && !comdat_of(variable))
    LLVMSetComdat(variable, comdat_of_blocks(LLVMGetInitializer(variable)));
}
