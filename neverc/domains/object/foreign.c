#include "domains/object/foreign.h"

#include "engine/object_files.h"

const foreign_format *foreign_format_named(const char *name) {
  static const foreign_format *const FORMATS[] = {&coff_format, &macho_format, &wasm_format};
  for (size_t i = 0; name && i < G_N_ELEMENTS(FORMATS); i++)
    if (g_str_equal(FORMATS[i]->name, name))
      return FORMATS[i];
  return NULL;
}

const foreign_format *foreign_format_of(GBytes *bytes) {
  return foreign_format_named(
      engine_identify_object(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
}

NevercStatus foreign_refuse(const object_file *file, const char *what) {
  return fail(NEVERC_STATUS_INVALID_STATE, "%s is not supported for %s files", what,
              file->foreign->title);
}

NevercStatus foreign_check_section(const object_section *section) {
  const GElf_Shdr *header = &section->header;
  if (header->sh_type != SHT_PROGBITS && header->sh_type != SHT_NOBITS)
    return foreign_refuse(section->file, "a type other than progbits and nobits");
  if (header->sh_flags & (SHF_TLS | SHF_EXCLUDE))
    return foreign_refuse(section->file, "adding a section with the flag tls or exclude");
  return section->file->foreign->check_section(section);
}

NevercStatus foreign_check_symbol(const object_symbol *symbol) {
  if (GELF_ST_TYPE(symbol->entry.st_info) == STT_TLS)
    return foreign_refuse(symbol->file, "adding a thread-local symbol");
  return symbol->file->foreign->check_symbol(symbol);
}

char *foreign_take_segment(const object_file *file, const char **name) {
  const char *start = *name, *comma = file->foreign == &macho_format ? strchr(start, ',') : NULL;
  if (!comma)
    return NULL;
  *name = comma + 1;
  return g_strndup(start, comma - start);
}

typedef struct reader {
  object_file *file;
  const char *problem;
} reader;

static void take_file(void *data, const scanned_file *scanned) {
  object_file *file = ((reader *)data)->file;
  file->foreign_machine = g_intern_string(scanned->machine);
  file->header.e_type = !scanned->is_linked ? ET_REL : scanned->is_shared ? ET_DYN : ET_EXEC;
  file->header.e_entry = scanned->entry;
}

static void take_section(void *data, const scanned_section *scanned) {
  reader *self = data;
  GElf_Shdr header = {
      .sh_type = scanned->is_zero_filled ? SHT_NOBITS
                 : scanned->is_table     ? SHT_NULL
                                         : SHT_PROGBITS,
      .sh_flags = (scanned->is_loaded ? SHF_ALLOC : 0) | (scanned->is_writable ? SHF_WRITE : 0) |
                  (scanned->is_code ? SHF_EXECINSTR : 0) | (scanned->is_thread_local ? SHF_TLS : 0),
      .sh_addr = scanned->address,
      .sh_offset = scanned->offset,
      .sh_size = scanned->size,
      .sh_addralign = scanned->alignment};
  object_section *section = model_add_section(self->file, scanned->name, header);
  section->index = self->file->foreign_section_count = self->file->sections->len;
  section->segment = scanned->segment ? model_keep_string(self->file, scanned->segment) : NULL;
  section->source_offset = scanned->offset;
  section->zero_tail = scanned->zero_tail;
  if (scanned->is_zero_filled || !scanned->size)
    return;
  section->data =
      (uint8_t *)g_bytes_get_region(self->file->source, 1, scanned->offset, scanned->size);
  if (!section->data)
    self->problem = "a section lies past the end";
}

static unsigned type_of(const scanned_symbol *scanned, const object_section *section) {
  if (scanned->is_file || scanned->is_section)
    return scanned->is_file ? STT_FILE : STT_SECTION;
  if (scanned->is_function)
    return STT_FUNC;
  return !section ? STT_NOTYPE : section->header.sh_flags & SHF_TLS ? STT_TLS : STT_OBJECT;
}

static void take_symbol(void *data, const scanned_symbol *scanned) {
  reader *self = data;
  object_file *file = self->file;
  if (scanned->section > file->sections->len) {
    self->problem = "a symbol is in a section that does not exist";
    return;
  }
  object_section *section = scanned->section ? file->sections->pdata[scanned->section - 1] : NULL;
  uint64_t value = scanned->value + (section ? model_symbol_base(section, STT_NOTYPE) : 0);
  uint64_t extent = section ? section->header.sh_size + section->zero_tail : 0;
  // LLVM's estimate can run past the section, and Mach-O's header lies before the one it names.
  uint64_t size = section ? MIN(scanned->size, extent - scanned->value) : scanned->size;
  if (section && scanned->value > extent) {
    section = NULL;
    size = 0;
  }
  unsigned binding = scanned->is_weak ? STB_WEAK : scanned->is_global ? STB_GLOBAL : STB_LOCAL;
  GElf_Sym entry = {.st_info = GELF_ST_INFO(binding, type_of(scanned, section)),
                    .st_other = scanned->is_hidden ? STV_HIDDEN : STV_DEFAULT,
                    .st_shndx = section || scanned->is_undefined ? SHN_UNDEF
                                : scanned->is_common             ? SHN_COMMON
                                                                 : SHN_ABS,
                    .st_value = value,
                    .st_size = scanned->is_section || scanned->is_undefined ? 0 : size};
  model_add_symbol(file, (object_symbol){.name = scanned->name,
                                         .entry = entry,
                                         .section = section,
                                         .index = scanned->function,
                                         .dynamic = scanned->is_dynamic});
  file->foreign_symbol_count = file->symbols->len;
}

NevercStatus foreign_read(const foreign_format *format, GBytes *bytes, object_file **file) {
  g_autoptr(object_file) model = model_new(&(GElf_Ehdr){});
  model->source = g_bytes_ref(bytes);
  model->foreign = format;
  reader self = {.file = model};
  g_autofree char *problem =
      engine_scan_object(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                         &(object_scanner){&self, take_file, take_section, take_symbol});
  if (problem || self.problem)
    return fail(NEVERC_STATUS_VERIFICATION_FAILED, "not a valid %s file: %s", format->title,
                problem ?: self.problem);
  *file = g_steal_pointer(&model);
  return OK;
}

NevercStatus foreign_new(const foreign_format *format, const char *machine, object_file **file) {
  GString *text = g_string_new("");
  format->start(machine, text);
  g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
  return foreign_read(format, bytes, file);
}

void insert_zeros(GString *bytes, size_t at, size_t count) {
  size_t rest = bytes->len - at;
  g_string_set_size(bytes, bytes->len + count);
  memmove(bytes->str + at + count, bytes->str + at, rest);
  memset(bytes->str + at, 0, count);
}

void append_contents(GString *bytes, const object_section *section) {
  if (section->data)
    g_string_append_len(bytes, (const char *)section->data, (gssize)section->header.sh_size);
  else
    insert_zeros(bytes, bytes->len, section->header.sh_size);
}

static GPtrArray *added_sections(const object_file *file) {
  GPtrArray *added = g_ptr_array_new();
  EACH_LIVE (object_section, section, file->sections)
    if (section_at >= file->foreign_section_count) {
      g_ptr_array_add(added, section);
      section->index = file->foreign_section_count + added->len;
    }
  return added;
}

static GPtrArray *added_symbols(const object_file *file) {
  GPtrArray *added = g_ptr_array_new();
  EACH_LIVE (object_symbol, symbol, file->symbols)
    if (symbol_at >= file->foreign_symbol_count)
      g_ptr_array_add(added, symbol);
  return added;
}

NevercStatus foreign_write(const object_file *file, GBytes **bytes) {
  g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(file->source, NULL),
                                             (gssize)g_bytes_get_size(file->source));
  EACH_LIVE (object_section, section, file->sections)
    if (section->capacity && section_at < file->foreign_section_count)
      memcpy(text->str + section->source_offset, section->data, section->header.sh_size);
  g_autoptr(GPtrArray) sections = added_sections(file);
  g_autoptr(GPtrArray) symbols = added_symbols(file);
  if (sections->len || symbols->len)
    TRY(file->foreign->extend(file, text, sections, symbols));
  if (file->foreign->seal && model_is_linked(file))
    file->foreign->seal(text);
  *bytes = g_string_free_to_bytes(g_steal_pointer(&text));
  return OK;
}

// The offsets are read back from the written file, where sections of one name keep their order.
void foreign_lay_out(object_file *file) {
  g_autoptr(GBytes) bytes = NULL;
  g_autoptr(object_file) written = NULL;
  if (foreign_write(file, &bytes) != OK || foreign_read(file->foreign, bytes, &written) != OK)
    return; // Writing it will fail too, and say why.
  for (size_t i = file->sections->len; i-- > 0;) {
    object_section *section = file->sections->pdata[i];
    GPtrArray *same_name = g_hash_table_lookup(written->sections_by_name, section->name);
    if (section->removed || !same_name || !same_name->len)
      continue;
    const object_section *placed = g_ptr_array_remove_index(same_name, same_name->len - 1);
    section->header.sh_offset = placed->header.sh_offset;
  }
}
