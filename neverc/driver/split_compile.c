#include "driver/split_compile.h"

#include "domains/incremental/parts.h"
#include "domains/mir/parts.h"
#include "domains/split/lines.h"
#include "domains/split/parts.h"
#include "domains/split/route.h"
#include "driver/turns.h"
#include "driver/workers.h"
#include "engine/diagnostic_events.h"
#include "host/diagnostics.h"
#include "host/session.h"
#include "job/job.h"

#include <stdio.h>

static const struct {
  const char *option;
  split_settings settings;
} MODES[] = {
    {"--split-compile", {.least_unit = 8000, .part_size = 7000, .parts_with_types = 8}},
    // For tests: every unit is split, and nearly every function is a part.
    {"--split-compile=small-parts", {.least_unit = 0, .part_size = 8}},
};

// More would add memory and little speed, since the front end is a tenth of the work.
enum { MAX_THREADS = 8 };

// What LLVM would learn later from seeing all functions together. Each part then knows it of the
// others. Functions that must be inlined are gone before the cut.
static const char BEFORE_CUTTING[] = "always-inline,globaldce,deadargelim,cgscc(function-attrs)";

// NULL without the option.
static const split_settings *settings;

static const split_settings *settings_for(const char *argument) {
  for (size_t i = 0; i < G_N_ELEMENTS(MODES); i++)
    if (g_str_equal(argument, MODES[i].option))
      return &MODES[i].settings;
  return NULL;
}

bool is_split_option(const char *argument) {
  return settings_for(argument) != NULL;
}

bool split_take_option(const char *argument) {
  if (!is_split_option(argument))
    return false;
  settings = settings_for(argument);
  session_note_output_option(argument);
  return true;
}

void split_print_help(void) {
  puts("  --split-compile         Optimise and compile a large file in parts, on several cores");
}

bool split_wanted(void) {
  return settings && split_allows_parts(job_current()->options) && !remarks_are_wanted(NULL);
}

// One stage of one unit.
typedef struct batch {
  struct job *job;
  split_unit *unit;
  const split_stage *stage;
  split_plan *plan;
  // NULL without --incremental.
  part_cache *cache;
  // Indexes of the parts, the largest first.
  GArray *order;
  // For the unit's context.
  GMutex lock;
  // For each part: bitcode, or the model of its object.
  GPtrArray *results;
  _Atomic bool failed;
} batch;

// From a part's bitcode to its result: an object, or bitcode if the stage has a last pass.
static GBytes *compile_part(const void *data, GBytes *bitcode) {
  const batch *self = data;
  task *own = g_steal_pointer(&current_task);
  GBytes *result = engine_split_compile_part(self->unit, self->stage, bitcode);
  current_task = own;
  return result;
}

static GBytes *produce_part(const batch *self, GBytes *bitcode) {
  if (!self->cache)
    return compile_part(self, bitcode);
  g_autofree char *recipe =
      g_strconcat(self->stage->after_pass ?: "", " to ", self->stage->last_pass ?: "", NULL);
  return part_cache_produce(self->cache, self->stage->call_back ? NULL : recipe, bitcode,
                            compile_part, self);
}

static void *make_result(batch *self, const split_part *part) {
  g_autoptr(GArray) lines = g_array_new(false, false, sizeof(uint32_t));
  g_mutex_lock(&self->lock);
  g_autoptr(GBytes) bitcode = split_part_bitcode(self->plan, part, lines);
  g_mutex_unlock(&self->lock);
  g_autoptr(GBytes) result = produce_part(self, bitcode);
  if (!result || self->stage->last_pass)
    return g_steal_pointer(&result);
  g_autoptr(object_file) object = NULL;
  if (model_read(result, &object) != OK || (lines->len && !lines_restore(object, lines)))
    return NULL;
  return g_steal_pointer(&object);
}

