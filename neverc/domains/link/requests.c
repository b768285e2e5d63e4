#include "domains/link/requests.h"

#include "domains/link/inputs.h"
#include "domains/link/wrapping.h"
#include "domains/object/code_modes.h"
#include "domains/object/names.h"
#include "domains/object/phases.h"
#include "host/session.h"
#include "slots/link.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_ALIGNMENT = 1 << 24 };

NevercStatus link_require_steering(const link_state *link) {
  TRY(link_require_planning(link));
  if (link->job->kind != JOB_LINK)
    return fail(NEVERC_STATUS_INVALID_STATE, "it needs the built-in LLD, but the linker is '%s'",
                link->job->command.arguments[0]);
  if (linker_flavor_of(&link->job->engine) != LINKER_ELF)
    return fail(NEVERC_STATUS_INVALID_STATE,
                "only an ELF link can be steered, and the target is '%s'", session_target.triple);
  return OK;
}

static NevercStatus check_name(const char *argument, const char *name, const char *forbidden) {
  if (!*name)
    return bad_argument(argument, "a name", "an empty string");
  const char *found = strpbrk(name, forbidden);
  return found ? bad_argument(argument, "a name that LLD's syntax can hold", "'%s', with its '%c'",
                              name, *found)
               : OK;
}

static NevercStatus request(link_state *link, const char *option) {
  TRY(link_require_steering(link));
  g_ptr_array_add(link->requests, g_string_chunk_insert(link->reader.strings, option));
  return OK;
}

static NevercStatus request_for_symbol(link_state *link, const char *option, const char *name) {
  TRY(check_name("name", name, ""));
  return request(link, result_printf("%s=%s", option, name));
}

// Added symbols and sections go to LLD in an object, where unlike in an option any name is valid.
static NevercStatus open_additions(link_state *link) {
  if (link->additions)
    return OK;
  TRY(object_new_for_target(&link->additions));
  LINK_OWN(link, link->additions, model_free);
  link->additions->edited = link->additions->restructured = true;
  return OK;
}

static void add_global(link_state *link, const char *name, GElf_Sym entry, object_section *in) {
  unsigned type = in ? STT_OBJECT : STT_NOTYPE;
  // The linker switches between instruction sets only for a function.
  const char *marker = NULL;
  entry.st_value |= in ? code_mode_bit(in, 0, &marker) : 0;
  if (marker) {
    type = STT_FUNC;
    model_add_symbol(link->additions, (object_symbol){.name = marker, .section = in});
  }
  entry.st_info = GELF_ST_INFO(STB_GLOBAL, type);
  model_add_symbol(
      link->additions,
      (object_symbol){.name = name, .entry = entry, .section = in, .is_new_entry = true});
}

static NevercStatus check_new_symbol(link_state *link, const char *argument, const char *name) {
  TRY(check_name(argument, name, ""));
  if (link->additions && model_find_symbol(link->additions, name))
    return fail(NEVERC_STATUS_CONFLICT, "a plugin has defined '%s' already", name);
  return OK;
}

NevercStatus link_phase_define(link_ref link, const char *name, uint64_t value) {
  TRY(link_require_steering(link));
  TRY(check_new_symbol(link, "name", name));
  TRY(open_additions(link));
  if (link->additions->header.e_ident[EI_CLASS] == ELFCLASS32 && !fits_in_bits((int64_t)value, 32))
    return bad_argument("value", "a number of 32 bits", "0x%" PRIx64, value);
  add_global(link, name, (GElf_Sym){.st_shndx = SHN_ABS, .st_value = value}, NULL);
  return OK;
}

