// The edit records of a module: see job/edit_records.h.
#pragma once

#include "engine/ir_pipeline.h"

// The running callback has changed the IR.
void ir_note_editor(void);

// Whether the current job must read or write records even if no plugin works on IR.
bool ir_records_wanted(void);

// Reading leaves out of the task what has been applied to the module already.
void ir_read_records(const ir_compile *compile);
void ir_read_link_records(LLVMModuleRef module);

void ir_write_records(LLVMModuleRef module, bool from_source);
void ir_write_link_records(LLVMModuleRef module);
