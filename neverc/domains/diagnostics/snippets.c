#include "domains/diagnostics/snippets.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "engine/preprocessor.h"
#include "engine/sema.h"

#include <string.h>

enum { MAX_MACRO_DEPTH = 8 };

static const char TYPE_WORDS[] =
    " void char short int long float double signed unsigned _Bool bool struct union enum const "
    "volatile _Atomic _Complex _BitInt __int128 typeof __typeof __typeof__ typeof_unqual static "
    "register extern typedef auto __auto_type constexpr ";
static const char PREFIX_WORDS[] = " sizeof _Alignof alignof __alignof__ _Countof __extension__ ";
static const char HEAD_WORDS[] = " if while for switch ";
static const char STATEMENT_WORDS[] =
    " if else while for do switch case default return break continue goto ";

// A pair of brackets has the role of the whole.
typedef enum token_role {
  ROLE_OPERAND,
  ROLE_PREFIX,
  ROLE_CAST,
  ROLE_POSTFIX,
  // This takes in both halves of `?:`.
  ROLE_BINARY,
  // The parentheses after `if` and its kin.
  ROLE_HEAD,
  ROLE_BLOCK,
  // Nothing that an expression has outside brackets.
  ROLE_OTHER,
} token_role;

struct token_use {
  token_role role;
  size_t partner;
  // It lies between a `?` and its `:`, at their depth.
  bool is_in_choice;
};

token_kind snippet_kind(const snippet *self, size_t index) {
  return index < self->count ? self->tokens[index].kind : TOKEN_eof;
}

static char *spelling_of(const snippet *self, size_t index) {
  return g_strndup(self->text + self->tokens[index].offset, self->tokens[index].length);
}

bool snippet_is_word(const snippet *self, size_t index, const char *words) {
  if (snippet_kind(self, index) != TOKEN_raw_identifier)
    return false;
  const char *word = self->text + self->tokens[index].offset;
  size_t length = self->tokens[index].length;
  for (const char *at = words; (at = memmem(at, strlen(at), word, length)); at++)
    if (at[-1] == ' ' && at[length] == ' ')
      return true;
  return false;
}

size_t snippet_partner(const snippet *self, size_t index) {
  return self->uses[index].partner;
}

static token_role role_of(const snippet *self, size_t index) {
  return index < self->count ? self->uses[index].role : ROLE_OTHER;
}

bool snippet_starts_code(const snippet *self, size_t index) {
  return role_of(self, index) != ROLE_BINARY && role_of(self, index) != ROLE_POSTFIX;
}

static bool opens(token_kind kind) {
  return kind == TOKEN_l_paren || kind == TOKEN_l_square || kind == TOKEN_l_brace;
}

static bool closes(token_kind kind) {
  return kind == TOKEN_r_paren || kind == TOKEN_r_square || kind == TOKEN_r_brace;
}

static void pair_brackets(snippet *self) {
  g_autoptr(GArray) open = g_array_new(false, false, sizeof(size_t));
  self->is_balanced = true;
  for (size_t i = 0; i < self->count; i++) {
    self->uses[i].partner = i;
    self->has_directive |= self->tokens[i].kind == TOKEN_hash;
    if (opens(self->tokens[i].kind)) {
      g_array_append_val(open, i);
    } else if (closes(self->tokens[i].kind) && open->len == 0) {
      self->is_balanced = false;
    } else if (closes(self->tokens[i].kind)) {
      self->uses[i].partner = g_array_index(open, size_t, --open->len);
      self->uses[self->uses[i].partner].partner = i;
    }
  }
  self->is_balanced &= open->len == 0;
}

static const ast_node *type_named_by(const snippet *self, size_t index) {
  if (snippet_kind(self, index) != TOKEN_raw_identifier || !engine_sema_is_alive())
    return NULL;
  g_autofree char *name = spelling_of(self, index);
  const ast_node *declaration = engine_sema_find_name(name, false);
  return declaration && node_is(declaration, NODE_TypeDecl) ? declaration : NULL;
}

static bool starts_type(const snippet *self, size_t index) {
  return snippet_is_word(self, index, TYPE_WORDS) || type_named_by(self, index);
}

