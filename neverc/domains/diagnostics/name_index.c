#include "domains/diagnostics/name_index.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "domains/diagnostics/units.h"
#include "domains/diagnostics/written_names.h"
#include "engine/renaming.h"
#include "host/results.h"
#include "host/task.h"

static void free_entity(void *data) {
  entity *self = data;
  g_clear_pointer(&self->kept_names, g_array_unref);
  g_array_unref(self->declarations);
  g_array_unref(self->mentions);
  g_free(self);
}

static void free_word(void *data) {
  word *self = data;
  g_ptr_array_unref(self->entities);
  g_ptr_array_unref(self->newcomers);
  g_array_unref(self->stringifications);
  g_array_unref(self->alias_targets);
  g_array_unref(self->written);
  g_array_unref(self->parameter_of);
  g_clear_pointer(&self->entities_at, g_hash_table_unref);
  g_free(self);
}

const char *skip_splices(const char *text) {
  while (*text == '\\') {
    const char *end = text + 1 + strspn(text + 1, " \t\r");
    if (*end != '\n')
      break;
    text = end + 1;
  }
  return text;
}

char *name_without_splices(const char *text, size_t length) {
  GString *name = g_string_sized_new(length);
  for (const char *at = text; (at = skip_splices(at)) < text + length; at++)
    g_string_append_c(name, *at);
  return g_string_free(name, false);
}

word *name_index_word(name_index *self, const char *text, size_t length) {
  g_autofree char *key = name_without_splices(text, length);
  word *found = g_hash_table_lookup(self->words, key);
  if (found)
    return found;
  found = g_new(word, 1);
  *found = (word){.text = key,
                  .entities = g_ptr_array_new_with_free_func(free_entity),
                  .newcomers = g_ptr_array_new(),
                  .stringifications = g_array_new(false, false, sizeof(raw_range)),
                  .alias_targets = g_array_new(false, false, sizeof(raw_range)),
                  .written = g_array_new(false, false, sizeof(written_name)),
                  .parameter_of = g_array_new(false, false, sizeof(raw_range))};
  g_hash_table_insert(self->words, g_steal_pointer(&key), found);
  return found;
}

static name_space space_of(const ast_node *declaration) {
  return node_is(declaration, NODE_TagDecl)     ? SPACE_TAG
         : node_is(declaration, NODE_LabelDecl) ? SPACE_LABEL
         : node_is(declaration, NODE_FieldDecl) ? SPACE_MEMBER
                                                : SPACE_ORDINARY;
}

entity *name_index_entity(name_index *self, ast_node *declaration) {
  ast_node *first = node_part(declaration, AST_FIRST_DECLARATION);
  entity *found = g_hash_table_lookup(self->entities, first);
  const char *name = found ? NULL : node_name(declaration);
  if (!name || !*name)
    return found;
  word *spelling = name_index_word(self, name, strlen(name));
  const char *linkage = node_value(declaration, AST_LINKAGE).text;
  // Clang does not chain an implicit declaration to those in other blocks.
  bool is_external = g_strcmp0(linkage, "external") == 0 ||
                     (node_is(first, NODE_FunctionDecl) && node_flag(first, AST_IS_IMPLICIT));
  for (guint i = 0; is_external && !found && i < spelling->entities->len; i++)
    found =
        ((entity *)spelling->entities->pdata[i])->is_external ? spelling->entities->pdata[i] : NULL;
  if (!found) {
    found = g_new(entity, 1);
    *found = (entity){.word = spelling,
                      .space = space_of(declaration),
                      .node = declaration,
                      .declarations = g_array_new(false, false, sizeof(declared)),
                      .mentions = g_array_new(false, false, sizeof(raw_location)),
                      .has_linkage = linkage || is_external,
                      .is_external = is_external};
    g_ptr_array_add(spelling->entities, found);
  }
  g_hash_table_insert(self->entities, first, found);
  return found;
}

// What holds for the children of a node.
typedef struct context {
  const name_scope *block, *function, *record;
  // That of the parameters of the function types in the node's own type.
  const name_scope *prototype;
  // Its strings are messages about the code, such as that of `assert`.
  bool is_message;
} context;

typedef struct indexing {
  name_index *index;
  GArray *contexts;
} indexing;

static raw_location location_of(const ast_node *node) {
  return node_value(node, AST_LOCATION).range.begin;
}

static const name_scope *new_scope(name_index *index, const name_scope *outer,
                                   const ast_node *node) {
  raw_range range = node_value(node, AST_RANGE).range;
  name_scope self = {outer, node_is(node, NODE_FunctionDecl) ? location_of(node) : range.begin,
                     range.end};
  g_ptr_array_add(index->scopes, g_memdup2(&self, sizeof self));
  return index->scopes->pdata[index->scopes->len - 1];
}

