// Plugin attributes. Clang would parse GNU arguments as expressions and silently drop those in
// `[[]]`, so the arguments are taken out of the token stream before the parser sees them.
//
// Clang has no hook for attributes of types. It is told to ignore these, and each is followed by a
// btf_type_tag that carries its text.
#include "domains/ast/values.h"
#include "domains/prep/expansion.h"
#include "domains/prep/parser_extensions.h"
#include "domains/prep/stream.h"
#include "domains/prep/token_text.h"
#include "domains/sema/draft.h"
#include "domains/source/opened_files.h"
#include "domains/source/unit.h"
#include "engine/parser.h"
#include "slots/ast.h"

typedef struct attribute_use {
  // As it was registered.
  const char *name;
  pp_token word;
  parenthesized arguments;
  char *annotation;
  bool is_applied;
} attribute_use;

typedef struct application {
  const attribute_use *use;
  // Null for a type.
  ast_node *target;
} application;

typedef struct attribute_list {
  int depth;
  bool is_bracketed;
} attribute_list;

struct attribute_reader {
  // The latest tokens, newest first.
  pp_token recent[3];
  int depth;
  // The lists that are open, innermost last.
  GArray *lists;
  // The use whose arguments are being read.
  attribute_use *open;

  GPtrArray *uses;
  GHashTable *uses_by_location;
  // Those whose phase has not fired yet.
  GArray *applications;
};

// From a spelling to the registered name, for GNU attributes and for those in `[[]]`.
static GHashTable *spellings[2];
// Its address is the data of the subscriptions for attributes of types.
static char on_types_mark;

NevercStatus parser_check_attribute_name(const char *name) {
  const char *colons = strstr(name, "::");
  const char *word = colons ? colons + 2 : name;
  if (!prep_is_identifier(word, strlen(word)) ||
      (colons && !prep_is_identifier(name, colons - name)) || g_str_has_prefix(name, "__") ||
      g_str_has_prefix(word, "__"))
    return bad_argument("name", "\"x\" or \"ns::x\", without leading underscores", "'%s'", name);
  if (engine_attribute_is_builtin(name, true) ||
      (!colons && engine_attribute_is_builtin(name, false)))
    return fail(NEVERC_STATUS_CONFLICT, "'%s' is one of the compiler's own attributes", name);
  return OK;
}

static bool call_back(const subscription *self, phase_event *event) {
  return !self->callback || expansion_call_as_written(self, event);
}

NevercStatus parser_register_attribute([[maybe_unused]] scope_ref context,
                                       const NevercAttributeDescriptor *attribute) {
  return subscribe_provider(PHASE_SYNTAX_EXTENSION_ATTRIBUTE, attribute->Name, call_back,
                            (void (*)(void))attribute->Callback, attribute->UserData,
                            attribute->OnTypes ? &on_types_mark : NULL);
}

static bool stands_on_types(const char *name) {
  EACH_SUBSCRIPTION (each, PHASE_SYNTAX_EXTENSION_ATTRIBUTE)
    if (each->data == &on_types_mark && subscription_wants(each, name))
      return true;
  return false;
}

static void add_spelling(const char *spelling, bool is_bracketed, const char *name) {
  if (g_hash_table_contains(spellings[is_bracketed], spelling) ||
      engine_attribute_is_builtin(spelling, is_bracketed))
    return;
  char *kept = g_strdup(spelling);
  g_hash_table_insert(spellings[is_bracketed], kept, (void *)name);
  engine_add_attribute(kept, is_bracketed, stands_on_types(name));
}

// Exact names are added before aliases, so that an alias never takes another attribute's name.
static void *add_spellings([[maybe_unused]] void *unused) {
  for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
    spellings[i] = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) names = provided_names(PHASE_SYNTAX_EXTENSION_ATTRIBUTE);
  for (size_t i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    add_spelling(name, true, name);
    if (!strchr(name, ':'))
      add_spelling(name, false, name);
  }
  for (size_t i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    g_autofree char *scoped = g_strconcat("neverc::", name, NULL);
    const char *colon = strrchr(name, ':');
    add_spelling(colon ? colon + 1 : scoped, !colon, name);
  }
  return NULL;
}

void parser_declare_attributes(void) {
  static GOnce once = G_ONCE_INIT;
  g_once(&once, add_spellings, NULL);
}

static void free_use(void *data) {
  attribute_use *use = data;
  g_array_unref(use->arguments.tokens);
  g_free(use->annotation);
  g_free(use);
}

static void release_reader(void *state) {
  attribute_reader *self = state;
  g_array_unref(self->lists);
  g_ptr_array_unref(self->uses);
  g_hash_table_unref(self->uses_by_location);
  g_array_unref(self->applications);
}