static bool is_cast(const snippet *self, size_t open) {
  size_t close = snippet_partner(self, open);
  token_kind next = snippet_kind(self, close + 1);
  // Where no unit can tell, `(name)(x)` counts as a cast, which binds less tightly than a call.
  return starts_type(self, open + 1) || snippet_kind(self, close - 1) == TOKEN_star ||
         (close == open + 2 && snippet_kind(self, open + 1) == TOKEN_raw_identifier &&
          ((next == TOKEN_raw_identifier && !snippet_is_word(self, close + 1, STATEMENT_WORDS)) ||
           next == TOKEN_numeric_constant || next == TOKEN_l_brace ||
           (next == TOKEN_l_paren && !engine_sema_is_alive())));
}

static token_role role_of_parenthesis(const snippet *self, size_t index) {
  if (snippet_is_word(self, index - 1, HEAD_WORDS))
    return ROLE_HEAD;
  bool is_literal = snippet_kind(self, snippet_partner(self, index) + 1) == TOKEN_l_brace;
  bool is_measured = snippet_is_word(self, index - 1, PREFIX_WORDS) &&
                     !snippet_is_word(self, index - 1, " __extension__ ");
  return is_cast(self, index) && !is_literal && !is_measured ? ROLE_CAST : ROLE_OPERAND;
}

static token_role role_at_start(const snippet *self, size_t index) {
  switch (self->tokens[index].kind) {
  case TOKEN_l_paren: return role_of_parenthesis(self, index);
  case TOKEN_l_brace: return role_of(self, index - 1) == ROLE_BINARY ? ROLE_OPERAND : ROLE_BLOCK;
  case TOKEN_raw_identifier:
    return snippet_is_word(self, index, PREFIX_WORDS)      ? ROLE_PREFIX
           : snippet_is_word(self, index, STATEMENT_WORDS) ? ROLE_OTHER
                                                           : ROLE_OPERAND;
  case TOKEN_plus:
  case TOKEN_minus:
  case TOKEN_star:
  case TOKEN_amp:
  case TOKEN_ampamp:
  case TOKEN_tilde:
  case TOKEN_exclaim:
  case TOKEN_plusplus:
  case TOKEN_minusminus: return ROLE_PREFIX;
  default:
    return g_ascii_isalnum(self->text[self->tokens[index].offset]) ||
                   strchr("\"'", self->text[self->tokens[index].offset]) ||
                   self->tokens[index].kind == TOKEN_numeric_constant
               ? ROLE_OPERAND
               : ROLE_OTHER;
  }
}

static token_role role_after_operand(const snippet *self, size_t index) {
  token_kind before = snippet_kind(self, index - 1);
  switch (self->tokens[index].kind) {
  case TOKEN_l_paren:
  case TOKEN_l_square:
  case TOKEN_period:
  case TOKEN_arrow:
  case TOKEN_plusplus:
  case TOKEN_minusminus:
  case TOKEN_string_literal: return ROLE_POSTFIX;
  case TOKEN_l_brace:
    return before == TOKEN_r_paren && role_of(self, index - 1) == ROLE_OPERAND ? ROLE_POSTFIX
                                                                               : ROLE_BLOCK;
  case TOKEN_raw_identifier:
    return before == TOKEN_period || before == TOKEN_arrow || before == TOKEN_string_literal
               ? ROLE_POSTFIX
               : ROLE_OTHER;
  default: return self->tokens[index].precedence ? ROLE_BINARY : ROLE_OTHER;
  }
}

static bool ends_operand(const snippet *self, size_t index) {
  if (index >= self->count || opens(self->tokens[index].kind))
    return false;
  token_role role = role_of(self, index);
  // The name in a declaration follows a type.
  return role == ROLE_OPERAND || role == ROLE_POSTFIX ||
         (role == ROLE_OTHER && self->tokens[index].kind == TOKEN_raw_identifier &&
          !snippet_is_word(self, index, STATEMENT_WORDS));
}

static void assign_roles(snippet *self) {
  // For each open bracket, the number of `?` that wait for their `:`.
  g_autofree unsigned *choices = g_new0(unsigned, self->count + 1);
  size_t depth = 0;
  for (size_t i = 0; i < self->count; i++) {
    struct token_use *use = &self->uses[i];
    token_kind kind = self->tokens[i].kind;
    if (use->partner < i) {
      use->role = self->uses[use->partner].role;
      choices[depth--] = 0;
    } else if (kind == TOKEN_colon && choices[depth] > 0) {
      use->role = ROLE_BINARY;
      choices[depth]--;
    } else {
      use->role = ends_operand(self, i - 1) ? role_after_operand(self, i) : role_at_start(self, i);
    }
    use->is_in_choice = choices[depth] > 0;
    choices[depth] += kind == TOKEN_question;
    depth += use->partner > i;
  }
}

