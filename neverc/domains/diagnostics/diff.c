// The unified diff of known edits. Only the lines that they touch are compared.
#include "domains/diagnostics/composing.h"
#include "engine/code_text.h"

enum { CONTEXT = 3 };
enum side { OLD, NEW };

struct lines {
  const char *text;
  GArray *starts; // size_t, with the size of the text at the end.
  size_t count;
  size_t searched, newlines; // How far line_of has come.
};

// The lines from `first` up to `end`, on each side.
struct change {
  size_t first[2], end[2];
};

static struct lines split(const GString *text) {
  GArray *starts = g_array_new(false, false, sizeof(size_t));
  for (size_t i = 0; i <= text->len; i++)
    if (i == 0 || i == text->len || text->str[i - 1] == '\n')
      g_array_append_val(starts, i);
  return (struct lines){.text = text->str, .starts = starts, .count = starts->len - 1};
}

static NevercText line_at(const struct lines *lines, size_t index) {
  const size_t *start = &g_array_index(lines->starts, size_t, index);
  return (NevercText){lines->text + start[0], start[1] - start[0]};
}

// The offsets must not go back.
static size_t line_of(struct lines *lines, size_t offset) {
  for (; lines->searched < offset; lines->searched++)
    lines->newlines += lines->text[lines->searched] == '\n';
  return lines->newlines;
}

static bool same_line(const struct lines sides[2], size_t old, size_t new) {
  NevercText a = line_at(&sides[OLD], old);
  NevercText b = line_at(&sides[NEW], new);
  return a.Size == b.Size && memcmp(a.Data, b.Data, a.Size) == 0;
}

static void add_trimmed(GArray *changes, struct change change, const struct lines sides[2]) {
  size_t *first = change.first;
  size_t *end = change.end;
  for (int side = OLD; side <= NEW; side++)
    end[side] = MIN(end[side], sides[side].count);
  while (first[OLD] < end[OLD] && first[NEW] < end[NEW]) {
    bool at_start = same_line(sides, first[OLD], first[NEW]);
    if (!at_start && !same_line(sides, end[OLD] - 1, end[NEW] - 1))
      break;
    for (int side = OLD; side <= NEW; side++)
      at_start ? first[side]++ : end[side]--;
  }
  if (first[OLD] == end[OLD] && first[NEW] == end[NEW])
    return;
  struct change *last =
      changes->len ? &g_array_index(changes, struct change, changes->len - 1) : NULL;
  if (last && last->end[OLD] == first[OLD])
    memcpy(last->end, end, sizeof last->end);
  else
    g_array_append_val(changes, change);
}

static GArray *find_changes(const GArray *edits, struct lines sides[2]) {
  GArray *changes = g_array_new(false, false, sizeof(struct change));
  struct change open = {};
  size_t growth = 0; // It wraps around when the text shrinks.
  for (guint i = 0; i < edits->len; i++) {
    const text_change *edit = &g_array_index(edits, text_change, i);
    size_t line = line_of(&sides[OLD], edit->offset);
    if (line >= open.end[OLD]) {
      add_trimmed(changes, open, sides);
      open = (struct change){.first = {line, line_of(&sides[NEW], edit->offset + growth)}};
    }
    size_t end = (size_t)edit->offset + edit->length;
    growth += (size_t)edit->new_length - edit->length;
    open.end[OLD] = line_of(&sides[OLD], end) + 1;
    open.end[NEW] = line_of(&sides[NEW], end + growth) + 1;
  }
  add_trimmed(changes, open, sides);
  return changes;
}

static void append_lines(GString *out, char sign, const struct lines *lines, size_t first,
                         size_t end) {
  for (size_t i = first; i < end; i++) {
    NevercText line = line_at(lines, i);
    g_string_append_c(out, sign);
    g_string_append_len(out, line.Data, (gssize)line.Size);
    if (line.Data[line.Size - 1] != '\n')
      g_string_append(out, "\n\\ No newline at end of file\n");
  }
}

static void append_hunk(GString *out, const struct change *first, const struct change *last,
                        const struct lines sides[2]) {
  size_t before = MIN(first->first[OLD], (size_t)CONTEXT);
  size_t after = MIN(sides[OLD].count - last->end[OLD], (size_t)CONTEXT);
  g_string_append(out, "@@");
  for (int side = OLD; side <= NEW; side++) {
    size_t start = first->first[side] - before;
    size_t count = last->end[side] + after - start;
    g_string_append_printf(out, " %c%zu,%zu", "-+"[side], start + (count > 0), count);
  }
  g_string_append(out, " @@\n");
  size_t next = first->first[OLD] - before;
  for (const struct change *each = first; each <= last; next = each++->end[OLD]) {
    append_lines(out, ' ', &sides[OLD], next, each->first[OLD]);
    for (int side = OLD; side <= NEW; side++)
      append_lines(out, "-+"[side], &sides[side], each->first[side], each->end[side]);
  }
  append_lines(out, ' ', &sides[OLD], next, next + after);
}

// Git and patch both read a name with spaces up to a tab, and any other odd one in C's quotes.
static void append_name(GString *out, const char *prefix, const char *name) {
  g_autofree char *escaped = g_strescape(name, NULL);
  const char *quote = strpbrk(name, "\"\\\t\r\n") || g_str_has_suffix(name, " ") ? "\"" : "";
  g_string_append_printf(out, "%.4s%s%s%s%s%s\n", prefix, quote, prefix + 4,
                         *quote ? escaped : name, quote, !*quote && strchr(name, ' ') ? "\t" : "");
}

static void append_file(GString *out, const struct fixed_file *file, const char *name) {
  struct lines sides[] = {split(file->before), split(file->after)};
  g_autoptr(GArray) changes = find_changes(file->version->changes, sides);
  append_name(out, "--- a/", name);
  append_name(out, "+++ b/", name);
  const struct change *all = (const struct change *)changes->data;
  for (size_t first = 0, next = 1; next <= changes->len; next++) {
    if (next == changes->len || all[next].first[OLD] - all[next - 1].end[OLD] > 2UL * CONTEXT) {
      append_hunk(out, &all[first], &all[next - 1], sides);
      first = next;
    }
  }
  g_array_unref(sides[OLD].starts);
  g_array_unref(sides[NEW].starts);
}

GString *diff_format(const GPtrArray *files) {
  // Neither tool follows "..", so names start at the nearest folder that holds all the files.
  g_autofree char *here = g_build_path("/", source_real_path("."), "/", NULL);
  size_t base = strlen(here);
  for (guint i = 0; i < files->len; i++)
    while (base > 1 &&
           (here[base - 1] != '/' ||
            strncmp(((const struct fixed_file *)files->pdata[i])->path, here, base) != 0))
      base--;
  GString *out = g_string_new("");
  if (here[base])
    g_string_printf(out, "Apply this in %.*s\n", (int)base, here);
  for (guint i = 0; i < files->len; i++) {
    const struct fixed_file *file = files->pdata[i];
    append_file(out, file, file->path + base);
  }
  return out;
}
