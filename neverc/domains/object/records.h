// The records that describe code and data without using them: DWARF, the entries of `.eh_frame`
// and the call graph profile. They go with what they describe, as under a linker's --gc-sections.
#pragma once

#include "domains/object/model.h"

bool section_has_records(const object_section *section);

// Whether the relocation only says what its record describes. An unwind entry's references to its
// personality routine and its exception table do not: the program needs those.
bool relocation_describes_target(const object_relocation *relocation);

// Adds the other relocations of the record that a removed relocation has left without a subject.
void record_list_remains(const object_relocation *removed, GPtrArray *remains);

// Takes such records out of their sections, or marks them as linkers do. It cannot be undone.
void records_sweep(object_file *file);