static void mention(name_index *index, ast_node *declaration, raw_location location,
                    const context *here, bool declares) {
  entity *named = declaration && location ? name_index_entity(index, declaration) : NULL;
  if (!named)
    return;
  g_array_append_val(named->mentions, location);
  // A tag, a label or an old-style function is declared by its first use.
  if (!declares && (named->declarations->len || named->space == SPACE_MEMBER))
    return;
  const name_scope *scope = named->space == SPACE_MEMBER            ? here->record
                            : named->space == SPACE_LABEL           ? here->function
                            : declares || named->space == SPACE_TAG ? here->block
                                                                    : NULL;
  g_array_append_vals(named->declarations, &(declared){scope, location}, 1);
}

// `counted_by` and its kin belong to the field's type.
static void note_bounds(name_index *index, const ast_node *field, const context *here) {
  ast_values attributes = type_values(node_type(field), AST_TYPE_ATTRIBUTES);
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  for (size_t i = 0; i < attributes.count; i++)
    if (attributes.items[i].node)
      engine_ast_append_children(attributes.items[i].node, arguments);
  for (guint i = 0; i < arguments->len; i++)
    mention(index, node_part(arguments->pdata[i], AST_DECLARATION),
            location_of(arguments->pdata[i]), here, false);
}

static void note_references(name_index *index, ast_node *node, const context *here) {
  if (ast_category_of(node) == AST_STMT)
    mention(index, node_part(node, AST_DECLARATION),
            node_is(node, NODE_LabelStmt) || node_is(node, NODE_DeclRefExpr) ||
                    node_is(node, NODE_MemberExpr)
                ? location_of(node)
                : node_value(node, AST_RANGE).range.end,
            here, false);
  if (node_is(node, NODE_CleanupAttr))
    mention(index, node_part(node, AST_DECLARATION), engine_cleanup_argument(node), here, false);
  if (node_is(node, NODE_FieldDecl))
    note_bounds(index, node, here);
  ast_values types = node_values(node, AST_TYPE_REFERENCES);
  for (size_t i = 0; i < types.count; i += 2)
    mention(index, types.items[i].node, types.items[i + 1].range.begin, here, false);
  ast_values steps = node_values(node, AST_DESIGNATORS);
  for (size_t i = 0; i < steps.count; i += 4)
    mention(index, steps.items[i].node, steps.items[i + 3].range.begin, here, false);
}

typedef enum string_use { STRING_MADE, STRING_ALIAS, STRING_ASSEMBLY } string_use;

static void note_words(name_index *index, ast_value string, string_use use, raw_range where) {
  if (string.kind != AST_VALUE_TEXT || !where.begin || !where.end)
    return;
  raw_range characters = engine_source_expanded_characters(where);
  for (size_t begin = 0, end = 0; begin < string.size; begin = ++end) {
    while (end < string.size && is_name_character(string.text[end]))
      end++;
    word *found = end > begin ? name_index_word(index, string.text + begin, end - begin) : NULL;
    bool names_operand = g_strrstr_len(string.text + MAX(begin, 3) - 3, MIN(begin, 3), "%") &&
                         string.text[begin - 1] == '[';
    if (found && use != STRING_ASSEMBLY)
      g_array_append_val(use == STRING_MADE ? found->stringifications : found->alias_targets,
                         characters);
    else if (found && !names_operand)
      found->in_assembly = where.begin;
  }
}

static void note_attribute(name_index *index, ast_node *node, ast_node *parent) {
  raw_range range = node_value(node, AST_RANGE).range;
  entity *owner = node_is(node, NODE_AsmLabelAttr) ? name_index_entity(index, parent) : NULL;
  if (owner)
    owner->has_asm_label = true;
  if (!range.begin)
    return;
  if (!node_flag(node, AST_IS_IMPLICIT))
    g_hash_table_add(index->attribute_names, (void *)spelled_text(range.begin));
  if (!engine_source_has(range.begin, SOURCE_IN_MACRO))
    return;
  bool is_alias = node_is(node, NODE_AliasAttr) || node_is(node, NODE_IFuncAttr) ||
                  node_is(node, NODE_WeakRefAttr);
  ast_values values = node_values(node, AST_ATTRIBUTE_VALUES);
  for (size_t i = 0; i < values.count; i++)
    note_words(index, values.items[i], is_alias ? STRING_ALIAS : STRING_MADE, range);
}

static void note_strings(name_index *index, ast_node *node, const context *here) {
  bool is_assembly = node_is(node, NODE_GCCAsmStmt) || node_is(node, NODE_FileScopeAsmDecl);
  raw_location at = is_assembly && !node_in_system_header(node) ? location_of(node)
                    : node_is(node, NODE_StringLiteral) && !here->is_message
                        ? engine_stringified_part(node)
                        : 0;
  if (at)
    note_words(index, *node_values(node, AST_VALUE).items,
               is_assembly ? STRING_ASSEMBLY : STRING_MADE, (raw_range){at, at, true});
}

