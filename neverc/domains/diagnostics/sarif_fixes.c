// --fixes-from=.
#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/sarif_reader.h"
#include "domains/diagnostics/shapes.h"
#include "domains/diagnostics/source_root.h"
#include "domains/diagnostics/units.h"

static GString *inserted_text(const json *replacement) {
  size_t size = 0;
  const char *binary = sarif_string(replacement, "insertedContent", "binary");
  g_autofree char *decoded = binary ? (char *)g_base64_decode(binary, &size) : NULL;
  const char *text =
      decoded ?: engine_json_string(sarif_member(replacement, "insertedContent", "text"), &size);
  return g_string_new_len(text, (gssize)size);
}

// Each of these returns what is wrong, or null.
static const char *read_change(struct finding *fix, const json *change) {
  const char *uri = sarif_string(change, "artifactLocation", "uri");
  struct source_edit edit = {
      .checksum = g_intern_string(sarif_string(change, "properties", "sha256")),
      .refusal = g_intern_string(sarif_string(change, "properties", "refusal"))};
  if (!uri || (!edit.checksum && !edit.refusal))
    return "a fix does not say which text it is for";
  const char *base = sarif_string(change, "properties", "root");
  g_autofree char *root = base ? g_filename_from_uri(base, NULL, NULL) : g_strdup(source_root());
  edit.path = sarif_path(engine_json_member(change, "artifactLocation"), root);
  if (!edit.path || (!edit.refusal && !g_path_is_absolute(edit.path)))
    return "a fix does not have a file: URI";
  const json *replacement = NULL;
  EACH_ITEM (replacement, engine_json_member(change, "replacements")) {
    int64_t offset = engine_json_integer(sarif_member(replacement, "deletedRegion", "byteOffset"));
    int64_t length = engine_json_integer(sarif_member(replacement, "deletedRegion", "byteLength"));
    if (offset < 0 || length < 0 || offset > INT32_MAX || length > INT32_MAX)
      return "a fix has no valid byteOffset and byteLength";
    edit.offset = offset;
    edit.length = length;
    edit.text = inserted_text(replacement);
    edit.shape = shape_read(engine_json_member(replacement, "properties"), edit.text->len);
    finding_add_edit(fix, edit);
  }
  return NULL;
}

// Reports with fingerprints double the braces of their messages.
static char *message_of(const json *result) {
  GString *text = g_string_new(sarif_string(result, "message", "text"));
  if (engine_json_member(result, "partialFingerprints")) {
    g_string_replace(text, "{{", "{", 0);
    g_string_replace(text, "}}", "}", 0);
  }
  return g_string_free(text, false);
}

static const char *read_result(const json *result, const char *) {
  const json *fix = engine_json_item(engine_json_member(result, "fixes"), 0);
  bool blocks = engine_json_is_true(sarif_member(result, "properties", "blocksFixes"));
  if (!blocks && (!fix || engine_json_is_true(sarif_member(fix, "properties", "suggestion"))))
    return NULL;
  g_autofree char *message = message_of(result);
  struct finding *self =
      finding_new(blocks ? SEVERITY_ERROR : SEVERITY_IGNORED,
                  engine_json_string(engine_json_member(result, "ruleId"), NULL) ?: "", message);
  self->blocks_fixes = blocks;
  const json *change = NULL;
  EACH_ITEM (change, blocks ? NULL : engine_json_member(fix, "artifactChanges")) {
    const char *problem = read_change(self, change);
    if (problem)
      return problem;
  }
  return NULL;
}

bool sarif_load_fixes(const char *path) {
  return sarif_read(path, "fixes", read_result, units_read);
}
