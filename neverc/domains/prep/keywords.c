// Plugin keywords.
#include "domains/prep/expansion.h"
#include "domains/prep/parser_extensions.h"
#include "domains/prep/token_text.h"
#include "domains/source/unit.h"
#include "slots/ast.h"

typedef struct keyword_role {
  phase_id phase;
  const char *prefix, *suffix;
} keyword_role;

// A suffix has its own line, in case the text ends in a comment.
static const keyword_role roles[] = {
    [NEVERC_ROLE_DECLARATION] = {.phase = PHASE_SYNTAX_EXTENSION_DECLARATION},
    [NEVERC_ROLE_STATEMENT] = {.phase = PHASE_SYNTAX_EXTENSION_STATEMENT},
    [NEVERC_ROLE_EXPRESSION] = {PHASE_SYNTAX_EXTENSION_EXPRESSION, "(", "\n)"},
    [NEVERC_ROLE_TYPE_NAME] = {PHASE_SYNTAX_EXTENSION_TYPE_NAME, "__typeof__(", "\n)"},
    [NEVERC_ROLE_KEYWORD] = {.phase = PHASE_SYNTAX_EXTENSION_KEYWORD},
};

NevercStatus parser_register_keyword([[maybe_unused]] scope_ref context,
                                     const NevercKeywordDescriptor *keyword) {
  return subscribe_provider(roles[keyword->Role].phase, keyword->Name, expansion_call_as_written,
                            (void (*)(void))keyword->Callback, keyword->UserData, NULL);
}

static void add_keywords(keyword_table *keywords, const keyword_role *role) {
  g_autoptr(GPtrArray) names = provided_names(role->phase);
  for (size_t i = 0; i < names->len; i++) {
    const keyword_role *other = g_hash_table_lookup(keywords, names->pdata[i]);
    if (other && other != role)
      unit_stop(0, "the keyword '%s' is provided at both %s and %s", (char *)names->pdata[i],
                phase_infos[other->phase].name, phase_infos[role->phase].name);
    g_hash_table_insert(keywords, names->pdata[i], (void *)role);
  }
}

static const task_local_type keywords_type = UNIT_TABLE;

bool parser_keyword_phase(const char *word, phase_id *phase) {
  keyword_table *keywords = *(keyword_table **)task_local(&keywords_type);
  const keyword_role *role = g_hash_table_lookup(keywords, word);
  if (role)
    *phase = role->phase;
  return role;
}

keyword_table *parser_keywords(void) {
  keyword_table **keywords = task_local(&keywords_type);
  *keywords = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
    add_keywords(*keywords, &roles[i]);
  return g_hash_table_size(*keywords) > 0 && !current_unit()->is_assembly ? *keywords : NULL;
}

reading parser_read_argument(parenthesized *self, const pp_token *token, const pp_token *name) {
  if (token->kind == TOKEN_eof) {
    unit_stop(name->location, "the '(' after '%s' is never closed", name->word);
    return READING_FAILED;
  }
  if (token->is_annotation) {
    unit_stop(token->location,
              "the arguments of '%s' cannot hold a pragma or #embed, which Clang does not keep as "
              "text",
              name->word);
    return READING_FAILED;
  }
  if (token->kind == TOKEN_r_paren && self->depth == 0)
    return READING_DONE;
  self->depth += (token->kind == TOKEN_l_paren) - (token->kind == TOKEN_r_paren);
  if (token->kind != TOKEN_comment)
    g_array_append_vals(self->tokens, token, 1);
  return READING_MORE;
}

// Moves on to the parenthesis, if one is next.
static bool advance_to_parenthesis(pp_token *token) {
  pp_token name = *token;
  do
    engine_advance_token(token);
  while (token->kind == TOKEN_comment);
  if (token->kind == TOKEN_l_paren)
    return true;
  engine_push_tokens((pp_token[]){name, *token}, 2, false);
  engine_advance_token(token);
  return false;
}

static bool read_arguments(expansion *use, pp_token *token) {
  parenthesized arguments = {.tokens = token_array_new()};
  g_ptr_array_add(use->arguments, arguments.tokens);
  reading state = READING_MORE;
  while (state == READING_MORE) {
    engine_advance_token(token);
    state = parser_read_argument(&arguments, token, &use->site.first);
  }
  if (state == READING_FAILED)
    engine_push_tokens(token, 1, false);
  return state == READING_DONE;
}

// Whether a keyword here is an ordinary identifier. It is in a system header, and in preprocessed
// input, where -E has expanded every real use, unless an attribute has just generated it.
static bool is_ordinary_name(raw_location location) {
  if (current_unit()->is_preprocessed)
    return !engine_leave_expansion(&location);
  return engine_spelled_in_system_header(location);
}

bool parser_take_keyword(keyword_table *keywords, pp_token *token) {
  const keyword_role *role = token->word ? g_hash_table_lookup(keywords, token->word) : NULL;
  if (!role || is_ordinary_name(token->location))
    return false;
  g_auto(expansion) use = {.name = token->word,
                           .site.first = *token,
                           .arguments = token_arrays_new(),
                           .prefix = role->prefix,
                           .suffix = role->suffix,
                           .needs_text = true};
  if (role != &roles[NEVERC_ROLE_KEYWORD]) {
    if (!advance_to_parenthesis(token))
      return false;
    if (!read_arguments(&use, token))
      return true;
  }
  use.site.end = token->location;
  use.site.arguments = use.arguments;
  if (expansion_fire(&use, role->phase, true))
    expansion_push(&use);
  return true;
}
