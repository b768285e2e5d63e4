#include "domains/diagnostics/sarif_reader.h"

#include "domains/diagnostics/findings.h"
#include "domains/source/virtual_files.h"
#include "host/diagnostics.h"

// LLVM's parser recurses.
enum { MAX_DEPTH = 1000 };
// The log, its runs, a run, its results, a result.
enum { RESULT_DEPTH = 5 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json, engine_json_free)

const json *sarif_member(const json *object, const char *outer, const char *inner) {
  return engine_json_member(engine_json_member(object, outer), inner);
}

const char *sarif_string(const json *object, const char *outer, const char *inner) {
  return engine_json_string(sarif_member(object, outer, inner), NULL);
}

const char *sarif_path(const json *artifact, const char *root) {
  const char *uri = engine_json_string(engine_json_member(artifact, "uri"), NULL);
  g_autofree char *path = !uri                     ? NULL
                          : g_uri_peek_scheme(uri) ? g_filename_from_uri(uri, NULL, NULL)
                                                   : g_uri_unescape_string(uri, NULL);
  if (!path || !engine_json_member(artifact, "uriBaseId"))
    return path ? source_real_path(path) : NULL;
  g_autofree char *absolute = root ? g_canonicalize_filename(path, root) : NULL;
  return absolute ? source_real_path(absolute) : NULL;
}

// LLVM takes kilobytes for each object, so results are parsed one at a time. This cuts out the
// objects at their depth, and leaves each one's number in the outline. False if it nests too deep.
static bool cut_out_results(NevercText text, GString *outline, GArray *pieces) {
  long depth = 0;
  bool quoted = false;
  const char *copied = text.Data;
  const char *end = text.Data + text.Size;
  for (const char *at = text.Data; at < end && depth <= MAX_DEPTH; at++) {
    quoted ^= *at == '"';
    if (quoted) {
      at += *at == '\\' && at + 1 < end;
    } else if ((*at == '[' || *at == '{') && ++depth == RESULT_DEPTH) {
      g_string_append_len(outline, copied, at - copied);
      copied = at;
    } else if ((*at == ']' || *at == '}') && depth-- == RESULT_DEPTH) {
      g_string_append_printf(outline, " %u ", pieces->len);
      g_array_append_vals(pieces, &(NevercText){copied, at + 1 - copied}, 1);
      copied = at + 1;
    }
  }
  g_string_append_len(outline, copied, end - copied);
  return depth <= MAX_DEPTH;
}

// A file's text, with its deep parts cut out.
struct document {
  char *bytes;
  json *outline;
  GArray *pieces; // NevercText.
  // Why the last parse has failed.
  const char *problem;
};

static json *parse(struct document *self, NevercText text) {
  g_autofree char *syntax_error = NULL;
  json *root = engine_json_parse(text.Data, text.Size, &syntax_error);
  self->problem = g_intern_string(syntax_error);
  return root;
}

static bool open_document(struct document *self, const char *path) {
  g_autoptr(GError) error = NULL;
  size_t size = 0;
  self->pieces = g_array_new(false, false, sizeof(NevercText));
  if (!g_file_get_contents(path, &self->bytes, &size, &error)) {
    self->problem = g_intern_string(error->message);
    return false;
  }
  g_autoptr(GString) outline = g_string_new("");
  if (cut_out_results(source_without_bom((NevercText){self->bytes, size}), outline, self->pieces))
    self->outline = parse(self, (NevercText){outline->str, outline->len});
  else
    self->problem = "it nests more than 1000 deep";
  return self->outline != NULL;
}

static bool close_document(struct document *self, const char *path, const char *wanted) {
  g_free(self->bytes);
  engine_json_free(self->outline);
  g_array_unref(self->pieces);
  return !self->problem ||
         report_error("cannot take %s from '%s': %s", wanted, path, self->problem);
}

static json *parse_piece(struct document *self, const json *number) {
  uint64_t index = engine_json_integer(number);
  self->problem = "a result is not an object";
  return index < self->pieces->len ? parse(self, g_array_index(self->pieces, NevercText, index))
                                   : NULL;
}

static void read_run(struct document *self, const json *run, result_reader *read,
                     units_reader *read_units) {
  g_autoptr(json) base = parse_piece(self, sarif_member(run, "originalUriBaseIds", SARIF_ROOT));
  const char *uri = engine_json_string(engine_json_member(base, "uri"), NULL);
  g_autofree char *root = uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;
  const json *listed = sarif_member(run, "properties", "units");
  self->problem = NULL;
  if (listed && root && read_units) {
    g_autoptr(json) units = parse_piece(self, listed);
    if (!units)
      return;
    read_units(units, root);
  }
  const json *number = NULL;
  EACH_ITEM (number, engine_json_member(run, "results")) {
    g_autoptr(json) result = parse_piece(self, number);
    if (!result || (self->problem = read(result, root)))
      return;
  }
}

bool sarif_read(const char *path, const char *wanted, result_reader *read,
                units_reader *read_units) {
  struct document self = {};
  if (open_document(&self, path) &&
      g_strcmp0(engine_json_string(engine_json_member(self.outline, "version"), NULL), "2.1.0") !=
          0)
    self.problem = "it is not SARIF 2.1.0";
  const json *run = NULL;
  EACH_ITEM (run, engine_json_member(self.outline, "runs"))
    if (!self.problem)
      read_run(&self, run, read, read_units);
  return close_document(&self, path, wanted);
}

bool json_read_list(const char *path, const char *wanted, const char *(*read)(const json *item)) {
  struct document self = {};
  if (open_document(&self, path) && self.bytes[strcspn(self.bytes, "[{\"")] != '[')
    self.problem = "it is not a list";
  const json *item = NULL;
  EACH_ITEM (item, self.outline)
    self.problem = self.problem ?: read(item);
  return close_document(&self, path, wanted);
}
