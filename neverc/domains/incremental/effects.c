#include "domains/incremental/effects.h"

#include "domains/incremental/keys.h"

#include <sys/stat.h>

static thread_local effects *current;

effects *effects_record(effects *recorder) {
  effects *before = current;
  current = recorder;
  return before;
}

void effects_note(side_effect effect) {
  if (current && !current->unrepeatable)
    current->unrepeatable = effect;
}

// The first digest stays, so that any later change is seen.
static void add_read_file(void *path, void *contents, void *recorder) {
  effects *self = recorder;
  if (!self->read_files)
    self->read_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  if (!g_hash_table_contains(self->read_files, path))
    g_hash_table_insert(self->read_files, g_strdup(path), g_memdup2(contents, sizeof(digest)));
}

void effects_note_read(const char *path) {
  if (!current || (current->read_files && g_hash_table_contains(current->read_files, path)))
    return;
  digest contents = keys_of_file(path);
  add_read_file((char *)path, &contents, current);
  if (keys_is_stream(path))
    effects_note(EFFECT_STREAM);
}

static gboolean has_changed(void *path, void *before, void *) {
  return !digests_equal(*(const digest *)before, keys_of_file(path));
}

bool effects_files_are_unchanged(const effects *self) {
  return !self->read_files || !g_hash_table_find(self->read_files, has_changed, NULL);
}

void effects_merge(effects *self, const effects *other) {
  self->unrepeatable = self->unrepeatable ?: other->unrepeatable;
  if (other->read_files)
    g_hash_table_foreach(other->read_files, add_read_file, self);
}

void effects_clear(effects *self) {
  g_clear_pointer(&self->read_files, g_hash_table_unref);
}

static bool is_open_on(int descriptor, const char *path) {
  struct stat opened, named;
  return fstat(descriptor, &opened) == 0 && S_ISREG(opened.st_mode) && stat(path, &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

void effects_note_write(int descriptor) {
  if (!current)
    return;
  for (size_t i = 0; current->job && i < current->job->planned_outputs->len; i++) {
    const struct output *output = current->job->outputs->pdata[i];
    if (output->mode != OUTPUT_STREAM && is_open_on(descriptor, output->staged_path)) {
      current->written_outputs |= UINT64_C(1) << i;
      return;
    }
  }
  effects_note(EFFECT_OUTPUT);
}

const char *effect_description(side_effect effect) {
  static const char *const DESCRIPTIONS[] = {
      [EFFECT_DIAGNOSTIC] = "a stage after the front end has a diagnostic",
      [EFFECT_OUTPUT] = "a stage after the front end prints or writes something",
      [EFFECT_STREAM] = "its assembly includes a pipe or a device",
      [EFFECT_FRONT_END] = "a plugin's pass needs the front end",
  };
  return DESCRIPTIONS[effect];
}
