#include "domains/object/records.h"

#include <string.h>

// An entry of `.eh_frame` starts with its length, which leaves itself out. In a frame description
// entry (FDE) there follow the distance back to its common information entry (CIE), and the address
// of its code. A CIE has 0 for that distance.
enum { LENGTH_SIZE = 4, FDE_CIE_POINTER = 4, FDE_ADDRESS = 8 };
// An edge of the call graph is a weight, with one relocation for the caller and one for the callee.
enum { EDGE_SIZE = 8 };

static bool is_dwarf(const object_section *section) {
  return g_str_has_prefix(section->name, ".debug_") && !(section->header.sh_flags & SHF_ALLOC);
}

static bool is_eh_frame(const object_section *section) {
  return g_str_equal(section->name, ".eh_frame");
}

static bool is_call_graph(const object_section *section) {
  return section->header.sh_type == SECTION_TYPE_CALL_GRAPH;
}

bool section_has_records(const object_section *section) {
  return is_dwarf(section) || is_eh_frame(section) || is_call_graph(section);
}

// The size of the record that starts there, or 0 if none does.
static uint64_t record_size(const object_section *section, uint64_t start) {
  uint64_t length = model_word_at(section, start);
  uint64_t size = is_call_graph(section) ? EDGE_SIZE : LENGTH_SIZE + length;
  return size >= FDE_ADDRESS && model_has_bytes(section, start, size) ? size : 0;
}

static bool is_fde(const object_section *section, uint64_t start) {
  uint64_t pointer = start + FDE_CIE_POINTER;
  uint64_t cie = pointer - model_word_at(section, pointer);
  return cie < start && record_size(section, start) && record_size(section, cie) &&
         model_word_at(section, cie + FDE_CIE_POINTER) == 0;
}

bool relocation_describes_target(const object_relocation *relocation) {
  const object_section *section = relocation->section;
  if (is_eh_frame(section))
    return is_fde(section, relocation->offset - FDE_ADDRESS);
  // Debug sections refer to each other too, and cannot do without each other.
  const object_section *target = relocation->symbol ? relocation->symbol->section : NULL;
  return is_call_graph(section) ||
         (is_dwarf(section) && target && target->removed && (target->header.sh_flags & SHF_ALLOC));
}

// Counts the relocations in a range of the section, and adds them to `found` unless that is null.
static size_t find_relocations(object_section *section, uint64_t start, uint64_t size,
                               GPtrArray *found) {
  model_sort_relocations(section);
  object_relocation *const *all = (object_relocation **)section->relocations->pdata;
  size_t first = 0;
  for (size_t last = section->relocations->len; first < last;) {
    size_t middle = first + (last - first) / 2;
    if (all[middle]->offset < start)
      first = middle + 1;
    else
      last = middle;
  }
  size_t count = 0;
  for (size_t i = first; i < section->relocations->len && all[i]->offset - start < size; i++) {
    count += !all[i]->removed;
    if (found && !all[i]->removed)
      g_ptr_array_add(found, all[i]);
  }
  return count;
}

static bool has_lost_subject(object_section *section, uint64_t start) {
  if (is_call_graph(section))
    return find_relocations(section, start, EDGE_SIZE, NULL) < 2;
  return is_fde(section, start) && !find_relocations(section, start + FDE_ADDRESS, 1, NULL);
}

void record_list_remains(const object_relocation *removed, GPtrArray *remains) {
  object_section *section = removed->section;
  if (section->removed || !(is_eh_frame(section) || is_call_graph(section)))
    return;
  uint64_t start = removed->offset - (is_eh_frame(section) ? FDE_ADDRESS : 0);
  if (has_lost_subject(section, start))
    find_relocations(section, start, record_size(section, start), remains);
}

