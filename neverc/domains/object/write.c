// From the model to the bytes of an ELF file.
#include "domains/object/foreign.h"
#include "domains/object/layout.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool put_section(Elf *elf, const object_section *section) {
  Elf_Scn *target = elf_newscn(elf);
  Elf_Data *data = elf_newdata(target);
  GElf_Shdr header = section->header;
  if (!data)
    return false;
  data->d_buf = section->data;
  data->d_size = header.sh_size;
  return gelf_update_shdr(target, &header);
}

// An index too large for the ELF header goes into the null section.
static bool put_header(Elf *elf, const object_file *file) {
  size_t names = file->section_names->index;
  GElf_Ehdr header = file->header;
  header.e_shstrndx = names < SHN_LORESERVE ? names : SHN_XINDEX;
  GElf_Shdr first = {.sh_link = names < SHN_LORESERVE ? 0 : names};
  return gelf_update_shdr(elf_getscn(elf, 0), &first) && gelf_update_ehdr(elf, &header);
}

static bool put_file(Elf *elf, const object_file *file) {
  if (!gelf_newehdr(elf, file->header.e_ident[EI_CLASS]) ||
      (file->segments->len && !gelf_newphdr(elf, file->segments->len)))
    return false;
  EACH_LIVE (object_section, section, file->sections)
    if (!put_section(elf, section))
      return false;
  elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT | ELF_F_PERMISSIVE);
  return put_header(elf, file) && elf_update(elf, ELF_C_WRITE) >= 0;
}

// libelf writes only to a file.
static NevercStatus write_anew(const object_file *file, GBytes **bytes) {
  int memory = memfd_create("object", MFD_CLOEXEC);
  if (memory < 0)
    return fail(NEVERC_STATUS_FAILED, "cannot write the object: %s", g_strerror(errno));
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(memory, ELF_C_WRITE, NULL);
  bool written = put_file(elf, file);
  const char *reason = elf_errmsg(-1);
  elf_end(elf);
  g_autoptr(GMappedFile) mapped = written ? g_mapped_file_new_from_fd(memory, true, NULL) : NULL;
  close(memory);
  if (!mapped)
    return fail(NEVERC_STATUS_FAILED, "cannot write the object: %s", reason);
  *bytes = g_mapped_file_get_bytes(mapped);
  return OK;
}

static void copy_patched_sections(const object_file *file, uint8_t *image) {
  EACH_LIVE (object_section, section, file->sections)
    if (section->capacity)
      memcpy(image + section->header.sh_offset, section->data, section->header.sh_size);
}

// Segments hold more than sections: the program headers, and the traps that pad code.
static void restore_loaded_part(const object_file *file, uint8_t *image) {
  const uint8_t *source = g_bytes_get_data(file->source, NULL);
  size_t start =
      file->header.e_ident[EI_CLASS] == ELFCLASS64 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
  size_t end = MIN(layout_loaded_end(file), g_bytes_get_size(file->source));
  memcpy(image + start, source + start, end - start);
  copy_patched_sections(file, image);
}

NevercStatus model_write(object_file *file, GBytes **bytes) {
  if (file->source && !file->edited) {
    *bytes = g_bytes_ref(file->source);
  } else if (file->foreign) {
    return foreign_write(file, bytes);
  } else if (file->source && !file->restructured) {
    size_t size = 0;
    const void *source = g_bytes_get_data(file->source, &size);
    uint8_t *image = g_memdup2(source, size);
    copy_patched_sections(file, image);
    *bytes = g_bytes_new_take(image, size);
  } else {
    model_lay_out(file);
    TRY(write_anew(file, bytes));
    if (model_is_linked(file))
      restore_loaded_part(file, (uint8_t *)g_bytes_get_data(*bytes, NULL));
  }
  return OK;
}
