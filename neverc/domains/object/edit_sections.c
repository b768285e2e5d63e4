// The slots that add, change and remove sections.
#include "domains/object/builder.h"
#include "domains/object/foreign.h"
#include "domains/object/names.h"
#include "slots/object.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_ALIGNMENT = 1 << 24 };

static NevercStatus require_content(const object_builder *builder, const object_section *section) {
  TRY(builder_require(builder, section->file));
  if (model_is_table(section))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                "'%s' is written from the symbols, relocations and sections; edit those",
                section->name);
  return OK;
}

static NevercStatus require_bytes(const object_builder *builder, const object_section *section) {
  TRY(require_content(builder, section));
  if (section->header.sh_type == SHT_NOBITS)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "'%s' has no bytes in the file", section->name);
  if (section->header.sh_flags & SHF_COMPRESSED)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "'%s' is compressed; compile without -gz",
                section->name);
  return OK;
}

static NevercStatus refuse_move(const char *name) {
  return fail(NEVERC_STATUS_INVALID_STATE,
              "that would move '%s', which is loaded content of a linked image", name);
}

static NevercStatus require_resizable(const object_section *section) {
  if (model_is_fixed(section))
    return refuse_move(section->name);
  return model_is_added(section)
             ? OK
             : require_elf(section->file, "resizing a section that no plugin has added");
}

static NevercStatus check_entries(const GElf_Shdr *header, NevercBytes data) {
  if (!(header->sh_flags & SHF_MERGE) || !header->sh_entsize)
    return OK;
  if (data.Size % header->sh_entsize)
    return bad_argument("data", "whole entries", "%zu bytes for entries of %" PRIu64, data.Size,
                        header->sh_entsize);
  if ((header->sh_flags & SHF_STRINGS) && data.Size && data.Data[data.Size - 1])
    return bad_argument("data", "NUL-terminated strings", "no NUL at the end");
  return OK;
}

// Gives the section a buffer of its own. The old one stays, for a rollback to return to.
static void reallocate(object_section *section, size_t capacity, size_t kept) {
  uint8_t *data = model_allocate(section->file, capacity);
  if (kept)
    memcpy(data, section->data, kept);
  BUILDER_SET(section->data, data);
  BUILDER_SET(section->capacity, MAX(capacity, 1));
}

static void put(object_section *section, uint64_t offset, NevercBytes data) {
  if (data.Size)
    memcpy(section->data + offset, data.Data, data.Size);
}

static NevercStatus check_new_header(const GElf_Shdr *header, NevercBytes data) {
  uint64_t alignment = header->sh_addralign;
  if ((alignment & (alignment - 1)) || alignment > LARGEST_ALIGNMENT)
    return bad_argument("alignment", "a power of two up to 16 MiB", "%" PRIu64, alignment);
  if (header->sh_flags & SHF_COMPRESSED)
    return bad_argument("flags", "flags that a plugin can set", "compressed");
  if ((header->sh_flags & SHF_MERGE) && !header->sh_entsize)
    return bad_argument("entry_size", "the size of the entries to merge", "0");
  for (size_t i = 0; header->sh_type == SHT_NOBITS && i < data.Size; i++)
    if (data.Data[i])
      return bad_argument("data", "only zeros in a nobits section", "0x%02x", data.Data[i]);
  return check_entries(header, data);
}

NevercStatus object_add_section(object_builder_ref builder, const char *name, NevercBytes data,
                                NevercSectionFlags flags, const char *type, uint32_t alignment,
                                uint32_t entry_size, object_section_ref *section) {
  object_file *file = builder->file;
  TRY(builder_require(builder, file));
  TRY(builder_require_name(name));
  GElf_Shdr header = {.sh_flags = object_flags_to_elf(flags),
                      .sh_size = data.Size,
                      .sh_addralign = MAX(alignment, 1),
                      .sh_entsize = entry_size};
  TRY(object_section_type_named(type ?: "progbits", &header.sh_type));
  TRY(check_new_header(&header, data));
  if (model_find_section(file, name))
    return fail(NEVERC_STATUS_CONFLICT, "there is a section '%s' already; append to it", name);
  if (model_is_linked(file) && (flags & NEVERC_SECTION_ALLOC))
    return fail(NEVERC_STATUS_INVALID_STATE, "a linked image has no room for a loaded section");
  g_autofree char *segment = foreign_take_segment(file, &name);
  if (file->foreign)
    TRY(foreign_check_section(
        &(object_section){.file = file, .name = name, .header = header, .segment = segment}));

  builder_restructure(builder);
  // GNU ld honours the flag only in an object that says that it uses GNU's extensions.
  if ((flags & NEVERC_SECTION_RETAIN) && file->header.e_ident[EI_OSABI] == ELFOSABI_NONE)
    BUILDER_SET(file->header.e_ident[EI_OSABI], ELFOSABI_GNU);
  object_section *added = *section = model_add_section(file, name, header);
  added->segment = segment ? model_keep_string(file, segment) : NULL;
  builder_added(added, &added->removed);
  if (header.sh_type != SHT_NOBITS) {
    reallocate(added, data.Size, 0);
    put(added, 0, data);
  }
  return OK;
}

