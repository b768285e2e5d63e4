// What the writer needs to know of the layout.
#pragma once

#include "domains/object/model.h"

// Where the part of the file ends that never moves: its headers, and all that is loaded.
uint64_t layout_loaded_end(const object_file *file);