static void work_on_part(size_t turn, void *data) {
  batch *self = data;
  size_t index = g_array_index(self->order, size_t, turn);
  job_set_current(self->job);
  const split_part *part = self->plan->parts->pdata[index];
  backend_part turn_taker = {self->unit->module, turns_call,
                             part->may_draw_warning ? NULL : turns_end};
  backend_current_part = self->stage->call_back ? &turn_taker : NULL;
  // What plugins are shown must not depend on how soon another part has failed.
  if ((!self->failed || self->stage->call_back) &&
      !(self->results->pdata[index] = make_result(self, part)))
    self->failed = true;
  backend_current_part = NULL;
}

static int by_falling_size(const void *left, const void *right, void *parts) {
  const split_part *a = ((GPtrArray *)parts)->pdata[*(const size_t *)left];
  const split_part *b = ((GPtrArray *)parts)->pdata[*(const size_t *)right];
  return (a->size < b->size) - (a->size > b->size);
}

static bool compile_parts(batch *self) {
  GPtrArray *parts = self->plan->parts;
  g_autoptr(GArray) order = self->order = g_array_new(false, false, sizeof(size_t));
  for (size_t i = 0; i < parts->len; i++)
    g_array_append_val(order, i);
  g_array_sort_with_data(order, by_falling_size, parts);
  g_ptr_array_set_size(self->results, (int)parts->len);
  if (self->stage->call_back)
    return turns_run(parts->len, MAX_THREADS, work_on_part, self) && !self->failed;
  // Handing tokens back to the jobserver is no output of the unit.
  effects *recorder = effects_record(NULL);
  workers_run(parts->len, MAX_THREADS, work_on_part, self);
  effects_record(recorder);
  return !self->failed;
}

static bool compile_spares(batch *self) {
  g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; i < self->results->len; i++)
    split_note_undefined(self->results->pdata[i], wanted);
  split_plan_keep_spares(self->plan, wanted);
  if (self->plan->spares->defined->len)
    g_ptr_array_add(self->results, make_result(self, self->plan->spares));
  return self->results->pdata[self->results->len - 1] != NULL;
}

static void free_object(void *object) {
  if (object)
    model_free(object);
}

static bool make_object(batch *self) {
  split_unit *unit = self->unit;
  if (compile_parts(self) && compile_spares(self))
    unit->object = split_merge_objects(self->plan, self->results);
  if (unit->object || !self->stage->call_back)
    return unit->object != NULL;
  // Machine passes have run, and must not run again.
  if (!unit->has_error)
    report_error("this file cannot be compiled in parts; leave out --split-compile");
  unit->object = g_bytes_new(NULL, 0);
  return true;
}

// A failure leaves the module as it was. It is then compiled whole, so Clang itself reports what a
// part had to say, once and in its own order.
static bool run_stage(split_unit *unit, const split_stage *stage) {
  g_autoptr(split_plan) plan = split_plan_new(unit->module, settings, stage);
  g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(
      stage->last_pass ? (GDestroyNotify)g_bytes_unref : free_object);
  batch self = {job_current(), unit, stage, plan, part_cache_current(), .results = results};
  if (!plan)
    return false;
  if (!stage->last_pass)
    return make_object(&self);
  if (!compile_parts(&self))
    return false;
  engine_split_skip_passes(unit, stage->last_pass);
  split_join_modules(unit, plan, results);
  return true;
}

static bool is_worth_splitting(const split_unit *unit) {
  return !(current_task && current_task->failed) &&
         split_suits_module(unit->module, settings->least_unit);
}

void split_optimize(split_unit *unit) {
  split_stage stage = split_optimizer_stage(job_current()->options);
  if (stage.after_pass) {
    engine_split_run_passes(unit, stage.after_pass);
    unit->stays_whole = !is_worth_splitting(unit);
  }
  if (stage.after_pass && !unit->stays_whole) {
    engine_split_run_pipeline(unit, BEFORE_CUTTING);
    unit->stays_whole = !run_stage(unit, &stage);
  }
  if (!unit->object)
    engine_split_run_passes(unit, NULL);
}

void split_generate_code(split_unit *unit) {
  if (!unit->object && !unit->stays_whole && split_allows_back_end(job_current()->options) &&
      is_worth_splitting(unit))
    run_stage(unit, &(split_stage){.call_back = split_has_machine_passes() ? turns_call : NULL});
}
