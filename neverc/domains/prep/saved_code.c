// A text's file is named after its contents. So compiles never disagree about a file, and an old
// program still finds the text that it was built from.
#include "domains/prep/saved_code.h"

#include "domains/prep/folders.h"
#include "domains/prep/token_text.h"
#include "domains/source/unit.h"
#include "domains/source/virtual_files.h"
#include "engine/generated_code.h"

// A text that debug information points into.
typedef struct shown_text {
  // Where the plugin's own text starts in the expansion, and in its file.
  raw_location start, file;
  size_t size;
  // This much of it counts as the line of the use.
  size_t head;
  // Statements that the user passed are stepped through where they were written.
  bool has_statement_arguments;
} shown_text;

typedef struct saved_code {
  // shown_text, by the start of its expansion.
  GHashTable *shown;
  // The start of each file, by its path.
  GHashTable *files;
  GString *listing;
} saved_code;

static void release(void *state) {
  saved_code *self = state;
  g_hash_table_unref(self->shown);
  g_hash_table_unref(self->files);
  text_free(self->listing);
}

static saved_code *current(void) {
  static const task_local_type type = {sizeof(saved_code), release};
  saved_code *self = task_local(&type);
  if (!self->shown)
    *self = (saved_code){g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_string_new("")};
  return self;
}

static char *path_for(const char *name, const char *ending, const GString *text) {
  g_autofree char *digest =
      g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
  g_autofree char *file = g_strdup_printf("%s-%.12s%s", name, digest, ending);
  return prep_folder_path(prep_folders.generated_code, g_strdelimit(file, " :", '_'));
}

static void list_text(const char *path, const GString *text) {
  GString *listing = current()->listing;
  if (path)
    g_string_append_printf(listing, "// in %s\n", path);
  g_string_append_len(listing, text->str, (gssize)text->len);
  g_string_append(listing, g_str_has_suffix(listing->str, "\n") ? "\n" : "\n\n");
}

static void list_use(const expansion *use, const char *path) {
  GString *listing = current()->listing;
  source_presumed place = engine_source_presume(use->site.first.location);
  g_string_append_printf(listing, "// %s:%u:%u: %s", place.file, place.line, place.column,
                         use->name);
  for (size_t i = 0; i < use->arguments->len; i++) {
    const GArray *tokens = use->arguments->pdata[i];
    g_autoptr(GString) argument = tokens_join(token_at(tokens, 0), tokens->len);
    g_string_append_printf(listing, "%s%s%s", i == 0 ? "(" : ", ", argument->str,
                           i + 1 == use->arguments->len ? ")" : "");
  }
  g_string_append_c(listing, '\n');
  list_text(path, use->text);
}

static bool has_statements(const GPtrArray *arguments) {
  for (size_t i = 0; i < arguments->len; i++) {
    const GArray *tokens = arguments->pdata[i];
    for (size_t j = 0; j < tokens->len; j++)
      if (token_at(tokens, j)->kind == TOKEN_semi)
        return true;
  }
  return false;
}

// Text that is part of the user's statement starts on the user's line, so that a step or a
// breakpoint still stops there.
static size_t head_of(const GString *text, phase_id phase) {
  if (phase == PHASE_SYNTAX_EXTENSION_DECLARATION || expansion_stands_apart(phase))
    return 0;
  static const char SPACE[] = " \t\r\n";
  size_t end = strspn(text->str, SPACE);
  end += strcspn(text->str + end, "\n");
  return end + strspn(text->str + end, SPACE);
}

static raw_location save(const char *path, const expansion *use) {
  void *start = NULL;
  if (g_hash_table_lookup_extended(current()->files, path, NULL, &start))
    return GPOINTER_TO_UINT(start);
  prep_folder_write(path, use->text);
  bool makes_code = current_unit()->is_parsed && !current_unit()->is_precompiled_header;
  raw_location file =
      makes_code ? engine_add_debug_file(path, use->text, use->site.first.location) : 0;
  g_hash_table_insert(current()->files, g_strdup(path), GUINT_TO_POINTER(file));
  return file;
}

void saved_code_add(const expansion *use, phase_id phase) {
  if (!prep_folders.generated_code || use->text->len == 0)
    return;
  size_t head = head_of(use->text, phase);
  g_autofree char *path = head < use->text->len ? path_for(use->name, ".c", use->text) : NULL;
  list_use(use, path);
  raw_location file = path ? save(path, use) : 0;
  if (!file)
    return;
  shown_text shown = {use->start + strlen(use->prefix ?: ""), file, use->text->len, head,
                      has_statements(use->arguments)};
  g_hash_table_insert(current()->shown, GUINT_TO_POINTER(use->start),
                      g_memdup2(&shown, sizeof shown));
}

bool saved_code_wrote(const char *path) {
  return g_hash_table_contains(current()->files, path);
}

static const shown_text *shown_at(raw_location location) {
  return g_hash_table_lookup(current()->shown, GUINT_TO_POINTER(engine_leave_expansion(&location)));
}

raw_location prep_on_debug_location(raw_location location) {
  while (engine_source_has(location, SOURCE_IN_MACRO)) {
    const shown_text *text = shown_at(location);
    if (text && location >= text->start + text->head)
      return text->file + MIN(location - text->start, text->size - 1);
    raw_location outer = location;
    engine_leave_expansion(&outer);
    const shown_text *holder = shown_at(outer);
    bool is_as_written = engine_source_has(location, SOURCE_IN_MACRO_ARGUMENT) &&
                         (!holder || holder->has_statement_arguments);
    location = is_as_written ? engine_source_related(location, SOURCE_MACRO_CALLER) : outer;
  }
  return location;
}

static char *virtual_file_path(const pp_file *file, const GString *text) {
  g_autofree char *name = g_path_get_basename(engine_file_path(file));
  char *dot = strrchr(name, '.');
  g_autofree char *ending = g_strdup(dot ?: ".h");
  if (dot)
    *dot = '\0';
  return path_for(name, ending, text);
}

const char *prep_on_debug_file(const char *path) {
  if (!prep_folders.generated_code || !path_is_virtual(path) || !engine_has_preprocessor())
    return NULL;
  const pp_file *file = virtual_file_at(path);
  g_autoptr(GString) text = file ? engine_read_file(file) : NULL;
  g_autofree char *saved = text ? virtual_file_path(file, text) : NULL;
  return g_intern_string(saved);
}

static void save_virtual_files(void) {
  g_autoptr(GPtrArray) files = virtual_files_with_text();
  for (size_t i = 0; i < files->len; i++) {
    g_autoptr(GString) text = engine_read_file(files->pdata[i]);
    g_autofree char *path = virtual_file_path(files->pdata[i], text);
    prep_folder_write(path, text);
    g_string_append_printf(current()->listing, "// %s\n", engine_file_path(files->pdata[i]));
    list_text(path, text);
  }
}

// The listing's path in the folder is that of the source from the working folder.
static char *listing_path(void) {
  g_autofree char *here = g_get_current_dir();
  const char *source = engine_main_file() ? engine_file_path(engine_main_file()) : "stdin";
  bool is_here = g_str_has_prefix(source, here) && source[strlen(here)] == '/';
  g_autofree char *name = g_strconcat(source + (is_here ? strlen(here) : 0), ".generated", NULL);
  return prep_folder_path(prep_folders.generated_code, name);
}

void saved_code_finish(void) {
  if (!prep_folders.generated_code)
    return;
  save_virtual_files();
  g_autofree char *path = listing_path();
  if (current()->listing->len > 0 || g_file_test(path, G_FILE_TEST_EXISTS))
    prep_folder_write(path, current()->listing);
}
