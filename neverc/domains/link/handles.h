// What the link domain's handles point to.
#pragma once

typedef struct link_state *link_ref;
typedef struct link_input *link_input_ref;
typedef struct output_section *output_section_ref;
typedef struct input_section *input_section_ref;
typedef struct link_symbol *link_symbol_ref;
