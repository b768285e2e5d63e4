// Liveness flows backward, so each block keeps a trail from its end as far as has been asked. An
// edit cuts off only what lies before it, which keeps a walk in either direction linear.
#include "domains/mir/liveness.h"

typedef struct waypoint {
  // Null for the end of the block.
  machine_instruction *instruction;
  target_units live;
} waypoint;

struct mir_liveness {
  // From blocks to their arrays of waypoints, and from instructions to their last known index.
  GHashTable *trails, *indices;
};

static GArray *trail_of(mir_subject *subject, machine_block *block) {
  if (!subject->liveness) {
    subject->liveness = g_new(struct mir_liveness, 1);
    subject->liveness->trails =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    subject->liveness->indices = g_hash_table_new(NULL, NULL);
  }
  GArray *trail = g_hash_table_lookup(subject->liveness->trails, block);
  if (!trail) {
    trail = g_array_new(false, false, sizeof(waypoint));
    waypoint end = {NULL, engine_machine_live_out(block)};
    g_array_append_val(trail, end);
    g_hash_table_insert(subject->liveness->trails, block, trail);
  }
  return trail;
}

static bool find_waypoint(const mir_subject *subject, const GArray *trail,
                          machine_instruction *instruction, unsigned *index) {
  *index = GPOINTER_TO_UINT(g_hash_table_lookup(subject->liveness->indices, instruction));
  return *index < trail->len && g_array_index(trail, waypoint, *index).instruction == instruction;
}

bool mir_units_hold(const mir_subject *subject, const target_units *units, unsigned reg) {
  target_units own = {};
  engine_target_register_units(subject->tables, reg, &own);
  for (size_t i = 0; i < G_N_ELEMENTS(own.words); i++)
    if (own.words[i] & units->words[i])
      return true;
  return false;
}

bool mir_is_live(mir_subject *subject, machine_block *block, machine_instruction *instruction,
                 unsigned reg) {
  GArray *trail = trail_of(subject, block);
  unsigned index = 0;
  while (!find_waypoint(subject, trail, instruction, &index)) {
    waypoint next = g_array_index(trail, waypoint, trail->len - 1);
    next.instruction = engine_machine_previous(block, next.instruction);
    engine_machine_step_backward(next.instruction, &next.live);
    g_hash_table_insert(subject->liveness->indices, next.instruction, GUINT_TO_POINTER(trail->len));
    g_array_append_val(trail, next);
  }
  return mir_units_hold(subject, &g_array_index(trail, waypoint, index).live, reg);
}

void mir_liveness_changed(mir_subject *subject, machine_block *block, machine_instruction *before) {
  GArray *trail = subject->liveness ? g_hash_table_lookup(subject->liveness->trails, block) : NULL;
  unsigned index = 0;
  if (trail && find_waypoint(subject, trail, before, &index))
    g_array_set_size(trail, index + 1);
}

void mir_live_ins_changed(mir_subject *subject, machine_block *block) {
  machine_block *each = NULL;
  for (unsigned i = 0; subject->liveness && (each = engine_machine_predecessor(block, i)); i++)
    g_hash_table_remove(subject->liveness->trails, each);
}

void mir_liveness_free(struct mir_liveness *self) {
  g_hash_table_unref(self->trails);
  g_hash_table_unref(self->indices);
  g_free(self);
}