attribute_reader *parser_attribute_reader(void) {
  static const task_local_type type = {sizeof(attribute_reader), release_reader};
  if (!current_unit()->is_parsed || !phase_has(PHASE_SYNTAX_EXTENSION_ATTRIBUTE, ROLE_PROVIDER))
    return NULL;
  attribute_reader *self = task_local(&type);
  if (!self->uses)
    *self = (attribute_reader){.lists = g_array_new(false, false, sizeof(attribute_list)),
                               .uses = g_ptr_array_new_with_free_func(free_use),
                               .uses_by_location = g_hash_table_new(NULL, NULL),
                               .applications = g_array_new(false, false, sizeof(application))};
  return self;
}

// The list that the latest token stands directly in, or null.
static const attribute_list *current_list(const attribute_reader *self) {
  const attribute_list *list =
      self->lists->len ? &g_array_index(self->lists, attribute_list, self->lists->len - 1) : NULL;
  return list && list->depth == self->depth ? list : NULL;
}

// `__x__` means `x`.
static void append_bare(GString *spelling, const char *word) {
  size_t length = strlen(word);
  size_t margin =
      length > 4 && g_str_has_prefix(word, "__") && g_str_has_suffix(word, "__") ? 2 : 0;
  g_string_append_len(spelling, word + margin, length - 2 * margin);
}

bool parser_answer_attribute_query(const pp_token *tokens, size_t count, uint32_t *value) {
  if (!spellings[true] || count != 3 || !tokens[0].word || !tokens[2].word)
    return false;
  g_autoptr(GString) word = g_string_new("");
  append_bare(word, tokens[2].word);
  g_autofree char *spelling = g_strconcat(tokens[0].word, "::", word->str, NULL);
  bool is_known = g_hash_table_contains(spellings[true], spelling);
  if (!is_known && (!g_hash_table_contains(spellings[true], word->str) ||
                    engine_attribute_is_builtin(spelling, true)))
    return false;
  *value = is_known;
  return true;
}

// Records a use if the latest tokens name a plugin attribute.
static attribute_use *note_use(attribute_reader *self) {
  const attribute_list *list = current_list(self);
  const pp_token *recent = self->recent;
  if (!list || !recent[0].word)
    return NULL;
  g_autoptr(GString) spelling = g_string_new("");
  if (recent[1].kind == TOKEN_coloncolon && recent[2].word)
    g_string_append_printf(spelling, "%s::", recent[2].word);
  append_bare(spelling, recent[0].word);
  const char *name = g_hash_table_lookup(spellings[list->is_bracketed], spelling->str);
  if (!name)
    return NULL;
  attribute_use *use = g_new(attribute_use, 1);
  *use = (attribute_use){.name = name, .word = recent[0], .arguments.tokens = token_array_new()};
  g_ptr_array_add(self->uses, use);
  g_hash_table_insert(self->uses_by_location, GUINT_TO_POINTER(use->word.location), use);
  return use;
}

static void follow_brackets(attribute_reader *self, const pp_token *token) {
  const pp_token *recent = self->recent;
  int nesting = token_nesting(token->kind);
  if (nesting < 0 && current_list(self))
    g_array_set_size(self->lists, self->lists->len - 1);
  self->depth += nesting;
  bool is_bracketed = token->kind == TOKEN_l_square && recent[0].kind == TOKEN_l_square;
  if (is_bracketed || (token->kind == TOKEN_l_paren && recent[0].kind == TOKEN_l_paren &&
                       recent[1].kind == TOKEN_kw___attribute))
    g_array_append_vals(self->lists, &(attribute_list){self->depth, is_bracketed}, 1);
}

static void remember(attribute_reader *self, const pp_token *token) {
  memmove(self->recent + 1, self->recent, sizeof self->recent - sizeof *token);
  self->recent[0] = *token;
}

static char *format_annotation(const attribute_use *use) {
  const GArray *tokens = use->arguments.tokens;
  g_autoptr(GString) arguments = tokens_join(token_at(tokens, 0), tokens->len);
  return tokens->len ? g_strdup_printf("%s(%s)", use->name, arguments->str) : g_strdup(use->name);
}

static void apply(attribute_reader *self, attribute_use *use, ast_node *target) {
  if (!use->annotation)
    use->annotation = format_annotation(use);
  use->is_applied = true;
  g_array_append_vals(self->applications, &(application){use, target}, 1);
}