snippet snippet_scan(const char *text, size_t size) {
  GArray *tokens = engine_scan_text(text, size);
  snippet self = {.text = text, .count = tokens->len};
  self.tokens = (void *)g_array_free(tokens, false);
  self.uses = g_new0(struct token_use, self.count);
  pair_brackets(&self);
  assign_roles(&self);
  return self;
}

void snippet_clear(snippet *self) {
  g_free(self->tokens);
  g_free(self->uses);
}

static binding binding_within(const snippet *self, unsigned depth);

// A macro whose body has no parentheses binds as that does.
static binding binding_of_word(const snippet *self, size_t index, unsigned depth) {
  if (self->tokens[index].kind != TOKEN_raw_identifier || depth == MAX_MACRO_DEPTH ||
      !engine_has_preprocessor())
    return BINDS_POSTFIX;
  g_autofree char *name = spelling_of(self, index);
  const pp_macro *macro = engine_find_macro(name, &(const char *){NULL});
  if (!macro || (engine_describe_macro(macro).is_function_like &&
                 snippet_kind(self, index + 1) != TOKEN_l_paren))
    return BINDS_POSTFIX;
  g_autoptr(GArray) tokens = engine_macro_tokens(macro);
  g_autoptr(GString) text = g_string_new("");
  for (guint i = 0; i < tokens->len; i++)
    engine_spell_token(token_at(tokens, i), g_string_append_c(text, ' '));
  g_auto(snippet) body = snippet_scan(text->str, text->len);
  return binding_within(&body, depth + 1) ?: BINDS_POSTFIX;
}

static binding binding_of_token(const snippet *self, size_t index, unsigned depth) {
  bool starts_term = index == 0 || role_of(self, index - 1) == ROLE_BINARY;
  switch (role_of(self, index)) {
  case ROLE_OPERAND: return binding_of_word(self, index, depth);
  case ROLE_POSTFIX: return BINDS_POSTFIX;
  case ROLE_PREFIX: return BINDS_UNARY;
  case ROLE_CAST: return starts_term ? BINDS_CAST : BINDS_UNARY;
  case ROLE_BINARY:
    return self->uses[index].is_in_choice ? BINDS_CONDITIONAL
                                          : (self->tokens[index].precedence ?: BINDS_CONDITIONAL);
  default: return BINDS_NONE;
  }
}

static binding binding_within(const snippet *self, unsigned depth) {
  if (!self->is_balanced || self->has_directive || !ends_operand(self, self->count - 1))
    return BINDS_NONE;
  binding loosest = BINDS_POSTFIX;
  for (size_t i = 0; i < self->count; i = snippet_partner(self, i) + 1) {
    binding own = binding_of_token(self, i, depth);
    loosest = MIN(loosest, own);
  }
  return loosest;
}

binding snippet_binding(const snippet *self) {
  return binding_within(self, 0);
}

binding binding_of_operator(const char *spelling) {
  g_autoptr(GArray) tokens = engine_scan_text(spelling, strlen(spelling));
  return g_array_index(tokens, text_token, 0).precedence;
}

binding binding_of_operand(binding operator_binding, bool is_left) {
  switch (operator_binding) {
  case BINDS_ASSIGNMENT: return is_left ? BINDS_UNARY : BINDS_ASSIGNMENT;
  case BINDS_CONDITIONAL: return is_left ? BINDS_OR : BINDS_CONDITIONAL;
  // Clang takes `a < b < c` for an error.
  case BINDS_RELATIONAL: return operator_binding + 1;
  // It makes no difference how a row of these is grouped.
  case BINDS_COMMA:
  case BINDS_OR:
  case BINDS_AND: return operator_binding;
  default: return operator_binding + !is_left;
  }
}

static binding need_from_left(const snippet *self, size_t index) {
  token_kind kind = snippet_kind(self, index);
  if (opens(kind)) {
    bool is_list = kind == TOKEN_l_brace
                       ? role_of(self, index) != ROLE_BLOCK
                       : kind == TOKEN_l_paren && role_of(self, index) == ROLE_POSTFIX;
    return is_list ? BINDS_ASSIGNMENT : BINDS_NONE;
  }
  switch (role_of(self, index)) {
  case ROLE_CAST: return BINDS_CAST;
  case ROLE_PREFIX:
    return kind == TOKEN_raw_identifier || kind == TOKEN_plusplus || kind == TOKEN_minusminus
               ? BINDS_UNARY
               : BINDS_CAST;
  case ROLE_BINARY:
    return kind == TOKEN_question ? BINDS_NONE
           : kind == TOKEN_comma
               ? BINDS_ASSIGNMENT
               : binding_of_operand(self->tokens[index].precedence ?: BINDS_CONDITIONAL, false);
  default: return snippet_is_word(self, index, " case ") ? BINDS_CONDITIONAL : BINDS_NONE;
  }
}