static void set_name(object_section *section, const char *name) {
  BUILDER_SET(section->name, model_keep_string(section->file, name));
  model_index_name(section->file->sections_by_name, section->name, section);
}

NevercStatus object_rename_section(object_builder_ref builder, object_section_ref section,
                                   const char *name) {
  TRY(require_content(builder, section));
  TRY(require_elf(section->file, "renaming a section"));
  TRY(builder_require_name(name));
  builder_restructure(builder);
  set_name(section, name);
  object_section *table = section->relocation_table;
  if (table) {
    const char *prefix = table->header.sh_type == SHT_RELA ? ".rela" : ".rel";
    g_autofree char *table_name = g_strconcat(prefix, name, NULL);
    set_name(table, table_name);
  }
  return OK;
}

// Dynamic symbols are loaded, and hold the indexes of sections.
static NevercStatus check_indexes_stay(const object_section *removed) {
  const GPtrArray *sections = removed->file->sections;
  for (size_t i = sections->len; i-- > 0;) {
    const object_section *section = sections->pdata[i];
    if (model_is_fixed(section))
      return refuse_move(section->name);
    if (section == removed)
      break;
  }
  return OK;
}

NevercStatus object_remove_section(object_builder_ref builder, object_section_ref section) {
  TRY(require_content(builder, section));
  TRY(require_elf(section->file, "removing a section"));
  if (model_is_linked(section->file))
    TRY(check_indexes_stay(section));
  builder_restructure(builder);
  builder_drop_section(builder, section);
  return OK;
}

typedef struct patch_record {
  uint8_t *place;
  const uint8_t *old;
  size_t size;
} patch_record;

static void unpatch(void *record) {
  const patch_record *patch = record;
  memcpy(patch->place, patch->old, patch->size);
}

NevercStatus object_patch(object_builder_ref builder, object_section_ref section, uint64_t offset,
                          NevercBytes data) {
  TRY(require_bytes(builder, section));
  uint64_t size = section->header.sh_size;
  if (offset > size || data.Size > size - offset)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                "%zu bytes at offset %" PRIu64 " do not fit in '%s', which has %" PRIu64, data.Size,
                offset, section->name, size);
  BUILDER_SET(section->file->edited, true);
  if (!section->capacity)
    reallocate(section, size, size);
  uint8_t *place = section->data + offset;
  patch_record record = {place, memcpy(model_allocate(section->file, data.Size), place, data.Size),
                         data.Size};
  undo_log(unpatch, &record, sizeof record);
  put(section, offset, data);
  return OK;
}

NevercStatus object_append(object_builder_ref builder, object_section_ref section, NevercBytes data,
                           uint64_t *offset) {
  TRY(require_bytes(builder, section));
  TRY(check_entries(&section->header, data));
  TRY(require_resizable(section));
  builder_restructure(builder);
  uint64_t end = *offset = section->header.sh_size;
  if (end + data.Size > section->capacity)
    reallocate(section, 2 * end + data.Size, end);
  put(section, end, data);
  BUILDER_SET(section->header.sh_size, end + data.Size);
  return OK;
}

NevercStatus object_set_data(object_builder_ref builder, object_section_ref section,
                             NevercBytes data) {
  TRY(require_bytes(builder, section));
  TRY(check_entries(&section->header, data));
  if (data.Size == section->header.sh_size)
    return object_patch(builder, section, 0, data);
  TRY(require_resizable(section));
  BUILDER_SET(section->has_new_contents, true);
  builder_restructure(builder);
  if (data.Size < section->header.sh_size)
    g_ptr_array_add(builder->sections, section);
  reallocate(section, data.Size, 0);
  put(section, 0, data);
  BUILDER_SET(section->header.sh_size, data.Size);
  return OK;
}
