#include "domains/prep/use_log.h"

#include "domains/prep/folders.h"
#include "domains/prep/macros.h"
#include "domains/prep/parser_extensions.h"
#include "domains/prep/token_text.h"
#include "domains/source/unit.h"
#include "engine/generated_code.h"
#include "host/receipt.h"

typedef struct use_log {
  GPtrArray *all, *outermost;
  // Both go by the start of an expansion.
  GHashTable *by_start, *apart;
  GHashTable *words;
  // The places of uses that can fire more than once.
  GHashTable *met;
  GString *predefines;
  // logged_start, by the start of its file.
  GHashTable *starts;
  pp_token previous;
  unsigned previous_counter;
} use_log;

static void free_use(void *data) {
  logged_use *use = data;
  g_clear_pointer(&use->text, g_array_unref);
  g_array_unref(use->arguments);
  g_hash_table_unref(use->nested);
  g_free(use);
}

static void release(void *state) {
  use_log *self = state;
  g_ptr_array_unref(self->all);
  g_ptr_array_unref(self->outermost);
  g_hash_table_unref(self->by_start);
  g_hash_table_unref(self->apart);
  g_hash_table_unref(self->words);
  g_hash_table_unref(self->met);
  g_hash_table_unref(self->starts);
  text_free(self->predefines);
}

static use_log *current(void) {
  static const task_local_type type = {sizeof(use_log), release};
  use_log *self = task_local(&type);
  if (!self->all)
    *self = (use_log){.all = g_ptr_array_new_with_free_func(free_use),
                      .outermost = g_ptr_array_new(),
                      .by_start = g_hash_table_new(NULL, NULL),
                      .apart = g_hash_table_new(NULL, NULL),
                      .words = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                      .met = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .starts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                      .predefines = g_string_new("")};
  return self;
}

// The project runner repeats a build's commands in other ways, which are not for the editor.
bool use_log_is_kept(void) {
  return prep_folders.editor_headers && current_unit()->is_parsed && current_unit()->is_source &&
         !current_unit()->is_preprocessed && !receipt_is_wanted();
}

static logged_word *word_entry(const char *word) {
  logged_word *entry = g_hash_table_lookup(current()->words, word);
  if (!entry) {
    entry = g_new0(logged_word, 1);
    g_hash_table_insert(current()->words, (void *)word, entry);
  }
  return entry;
}

bool use_log_is_apart(raw_location location) {
  for (raw_location start; (start = engine_leave_expansion(&location));)
    if (g_hash_table_contains(current()->apart, GUINT_TO_POINTER(start)))
      return true;
  return false;
}

static logged_use *new_use(const pp_token *name, raw_location end) {
  logged_use use = {.name = name->word,
                    .location = name->location,
                    .end = end,
                    .counter = engine_counter_value(),
                    .arguments = token_array_new(),
                    .nested = g_hash_table_new(NULL, NULL)};
  logged_use *kept = g_memdup2(&use, sizeof use);
  g_ptr_array_add(current()->all, kept);
  return kept;
}

static logged_use *use_spelling(raw_location location) {
  return g_hash_table_lookup(current()->by_start,
                             GUINT_TO_POINTER(engine_leave_expansion(&location)));
}

// A keyword expands each time that a macro repeats an argument, but a macro only once.
static bool is_repetition(raw_location location) {
  return engine_source_has(location, SOURCE_IN_MACRO_ARGUMENT) &&
         !g_hash_table_add(current()->met,
                           g_strdup_printf("%u %u",
                                           engine_source_related(location, SOURCE_SPELLING),
                                           engine_source_related(location, SOURCE_EXPANSION)));
}

static void place_use(logged_use *use) {
  logged_use *outer = use_spelling(use->location);
  if (outer && outer == use_spelling(use->end)) {
    if (use->text)
      g_hash_table_insert(outer->nested, GUINT_TO_POINTER(use->location), use);
  } else if (!use_log_is_apart(use->location) && !is_repetition(use->location)) {
    g_ptr_array_add(current()->outermost, use);
  }
}

