#include "domains/diagnostics/composing.h"

#include "domains/diagnostics/shapes.h"
#include "host/diagnostics.h"

typedef struct extent {
  uint32_t begin, end;
} extent;

typedef struct entry {
  const struct source_edit *edit;
  // Its own bytes, and those from the first to the last edit of its fix in this file.
  extent own, fix;
  // The edit that has taken its place.
  const struct entry *cover;
  bool is_open, is_made;
} entry;

typedef struct composer {
  const struct fixed_file *file;
  entry *entries, *end;
  // The first two that overlap.
  const entry *clash[2];
} composer;

static bool contains(extent outer, extent inner) {
  return inner.begin >= outer.begin && inner.end <= outer.end;
}

static bool is_empty(extent self) {
  return self.begin == self.end;
}

static bool is_same(extent a, extent b) {
  return a.begin == b.begin && a.end == b.end;
}

// Whether the fix keeps the code that this edit replaces, here or elsewhere.
static bool is_kept_by_its_fix(const entry *self) {
  const GPtrArray *edits = self->edit->fix->edits;
  for (guint i = 0; i < edits->len && !shape_renames(self->edit->shape); i++) {
    const edit_shape *shape = ((const struct source_edit *)edits->pdata[i])->shape;
    for (size_t k = 0; shape && k < shape->reuse_count; k++)
      if (shape->reuses[k].source == self->own.begin &&
          shape->reuses[k].length == self->edit->length)
        return true;
  }
  return false;
}

static int outwardness(const entry *self) {
  return is_kept_by_its_fix(self) - shape_renames(self->edit->shape);
}

// Insertions come first and stay in the order given. Then outer edits come before inner ones.
static int compare_entries(const void *left, const void *right) {
  const entry *a = left;
  const entry *b = right;
  if (a->own.begin != b->own.begin)
    return a->own.begin < b->own.begin ? -1 : 1;
  if (is_empty(a->own) || is_empty(b->own))
    return is_empty(b->own) - is_empty(a->own);
  return a->own.end != b->own.end ? (a->own.end < b->own.end ? 1 : -1)
                                  : outwardness(b) - outwardness(a);
}

static GArray *list_entries(const struct fixed_file *file, GHashTable *wanted) {
  GArray *entries = g_array_new(false, false, sizeof(entry));
  // The edits of a fix are consecutive.
  for (guint i = 0, first = 0; i < file->edits->len; i++) {
    const struct source_edit *edit = file->edits->pdata[i];
    if (wanted && !g_hash_table_contains(wanted, edit->fix))
      continue;
    g_array_append_vals(
        entries, &(entry){.edit = edit, .own = {edit->offset, edit->offset + edit->length}}, 1);
    if (i + 1 < file->edits->len &&
        ((struct source_edit *)file->edits->pdata[i + 1])->fix == edit->fix)
      continue;
    entry *all = (entry *)entries->data;
    extent whole = all[first].own;
    for (guint k = first; k < entries->len; k++)
      whole = (extent){MIN(whole.begin, all[k].own.begin), MAX(whole.end, all[k].own.end)};
    for (; first < entries->len; first++)
      all[first].fix = whole;
  }
  g_array_sort(entries, compare_entries);
  return entries;
}

