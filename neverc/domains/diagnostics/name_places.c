#include "domains/diagnostics/name_places.h"

#include "domains/ast/kinds.h"
#include "engine/renaming.h"

size_t word_length_at(const word *self, raw_location location) {
  const char *text = spelled_text(location);
  const char *at = text;
  for (const char *wanted = self->text; *wanted; wanted++, at++)
    if (*(at = skip_splices(at)) != *wanted)
      return 0;
  return is_name_character(*skip_splices(at)) ? 0 : at - text;
}

bool word_is_pasted_at(const name_index *index, const word *self, raw_location location) {
  const char *text = spelled_text(location);
  return g_hash_table_contains(index->pasted_edges, text) ||
         g_hash_table_contains(index->pasted_edges, text + word_length_at(self, location) - 1);
}

bool word_is_stringified_by(const word *self, const word *macro) {
  g_autoptr(GPtrArray) macros = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_ptr_array_add(macros, (void *)macro);
  for (guint i = 0; self->stringifications->len && i < macros->len; i++) {
    const GArray *uses = ((const word *)macros->pdata[i])->written;
    for (guint k = 0; k < uses->len; k++) {
      const written_name *use = &g_array_index(uses, written_name, k);
      if (ranges_have(self->stringifications, use->location))
        return true;
      if (use->in_macro && g_hash_table_add(seen, (void *)use->in_macro))
        g_ptr_array_add(macros, (void *)use->in_macro);
    }
  }
  return false;
}

static void list_tokens(word *self) {
  self->entities_at = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < self->entities->len; i++) {
    entity *each = self->entities->pdata[i];
    for (guint k = 0; k < each->mentions->len; k++) {
      void *text = (void *)spelled_text(g_array_index(each->mentions, raw_location, k));
      GPtrArray *all = g_hash_table_lookup(self->entities_at, text);
      if (!all)
        g_hash_table_insert(self->entities_at, text, all = g_ptr_array_new());
      if (all->len == 0 || all->pdata[all->len - 1] != each)
        g_ptr_array_add(all, each);
    }
  }
}

const GPtrArray *word_entities_at(word *self, raw_location location) {
  if (!self->entities_at)
    list_tokens(self);
  return g_hash_table_lookup(self->entities_at, spelled_text(location));
}

// A header cannot mean what is only declared after it, unless the linker joins the two.
static bool is_known_at(const entity *self, raw_location place) {
  if (self->is_external || self->declarations->len == 0)
    return true;
  raw_location first = g_array_index(self->declarations, declared, 0).location;
  return engine_source_is_before(first, place) ||
         engine_source_position_of(first).text == engine_source_position_of(place).text;
}

// A declaration that comes later still counts, if no earlier one does: an old-style parameter is
// listed before it is declared, and an #else may declare the name that its #if does.
static entity *look_up(const word *self, name_space space, raw_location place) {
  entity *best = NULL;
  const name_scope *best_scope = NULL;
  bool best_is_earlier = false;
  for (guint i = 0; i < self->entities->len; i++) {
    entity *each = self->entities->pdata[i];
    for (guint k = 0; each->space == space && k < each->declarations->len; k++) {
      const declared *at = &g_array_index(each->declarations, declared, k);
      if (at->scope ? !scope_has_from(at->scope, at->scope->begin, place)
                    : !is_known_at(each, place))
        continue;
      bool is_earlier =
          node_is(each->node, NODE_ParmVarDecl) || engine_source_is_before(at->location, place);
      if (best &&
          (is_earlier == best_is_earlier ? !scope_is_inside(at->scope, best_scope) : !is_earlier))
        continue;
      best = each;
      best_scope = at->scope;
      best_is_earlier = is_earlier;
    }
  }
  return best;
}

static entity *file_scope_entity(const word *self, raw_location place) {
  for (guint i = 0; i < self->entities->len; i++) {
    entity *each = self->entities->pdata[i];
    if (each->space == SPACE_ORDINARY && is_known_at(each, place) &&
        (each->has_linkage ||
         (each->declarations->len && !g_array_index(each->declarations, declared, 0).scope)))
      return each;
  }
  return NULL;
}

static entity *guess_entity(const word *self, const written_name *name) {
  if (name->form != WRITTEN_PLAIN) {
    entity *found = file_scope_entity(self, name->location);
    return found && (name->form == WRITTEN_MACRO || (found->has_linkage && !found->has_asm_label))
               ? found
               : NULL;
  }
  if (name->space != SPACE_ORDINARY)
    return look_up(self, name->space, name->viewpoint);
  // Inside a struct, as in `counted_by(length)`, a member comes first.
  return look_up(self, SPACE_MEMBER, name->viewpoint)
             ?: look_up(self, SPACE_ORDINARY, name->viewpoint);
}

GPtrArray *word_guess_entities(const name_index *index, word *self, const written_name *name) {
  bool is_macro = name->space == SPACE_ORDINARY && name->form != WRITTEN_STRING &&
                  name->form != WRITTEN_SYMBOL && engine_describe_word(self->text).is_macro;
  if (is_macro || word_entities_at(self, name->location) ||
      g_hash_table_contains(index->attribute_names, spelled_text(name->location)) ||
      word_is_pasted_at(index, self, name->location) ||
      ranges_have(self->stringifications, name->location) ||
      (name->form == WRITTEN_STRING && !ranges_have(self->alias_targets, name->location)))
    return NULL;
  GPtrArray *found = g_ptr_array_new();
  for (guint i = 0; name->space == SPACE_MEMBER && i < self->entities->len; i++) {
    entity *each = self->entities->pdata[i];
    if (each->space == SPACE_MEMBER && is_known_at(each, name->location))
      g_ptr_array_add(found, each);
  }
  entity *only = name->space == SPACE_MEMBER ? NULL : guess_entity(self, name);
  if (only)
    g_ptr_array_add(found, only);
  return found;
}