static void add_in_place(const expansion *use) {
  logged_use *logged = new_use(&use->site.first, use->site.end);
  logged->text = g_array_ref(use->tokens);
  g_autoptr(GPtrArray) arguments =
      use->macro ? macro_read_arguments(use->macro, true) : g_ptr_array_ref(use->arguments);
  for (size_t i = 0; i < arguments->len; i++) {
    const GArray *tokens = arguments->pdata[i];
    if (i > 0)
      engine_lex_text(",", 1, 0, 0, logged->arguments);
    g_array_append_vals(logged->arguments, tokens->data, tokens->len);
  }
  g_hash_table_insert(current()->by_start, GUINT_TO_POINTER(use->start), logged);
  place_use(logged);
}

static void add_apart(const expansion *use) {
  if (use->text)
    g_hash_table_add(current()->apart, GUINT_TO_POINTER(use->start));
  const GArray *arguments = use->arguments->pdata[0];
  for (size_t i = 0; i < arguments->len; i++)
    if (token_at(arguments, i)->word)
      word_entry(token_at(arguments, i)->word)->is_used_apart = true;
  // A pragma has no word. An attribute fires for each of its targets.
  const pp_token *name = &use->site.first;
  if (!name->word || use_log_is_apart(name->location) ||
      !g_hash_table_add(current()->met, g_strdup_printf("%u", name->location)))
    return;
  logged_word *word = word_entry(name->word);
  ++*(arguments->len ? &word->attributes_with_arguments : &word->bare_attributes);
}

void use_log_add(const expansion *use, phase_id phase) {
  if (!use_log_is_kept())
    return;
  if (expansion_stands_apart(phase))
    add_apart(use);
  else if (use->text)
    add_in_place(use);
}

static void add_ordinary_keyword(const pp_token *name, bool has_parentheses) {
  phase_id phase;
  if (parser_keyword_phase(name->word, &phase) &&
      has_parentheses == (phase != PHASE_SYNTAX_EXTENSION_KEYWORD))
    place_use(new_use(name, name->location));
}

static void *file_key(raw_location location) {
  return GUINT_TO_POINTER(engine_source_position_of(location).start);
}

const logged_start *use_log_start(raw_location location) {
  return g_hash_table_lookup(current()->starts, file_key(location));
}

static void note_start(const pp_token *token) {
  logged_start start = {engine_source_related(token->location, SOURCE_EXPANSION),
                        current()->previous_counter};
  if (!token->is_annotation && !use_log_start(start.location))
    g_hash_table_insert(current()->starts, file_key(start.location),
                        g_memdup2(&start, sizeof start));
  current()->previous_counter = engine_counter_value();
}

void use_log_add_token(const pp_token *token) {
  if (!use_log_is_kept())
    return;
  pp_token previous = current()->previous;
  current()->previous = *token;
  note_start(token);
  if (token->kind == TOKEN_coloncolon && previous.word)
    word_entry(previous.word)->scopes++;
  if (token->kind == TOKEN_l_paren && previous.word) {
    word_entry(previous.word)->is_called = true;
    add_ordinary_keyword(&previous, true);
  }
  logged_word *word = token->word ? word_entry(token->word) : NULL;
  // The parser's lookahead comes again after an attribute's text.
  if (!word || word->latest == token->location)
    return;
  if (use_log_is_apart(token->location)) {
    word->is_used_apart = true;
    return;
  }
  word->count++;
  word->latest = token->location;
  add_ordinary_keyword(token, false);
}

void use_log_add_query(const GArray *tokens) {
  for (size_t i = 0; use_log_is_kept() && i < tokens->len; i++)
    if (token_at(tokens, i)->word)
      word_entry(token_at(tokens, i)->word)->is_queried = true;
}

void use_log_add_predefines(const char *directives, size_t size) {
  if (use_log_is_kept())
    g_string_append_len(current()->predefines, directives, (gssize)size);
}

const GPtrArray *use_log_uses(void) {
  return current()->outermost;
}

void use_log_flatten(const logged_use *use, GArray *tokens) {
  for (size_t i = 0; i < use->text->len; i++) {
    const pp_token *token = token_at(use->text, i);
    const logged_use *inner = g_hash_table_lookup(use->nested, GUINT_TO_POINTER(token->location));
    if (!inner) {
      g_array_append_vals(tokens, token, 1);
      continue;
    }
    use_log_flatten(inner, tokens);
    while (i + 1 < use->text->len && token_at(use->text, i)->location != inner->end)
      i++;
  }
}

logged_word use_log_word(const char *word) {
  const logged_word *entry = g_hash_table_lookup(current()->words, word);
  return entry ? *entry : (logged_word){};
}

const char *use_log_predefines(void) {
  return current()->predefines->str;
}
