#include "domains/patterns/templates.h"

#include "domains/patterns/sameness.h"
#include "domains/patterns/words.h"
#include "domains/source/location.h"

// A variable's place in a template. Its index is -1 if the pattern has none of that name.
typedef struct reference {
  const char *start, *end;
  int variable;
} reference;

typedef RESULT_LIST(reference) reference_list;

static int find_bound(const pattern *owner, const char *name, size_t from) {
  for (size_t i = from; i < owner->bound_variables; i++)
    if (g_str_equal(owner->variables.items[i].name, name))
      return (int)i;
  return -1;
}

// Prose has no tokens: an apostrophe opens nothing there.
static lexeme next_in_prose(const char *at) {
  while (*at && !(*at == '$' && (g_ascii_isalpha(at[1]) || at[1] == '_')))
    at++;
  const char *end = at + (*at == '$');
  while (g_ascii_isalnum(*end) || *end == '_')
    end++;
  return (lexeme){*at ? LEXEME_WORD : LEXEME_END, at, end};
}

// In code, each `...` stands for the pattern's next one.
static reference_list references_in(const pattern *owner, const char *template, bool is_code) {
  reference_list all = {};
  const char *end = strchr(template, '\0');
  int last_run = -1;
  for (lexeme each = {.end = template};;) {
    each = is_code ? token_from(each.end, end) : next_in_prose(each.end);
    if (each.kind == LEXEME_END)
      return all;
    if (lexeme_is(each, "...")) {
      last_run = find_bound(owner, "...", last_run + 1);
      list_add(&all, (reference){each.start, each.end, last_run});
    } else if (*each.start == '$') {
      const char *name = result_text(each.start + 1, each.end - each.start - 1);
      each.end += is_code && g_str_has_prefix(each.end, "...") ? strlen("...") : 0;
      list_add(&all, (reference){each.start, each.end,
                                 g_str_equal(name, "_") ? -1 : find_bound(owner, name, 0)});
    }
  }
}

static NevercStatus check_ending(const pattern *owner, const char *template) {
  const char *end = strchr(template, '\0');
  lexeme last = {.kind = LEXEME_END};
  for (lexeme each = token_from(template, end); each.kind != LEXEME_END;
       each = token_from(each.end, end))
    last = each;
  if (!owner->code.items->is_statement && last.kind != LEXEME_END && lexeme_is(last, ";"))
    return fail_in_pattern(template, last.start,
                           "the fix is a statement, but the pattern has no ';' and so is an "
                           "expression");
  return OK;
}

NevercStatus template_check(const pattern *owner, const char *template, bool is_code) {
  reference_list all = references_in(owner, template, is_code);
  for (const reference *each = all.items; each < all.items + all.count; each++)
    if (each->variable < 0)
      return fail_in_pattern(template, each->start, "the %s has a '%.*s' that the pattern lacks",
                             is_code ? "fix" : "message", (int)(each->end - each->start),
                             each->start);
  return is_code ? check_ending(owner, template) : OK;
}

static bool is_nothing(const code *self) {
  return self->form == CODE_ABSENT || (self->form == CODE_LIST && self->count == 0);
}

// Null if no text in a file gives exactly this code.
static const char *written_text(const code *self) {
  raw_range characters = code_characters(self);
  if (characters.begin) {
    NevercText text = source_characters_text(characters);
    return result_text(text.Data, text.Size);
  }
  return is_nothing(self) ? "" : self->form == CODE_TYPE ? type_text(self->type) : self->text;
}

const char *template_message(const pattern_match *match, const char *template) {
  GString *text = g_string_new(NULL);
  reference_list all = references_in(match->pattern, template, false);
  for (const reference *each = all.items; each < all.items + all.count; template = each++->end) {
    const code *value = &match->bound[each->variable];
    g_string_append_len(text, template, each->start - template);
    g_string_append(text, written_text(value)
                              ?: value->node ? node_values(value->node, AST_CODE).items->text
                                             : "...");
  }
  return result_take(g_string_free(g_string_append(text, template), false));
}

