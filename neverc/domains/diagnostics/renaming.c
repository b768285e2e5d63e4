// REWRITE: renaming a declaration with all its uses, unless that would change the program.
#include "engine/renaming.h"
#include "domains/ast/kinds.h"
#include "domains/ast/language.h"
#include "domains/ast/values.h"
#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/name_places.h"
#include "domains/diagnostics/shapes.h"
#include "domains/diagnostics/units.h"
#include "engine/preprocessor.h"
#include "host/diagnostics.h"
#include "host/rules.h"
#include "slots/core.h"
#include "slots/source.h"

// The code would stop building once a compiler's default standard moves on.
static const char *const LATER_KEYWORDS[] = {
    "alignas",  "alignof",       "bool",         "constexpr", "false",  "inline",        "nullptr",
    "restrict", "static_assert", "thread_local", "true",      "typeof", "typeof_unqual", NULL};

// Entities of one name that get another together.
typedef struct renaming {
  name_index *index;
  word *old, *new;
  GPtrArray *entities;
  // From each of them to a GArray of the raw_location of its tokens.
  GHashTable *places;
  // Some of those are not in the tree.
  bool has_guesses;
} renaming;

static void renaming_clear(renaming *self) {
  g_ptr_array_unref(self->entities);
  g_hash_table_unref(self->places);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(renaming, renaming_clear)

// Each check gives the reason to refuse, as a result, or NULL.
PRINTF(2) static const char *because(raw_location place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  source_presumed at = place ? engine_source_presume(place) : (source_presumed){};
  return at.line ? result_printf("%s, at %s:%u:%u", reason, at.file, at.line, at.column)
                 : result_string(reason);
}

static raw_location spelling_of(raw_location location) {
  return engine_source_related(location, SOURCE_SPELLING);
}

static raw_location first_place(const entity *self) {
  return self->mentions->len ? g_array_index(self->mentions, raw_location, 0) : 0;
}

static bool is_symbol(const entity *self) {
  return self->is_external && !self->has_asm_label;
}

static const entity *one_left_out(const renaming *self, const GPtrArray *entities) {
  for (guint i = 0; i < entities->len; i++)
    if (!g_hash_table_contains(self->places, entities->pdata[i]))
      return entities->pdata[i];
  return NULL;
}

static const char *check_entity(const renaming *self, const entity *each) {
  if (each->is_external &&
      (g_str_equal(self->old->text, "main") || node_flag(each->node, AST_IS_BUILTIN)))
    return because(first_place(each), "the C library knows it by that name");
  if (each->mentions->len == 0 || (node_flag(each->node, AST_IS_IMPLICIT) && !each->is_external))
    return "the compiler declares it";
  if (is_symbol(each) &&
      (g_str_equal(self->new->text, "main") || engine_describe_word(self->new->text).is_builtin))
    return because(first_place(each), "'%s' is taken by the C library", self->new->text);
  if (each->has_linkage && !each->has_asm_label && self->old->in_assembly)
    return because(self->old->in_assembly, "assembly text names it");
  if (each->has_linkage && !each->has_asm_label && self->new->in_assembly)
    return because(self->new->in_assembly, "'%s' is taken by assembly text", self->new->text);
  return NULL;
}

static const char *check_token(const renaming *self, raw_location place) {
  raw_location spelling = spelling_of(place);
  if (engine_source_has(place, SOURCE_GENERATED))
    return because(place, "a macro pastes it together");
  if (!engine_source_position_of(spelling).path)
    return because(place, "it comes from a macro of the command line");
  if (engine_source_has(spelling, SOURCE_IN_SYSTEM_HEADER))
    return because(spelling, "a system header names it");
  if (word_is_pasted_at(self->index, self->old, place))
    return because(spelling, "a macro pastes it into another name");
  if (ranges_have(self->old->stringifications, place))
    return because(spelling, "a macro makes a string of it");
  const entity *other = one_left_out(self, word_entities_at(self->old, place));
  return other ? result_printf("%s, %s", because(spelling, "a macro has it"),
                               because(first_place(other), "where it also stands for another '%s'",
                                       self->old->text))
               : NULL;
}

static const char *take_mentions(renaming *self, const entity *each) {
  const char *reason = check_entity(self, each);
  for (guint i = 0; !reason && i < each->mentions->len; i++) {
    raw_location place = g_array_index(each->mentions, raw_location, i);
    if (!word_length_at(self->old, place))
      continue;
    reason = check_token(self, place);
    g_array_append_val(g_hash_table_lookup(self->places, each), place);
  }
  return reason;
}

static const char *take_guesses(renaming *self) {
  for (guint i = 0; i < self->old->written->len; i++) {
    const written_name *name = &g_array_index(self->old->written, written_name, i);
    g_autoptr(GPtrArray) meant = word_guess_entities(self->index, self->old, name);
    GArray *places = NULL;
    for (guint k = 0; meant && !places && k < meant->len; k++)
      places = g_hash_table_lookup(self->places, meant->pdata[k]);
    if (places && !one_left_out(self, meant)) {
      g_array_append_val(places, name->location);
      self->has_guesses = true;
    } else if (places && !name->in_macro) {
      // A unit that uses the macro can tell.
      return because(name->location, "code that is not compiled may mean it or another '%s'",
                     self->old->text);
    }
  }
  return NULL;
}

// A list in a macro's body may declare the name at one use, and quote it at another.
static const char *check_macro_bodies(const renaming *self, const entity *own) {
  const GArray *places = g_hash_table_lookup(self->places, own);
  g_autoptr(GHashTable) edited = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < places->len; i++)
    g_hash_table_add(edited, (void *)spelled_text(g_array_index(places, raw_location, i)));
  for (guint i = 0; i < self->old->written->len; i++) {
    const written_name *name = &g_array_index(self->old->written, written_name, i);
    if (name->in_macro && g_hash_table_contains(edited, spelled_text(name->location)) &&
        word_is_stringified_by(self->old, name->in_macro))
      return because(name->location, "a macro makes a string of it");
  }
  return NULL;
}

