#include "domains/link/inputs.h"

#include "engine/object_files.h"
#include "engine/options.h"
#include "slots/link.h"

#include <string.h>
#include <unistd.h>

static link_input *new_input(link_state *link, const char *name, bool is_library) {
  name = link_printf(link, "%s%s", is_library ? "-l" : "", name);
  return LINK_NEW(link, link_input, .link = link, .name = name, .path = is_library ? NULL : name,
                  .is_library = is_library, .is_listed = true);
}

// Added inputs go just before the first input that follows the user's, by which point options such
// as --whole-archive have been turned off again.
static size_t place_for_additions(const link_state *link) {
  size_t count = g_strv_length(link->job->command.inputs);
  const char *last_user_input = count ? link->job->command.inputs[count - 1] : NULL;
  size_t place = link->line->len;
  for (size_t i = link->line->len; i-- > 0;) {
    const link_input *input = g_array_index(link->line, link_argument, i).input;
    if (input && g_strcmp0(input->name, last_user_input) == 0)
      return place;
    place = input ? i : place;
  }
  return link->line->len;
}

void link_list_inputs(link_state *link) {
  for (size_t i = 0; i < link->options->len; i++) {
    link_argument argument = {.option = linker_option_at(link->options, i)};
    bool is_library = g_str_equal(argument.option->name, "-l");
    if (is_library || g_str_equal(argument.option->name, OPTION_INPUT))
      argument.input = new_input(link, argument.option->value, is_library);
    g_array_append_val(link->line, argument);
  }
  g_array_insert_vals(link->line, place_for_additions(link), &(link_argument){}, 1);
}

GPtrArray *link_command_line(const link_state *link) {
  GPtrArray *words = g_ptr_array_new_null_terminated(link->line->len, NULL, true);
  for (size_t i = 0; i < link->line->len; i++) {
    const link_argument *argument = &g_array_index(link->line, link_argument, i);
    if (argument->input && argument->input->is_listed)
      g_ptr_array_add(words, (char *)argument->input->name);
    else if (argument->option && !argument->input)
      for (char **word = argument->option->words; *word; word++)
        g_ptr_array_add(words, *word);
  }
  for (size_t i = 0; i < link->requests->len; i++)
    g_ptr_array_add(words, link->requests->pdata[i]);
  return words;
}

GBytes *link_input_bytes(link_input *input) {
  if (input->substitute || input->bytes)
    return input->substitute ?: input->bytes;
  // Reading a pipe would leave nothing for the linker.
  bool is_file = input->path && g_file_test(input->path, G_FILE_TEST_IS_REGULAR);
  g_autoptr(GMappedFile) file = is_file ? g_mapped_file_new(input->path, false, NULL) : NULL;
  GBytes *bytes = file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
  return input->bytes = LINK_OWN(input->link, bytes, g_bytes_unref);
}

NevercStatus link_require_unambiguous(const link_input *input) {
  if (input->is_ambiguous)
    return fail(NEVERC_STATUS_CONFLICT, "'%s' names several members, and LLD does not say which",
                input->name);
  return OK;
}

static const char *kind_of_foreign_file(const uint8_t *bytes, size_t size) {
  g_autoptr(GBytes) file_bytes = g_bytes_new_static(bytes, size);
  g_autoptr(object_file) file = NULL;
  return model_read(file_bytes, &file) == OK && model_is_linked(file) ? "shared" : "object";
}

static const char *kind_of_bytes(const uint8_t *bytes, size_t size) {
  static const struct {
    const char *magic, *kind;
  } KINDS[] = {{"!<arch>\n", "archive"},
               {"!<thin>\n", "archive"},
               {"BC\xc0\xde", "bitcode"},
               {"\xde\xc0\x17\x0b", "bitcode"}};
  if (size >= sizeof(Elf32_Ehdr) && memcmp(bytes, ELFMAG, SELFMAG) == 0)
    return bytes[offsetof(Elf32_Ehdr, e_type)] == ET_DYN ? "shared" : "object";
  for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
    if (size >= strlen(KINDS[i].magic) && !memcmp(bytes, KINDS[i].magic, strlen(KINDS[i].magic)))
      return KINDS[i].kind;
  return engine_identify_object(bytes, size) ? kind_of_foreign_file(bytes, size) : "other";
}

