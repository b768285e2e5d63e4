#include "domains/source/virtual_files.h"

#include "domains/source/include.h"
#include "domains/source/unit.h"
#include "host/session.h"
#include "slots/core.h"
#include "slots/source.h"

#define PLACEHOLDER_NAME "(skipped)"

// A header that a plugin has registered. A computed one has no text.
typedef struct virtual_header {
  GString *text;
} virtual_header;

// A virtual file of one unit.
typedef struct virtual_file {
  const pp_file *file;
  // Null until its provider has run.
  GString *text;
  const subscription *provider;
} virtual_file;

typedef struct unit_files {
  GHashTable *by_path;
  // The latest file of each name.
  GHashTable *by_name;
} unit_files;

// By name. It does not change after registration.
static GHashTable *headers;

static const virtual_header *find_header(const char *name) {
  return headers ? g_hash_table_lookup(headers, name) : NULL;
}

static void free_file(void *file) {
  text_free(((virtual_file *)file)->text);
  g_free(file);
}

static void release_files(void *state) {
  g_hash_table_unref(((unit_files *)state)->by_name);
  g_hash_table_unref(((unit_files *)state)->by_path);
}

static unit_files *files(void) {
  static const task_local_type type = {sizeof(unit_files), release_files};
  unit_files *self = task_local(&type);
  if (!self->by_path)
    *self = (unit_files){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  return self;
}

static virtual_file *create_file(const char *name) {
  unit_files *all = files();
  GString *path = g_string_append(g_string_new(VIRTUAL_FOLDER), name);
  // The path must be new, and Clang refuses one that ends like a folder's.
  while (g_hash_table_contains(all->by_path, path->str) || g_str_has_suffix(path->str, "/"))
    g_string_append_printf(path, "#%u", g_hash_table_size(all->by_path));
  virtual_file *self = g_new0(virtual_file, 1);
  self->file = engine_create_virtual_file(path->str);
  g_hash_table_insert(all->by_path, g_string_free(path, false), self);
  g_hash_table_insert(all->by_name, g_strdup(name), self);
  return self;
}

static void set_text(virtual_file *self, NevercText text) {
  self->text = text_copy(text);
  engine_override_file(self->file, self->text);
}

bool path_is_virtual(const char *path) {
  return g_str_has_prefix(path, VIRTUAL_FOLDER);
}

bool file_is_virtual(const pp_file *file) {
  return file && path_is_virtual(engine_file_path(file));
}

const pp_file *virtual_file_add(const char *name, const GString *text) {
  virtual_file *self = g_hash_table_lookup(files()->by_name, name);
  if (!self || !self->text || !g_string_equal(self->text, text)) {
    self = create_file(name);
    set_text(self, (NevercText){text->str, text->len});
  }
  return self->file;
}

const pp_file *virtual_file_at(const char *path) {
  const virtual_file *self = g_hash_table_lookup(files()->by_path, path);
  return self ? self->file : NULL;
}

static int compare_paths(const void *left, const void *right) {
  return strcmp(engine_file_path(*(const pp_file *const *)left),
                engine_file_path(*(const pp_file *const *)right));
}

GPtrArray *virtual_files_with_text(void) {
  GPtrArray *found = g_ptr_array_new();
  g_autoptr(GList) all = g_hash_table_get_values(files()->by_path);
  for (const GList *each = all; each; each = each->next) {
    const virtual_file *self = each->data;
    if (self->text && !virtual_file_is_placeholder(self->file))
      g_ptr_array_add(found, (void *)self->file);
  }
  g_ptr_array_sort(found, compare_paths);
  return found;
}

const pp_file *virtual_file_placeholder(void) {
  g_autoptr(GString) empty = g_string_new("");
  return virtual_file_add(PLACEHOLDER_NAME, empty);
}

bool virtual_file_is_placeholder(const pp_file *file) {
  return g_str_equal(engine_file_path(file), VIRTUAL_FOLDER PLACEHOLDER_NAME);
}

const char *virtual_name(const pp_file *file) {
  return file_is_virtual(file) ? engine_file_path(file) + strlen(VIRTUAL_FOLDER) : NULL;
}

char *virtual_file_sibling(const file_request *request, const char *name) {
  const char *includer = virtual_name(request->includer);
  if (request->is_angled || !includer || !strchr(includer, '/'))
    return NULL;
  g_autofree char *folder = g_path_get_dirname(includer);
  g_autofree char *sibling = g_build_filename(folder, name, NULL);
  return find_header(sibling) ? g_steal_pointer(&sibling) : NULL;
}

bool virtual_file_compute(const pp_file *file, phase_event *event) {
  virtual_file *self = g_hash_table_lookup(files()->by_path, engine_file_path(file));
  if (!self || self->text)
    return true;
  // Whatever the callback does, the compiler must find some text.
  g_autoptr(GString) empty = g_string_new("");
  engine_override_file(file, empty);
  scope call;
  if (!scope_open(&call, self->provider, event))
    return false;
  typeof(((NevercVirtualFileDescriptor *)NULL)->Callback) callback =
      (void *)self->provider->callback;
  NevercText text = {};
  NevercStatus status = callback(self->provider->user_data, seal_scope(&call), &text);
  status = status ?: check_array(text.Data, text.Size, "text");
  if (status == OK)
    set_text(self, text);
  return scope_close(&call, status);
}

// Answers at source.resolve_input, without calling the plugin.
static bool resolve_header(const subscription *self, phase_event *event) {
  include *wanted = event->subject;
  const char *name = wanted->request.name;
  // A header that includes its own name wraps the real one.
  if (g_strcmp0(virtual_name(wanted->request.includer), name) == 0)
    return true;
  const virtual_header *header = find_header(name);
  virtual_file *file = g_hash_table_lookup(files()->by_name, name);
  if (!file || file->provider != self) {
    file = create_file(name);
    file->provider = self;
    if (header->text)
      set_text(file, (NevercText){header->text->str, header->text->len});
  }
  wanted->file = file->file;
  return true;
}

static NevercStatus add_header(const char *name, const NevercText *text, void (*callback)(void),
                               void *user_data) {
  if (!*name || strpbrk(name, "\"\r\n"))
    return bad_argument("name", "a name that #include can ask for", "'%s'", name);
  TRY(subscribe_provider(PHASE_SOURCE_RESOLVE_INPUT, name, resolve_header, callback, user_data,
                         NULL));
  if (!headers)
    headers = g_hash_table_new(g_str_hash, g_str_equal);
  virtual_header header = {text ? text_copy(*text) : NULL};
  g_hash_table_insert(headers, g_strdup(name), g_memdup2(&header, sizeof header));
  return OK;
}

NevercStatus io_add_virtual_file([[maybe_unused]] scope_ref context, const char *name,
                                 NevercText text) {
  return add_header(name, &text, NULL, NULL);
}

NevercStatus io_register_virtual_file([[maybe_unused]] scope_ref context,
                                      const NevercVirtualFileDescriptor *file) {
  return add_header(file->Name, NULL, (void (*)(void))file->Callback, file->UserData);
}

// By its name, or by its path in this unit.
static const virtual_file *find_in_unit(const char *path) {
  if (!engine_has_preprocessor())
    return NULL;
  const virtual_file *file = g_hash_table_lookup(files()->by_path, path);
  return !file && find_header(path) ? g_hash_table_lookup(files()->by_name, path) : file;
}

static NevercStatus read_real_file(const char *path, NevercBytes *data) {
  g_autofree char *bytes = NULL;
  size_t size = 0;
  g_autoptr(GError) error = NULL;
  TRY(session_consult(path));
  if (!g_file_get_contents(path, &bytes, &size, &error))
    return fail(error->code == G_FILE_ERROR_NOENT ? NEVERC_STATUS_NOT_FOUND : NEVERC_STATUS_FAILED,
                "%s", error->message);
  TRY(session_declare_dependency(path));
  *data = (NevercBytes){(const uint8_t *)result_text(bytes, size), size};
  return OK;
}

NevercStatus io_read_file([[maybe_unused]] scope_ref scope, NevercPath path, NevercBytes *data) {
  const virtual_header *header = find_header(path);
  const virtual_file *file = find_in_unit(path);
  if (!header && !file)
    return read_real_file(path, data);
  const GString *text = file ? file->text : header->text;
  if (!text)
    return fail(NEVERC_STATUS_INVALID_STATE, "'%s' is computed when a unit first includes it",
                path);
  *data = bytes_as_result(text);
  return OK;
}

NevercStatus io_file_exists([[maybe_unused]] scope_ref scope, NevercPath path, bool *exists) {
  bool is_virtual = find_header(path) || find_in_unit(path);
  if (!is_virtual)
    TRY(session_consult(path));
  *exists = is_virtual || g_file_test(path, G_FILE_TEST_EXISTS);
  return OK;
}

NevercText source_without_bom(NevercText text) {
  static const char bom[] = "\xEF\xBB\xBF";
  size_t size = strlen(bom);
  if (text.Size >= size && memcmp(text.Data, bom, size) == 0)
    return (NevercText){text.Data + size, text.Size - size};
  return text;
}
