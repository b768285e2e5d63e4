// The debug information of outlined code.

#include "domains/ir/region.h"
#include "engine/ir_transplant.h"

#include <llvm-c/DebugInfo.h>

void region_export_to_records(const region *self, LLVMValueRef value, LLVMValueRef load) {
  g_autoptr(GPtrArray) records = g_ptr_array_new();
  if (engine_ir_is_in_metadata(value))
    engine_ir_value_records(value, records);
  for (guint i = 0; i < records->len; i++)
    if (!region_has(self, ir_block_value(engine_ir_record_block(records->pdata[i])))) {
      ir_save_record(records->pdata[i]);
      engine_ir_replace_in_record(records->pdata[i], value,
                                  load ? load : LLVMGetPoison(LLVMTypeOf(value)));
    }
}

static void restore_record_location(const ir_edit *edit) {
  engine_ir_set_record_location(edit->debug.record, edit->debug.operands.items[0]);
}

static void move_record(const region *self, ir_relocator *relocator, LLVMDbgRecordRef record) {
  LLVMMetadataRef location = LLVMDbgRecordGetDebugLoc(record);
  ir_edit *edit = ir_log(restore_record_location, NULL, 0);
  edit->debug.record = record;
  edit->debug.operands.items[0] = location;
  engine_ir_set_record_location(record, engine_ir_relocate(relocator, location));
  if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordLabel)
    return;
  ir_save_record(record);
  engine_ir_unlink_assignment(record);
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  engine_ir_record_values(record, values);
  for (guint i = 0; i < values->len; i++) {
    LLVMValueRef value = values->pdata[i];
    if (region_needs(self, value))
      engine_ir_replace_in_record(
          record, value, region_parameter_for(self, value) ?: LLVMGetPoison(LLVMTypeOf(value)));
  }
}

// To a debugger, the code is its old function inlined into the new one. So it keeps its scopes and
// its variables.
void region_move_debug_info(const region *self) {
  static const unsigned LOCATED[] = {IR_MD_dbg, IR_MD_loop};
  LLVMMetadataRef scope = engine_ir_subprogram_for_part(self->part, self->origin);
  LLVMSetSubprogram(self->part, scope);
  ir_relocator *relocator = engine_ir_relocator_new(
      LLVMDIBuilderCreateDebugLocation(self->builder->context, 0, 0, scope, NULL));
  each_in_region(each, self) {
    ir_set_metadata(each, IR_MD_DIAssignID, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(LOCATED); i++)
      if (engine_ir_metadata(each, LOCATED[i]))
        ir_set_metadata(each, LOCATED[i],
                        engine_ir_relocate(relocator, engine_ir_metadata(each, LOCATED[i])));
    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(each); record;
         record = LLVMGetNextDbgRecord(record))
      move_record(self, relocator, record);
  }
  engine_ir_relocator_free(relocator);
}