// In DWARF 4's lists two zeros end the list, so linkers put 1 for an address that is gone. A
// relocation without a symbol does that in a compressed section too.
static void mark_lost_ranges(object_section *section) {
  g_autoptr(GArray) marks = g_array_new(false, false, sizeof(object_relocation));
  g_autoptr(GPtrArray) relocations = model_relocations_by_offset(section);
  for (size_t i = 0; i < relocations->len; i++) {
    object_relocation *old = relocations->pdata[i];
    const object_section *target = old->symbol ? old->symbol->section : NULL;
    // A plugin may also remove a relocation so as to keep the bytes that it has patched in.
    bool is_lost = old->removed && (!section->capacity || (target && target->removed));
    if (!is_lost || find_relocations(section, old->offset, 1, NULL))
      continue;
    object_relocation mark = {
        .section = section, .offset = old->offset, .type = old->type, .addend = 1};
    g_array_append_val(marks, mark);
  }
  for (size_t i = 0; i < marks->len; i++)
    model_add_relocation(g_array_index(marks, object_relocation, i));
  model_sort_relocations(section);
}

// Where a record was, and where it is once those before it have gone.
typedef struct moved_record {
  uint64_t from, to, size;
} moved_record;

static uint64_t new_offset(const GArray *kept, uint64_t offset) {
  const moved_record *records = (moved_record *)kept->data;
  size_t after = 0;
  for (size_t last = kept->len; after < last;) {
    size_t middle = after + (last - after) / 2;
    if (records[middle].from <= offset)
      after = middle + 1;
    else
      last = middle;
  }
  const moved_record *record = after ? &records[after - 1] : &(moved_record){};
  return record->to + MIN(offset - record->from, record->size);
}

static void put_word(uint8_t *place, uint32_t word) {
  memcpy(place, &word, sizeof word);
}

static void move_records(object_section *section, const GArray *kept, uint64_t size) {
  uint8_t *data = model_allocate(section->file, size);
  for (size_t i = 0; i < kept->len; i++) {
    const moved_record *record = &g_array_index(kept, moved_record, i);
    memcpy(data + record->to, section->data + record->from, record->size);
    if (!is_eh_frame(section) || !record_size(section, record->from))
      continue;
    // The last entry takes in the padding, where zeros would end the table after a partial link.
    if (i + 1 == kept->len)
      put_word(data + record->to, size - record->to - LENGTH_SIZE);
    uint64_t pointer = record->from + FDE_CIE_POINTER;
    if (is_fde(section, record->from))
      put_word(data + record->to + FDE_CIE_POINTER,
               record->to + FDE_CIE_POINTER -
                   new_offset(kept, pointer - model_word_at(section, pointer)));
  }
  for (size_t i = 0; i < section->relocations->len; i++) {
    object_relocation *relocation = section->relocations->pdata[i];
    relocation->offset = new_offset(kept, relocation->offset);
  }
  EACH_LIVE (object_symbol, symbol, section->symbols) {
    uint64_t end = new_offset(kept, symbol->entry.st_value + symbol->entry.st_size);
    symbol->entry.st_value = new_offset(kept, symbol->entry.st_value);
    symbol->entry.st_size = end - symbol->entry.st_value;
  }
  section->data = data;
  section->capacity = MAX(size, 1);
  section->header.sh_size = size;
}

static void remove_lost_records(object_section *section) {
  g_autoptr(GArray) kept = g_array_new(false, false, sizeof(moved_record));
  uint64_t end = 0;
  for (uint64_t start = 0, size; start < section->header.sh_size; start += size) {
    // What follows the last record, such as a terminator, stays as it is.
    size = record_size(section, start) ?: section->header.sh_size - start;
    if (has_lost_subject(section, start) && !find_relocations(section, start, size, NULL))
      continue;
    g_array_append_vals(kept, &(moved_record){start, end, size}, 1);
    end += size;
  }
  uint64_t alignment = CLAMP(section->header.sh_addralign, 1, sizeof(Elf64_Addr));
  if (end < section->header.sh_size)
    move_records(section, kept, (end + alignment - 1) & -alignment);
}

void records_sweep(object_file *file) {
  EACH_LIVE (object_section, section, file->sections) {
    bool is_list =
        g_str_equal(section->name, ".debug_ranges") || g_str_equal(section->name, ".debug_loc");
    // Once a plugin has replaced the bytes, the old relocations say nothing about them.
    if (is_list && section->has_lost_relocations && !section->has_new_contents)
      mark_lost_ranges(section);
    if ((is_eh_frame(section) || is_call_graph(section)) && section->has_lost_relocations &&
        model_has_bytes(section, 0, 1))
      remove_lost_records(section);
  }
}