// A fix under way. It replaces `old`, apart from what it has copied.
typedef struct draft_fix {
  const pattern_match *match;
  source_position file;
  RESULT_LIST(struct old_lexeme {
    lexeme text;
    bool is_copied;
  })
  old;
  // A line break, and the indentation of the match's line.
  const char *newline;
  GString *text;
} draft_fix;

static const char *character_at(const draft_fix *self, raw_location location) {
  return self->file.text + (location - self->file.start);
}

static void read_old_text(draft_fix *self) {
  const char *start = character_at(self, self->match->range.begin), *line = start;
  const char *end = self->file.text + self->file.size;
  for (lexeme each = engine_lexeme_at(start, end);
       each.start < character_at(self, self->match->range.end);
       each = engine_lexeme_at(each.end, end))
    list_add(&self->old, (struct old_lexeme){.text = each});
  while (line > self->file.text && line[-1] != '\n')
    line--;
  self->newline = result_printf("\n%.*s", (int)strspn(line, " \t"), line);
}

static void append_comment(const draft_fix *self, GString *text, lexeme comment, bool ends_line) {
  NevercText plain = source_text_with_plain_newlines(comment.start, comment.end - comment.start);
  g_string_append_len(text, plain.Data, (gssize)plain.Size);
  g_string_append(text, ends_line || comment.start[1] == '/' ? self->newline : " ");
}

// The comments just ahead of a statement go with it.
static void note_copy(draft_fix *self, const code *value) {
  raw_range range = code_characters(value);
  struct old_lexeme *each = self->old.items, *end = each + self->old.count, *comment;
  if (!range.begin || range.begin < self->match->range.begin)
    return;
  while (each < end && each->text.start < character_at(self, range.begin))
    each++;
  for (comment = each; value->is_statement && comment > self->old.items &&
                       comment[-1].text.kind == LEXEME_COMMENT && !comment[-1].is_copied;)
    comment--;
  for (; comment < each; comment++) {
    append_comment(self, self->text, comment->text, true);
    comment->is_copied = true;
  }
  for (; each < end && each->text.start < character_at(self, range.end); each++)
    each->is_copied = true;
}

static void append_template(draft_fix *self, const char *start, const char *end) {
  for (; start < end; start++)
    g_string_append_len(self->text, *start == '\n' ? self->newline : start,
                        *start == '\n' ? -1 : 1);
}

static void drop_trailing(GString *text, const char *characters) {
  while (text->len && strchr(characters, text->str[text->len - 1]))
    g_string_truncate(text, text->len - 1);
}

// A statement brings its own semicolon, and an empty list takes a separator with it. This returns
// where the template goes on.
static const char *skip_separator(draft_fix *self, const code *value, const char *rest) {
  const char *next = rest + strspn(rest, " ");
  if (value->is_statement) {
    rest = *next == ';' ? next + 1 : rest;
    return is_nothing(value) ? rest + strspn(rest, " \n") : rest;
  }
  if (value->form == CODE_TYPE && g_str_has_suffix(self->text->str, "*"))
    return next;
  if (value->form != CODE_LIST || value->count > 0)
    return rest;
  if (*next == ',')
    return next + 1 + strspn(next + 1, " ");
  drop_trailing(self->text, ", ");
  return rest;
}

static bool has_side_effects(const code *self) {
  for (size_t i = 0; i < self->count; i++)
    if (has_side_effects(&self->items[i]))
      return true;
  return self->form == CODE_NODE && !self->is_statement &&
         node_flag(self->node, AST_HAS_SIDE_EFFECTS);
}