static raw_location place_hidden_by(const GArray *places, const declared *inner) {
  for (guint i = 0; i < places->len; i++)
    if (scope_has_from(inner->scope, inner->location, g_array_index(places, raw_location, i)))
      return g_array_index(places, raw_location, i);
  return 0;
}

static const char *check_pair(const renaming *self, const entity *own, const entity *other) {
  if (own->space != other->space || own->word == other->word)
    return NULL;
  const char *name = self->new->text;
  const char *taken =
      other->word == self->new ? "'%s' is taken" : "'%s' is taken by another rename";
  if (own->has_linkage && other->has_linkage)
    return because(first_place(other), taken, name);
  for (guint i = 0; i < own->declarations->len; i++) {
    for (guint k = 0; k < other->declarations->len; k++) {
      const declared *a = &g_array_index(own->declarations, declared, i);
      const declared *b = &g_array_index(other->declarations, declared, k);
      if (a->scope == b->scope)
        return because(b->location, taken, name);
      raw_location use = 0;
      if (scope_is_inside(b->scope, a->scope) &&
          (use = place_hidden_by(g_hash_table_lookup(self->places, own), b)))
        return because(use, "an inner '%s' would capture a use of it", name);
      if (scope_is_inside(a->scope, b->scope) && (use = place_hidden_by(other->mentions, a)))
        return because(use, "it would capture a use of an outer '%s'", name);
    }
  }
  return NULL;
}

static const char *check_macro_parameters(const renaming *self, const GArray *places) {
  const GArray *macros = self->new->parameter_of;
  for (guint i = 0; macros->len && i < places->len; i++) {
    raw_location spelling = spelling_of(g_array_index(places, raw_location, i));
    if (ranges_have(macros, spelling))
      return because(spelling, "the macro's parameter '%s' would capture a use of it",
                     self->new->text);
  }
  return NULL;
}

static bool could_meet(const renaming *self, const entity *own, const written_name *name) {
  if (name->form == WRITTEN_MACRO)
    return true;
  const name_scope *scope =
      own->declarations->len ? g_array_index(own->declarations, declared, 0).scope : NULL;
  return name->form == WRITTEN_PLAIN && !name->in_macro &&
         name->space == (own->space == SPACE_MEMBER ? SPACE_ORDINARY : own->space) &&
         (scope ? scope_has_from(scope, scope->begin, name->viewpoint) : self->has_guesses);
}