const char *link_input_kind(link_input *input) {
  GBytes *bytes = link_input_bytes(input);
  return input->is_library ? "library"
                           : kind_of_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

void link_substitute(link_input *input, GBytes *bytes) {
  input->substitute = LINK_OWN(input->link, bytes, g_bytes_unref);
  g_hash_table_insert(input->link->substituted, (char *)input->name, input);
}

size_t link_position(const link_state *link, const link_input *input) {
  for (size_t i = link->line->len; i-- > 0;) {
    const link_argument *argument = &g_array_index(link->line, link_argument, i);
    if (argument->input == input && (input || !argument->option))
      return i;
  }
  g_assert_not_reached();
}

NevercStatus link_require_listed(const link_input *input, const char *argument) {
  TRY(link_require_planning(input->link));
  return input->is_listed ? OK
                          : bad_argument(argument, "one of the link's inputs",
                                         "'%s', which has been removed", input->name);
}

// LLD trusts its inputs, so an object that a plugin gives is read here first.
static NevercStatus copy_linkable(NevercBytes data, GBytes **copy) {
  const char *kind = kind_of_bytes(data.Data, data.Size);
  if (g_str_equal(kind, "other") || g_str_equal(kind, "shared"))
    return bad_argument("data", "an object, an archive or bitcode", "%zu other bytes", data.Size);
  g_autoptr(GBytes) bytes = g_bytes_new(data.Data, data.Size);
  g_autoptr(object_file) file = NULL;
  if (g_str_equal(kind, "object"))
    TRY(model_read(bytes, &file));
  *copy = g_steal_pointer(&bytes);
  return OK;
}

NevercStatus link_phase_convert(link_input_ref input, NevercBytes data) {
  TRY(link_require_listed(input, "input"));
  if (input->is_library)
    return bad_argument("input", "a file", "the library '%s'", input->name);
  GBytes *bytes = NULL;
  TRY(copy_linkable(data, &bytes));
  link_substitute(input, bytes);
  return OK;
}

static void insert(link_input *input, const link_input *before) {
  link_state *link = input->link;
  g_array_insert_vals(link->line, link_position(link, before), &(link_argument){.input = input}, 1);
}

NevercStatus link_phase_add_input(link_ref link, NevercPath path, link_input_ref before,
                                  link_input_ref *input) {
  TRY(before ? link_require_listed(before, "before") : link_require_planning(link));
  if (!*path || g_str_equal(path, "-l"))
    return bad_argument("path", "a file's path or -lNAME", "'%s'", path);
  bool is_library = g_str_has_prefix(path, "-l");
  // As Clang does for this linker, which looks for a library by its file's name.
  if (is_library && linker_flavor_of(&link->job->engine) == LINKER_COFF) {
    path = result_printf("%s%s", path + 2, g_str_has_suffix(path, ".lib") ? "" : ".lib");
    is_library = false;
  }
  if (is_library)
    path += 2;
  else if (strchr("-@", *path))
    path = result_printf("./%s", path);
  *input = new_input(link, path, is_library);
  insert(*input, before);
  return OK;
}

NevercStatus link_phase_add_object(link_ref link, const char *name, NevercBytes data,
                                   link_input_ref *input) {
  TRY(link_require_planning(link));
  g_autofree char *shown = g_strdup_printf("<%s>", name);
  if (g_hash_table_contains(link->substituted, shown) || g_str_equal(shown, INTERNAL_FILE))
    return fail(NEVERC_STATUS_CONFLICT, "the link has an input '%s' already", shown);
  GBytes *bytes = NULL;
  TRY(copy_linkable(data, &bytes));
  *input = new_input(link, shown, false);
  (*input)->path = NULL;
  link_substitute(*input, bytes);
  insert(*input, NULL);
  return OK;
}

NevercStatus link_phase_remove_input(link_ref, link_input_ref input) {
  TRY(link_require_listed(input, "input"));
  input->is_listed = false;
  return OK;
}

NevercStatus link_get_arguments(link_ref link, string_list *arguments) {
  g_autoptr(GPtrArray) words = link_command_line(link);
  for (size_t i = 0; i < words->len; i++)
    list_add(arguments, words->pdata[i]);
  return OK;
}

NevercStatus link_get_inputs(link_ref link, link_input_list *inputs) {
  for (size_t i = 0; i < link->line->len; i++) {
    link_input *input = g_array_index(link->line, link_argument, i).input;
    if (input && input->is_listed)
      list_add(inputs, input);
  }
  return OK;
}

NevercStatus link_get_input_name(link_input_ref input, const char **name) {
  *name = input->name;
  return OK;
}

NevercStatus link_get_input_path(link_input_ref input, NevercPath *path) {
  *path = input->path;
  return OK;
}

NevercStatus link_get_input_kind(link_input_ref input, NevercName *kind) {
  *kind = link_input_kind(input);
  return OK;
}

NevercStatus link_get_input_data(link_input_ref input, NevercBytes *data) {
  TRY(link_require_unambiguous(input));
  data->Data = g_bytes_get_data(link_input_bytes(input), &data->Size);
  if (data->Size || (input->path && g_file_test(input->path, G_FILE_TEST_IS_REGULAR) &&
                     access(input->path, R_OK) == 0))
    return OK;
  return fail(NEVERC_STATUS_NOT_FOUND, "'%s' is not a readable file", input->name);
}