// Repeated code is taken to have one value, which it need not have if it has side effects. Only
// code without a name is meant to be dropped whatever it does.
static const char *why_count_matters(const pattern_match *match, reference_list all) {
  for (size_t i = 0; i < match->pattern->text_variables; i++) {
    const struct variable *each = &match->pattern->variables.items[i];
    unsigned uses = 0;
    for (size_t k = 0; k < all.count; k++)
      uses += all.items[k].variable == (int)i;
    bool is_anonymous = g_str_equal(each->name, "_") || g_str_equal(each->name, "...");
    bool matters = MAX(uses, each->uses) > 1 || !is_anonymous;
    if (uses != each->uses && matters && has_side_effects(&match->bound[i]))
      return result_printf("'$%s' may have side effects", each->name);
  }
  return NULL;
}

// The comments that were not copied go ahead of the new text. Returns false at a directive.
static bool keep_comments(draft_fix *self) {
  g_autoptr(GString) comments = g_string_new(NULL);
  for (size_t i = 0; i < self->old.count; i++) {
    lexeme each = self->old.items[i].text;
    if (!self->old.items[i].is_copied && lexeme_is(each, "#"))
      return false;
    if (!self->old.items[i].is_copied && each.kind == LEXEME_COMMENT)
      append_comment(self, comments, each, self->match->codes->is_statement);
  }
  g_string_prepend(self->text, comments->str);
  return true;
}

typedef struct taken_range {
  raw_location begin, end;
  const pattern_match *owner;
} taken_range;

void fix_ledger_clear(fix_ledger *self) {
  g_clear_pointer(&self->taken, g_array_unref);
}

static bool is_taken(fix_ledger *self, const pattern_match *match) {
  for (guint i = self->taken ? self->taken->len : 0; i-- > 0;) {
    taken_range each = g_array_index(self->taken, taken_range, i);
    if (each.end <= match->range.begin)
      g_array_remove_index_fast(self->taken, i);
    else if (each.begin < match->range.end && each.owner != match)
      return true;
  }
  return false;
}

static void take_replaced(const draft_fix *self) {
  fix_ledger *ledger = self->match->ledger;
  ledger->taken = ledger->taken ?: g_array_new(false, false, sizeof(taken_range));
  for (size_t i = 0; i < self->old.count; i++) {
    lexeme each = self->old.items[i].text;
    taken_range range = {self->file.start + (each.start - self->file.text),
                         self->file.start + (each.end - self->file.text), self->match};
    if (!self->old.items[i].is_copied)
      g_array_append_val(ledger->taken, range);
  }
}

pattern_fix template_fix(const pattern_match *match, const char *template) {
  if (!match->is_written)
    return (pattern_fix){.refusal = "the code is in a macro's body"};
  if (ast_category_of(match->codes->node) == AST_DECL)
    return (pattern_fix){.refusal = "the declaration is no statement of its own"};
  if (is_taken(match->ledger, match))
    return (pattern_fix){.refusal = "another fix changes this code; run again after that one"};
  reference_list all = references_in(match->pattern, template, true);
  const char *refusal = why_count_matters(match, all);
  if (refusal)
    return (pattern_fix){.refusal = refusal};
  g_autoptr(GString) text = g_string_new(NULL);
  draft_fix self = {match, engine_source_position_of(match->range.begin), .text = text};
  read_old_text(&self);
  for (const reference *each = all.items; each < all.items + all.count; each++) {
    const code *value = &match->bound[each->variable];
    const char *copy = written_text(value);
    if (!copy)
      return (pattern_fix){.refusal = "a part of the code is in a macro's body"};
    // C writes the declarator of an array or a function's pointer around the name.
    if (value->form == CODE_TYPE && strpbrk(copy, "([") &&
        !strchr("),", each->end[strspn(each->end, " ")]))
      return (pattern_fix){.refusal = result_printf("the type '%s' cannot stand there", copy)};
    append_template(&self, template, each->start);
    note_copy(&self, value);
    g_string_append(text, copy);
    template = skip_separator(&self, value, each->end);
  }
  append_template(&self, template, strchr(template, '\0'));
  drop_trailing(text, " \t\n");
  if (!keep_comments(&self))
    return (pattern_fix){.refusal = "the code has a preprocessor directive in it"};
  take_replaced(&self);
  return (pattern_fix){.text = result_string(text->str)};
}