static void push_type_tag(attribute_reader *self, attribute_use *use, bool is_bracketed) {
  apply(self, use, NULL);
  g_autoptr(GString) text = g_string_new(use->annotation);
  g_string_replace(text, "\\", "\\\\", 0);
  g_string_replace(text, "\"", "\\\"", 0);
  g_string_prepend(text, is_bracketed ? ", clang::btf_type_tag(\"" : ", btf_type_tag(\"");
  g_string_append(text, "\")");
  g_autoptr(GArray) tokens = token_array_new();
  engine_lex_text(text->str, text->len, use->word.location, use->word.location, tokens);
  for (size_t i = tokens->len; i-- > 0;)
    stream_push_again(token_at(tokens, i));
}

static bool take_argument(attribute_reader *self, const pp_token *token) {
  attribute_use *use = self->open;
  reading state = parser_read_argument(&use->arguments, token, &use->word);
  if (state != READING_MORE)
    self->open = NULL;
  if (state == READING_DONE && stands_on_types(use->name))
    push_type_tag(self, use, current_list(self)->is_bracketed);
  return state != READING_FAILED;
}

bool parser_take_attribute_argument(attribute_reader *self, const pp_token *token) {
  if (self->open)
    return take_argument(self, token);
  attribute_use *use = token->kind == TOKEN_coloncolon ? NULL : note_use(self);
  bool is_taken = use && (token->kind == TOKEN_l_paren || stands_on_types(use->name));
  if (!is_taken) {
    follow_brackets(self, token);
  } else if (token->kind == TOKEN_l_paren) {
    self->open = use;
  } else {
    stream_push_again(token);
    push_type_tag(self, use, current_list(self)->is_bracketed);
  }
  remember(self, token);
  return is_taken;
}

const char *parser_on_attribute(raw_location location, ast_node *target) {
  attribute_reader *self = parser_attribute_reader();
  attribute_use *use = g_hash_table_lookup(self->uses_by_location, GUINT_TO_POINTER(location));
  if (!use) {
    unit_error(location, "the arguments of a plugin attribute cannot be read in this form");
    return NULL;
  }
  apply(self, use, target);
  return use->annotation;
}

static void expand(const application *each, GArray *tokens) {
  const attribute_use *use = each->use;
  g_auto(expansion) self = {.name = use->name,
                            .site = {.first = use->word, .end = use->word.location},
                            .arguments = token_arrays_new(),
                            .target = each->target};
  g_ptr_array_add(self.arguments, g_array_ref(use->arguments.tokens));
  self.site.arguments = self.arguments;
  if (each->target && ast_category_of(each->target) == AST_STMT)
    self.refusal =
        "an attribute on a statement cannot give text, because Clang has parsed past the "
        "statement; use a keyword, or edit it at sema.extension.statement";
  if (expansion_fire(&self, PHASE_SYNTAX_EXTENSION_ATTRIBUTE, true) && self.tokens)
    g_array_append_vals(tokens, self.tokens->data, self.tokens->len);
}

bool parser_on_declaration_end(const pp_token *lookahead) {
  attribute_reader *self = parser_attribute_reader();
  if (!self || self->applications->len == 0 || draft_current())
    return false;
  g_autoptr(GArray) tokens = token_array_new();
  for (size_t i = 0; i < self->applications->len; i++) {
    const application *each = &g_array_index(self->applications, application, i);
    if (!each->target || !node_flag(each->target, AST_IS_INVALID))
      expand(each, tokens);
  }
  g_array_set_size(self->applications, 0);
  if (tokens->len == 0)
    return false;
  stream_push_again(lookahead);
  engine_push_tokens(token_at(tokens, 0), tokens->len, true);
  return true;
}

void parser_begin(void) {
  if (current_unit()->is_parsed)
    opened_files_notify_main(PHASE_SYNTAX_PARSE, phase_before);
}

static void report_unapplied(const GPtrArray *uses) {
  for (size_t i = 0; i < uses->len; i++) {
    const attribute_use *use = uses->pdata[i];
    if (!use->is_applied)
      unit_error(
          use->word.location,
          "the attribute '%s' is on no declaration or statement here, and its plugin has not "
          "registered it for types",
          use->name);
  }
}

void parser_on_end(void) {
  // With a draft open, this is only the end of a fragment that a plugin is having parsed.
  if (draft_current())
    return;
  const attribute_reader *self = parser_attribute_reader();
  if (self && !engine_unit_has_errors())
    report_unapplied(self->uses);
  opened_files_notify_main(PHASE_SYNTAX_PARSE, phase_after);
}

NevercStatus parser_get_attribute_target(expansion_ref use, ast_node_ref *target) {
  *target = use->target;
  return OK;
}
