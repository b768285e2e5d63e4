#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/sarif.h"
#include "domains/source/virtual_files.h"
#include "engine/json.h"
#include "host/diagnostics.h"

// LLVM's parser recurses.
enum { MAX_DEPTH = 1000 };
// The log, its runs, a run, its results, a result.
enum { RESULT_DEPTH = 5 };

#define FOR_EACH(item, array)                                                                      \
  for (size_t item##_index = 0; ((item) = engine_json_item(array, item##_index)); item##_index++)

static const json *nested(const json *object, const char *outer, const char *inner) {
  return engine_json_member(engine_json_member(object, outer), inner);
}

static const char *nested_string(const json *object, const char *outer, const char *inner) {
  return engine_json_string(nested(object, outer, inner), NULL);
}

static GString *inserted_text(const json *replacement) {
  size_t size = 0;
  const char *binary = nested_string(replacement, "insertedContent", "binary");
  g_autofree char *decoded = binary ? (char *)g_base64_decode(binary, &size) : NULL;
  const char *text =
      decoded ?: engine_json_string(nested(replacement, "insertedContent", "text"), &size);
  return g_string_new_len(text, (gssize)size);
}

// Each of these returns what is wrong, or null.
static const char *read_change(struct finding *fix, const json *change) {
  const char *uri = nested_string(change, "artifactLocation", "uri");
  struct source_edit edit = {
      .checksum = g_intern_string(nested_string(change, "properties", "sha256")),
      .refusal = g_intern_string(nested_string(change, "properties", "refusal"))};
  if (!uri || (!edit.checksum && !edit.refusal))
    return "a fix does not say which text it is for";
  g_autofree char *path = g_filename_from_uri(uri, NULL, NULL);
  if (!path && edit.refusal)
    path = g_uri_unescape_string(uri, NULL);
  if (!path)
    return "a fix does not have a file: URI";
  edit.path = source_real_path(path);
  const json *replacement = NULL;
  FOR_EACH(replacement, engine_json_member(change, "replacements")) {
    int64_t offset = engine_json_integer(nested(replacement, "deletedRegion", "byteOffset"));
    int64_t length = engine_json_integer(nested(replacement, "deletedRegion", "byteLength"));
    if (offset < 0 || length < 0 || offset > INT32_MAX || length > INT32_MAX)
      return "a fix has no valid byteOffset and byteLength";
    edit.offset = offset;
    edit.length = length;
    edit.text = inserted_text(replacement);
    finding_add_edit(fix, edit);
  }
  return NULL;
}

static const char *read_result(const json *result, const GArray *) {
  const json *fix = engine_json_item(engine_json_member(result, "fixes"), 0);
  bool blocks = engine_json_is_true(nested(result, "properties", "blocksFixes"));
  if (!blocks && (!fix || engine_json_is_true(nested(fix, "properties", "suggestion"))))
    return NULL;
  struct finding *self =
      finding_new(blocks ? SEVERITY_ERROR : SEVERITY_IGNORED,
                  engine_json_string(engine_json_member(result, "ruleId"), NULL) ?: "",
                  nested_string(result, "message", "text") ?: "");
  self->blocks_fixes = blocks;
  const json *change = NULL;
  FOR_EACH(change, blocks ? NULL : engine_json_member(fix, "artifactChanges")) {
    const char *problem = read_change(self, change);
    if (problem)
      return problem;
  }
  return NULL;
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

static const char *parse(NevercText text, const char *(*read)(const json *, const GArray *),
                         const GArray *pieces) {
  g_autofree char *syntax_error = NULL;
  json *root = engine_json_parse(text.Data, text.Size, &syntax_error);
  const char *problem = root ? read(root, pieces) : g_intern_string(syntax_error);
  engine_json_free(root);
  return problem;
}

static const char *read_outline(const json *root, const GArray *pieces) {
  if (g_strcmp0(engine_json_string(engine_json_member(root, "version"), NULL), "2.1.0") != 0)
    return "it is not SARIF 2.1.0";
  const json *run = NULL;
  const json *result = NULL;
  FOR_EACH(run, engine_json_member(root, "runs")) {
    FOR_EACH(result, engine_json_member(run, "results")) {
      uint64_t number = engine_json_integer(result);
      const char *problem =
          number < pieces->len ? parse(g_array_index(pieces, NevercText, number), read_result, NULL)
                               : "a result is not an object";
      if (problem)
        return problem;
    }
  }
  return NULL;
}

bool sarif_load_fixes(const char *path) {
  g_autofree char *bytes = NULL;
  g_autoptr(GError) error = NULL;
  size_t size = 0;
  if (!g_file_get_contents(path, &bytes, &size, &error))
    return report_error("%s", error->message);
  NevercText text = source_without_bom((NevercText){bytes, size});
  g_autoptr(GString) outline = g_string_new("");
  g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(NevercText));
  if (!cut_out_results(text, outline, pieces))
    return report_error("cannot take fixes from '%s': it nests more than %d deep", path, MAX_DEPTH);
  const char *problem = parse((NevercText){outline->str, outline->len}, read_outline, pieces);
  return !problem || report_error("cannot take fixes from '%s': %s", path, problem);
}
