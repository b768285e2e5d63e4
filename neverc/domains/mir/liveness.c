// Liveness is computed backward from the end of a block, only as far as has been asked, and cached.
// An edit discards only the points before it, which keeps a walk in either direction linear.
#include "domains/mir/liveness.h"

typedef struct live_point {
  // Null for the end of the block.
  machine_instruction *instruction;
  target_units live;
} live_point;

struct mir_liveness {
  // From blocks to their arrays of points, and from instructions to their last known index.
  GHashTable *blocks, *indices;
};

static GArray *points_of(mir_subject *subject, machine_block *block) {
  if (!subject->liveness) {
    subject->liveness = g_new(struct mir_liveness, 1);
    subject->liveness->blocks =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    subject->liveness->indices = g_hash_table_new(NULL, NULL);
  }
  GArray *points = g_hash_table_lookup(subject->liveness->blocks, block);
  if (!points) {
    points = g_array_new(false, false, sizeof(live_point));
    live_point end = {NULL, engine_machine_live_out(block)};
    g_array_append_val(points, end);
    g_hash_table_insert(subject->liveness->blocks, block, points);
  }
  return points;
}

static bool find_point(const mir_subject *subject, const GArray *points,
                       machine_instruction *instruction, unsigned *index) {
  *index = GPOINTER_TO_UINT(g_hash_table_lookup(subject->liveness->indices, instruction));
  return *index < points->len &&
         g_array_index(points, live_point, *index).instruction == instruction;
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
  GArray *points = points_of(subject, block);
  unsigned index = 0;
  while (!find_point(subject, points, instruction, &index)) {
    live_point next = g_array_index(points, live_point, points->len - 1);
    next.instruction = engine_machine_previous(block, next.instruction);
    engine_machine_step_backward(next.instruction, &next.live);
    g_hash_table_insert(subject->liveness->indices, next.instruction,
                        GUINT_TO_POINTER(points->len));
    g_array_append_val(points, next);
  }
  return mir_units_hold(subject, &g_array_index(points, live_point, index).live, reg);
}

void mir_liveness_changed(mir_subject *subject, machine_block *block, machine_instruction *before) {
  GArray *points = subject->liveness ? g_hash_table_lookup(subject->liveness->blocks, block) : NULL;
  unsigned index = 0;
  if (points && find_point(subject, points, before, &index))
    g_array_set_size(points, index + 1);
}

void mir_live_ins_changed(mir_subject *subject, machine_block *block) {
  machine_block *each = NULL;
  for (unsigned i = 0; subject->liveness && (each = engine_machine_predecessor(block, i)); i++)
    g_hash_table_remove(subject->liveness->blocks, each);
}

void mir_liveness_free(struct mir_liveness *self) {
  g_hash_table_unref(self->blocks);
  g_hash_table_unref(self->indices);
  g_free(self);
}
