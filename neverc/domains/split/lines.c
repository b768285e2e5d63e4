#include "domains/split/lines.h"

#include "domains/split/line_program.h"
#include "engine/split.h"

#include <string.h>

// A stand-in is an index plus one of these. LLVM writes it in a field of the least width, in which
// the real number must fit too.
enum { NARROW_BASE = UINT8_MAX + 1, WIDE_BASE = UINT16_MAX + 1 };

typedef struct numbering {
  GArray *lines;
  // From each file to a table from its lines to their stand-ins.
  GHashTable *files;
} numbering;

static uint32_t stand_in_for(void *data, const void *file, uint32_t line) {
  numbering *self = data;
  GHashTable *known = g_hash_table_lookup(self->files, file);
  if (!known)
    g_hash_table_insert(self->files, (void *)file, known = g_hash_table_new(NULL, NULL));
  uint32_t stand_in = GPOINTER_TO_UINT(g_hash_table_lookup(known, GUINT_TO_POINTER(line)));
  if (stand_in)
    return stand_in;
  uint32_t index = self->lines->len;
  stand_in = index + (MAX(line, NARROW_BASE + index) < WIDE_BASE ? NARROW_BASE : WIDE_BASE);
  g_array_append_val(self->lines, line);
  g_hash_table_insert(known, GUINT_TO_POINTER(line), GUINT_TO_POINTER(stand_in));
  return stand_in;
}

GBytes *lines_hide(LLVMModuleRef part, GArray *lines) {
  g_autoptr(GHashTable) files =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
  return engine_split_renumbered_bitcode(part, stand_in_for, &(numbering){lines, files});
}

// Small numbers are LLVM's own, such as 0 for code that has no line.
static bool find_real_line(const void *data, uint32_t *line) {
  const GArray *lines = data;
  if (*line < NARROW_BASE)
    return true;
  uint32_t index = *line - (*line < WIDE_BASE ? NARROW_BASE : WIDE_BASE);
  if (index < lines->len)
    *line = g_array_index(lines, uint32_t, index);
  return index < lines->len;
}

typedef struct restoration {
  object_section *info;
  const GArray *lines;
} restoration;

static bool restore_field(void *data, size_t offset, size_t size) {
  const restoration *self = data;
  uint32_t line = 0;
  if (!size || size > sizeof line)
    return false;
  memcpy(&line, self->info->data + offset, size);
  bool is_known = find_real_line(self->lines, &line);
  memcpy(self->info->data + offset, &line, size);
  return is_known;
}

static GBytes *contents_of(const object_section *section) {
  return g_bytes_new_static(section->data, section->header.sh_size);
}

bool lines_restore(object_file *object, const GArray *lines) {
  EACH_LIVE (object_section, section, object->sections)
    if (section->header.sh_flags & SHF_COMPRESSED)
      return false;
  object_section *info = model_find_section(object, ".debug_info");
  object_section *abbreviations = model_find_section(object, ".debug_abbrev");
  object_section *program = model_find_section(object, ".debug_line");
  if (program && program->header.sh_size && !line_program_renumber(program, find_real_line, lines))
    return false;
  if (!info || !abbreviations || !info->header.sh_size)
    return true;
  g_autoptr(GBytes) entries = contents_of(info);
  g_autoptr(GBytes) layouts = contents_of(abbreviations);
  model_copy_contents(info, info->data);
  return engine_split_each_line_field(entries, layouts, restore_field, &(restoration){info, lines});
}