NevercStatus link_phase_add_section(link_ref link, const char *name, NevercBytes data,
                                    NevercSectionFlags flags, uint32_t alignment,
                                    const char *symbol) {
  TRY(link_require_steering(link));
  TRY(check_name("name", name, ""));
  if (flags & ~(NEVERC_SECTION_ALLOC | NEVERC_SECTION_WRITE | NEVERC_SECTION_EXECUTE))
    return bad_argument("flags", "'alloc', 'write' or 'execute'", "another flag");
  if ((alignment & (alignment - 1)) || alignment > LARGEST_ALIGNMENT)
    return bad_argument("alignment", "a power of two up to 16 MiB", "%u", alignment);
  if (symbol)
    TRY(check_new_symbol(link, "symbol", symbol));
  TRY(open_additions(link));
  GElf_Shdr header = {.sh_type = SHT_PROGBITS,
                      .sh_flags = object_flags_to_elf(flags | NEVERC_SECTION_RETAIN) |
                                  (symbol ? SHF_ALLOC : 0),
                      .sh_size = data.Size,
                      .sh_addralign = MAX(alignment, 1)};
  object_section *section = model_add_section(link->additions, name, header);
  model_copy_contents(section, data.Data);
  if (symbol)
    add_global(link, symbol, (GElf_Sym){.st_size = data.Size}, section);
  return OK;
}

// The flags tell the ABI, which all objects must share. A link's own options need not name it.
static void adopt_flags_of_inputs(link_state *link) {
  GElf_Ehdr *header = &link->additions->header;
  for (size_t i = 0; object_description(link->additions)->flags && i < link->line->len; i++) {
    link_input *input = g_array_index(link->line, link_argument, i).input;
    g_autoptr(object_file) object = NULL;
    if (input && g_str_equal(link_input_kind(input), "object") &&
        model_read(link_input_bytes(input), &object) == OK &&
        object->header.e_machine == header->e_machine) {
      header->e_flags = object->header.e_flags;
      return;
    }
  }
}

static NevercStatus add_additions_object(link_state *link) {
  adopt_flags_of_inputs(link);
  // LLD reports a shared library's symbol only if an object names it.
  for (size_t i = 0; i < link->required->len; i++)
    add_global(link, link->required->pdata[i], (GElf_Sym){}, NULL);
  g_autoptr(GBytes) bytes = NULL;
  TRY(model_write(link->additions, &bytes));
  NevercBytes data = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
  return link_phase_add_object(link, "plugins", data, &(link_input *){NULL});
}

NevercStatus link_phase_alias(link_ref link, const char *name, const char *target) {
  TRY(check_name("name", name, "\""));
  TRY(check_name("target", target, "\""));
  return request(link, result_printf("--defsym=\"%s\"=\"%s\"", name, target));
}

NevercStatus link_phase_wrap(link_ref link, const char *name) {
  TRY(request_for_symbol(link, "--wrap", name));
  if (g_ptr_array_find_with_equal_func(link->wrapped, name, g_str_equal, NULL))
    return OK;
  g_ptr_array_add(link->wrapped, g_string_chunk_insert(link->reader.strings, name));
  if (!link_is_relocatable(link))
    return OK;
  TRY(open_additions(link));
  GElf_Sym mark = {
      .st_info = GELF_ST_INFO(STB_WEAK, STT_NOTYPE), .st_other = STV_HIDDEN, .st_shndx = SHN_ABS};
  model_add_symbol(
      link->additions,
      (object_symbol){.name = result_printf(WRAP_MARK_PREFIX "%s", name), .entry = mark});
  return OK;
}

NevercStatus link_phase_keep(link_ref link, const char *name) {
  return request_for_symbol(link, "--undefined", name);
}

NevercStatus link_phase_require(link_ref link, const char *name) {
  TRY(link_phase_keep(link, name));
  TRY(open_additions(link));
  g_ptr_array_add(link->required, g_string_chunk_insert(link->reader.strings, name));
  link->facts |= FACTS_LOADS | FACTS_MAP;
  return OK;
}

// Ignores the option under -r. Such a link has no roots, so --gc-sections would discard everything,
// and LLD refuses --icf.
static NevercStatus request_of_final_link(link_state *link, const char *option) {
  return link_is_relocatable(link) ? link_require_steering(link) : request(link, option);
}

