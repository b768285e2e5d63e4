// It reads the text and not the syntax tree, so that findings of every phase get the same marks.
#include "domains/diagnostics/line_marks.h"

struct mark {
  uint64_t hash;
  unsigned occurrence;
  // The lines with code before it, and up to and including it.
  unsigned code_before, code_through;
};

struct marks {
  struct mark *of_line;
  // The hash of each line that has code, without its comments, as uint32_t.
  GArray *code;
  // Arrays of lines, by a pointer to their hash.
  GHashTable *twins;
};

// Follows braces to know which top-level definition it is in. Names are hashes.
struct scanner {
  bool in_comment, in_directive;
  unsigned braces, parentheses;
  uint64_t last_word, last_callee, definition;
  bool word_is_reserved;
  char previous;
};

static void follow_punctuator(struct scanner *self, char c) {
  bool is_outside = self->braces == 0;
  // Attributes look like calls too.
  if (c == '(' && is_outside && self->parentheses++ == 0 && !self->word_is_reserved)
    self->last_callee = self->last_word;
  else if (c == ')' && is_outside && self->parentheses > 0)
    self->parentheses--;
  // The braces of `extern "C"` define nothing.
  else if (c == '{' && !(is_outside && self->previous == '"') && self->braces++ == 0)
    self->definition = self->last_callee ?: self->last_word;
  else if ((c == '}' && !is_outside && --self->braces == 0) || (c == ';' && is_outside))
    *self = (struct scanner){};
}

static bool is_word_letter(char c) {
  return g_ascii_isalnum(c) || c == '_';
}

static const char *token_end(const char *at, const char *end) {
  const char *next = at + 1;
  if (is_word_letter(*at)) {
    while (next < end && is_word_letter(*next))
      next++;
  } else if (*at == '"' || *at == '\'') {
    while (next < end && *next != *at)
      next += *next == '\\' && next + 1 < end ? 2 : 1;
    next += next < end;
  }
  return next;
}

static uint64_t hash_without_blanks(uint64_t hash, const char *at, const char *end) {
  for (; at < end; at++)
    if (!g_ascii_isspace(*at))
      hash = hash_byte(hash, *at);
  return hash;
}

static void follow_token(struct scanner *self, const char *at, const char *end) {
  if (!is_word_letter(*at)) {
    follow_punctuator(self, *at);
  } else if (self->braces == 0 && self->parentheses == 0) {
    self->last_word = hash_without_blanks(HASH_START, at, end);
    self->word_is_reserved = end - at > 1 && at[0] == '_' && at[1] == '_';
  }
  self->previous = *at;
}

static bool starts_with(const char *at, const char *end, const char pair[2]) {
  return end - at > 1 && at[0] == pair[0] && at[1] == pair[1];
}

// Returns the hash of the line's code, which is HASH_START if it has none.
static uint64_t scan_line(struct scanner *self, const char *at, const char *end) {
  // The branches of an #if may each open a brace. This keeps that from spoiling later functions.
  if (at < end && *at == '}' && !self->in_comment && !self->in_directive)
    self->braces = MIN(self->braces, 1);
  uint64_t code = HASH_START;
  char last = 0;
  while (at < end && (self->in_comment || !starts_with(at, end, "//"))) {
    if (starts_with(at, end, self->in_comment ? "*/" : "/*")) {
      self->in_comment = !self->in_comment;
      at += 2;
    } else if (self->in_comment || g_ascii_isspace(*at)) {
      at++;
    } else {
      const char *next = token_end(at, end);
      self->in_directive |= *at == '#' && code == HASH_START;
      if (!self->in_directive)
        follow_token(self, at, next);
      code = hash_without_blanks(code, at, next);
      last = *at;
      at = next;
    }
  }
  self->in_directive &= last == '\\';
  return code;
}

static void marks_free(void *data) {
  struct marks *self = data;
  g_hash_table_unref(self->twins);
  g_array_unref(self->code);
  g_free(self->of_line);
  g_free(self);
}

static void mark_line(struct marks *self, struct scanner *scanner, const struct source_text *file,
                      unsigned line) {
  const char *start = file->text + source_text_line_start(file, line);
  const char *end = file->text + source_text_line_start(file, line + 1);
  struct mark *mark = &self->of_line[line];
  mark->hash = hash_without_blanks(hash_number(HASH_START, scanner->definition), start, end);
  mark->code_before = self->code->len;
  uint64_t code = scan_line(scanner, start, end);
  if (code != HASH_START)
    g_array_append_vals(self->code, &(uint32_t){code >> 32 ^ code}, 1);
  mark->code_through = self->code->len;
  GArray *twins = g_hash_table_lookup(self->twins, &mark->hash);
  if (!twins)
    g_hash_table_insert(self->twins, &mark->hash, twins = g_array_new(false, false, sizeof line));
  mark->occurrence = twins->len;
  g_array_append_val(twins, line);
}

static const struct marks *marks_of(struct source_text *file) {
  struct marks *self = g_datalist_get_data(&file->indexes, "marks");
  if (self)
    return self;
  self = g_new(struct marks, 1);
  *self = (struct marks){
      g_new(struct mark, file->line_starts->len), g_array_new(false, false, sizeof(uint32_t)),
      g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_array_unref)};
  struct scanner scanner = {};
  for (unsigned line = 0; line < file->line_starts->len; line++)
    mark_line(self, &scanner, file, line);
  g_datalist_set_data_full(&file->indexes, "marks", self, marks_free);
  return self;
}

uint64_t line_hash(struct source_text *file, unsigned line) {
  return marks_of(file)->of_line[line].hash;
}

struct surroundings line_surroundings(struct source_text *file, unsigned line) {
  const struct marks *marks = marks_of(file);
  const struct mark *mark = &marks->of_line[line];
  struct surroundings found = {.occurrence = mark->occurrence};
  for (unsigned i = 0; i < NEIGHBOUR_COUNT; i++) {
    if (i < mark->code_before)
      found.before[i] = g_array_index(marks->code, uint32_t, mark->code_before - i - 1);
    if (mark->code_through + i < marks->code->len)
      found.after[i] = g_array_index(marks->code, uint32_t, mark->code_through + i);
  }
  return found;
}

const GArray *line_twins(struct source_text *file, unsigned line) {
  const struct marks *marks = marks_of(file);
  return g_hash_table_lookup(marks->twins, &marks->of_line[line].hash);
}
