// Handles whose domain supplies no locating function have no place in the source.
#include "engine/diagnostic.h"

static void nowhere([[maybe_unused]] void *object, [[maybe_unused]] source_place *place) {}

[[gnu::weak, gnu::alias("nowhere")]] typeof(nowhere) source_location_locate, source_range_locate,
    ast_node_locate, c_type_locate;