// Another configuration may declare the new name where this one does not.
static const char *check_unseen_code(const renaming *self, const entity *own) {
  for (guint i = 0; i < self->new->written->len; i++) {
    const written_name *name = &g_array_index(self->new->written, written_name, i);
    g_autoptr(GPtrArray) meant =
        could_meet(self, own, name) ? word_guess_entities(self->index, self->new, name) : NULL;
    if (meant && meant->len == 0)
      return because(name->location, "'%s' is taken in code that is not compiled", self->new->text);
  }
  return NULL;
}

static const char *check_new_name(const renaming *self, const entity *own) {
  const char *reason = check_macro_parameters(self, g_hash_table_lookup(self->places, own));
  for (guint i = 0; !reason && i < self->new->entities->len; i++)
    reason = check_pair(self, own, self->new->entities->pdata[i]);
  for (guint i = 0; !reason && i < self->new->newcomers->len; i++)
    reason = check_pair(self, own, self->new->newcomers->pdata[i]);
  return reason ?: check_unseen_code(self, own);
}

static const char *find_places(renaming *self) {
  word_facts facts = engine_describe_word(self->new->text);
  if (facts.is_keyword)
    return because(first_place(self->entities->pdata[0]), "'%s' is a keyword", self->new->text);
  if (g_strv_contains(LATER_KEYWORDS, self->new->text))
    return because(first_place(self->entities->pdata[0]), "'%s' is a keyword in C23",
                   self->new->text);
  if (facts.is_macro)
    return because(facts.macro_location, "'%s' is taken by a macro", self->new->text);
  const char *reason = NULL;
  for (guint i = 0; !reason && i < self->entities->len; i++)
    reason = take_mentions(self, self->entities->pdata[i]);
  reason = reason ?: take_guesses(self);
  for (guint i = 0; !reason && self->old->stringifications->len && i < self->entities->len; i++)
    reason = check_macro_bodies(self, self->entities->pdata[i]);
  for (guint i = 0; !reason && i < self->entities->len; i++)
    reason = check_new_name(self, self->entities->pdata[i]);
  return reason;
}

static void keep_name(entity *self, raw_location place, const char *reason, bool with_symbol) {
  source_position at = engine_source_position_of(spelling_of(place));
  if (!at.path || !findings_are_kept())
    return;
  kept_name name = {source_real_path(at.path), g_intern_string(reason), at.offset,
                    with_symbol ? g_intern_string(self->word->text) : NULL};
  self->kept_names = self->kept_names ?: g_array_new(false, false, sizeof name);
  g_array_append_val(self->kept_names, name);
}

// Other units that have these declarations must leave them too.
static void keep_names(const renaming *self, const char *reason) {
  for (guint i = 0; i < self->entities->len; i++) {
    entity *each = self->entities->pdata[i];
    keep_name(each, first_place(each), reason, is_symbol(each));
  }
}

// In a header's macro, a word may stand for one thing here and for another in the next unit.
static void keep_names_in_macros(word *self) {
  for (guint i = 0; !self->has_been_asked_for && i < self->written->len; i++) {
    const written_name *name = &g_array_index(self->written, written_name, i);
    const GPtrArray *meant = name->in_macro ? word_entities_at(self, name->location) : NULL;
    for (guint k = 0; meant && k < meant->len; k++)
      keep_name(meant->pdata[k], name->location,
                because(first_place(meant->pdata[k]), "a macro's '%s' also stands for another",
                        self->text),
                false);
  }
  self->has_been_asked_for = true;
}