static binding need_from_right(const snippet *self, size_t index) {
  if (index >= self->count || closes(self->tokens[index].kind))
    return BINDS_NONE;
  return role_of(self, index) == ROLE_POSTFIX
             ? BINDS_POSTFIX
             : binding_of_operand(self->tokens[index].precedence, true);
}

binding snippet_need(const snippet *self, size_t first, size_t end) {
  bool is_body = (role_of(self, first - 1) == ROLE_HEAD && closes(snippet_kind(self, first - 1))) ||
                 snippet_is_word(self, first - 1, " else do ");
  if (is_body &&
      (snippet_kind(self, end - 1) == TOKEN_semi || role_of(self, end - 1) == ROLE_BLOCK))
    return snippet_is_word(self, end, " else ") ? BINDS_BODY_BEFORE_ELSE : BINDS_BODY;
  binding left = need_from_left(self, first - 1);
  binding right = need_from_right(self, end);
  return MAX(left, right);
}

static bool ends_statement(const snippet *self, size_t index) {
  return snippet_kind(self, index) == TOKEN_semi || role_of(self, index) == ROLE_BLOCK;
}

bool snippet_is_statement(const snippet *self) {
  for (size_t i = 0; i < self->count && self->is_balanced; i = snippet_partner(self, i) + 1)
    if (ends_statement(self, i) || snippet_is_word(self, i, STATEMENT_WORDS))
      return true;
  return self->count == 0;
}

bool snippet_lacks_semicolon(const snippet *self) {
  return self->count > 0 && self->is_balanced && !self->has_directive &&
         !ends_statement(self, self->count - 1);
}

bool snippet_ends_without_semicolon(const snippet *self, size_t index) {
  token_kind kind = snippet_kind(self, index);
  return kind == TOKEN_raw_identifier || (kind == TOKEN_r_brace && ends_statement(self, index));
}

bool snippet_casts_to_function(const snippet *self) {
  const ast_node *named = type_named_by(self, 1);
  return snippet_kind(self, snippet_partner(self, 0) - 1) == TOKEN_r_paren ||
         (named && (type_flag(node_type(named), AST_IS_FUNCTION) ||
                    type_flag(type_value(node_type(named), AST_POINTEE).type, AST_IS_FUNCTION)));
}

static bool fits_as_body(const snippet *self, bool precedes_else) {
  int open_ifs = 0;
  int open_dos = 0;
  for (size_t i = 0; i < self->count; i = snippet_partner(self, i) + 1) {
    size_t next = snippet_partner(self, i) + 1;
    open_ifs += snippet_is_word(self, i, " if ") - snippet_is_word(self, i, " else ");
    open_dos += snippet_is_word(self, i, " do ");
    if (ends_statement(self, i) && next < self->count && !snippet_is_word(self, next, " else ") &&
        !(snippet_is_word(self, next, " while ") && open_dos-- > 0))
      return false;
  }
  return self->count > 0 && !starts_type(self, 0) && !(precedes_else && open_ifs > 0);
}

bool text_enclose(GString *text, binding need) {
  g_auto(snippet) code = snippet_scan(text->str, text->len);
  bool is_body = need >= BINDS_BODY;
  if (is_body ? !code.is_balanced || code.has_directive ||
                    fits_as_body(&code, need == BINDS_BODY_BEFORE_ELSE)
              : (snippet_binding(&code) ?: need) >= need)
    return false;
  // A comment at the end stays outside.
  const text_token *last = code.count ? &code.tokens[code.count - 1] : &(text_token){};
  g_string_insert(text, last->offset + last->length, is_body ? " }" : ")");
  g_string_prepend(text, !is_body ? "(" : code.count ? "{ " : "{");
  return true;
}

bool characters_would_merge(char left, char right) {
  bool is_word = (g_ascii_isalnum(left) || left == '_') && (g_ascii_isalnum(right) || right == '_');
  return is_word || (left == right && left && strchr("+-&", left)) || (left == '/' && right == '*');
}
