// What the object domain's handles point to.
#pragma once

typedef struct object_file *object_file_ref;
typedef struct object_section *object_section_ref;
typedef struct object_symbol *object_symbol_ref;
typedef struct object_relocation *object_relocation_ref;
typedef struct object_builder *object_builder_ref;