static entry *first_from(const composer *self, uint32_t offset) {
  entry *low = self->entries;
  for (entry *high = self->end; low < high;) {
    entry *middle = low + (high - low) / 2;
    if (middle->own.begin < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// An insertion at the edge of another edit is inside it if the rest of its fix is.
static bool is_inside(const entry *inner, const entry *outer) {
  if (!contains(outer->own, inner->own))
    return false;
  return !is_empty(inner->own) ||
         (inner->own.begin > outer->own.begin && inner->own.end < outer->own.end) ||
         (inner->edit->fix != outer->edit->fix && !is_empty(inner->fix) &&
          contains(outer->own, inner->fix) && !is_same(outer->own, inner->fix));
}

// Whether an edit is to be made in a stretch that `owner` has copied. That is NULL for the file.
static bool applies(const entry *each, extent stretch, const entry *owner) {
  if (each->is_open || !contains(stretch, each->own))
    return false;
  return !owner || (contains(owner->own, stretch) ? is_inside(each, owner)
                                                  : each->edit->fix != owner->edit->fix);
}

static void note_clash(composer *self, const entry *first, const entry *second) {
  if (!self->clash[0]) {
    self->clash[0] = first;
    self->clash[1] = second;
  }
}

static GString *render(composer *self, extent stretch, const entry *owner, GArray *changes);

static void append_apart(GString *out, const char *text, size_t size) {
  if (out->len && size && characters_would_merge(out->str[out->len - 1], *text))
    g_string_append_c(out, ' ');
  g_string_append_len(out, text, (gssize)size);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as fixes nest.
static GString *text_of(composer *self, entry *each) {
  const GString *given = each->edit->text;
  const edit_shape *shape = each->edit->shape;
  GString *out = g_string_sized_new(given->len);
  size_t done = 0;
  each->is_open = each->is_made = true;
  for (size_t i = 0; shape && i < shape->reuse_count; i++) {
    const reuse *copy = &shape->reuses[i];
    if ((size_t)copy->source + copy->length > self->file->before->len)
      continue;
    g_autoptr(GString) code =
        render(self, (extent){copy->source, copy->source + copy->length}, each, NULL);
    if (code->len == copy->length && memcmp(code->str, given->str + copy->at, code->len) == 0)
      continue;
    text_enclose(code, copy->need);
    append_apart(out, given->str + done, copy->at - done);
    append_apart(out, code->str, code->len);
    done = copy->at + copy->length;
  }
  each->is_open = false;
  append_apart(out, given->str + done, given->len - done);
  return out;
}

// The edit that replaces text from where an insertion is, if any.
static const entry *replacement_after(const composer *self, const entry *each, extent stretch,
                                      const entry *owner) {
  for (const entry *next = each; next < self->end && next->own.begin == each->own.begin; next++)
    if (!is_empty(next->own) && applies(next, stretch, owner))
      return next;
  return NULL;
}

// NOLINTNEXTLINE(misc-no-recursion)
static GString *render(composer *self, extent stretch, const entry *owner, GArray *changes) {
  const char *source = self->file->before->str;
  GString *out = g_string_new("");
  uint32_t done = stretch.begin;
  const entry *last = NULL;
  for (entry *each = first_from(self, done); each < self->end && each->own.begin <= stretch.end;
       each++) {
    if (!applies(each, stretch, owner))
      continue;
    const entry *next = is_empty(each->own) && !is_empty(each->fix)
                            ? replacement_after(self, each, stretch, owner)
                            : NULL;
    const entry *cover = last && is_inside(each, last)   ? last
                         : next && is_inside(each, next) ? next
                                                         : NULL;
    if (cover) {
      each->cover = each->cover && contains(cover->own, each->cover->own) ? each->cover : cover;
    } else if (each->own.begin < done) {
      note_clash(self, last, each);
    } else {
      g_autoptr(GString) text = text_of(self, each);
      // Its parentheses were for the place that it has left.
      if (owner && is_same(each->own, stretch) && each->edit->shape &&
          each->edit->shape->is_enclosed && *text->str == '(' && g_str_has_suffix(text->str, ")"))
        g_string_erase(g_string_truncate(text, text->len - 1), 0, 1);
      g_string_append_len(out, source + done, each->own.begin - done);
      g_string_append_len(out, text->str, (gssize)text->len);
      if (changes)
        g_array_append_vals(changes, &(text_change){each->own.begin, each->edit->length, text->len},
                            1);
      done = each->own.end;
      last = is_empty(each->own) ? last : each;
    }
  }
  return g_string_append_len(out, source + done, stretch.end - done);
}

// Whether an edit is not needed, since the code that it was for is gone as a whole.
static bool is_moot(const composer *self, const entry *each) {
  const entry *cover = each->cover;
  if (!cover->edit->shape || cover->edit->shape->kind != EDIT_CODE)
    return false;
  if (shape_renames(each->edit->shape))
    return true;
  for (const entry *other = first_from(self, cover->own.begin);
       other < self->end && other->own.begin <= cover->own.end; other++)
    if (other->is_made && other->edit->fix == each->edit->fix && contains(cover->own, other->own))
      return false;
  return !is_same(each->own, cover->own);
}

unsigned line_number_at(const GString *text, uint32_t offset) {
  unsigned line = 1;
  for (const char *at = text->str; (at = memchr(at, '\n', text->str + offset - at)); at++)
    line++;
  return line;
}

static bool report_unmade(composer *self) {
  const struct fixed_file *file = self->file;
  for (const entry *each = self->entries; each < self->end && !self->clash[0]; each++) {
    if (each->is_made)
      continue;
    if (!is_moot(self, each)) {
      note_clash(self, each->cover, each);
    } else if (!shape_renames(each->edit->shape)) {
      g_autofree char *message = g_strdup_printf(
          "the edit for %s on line %u of '%s' is left out, since the one for %s replaces its code",
          each->edit->fix->rule, line_number_at(file->before, each->own.begin), file->path,
          each->cover->edit->fix->rule);
      report_diagnostic(SEVERITY_REMARK, NULL, 0, message, NULL, NULL);
    }
  }
  return !self->clash[0] ||
         report_error("cannot fix '%s': the edits for %s and %s overlap on line %u", file->path,
                      self->clash[0]->edit->fix->rule, self->clash[1]->edit->fix->rule,
                      line_number_at(file->before, self->clash[1]->own.begin));
}

// The changes that do what `first` and then `second` do. Offsets here are in the text between them.
static GArray *changes_combine(const GArray *first, const GArray *second) {
  GArray *all = g_array_new(false, false, sizeof(text_change));
  const text_change *a = (const text_change *)first->data;
  const text_change *b = (const text_change *)second->data;
  const text_change *a_end = a + first->len;
  const text_change *b_end = b + second->len;
  uint32_t growth = 0;
  while (a < a_end || b < b_end) {
    uint32_t begin =
        MIN(a < a_end ? a->offset + growth : UINT32_MAX, b < b_end ? b->offset : UINT32_MAX);
    uint32_t end = begin;
    text_change joined = {.offset = begin - growth};
    for (;;) {
      if (a < a_end && a->offset + growth <= end) {
        end = MAX(end, a->offset + growth + a->new_length);
        growth += a->new_length - a->length;
        a++;
      } else if (b < b_end && b->offset <= end) {
        end = MAX(end, b->offset + b->length);
        joined.new_length += b->new_length - b->length;
        b++;
      } else {
        break;
      }
    }
    joined.length = end - growth - joined.offset;
    joined.new_length += end - begin;
    g_array_append_val(all, joined);
  }
  return all;
}

// Returns what is wrong with the project's .clang-format, if anything.
static char *lay_out(const char *path, file_version *self) {
  g_autoptr(GArray) parts = g_array_new(false, false, sizeof(text_change));
  uint32_t growth = 0;
  for (guint i = 0; i < self->changes->len; i++) {
    const text_change *change = &g_array_index(self->changes, text_change, i);
    text_change part = {.offset = change->offset + growth, .length = change->new_length};
    growth += change->new_length - change->length;
    // The line after new or deleted lines has not changed.
    const char *text = self->text->str + part.offset;
    while (part.length && g_ascii_isspace(text[part.length - 1]))
      part.length--;
    if (part.length || (change->new_length == 0 && part.offset > 0 && text[-1] != '\n'))
      g_array_append_val(parts, part);
  }
  g_autoptr(GArray) layout = g_array_new(false, false, sizeof(text_change));
  char *problem = parts->len ? engine_format_text(path, self->text, parts, layout) : NULL;
  g_autoptr(GArray) edits = self->changes;
  self->changes = changes_combine(edits, layout);
  return problem;
}

file_version *file_compose_some(const struct fixed_file *file, GHashTable *fixes) {
  g_autoptr(GArray) entries = list_entries(file, fixes);
  composer self = {file, (entry *)entries->data, (entry *)entries->data + entries->len, {}};
  file_version *version = g_new(file_version, 1);
  version->changes = g_array_new(false, false, sizeof(text_change));
  version->text = render(&self, (extent){0, file->before->len}, NULL, version->changes);
  g_autofree char *problem = lay_out(file->path, version);
  if (!fixes &&
      (!report_unmade(&self) ||
       (problem && !report_error("cannot format '%s': %s", file->path, g_strchomp(problem)))))
    g_clear_pointer(&version, file_version_free);
  return version;
}

file_version *file_compose(const struct fixed_file *file) {
  return file_compose_some(file, NULL);
}

void file_version_free(void *self) {
  file_version *version = self;
  g_string_free(version->text, true);
  g_array_unref(version->changes);
  g_free(version);
}

uint32_t offset_before(const GArray *changes, uint32_t offset) {
  for (guint i = 0; i < changes->len; i++) {
    const text_change *change = &g_array_index(changes, text_change, i);
    if (offset < change->offset + change->new_length)
      return MIN(offset, change->offset);
    offset += change->length - change->new_length;
  }
  return offset;
}

uint32_t offset_of_change(const GArray *changes, uint32_t offset) {
  for (guint i = 0; i < changes->len; i++) {
    const text_change *change = &g_array_index(changes, text_change, i);
    if (offset < change->offset + change->length)
      return MIN(offset, change->offset);
  }
  return offset;
}
