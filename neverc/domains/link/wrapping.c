#include "domains/link/wrapping.h"

#include "host/diagnostics.h"

#include <string.h>

static void restore_references(object_file *file, const char *name) {
  g_autofree char *mark = g_strconcat(WRAP_MARK_PREFIX, name, NULL);
  if (!model_find_symbol(file, mark))
    return;
  g_autofree char *real_name = g_strconcat("__real_", name, NULL);
  object_symbol *real = NULL;
  EACH_LIVE (object_section, section, file->sections) {
    EACH_LIVE (object_relocation, relocation, section->relocations) {
      object_symbol *old = relocation->symbol;
      if (!old || GELF_ST_BIND(old->entry.st_info) == STB_LOCAL || !g_str_equal(old->name, name))
        continue;
      GElf_Sym entry = {.st_info = old->entry.st_info};
      real = real
                 ?: model_add_symbol(file, (object_symbol){.name = real_name,
                                                           .entry = entry,
                                                           .address_significant = true});
      relocation->symbol = real;
      old->uses--;
      real->uses++;
      file->edited = file->restructured = true;
    }
  }
}

static NevercStatus restore_all(const link_state *link, GBytes *given, GBytes **restored) {
  g_autoptr(object_file) file = NULL;
  TRY(model_read(given, &file));
  for (size_t i = 0; i < link->wrapped->len; i++)
    restore_references(file, link->wrapped->pdata[i]);
  return model_write(file, restored);
}

GBytes *link_restore_real_references(link_state *link, const char *name, const void *bytes,
                                     size_t size) {
  if (link->wrapped->len == 0 || !memmem(bytes, size, WRAP_MARK_PREFIX, strlen(WRAP_MARK_PREFIX)))
    return NULL;
  g_autoptr(GBytes) given = g_bytes_new_static(bytes, size);
  GBytes *restored = NULL;
  if (restore_all(link, given, &restored) != OK)
    report_error("cannot wrap symbols in '%s' again: %s", name, last_error()->Message);
  return LINK_OWN(link, restored, g_bytes_unref);
}
