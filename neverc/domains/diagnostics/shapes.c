#include "domains/diagnostics/shapes.h"

static const char *const KINDS[] = {"text", "code", "rename", "renameSymbol"};

void shape_write(json_writer *out, const edit_shape *self) {
  if (!self)
    return;
  engine_json_begin_object(out, "properties");
  engine_json_write_string(out, "kind", KINDS[self->kind]);
  if (self->is_enclosed)
    engine_json_write_bool(out, "enclosed", true);
  if (self->reuse_count)
    engine_json_begin_array(out, "reuses");
  for (const reuse *each = self->reuses; each < self->reuses + self->reuse_count; each++) {
    engine_json_begin_object(out, NULL);
    engine_json_write_integer(out, "byteOffset", each->source);
    engine_json_write_integer(out, "byteLength", each->length);
    engine_json_write_integer(out, "at", each->at);
    engine_json_write_integer(out, "binding", each->need);
    engine_json_end(out, 1);
  }
  engine_json_end(out, self->reuse_count ? 2 : 1);
}

static uint32_t number_of(const json *object, const char *key) {
  return MIN((uint64_t)engine_json_integer(engine_json_member(object, key)), INT32_MAX);
}

const edit_shape *shape_read(const json *properties, size_t text_size) {
  const char *kind = engine_json_string(engine_json_member(properties, "kind"), NULL);
  edit_shape self = {.is_enclosed =
                         engine_json_is_true(engine_json_member(properties, "enclosed"))};
  while (g_strcmp0(kind, KINDS[self.kind]) != 0)
    if (++self.kind == G_N_ELEMENTS(KINDS))
      return NULL;
  g_autoptr(GArray) reuses = g_array_new(false, false, sizeof(reuse));
  const json *list = engine_json_member(properties, "reuses");
  uint32_t done = 0;
  for (const json *item; (item = engine_json_item(list, reuses->len));) {
    reuse each = {number_of(item, "byteOffset"), number_of(item, "byteLength"),
                  number_of(item, "at"), number_of(item, "binding")};
    if (each.at < done || each.at + each.length > text_size)
      return NULL;
    done = each.at + each.length;
    g_array_append_val(reuses, each);
  }
  self.reuses = g_array_steal(reuses, &self.reuse_count);
  return g_memdup2(&self, sizeof self);
}