static GArray *list_fixits(const renaming *self) {
  static const edit_shape SHAPES[] = {{.kind = EDIT_RENAME}, {.kind = EDIT_RENAME_SYMBOL}};
  GArray *fixits = g_array_new(false, false, sizeof(fixit));
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < self->entities->len; i++) {
    const GArray *places = g_hash_table_lookup(self->places, self->entities->pdata[i]);
    for (guint k = 0; k < places->len; k++) {
      raw_location begin = spelling_of(g_array_index(places, raw_location, k));
      raw_location end = begin + word_length_at(self->old, begin);
      const char *text = spelled_text(begin);
      fixit each = {{begin + (skip_splices(text) - text), end, false},
                    self->new->text,
                    strlen(self->new->text),
                    &SHAPES[is_symbol(self->entities->pdata[i])]};
      if (g_hash_table_add(seen, (void *)text))
        g_array_append_val(fixits, each);
    }
  }
  return fixits;
}

static NevercStatus take_declarations(renaming *self, ast_node_list nodes) {
  for (size_t i = 0; i < nodes.count; i++) {
    ast_node *node = node_part(nodes.items[i], AST_DECLARATION) ?: nodes.items[i];
    entity *each = ast_category_of(node) == AST_DECL ? name_index_entity(self->index, node) : NULL;
    if (!each)
      return bad_argument("declarations", "declarations with a name", "a %s without one",
                          node_kind_text(node));
    if (self->old && each->word != self->old)
      return bad_argument("declarations", "declarations of one name", "'%s' and '%s'",
                          self->old->text, each->word->text);
    self->old = each->word;
    if (each->new_word && each->new_word != self->new)
      return fail(NEVERC_STATUS_CONFLICT, "cannot rename '%s' to '%s': it is to become '%s'",
                  self->old->text, self->new->text, each->new_word->text);
    if (g_hash_table_insert(self->places, each, g_array_new(false, false, sizeof(raw_location))))
      g_ptr_array_add(self->entities, each);
  }
  return OK;
}

static NevercStatus check_call(const char *name) {
  TRY(ast_require_c());
  if (!engine_ast_unit() || engine_ast_is_parsing() || !engine_has_preprocessor())
    return fail(NEVERC_STATUS_INVALID_STATE,
                "names can be changed once the whole unit is checked, as in an ast_visitor");
  g_auto(snippet) code = snippet_scan(name, strlen(name));
  if (snippet_kind(&code, 0) != TOKEN_raw_identifier || code.tokens->length != strlen(name))
    return bad_argument("name", "an identifier", "'%s'", name);
  return OK;
}

// Returns whether the fix stands. A warning may be turned off.
static bool add_fix(const renaming *self, diagnostic warning) {
  g_autoptr(GArray) fixits = list_fixits(self);
  warning.place.location = first_place(self->entities->pdata[0]);
  warning.details =
      (diagnostic_details){.fixits = (fixit *)fixits->data, .fixit_count = fixits->len};
  if (warning.message)
    return report_finding(warning);
  if (fixits->len)
    findings_add_fix(warning.plugin_id, warning.details.fixits, fixits->len);
  return true;
}

NevercStatus rewrite_rename(scope_ref scope, ast_node_list declarations, const char *name,
                            const char *message, uint32_t code, const char *rule_name) {
  TRY(check_call(name));
  diagnostic warning = {.level = SEVERITY_WARNING,
                        .message = message,
                        .code = code,
                        .plugin_id = scope->plugin->descriptor.Id};
  if (rule_name)
    TRY(rule_look_up(scope->plugin, rule_name, &warning.rule));
  g_auto(renaming)
      self = {.index = name_index_of_unit(),
              .entities = g_ptr_array_new(),
              .places = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
  self.new = name_index_word(self.index, name, strlen(name));
  TRY(take_declarations(&self, declarations));
  if (!self.old || self.old == self.new)
    return OK;
  keep_names_in_macros(self.old);
  const char *reason = find_places(&self);
  if (reason) {
    keep_names(&self, reason);
    return fail(NEVERC_STATUS_CONFLICT, "cannot rename '%s' to '%s': %s", self.old->text, name,
                reason);
  }
  if (!add_fix(&self, warning)) {
    keep_names(&self, "its warning is turned off there");
    return OK;
  }
  for (guint i = 0; i < self.entities->len; i++) {
    entity *each = self.entities->pdata[i];
    if (!each->new_word)
      g_ptr_array_add(self.new->newcomers, each);
    each->new_word = self.new;
  }
  return diagnostics_overflowed() ? core_check_cancelled(scope) : OK;
}