static bool holds_messages(const ast_node *node) {
  const ast_node *callee = node_part(node, AST_CALLEE);
  return node_is(node, NODE_StaticAssertDecl) ||
         (callee && g_str_has_prefix(node_name(callee) ?: "", "__assert"));
}

static context context_inside(name_index *index, context outer, ast_node *node, ast_node *parent) {
  context own = outer;
  own.prototype = NULL;
  own.is_message |= holds_messages(node);
  bool is_function = node_is(node, NODE_FunctionDecl) || node_is(node, NODE_BlockDecl);
  // A function's outermost block is the scope of its parameters.
  if (is_function || node_is(node, NODE_ForStmt) ||
      (node_is(node, NODE_CompoundStmt) && ast_category_of(parent) != AST_DECL))
    own.block = new_scope(index, outer.block, node);
  if (is_function)
    own.function = own.prototype = own.block;
  if (node_is(node, NODE_RecordDecl) && !node_flag(node, AST_IS_ANONYMOUS))
    own.record = new_scope(index, NULL, node);
  return own;
}

static bool enter(void *data, ast_node *node, ast_node *parent) {
  indexing *self = data;
  size_t mark = results_mark();
  context *outer = &g_array_index(self->contexts, context, self->contexts->len - 1);
  context here = *outer;
  if (node_is(node, NODE_ParmVarDecl))
    here.block = outer->prototype =
        outer->prototype ?: new_scope(self->index, outer->block, parent);
  if (ast_category_of(node) == AST_DECL)
    mention(self->index, node, location_of(node), &here, true);
  else if (ast_category_of(node) == AST_ATTR)
    note_attribute(self->index, node, parent);
  note_references(self->index, node, &here);
  note_strings(self->index, node, &here);
  context own = context_inside(self->index, here, node, parent);
  g_array_append_val(self->contexts, own);
  results_release(mark);
  return true;
}

static void leave(void *data, ast_node *) {
  ((indexing *)data)->contexts->len--;
}

static void hand_over_kept_names(void *, void *value, void *) {
  entity *self = value;
  g_autoptr(GArray) names = g_steal_pointer(&self->kept_names);
  for (guint i = 0; names && !self->new_word && i < names->len; i++)
    units_keep_name(g_array_index(names, kept_name, i));
}

static void release_index(void *state) {
  name_index *self = state;
  g_hash_table_foreach(self->entities, hand_over_kept_names, NULL);
  g_hash_table_unref(self->words);
  g_hash_table_unref(self->entities);
  g_hash_table_unref(self->attribute_names);
  g_hash_table_unref(self->pasted_edges);
  g_ptr_array_unref(self->scopes);
}

name_index *name_index_of_unit(void) {
  static const task_local_type type = {sizeof(name_index), release_index};
  name_index *self = task_local(&type);
  if (self->words)
    return self;
  *self = (name_index){.words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_word),
                       .entities = g_hash_table_new(NULL, NULL),
                       .scopes = g_ptr_array_new_with_free_func(g_free),
                       .attribute_names = g_hash_table_new(NULL, NULL),
                       .pasted_edges = g_hash_table_new(NULL, NULL)};
  g_autoptr(GArray) contexts = g_array_new(false, true, sizeof(context));
  g_array_set_size(contexts, 1);
  node_visit(engine_ast_unit(), (tree_visitor){enter, leave, &(indexing){self, contexts}});
  written_names_collect(self);
  return self;
}

bool scope_has_from(const name_scope *self, raw_location begin, raw_location location) {
  return !self || (begin && self->end && !engine_source_is_before(location, begin) &&
                   !engine_source_is_before(self->end, location));
}

bool scope_is_inside(const name_scope *self, const name_scope *outer) {
  while (self && self->outer != outer)
    self = self->outer;
  return self != NULL;
}

const char *spelled_text(raw_location location) {
  source_position at = engine_source_position_of(engine_source_related(location, SOURCE_SPELLING));
  return at.text + at.offset;
}

// This goes by the text, since each inclusion of a file has locations of its own.
bool ranges_have(const GArray *ranges, raw_location location) {
  raw_location use = ranges->len ? engine_source_related(location, SOURCE_EXPANSION) : 0;
  uintptr_t text = use ? (uintptr_t)spelled_text(use) : 0;
  for (guint i = 0; text && i < ranges->len; i++) {
    raw_range each = g_array_index(ranges, raw_range, i);
    if (each.begin && each.begin < each.end &&
        text - (uintptr_t)spelled_text(each.begin) < each.end - each.begin)
      return true;
  }
  return false;
}
