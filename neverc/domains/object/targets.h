// What a relocation refers to.
//
// Assemblers write a reference to a local symbol as its section's symbol, with the local symbol's
// offset in the addend. These functions take the two apart again.
#pragma once

#include "domains/object/model.h"

// The symbol that the relocation names, or the one that it reaches through a section's symbol.
// Null if no symbol can be told.
object_symbol *relocation_target(object_relocation *relocation);
// The part of the addend that only says where the target starts in its section.
NevercStatus relocation_target_start(object_relocation *relocation, uint64_t *start);

// Whether the addend is in the section's bytes, and not in the relocation.
bool section_has_implicit_addends(const object_section *section);
bool relocation_has_implicit_addend(const object_relocation *relocation);
// The addend, wherever it is kept.
NevercStatus relocation_addend(const object_relocation *relocation, int64_t *addend);
// The bytes that it changes, as they are with this implicit addend.
NevercStatus relocation_field_with(const object_relocation *relocation, int64_t addend,
                                   uint32_t *field);

// Whether it names the place of its other half, which names the target.
bool relocation_is_second_half(const object_relocation *relocation);
// Whether it only lets the linker shorten the code of the relocation at the same place.
bool relocation_permits_relaxation(const object_relocation *relocation);

// Whether the program gets the target's address from it, and does not merely branch there.
bool relocation_takes_address(const object_relocation *relocation);