NevercStatus link_phase_collect_garbage(link_ref link, bool enabled) {
  return enabled ? request_of_final_link(link, "--gc-sections") : request(link, "--no-gc-sections");
}

NevercStatus link_phase_explain(link_ref link, const char *name) {
  g_autoptr(GString) pattern = g_string_new("");
  for (const char *c = name; *c; c++) {
    if (strchr("\\*?[{", *c))
      g_string_append_c(pattern, '\\');
    g_string_append_c(pattern, *c);
  }
  TRY(request_for_symbol(link, "--why-live", pattern->str));
  char *exact = g_string_chunk_insert(link->reader.strings, name);
  g_hash_table_insert(link->explained, link_own(link, engine_demangle(name), g_free), exact);
  g_hash_table_insert(link->explained, exact, exact); // For --no-demangle.
  link->facts |= FACTS_LOADS | FACTS_MAP;
  return OK;
}

NevercStatus link_phase_fold(link_ref link, NevercFolding which) {
  return request_of_final_link(link,
                               (const char *[]){"--icf=none", "--icf=safe", "--icf=all"}[which]);
}

NevercStatus link_phase_keep_unique(link_ref link, const char *name) {
  return request_for_symbol(link, "--keep-unique", name);
}

NevercStatus link_phase_relax(link_ref link, bool enabled) {
  return request(link, enabled ? "--relax" : "--no-relax");
}

NevercStatus link_phase_order(link_ref link, string_list names) {
  TRY(link_require_steering(link));
  for (size_t i = 0; i < names.count; i++) {
    TRY(check_name("names", names.items[i], "\n"));
    g_autofree char *trimmed = g_strstrip(g_strdup(names.items[i]));
    if (*trimmed == '#' || !g_str_equal(trimmed, names.items[i]))
      return bad_argument("names", "names that neither start with '#' nor have spaces around them",
                          "'%s'", names.items[i]);
  }
  for (size_t i = 0; i < names.count; i++)
    g_ptr_array_add(link->ordered, g_string_chunk_insert(link->reader.strings, names.items[i]));
  return OK;
}

// LLD takes one ordering file, so the user's is read with the plugins' names at its end.
static void add_ordering_file(link_state *link) {
  const struct link_option *users = linker_find(link->options, "--symbol-ordering-file");
  link_input *file = LINK_NEW(link, link_input, .link = link,
                              .name = users ? users->value : "<symbol order of the plugins>",
                              .path = users ? users->value : NULL);
  GBytes *given = link_input_bytes(file);
  GString *text = g_string_new_len(g_bytes_get_data(given, NULL), (gssize)g_bytes_get_size(given));
  for (size_t i = 0; i < link->ordered->len; i++)
    g_string_append_printf(text, "\n%s", (char *)link->ordered->pdata[i]);
  link_substitute(file, g_string_free_to_bytes(text));
  g_ptr_array_add(link->requests,
                  (char *)link_printf(link, "--symbol-ordering-file=%s", file->name));
  g_ptr_array_add(link->requests, "--no-warn-symbol-ordering");
}

NevercStatus link_phase_place(link_ref link, const char *section, uint64_t address) {
  TRY(check_name("section", section, "="));
  return request(link, result_printf("--section-start=%s=0x%" PRIx64, section, address));
}

NevercStatus link_phase_set_image_base(link_ref link, uint64_t address) {
  return request(link, result_printf("--image-base=0x%" PRIx64, address));
}

NevercStatus link_phase_keep_relocations(link_ref link) {
  return request(link, "--emit-relocs");
}

NevercStatus link_phase_pack_relocations(link_ref link) {
  return request(link, "-zpack-relative-relocs");
}

NevercStatus link_phase_bind_now(link_ref link, bool enabled) {
  return request(link, enabled ? "-znow" : "-zlazy");
}

NevercStatus link_apply_requests(link_state *link) {
  if (link->ordered->len)
    add_ordering_file(link);
  return link->additions ? add_additions_object(link) : OK;
}
