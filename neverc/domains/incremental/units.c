// Reusing a whole unit.
#include "domains/incremental/checksums.h"
#include "domains/incremental/effects.h"
#include "domains/incremental/entries.h"
#include "domains/incremental/keys.h"
#include "domains/incremental/parts.h"
#include "domains/incremental/plugins.h"
#include "domains/incremental/settings.h"
#include "host/caching.h"
#include "host/diagnostics.h"
#include "host/session.h"
#include "job/console.h"

#include <errno.h>
#include <stdatomic.h>

#define NOT_REUSABLE "not reusable, because "

typedef struct unit {
  unit_work *work;
  const struct job *job;
  digest options, plugins, key;
  effects effects;
  part_cache parts;
} unit;

bool incremental_wanted(void) {
  return incremental_settings.folder != NULL;
}

// The job's console keeps it in order, and -Werror does not apply.
static void tell(const unit *self, severity level, const char *text) {
  diagnostics_print(self->job->engine.console,
                    &(diagnostic){.level = level, .text = text, .level_is_final = true});
}

static void report(const unit *self, const char *outcome, const char *reason) {
  if (!incremental_settings.reports)
    return;
  g_autofree char *text =
      g_strdup_printf("%s: %s%s", self->job->command.inputs[0], outcome, reason);
  tell(self, SEVERITY_REMARK, text);
}

static digest key_of(const unit *self) {
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init(&hasher);
  keys_add_text(&hasher, "unit");
  llvm_blake3_hasher_update(&hasher, &self->options, sizeof self->options);
  llvm_blake3_hasher_update(&hasher, &self->plugins, sizeof self->plugins);
  engine_incremental_hash(self->work, &hasher);
  return digest_of(&hasher);
}

// A full disk and a read-only folder are nobody's mistake.
static void warn_of_unusable_folder(const unit *self, int error) {
  static atomic_flag has_warned;
  if (error == ENOSPC || error == EDQUOT || error == EFBIG ||
      g_file_test(incremental_settings.folder, G_FILE_TEST_IS_DIR) ||
      atomic_flag_test_and_set(&has_warned))
    return;
  g_autofree char *text = g_strdup_printf("cannot keep compiled code in '%s': %s",
                                          incremental_settings.folder, g_strerror(error));
  tell(self, SEVERITY_WARNING, text);
}

static void report_failure_to_save(const unit *self, int error) {
  report(self, "not kept: ", g_strerror(error));
  warn_of_unusable_folder(self, error);
}

static const char *late_objection(const unit *self) {
  if (session_failed() || (current_task && current_task->failed))
    return "the compile has failed";
  if (self->effects.unrepeatable)
    return effect_description(self->effects.unrepeatable);
  if (!effects_files_are_unchanged(&self->effects))
    return "a file that its assembly includes was changed";
  if (!digests_equal(self->plugins, keys_of_plugins(self->job)))
    return "a plugin first used a file after the front end";
  if (keys_plugin_file_is_new())
    return "a plugin's file was changed during the compile";
  return incremental_plugins_late_objection();
}

// `objection` is what was known against the whole unit before its work.
static void save(const unit *self, GBytes *product, const char *objection) {
  if (!digests_equal(self->options, keys_of_options(self->job))) {
    report(self, NOT_REUSABLE, "a file that an option names was changed");
    return;
  }
  objection = objection ?: late_objection(self);
  g_autoptr(GBytes) entry = objection ? NULL : entry_make(self->job, product, &self->effects);
  if (!part_cache_save(&self->parts) || (!objection && !(entry && store_save(&self->key, entry))))
    report_failure_to_save(self, errno);
  else
    report(self, objection ? NOT_REUSABLE : "compiled and kept", objection ?: "");
}

static GBytes *run_and_record(unit *self) {
  size_t diagnostics = current_task ? current_task->diagnostic_count : 0;
  caching_take_printed();
  console_flush_standard_output();
  self->effects.job = self->job;
  effects *outer = effects_record(&self->effects);
  GBytes *product = engine_incremental_run(self->work);
  console_flush_standard_output();
  effects_record(outer);
  if (current_task && current_task->diagnostic_count != diagnostics)
    self->effects.unrepeatable = EFFECT_DIAGNOSTIC;
  return product;
}

static GBytes *compile_and_save(unit *self, const char *objection) {
  part_cache_begin(&self->parts, self->options);
  GBytes *product = run_and_record(self);
  if (self->parts.count) {
    g_autofree char *share =
        g_strdup_printf("%zu of %zu parts", self->parts.reused, self->parts.count);
    report(self, share, " reused");
  }
  effects_merge(&self->effects, &self->parts.effects);
  save(self, product, objection);
  effects_clear(&self->effects);
  part_cache_clear(&self->parts);
  return product;
}

static GBytes *produce(unit *self) {
  const char *objection = keys_objection(self->job);
  if (objection) {
    report(self, NOT_REUSABLE, objection);
    return engine_incremental_run(self->work);
  }
  self->options = keys_of_options(self->job);
  if ((objection = incremental_plugins_objection()))
    return compile_and_save(self, objection);
  self->plugins = keys_of_plugins(self->job);
  self->key = key_of(self);
  g_autoptr(GBytes) entry = store_load(&self->key);
  GBytes *product = entry ? entry_restore(self->job, entry) : NULL;
  if (!product)
    return compile_and_save(self, NULL);
  report(self, "reused", "");
  return product;
}

GBytes *incremental_produce(unit_work *work) {
  return checksums_unmask(produce(&(unit){.work = work, .job = job_current()}));
}
