#include "domains/incremental/effects.h"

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
      [EFFECT_INCLUDED_FILE] = "its assembly includes a file",
      [EFFECT_FRONT_END] = "a plugin's pass needs the front end",
  };
  return DESCRIPTIONS[effect];
}
