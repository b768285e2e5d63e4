#include "domains/lto/modules.h"

#include "domains/ir/applied_edits.h"
#include "domains/ir/editors.h"
#include "domains/ir/firing.h"
#include "domains/ir/lto_marks.h"
#include "domains/ir/open_symbols.h"
#include "domains/ir/specialisation.h"
#include "domains/ir/stages.h"
#include "domains/lto/cache.h"
#include "domains/lto/stale_summaries.h"
#include "domains/object/phases.h"
#include "engine/ir_pipeline.h"
#include "host/diagnostics.h"
#include "host/scope.h"
#include "job/console.h"

#include <llvm-c/Core.h>
#include <stdio.h>
#include <unistd.h>

thread_local lto_module *lto_current_module;

static struct {
  GMutex lock;
  // The text of each worker's diagnostics, by its task's number.
  GPtrArray *diagnostics;
  bool any_failed;
} finished;

unsigned lto_worker_number(void) {
  const lto_module *self = lto_current_module;
  return self && self->has_own_task && !self->task.outer ? self->number + 1 : 0;
}

static severity hold_diagnostic(void *data, const diagnostic *report) {
  lto_module *self = data;
  if (self->held_diagnostics < 0)
    self->held_diagnostics = console_hold();
  return diagnostics_print(self->held_diagnostics, report);
}

static lto_module *enter_module(bool is_thin, const lto_settings *settings) {
  ir_set_in_lto_module(true);
  lto_current_module = g_new(lto_module, 1);
  *lto_current_module =
      (lto_module){.is_thin = is_thin, .settings = *settings, .held_diagnostics = -1};
  return lto_current_module;
}

static GPtrArray *merged_sources(const lto_link *link) {
  GPtrArray *sources = g_ptr_array_new();
  for (size_t i = 0; i < link->inputs->len; i++) {
    const lto_input *input = link->inputs->pdata[i];
    if (!input->source.is_thin)
      g_ptr_array_add(sources, (char *)input->source.source_file);
  }
  return sources;
}

static void begin_task(lto_module *self, unsigned number, LLVMModuleRef module) {
  const lto_link *link = lto_current_link;
  bool is_worker = !current_task;
  if (is_worker)
    job_set_current(link->job);
  self->has_own_task = true;
  self->number = number;
  self->triple = g_strdup(LLVMGetTarget(module));
  self->merged_sources = self->is_thin ? NULL : merged_sources(link);
  self->task = (task){
      .kind = TASK_LTO,
      .name = self->input ? self->input->source.source_file : link->task->name,
      .merged_sources = self->merged_sources,
      .target = {.triple = self->triple, .cpu = *link->settings.cpu ? link->settings.cpu : NULL},
      .sink = is_worker ? hold_diagnostic : link->task->sink,
      .sink_data = is_worker ? self : link->task->sink_data};
  task_begin(&self->task);
}

void lto_begin_thin_module(unsigned number, LLVMModuleRef module, const lto_settings *settings) {
  lto_module *self = enter_module(true, settings);
  if (!lto_current_link)
    return;
  size_t length = 0;
  self->input = g_hash_table_lookup(lto_current_link->inputs_by_path,
                                    LLVMGetModuleIdentifier(module, &length));
  if (self->input)
    self->input->had_task = true;
  begin_task(self, number, module);
}

static void begin_merged_module(unsigned number, LLVMModuleRef module) {
  begin_task(enter_module(false, &lto_current_link->settings), number, module);
}

static bool end_task(lto_module *self) {
  bool succeeded = task_end(&self->task);
  lto_cache_note_task(&self->task);
  if (!current_task)
    job_set_current(NULL);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&finished.lock);
  finished.any_failed |= !succeeded;
  if (self->held_diagnostics >= 0) {
    if (!finished.diagnostics)
      finished.diagnostics = g_ptr_array_new();
    if (finished.diagnostics->len <= self->number)
      g_ptr_array_set_size(finished.diagnostics, (int)self->number + 1);
    finished.diagnostics->pdata[self->number] = console_take_held(self->held_diagnostics);
  }
  return succeeded;
}

static bool end_module(void) {
  lto_module *self = lto_current_module;
  if (!self)
    return true;
  g_clear_pointer(&self->saved_linkages, engine_lto_restore_linkages);
  g_clear_pointer(&self->saved_promises, g_hash_table_unref);
  bool succeeded = !self->has_own_task || end_task(self);
  g_free(self->triple);
  g_clear_pointer(&self->merged_sources, g_ptr_array_unref);
  g_clear_pointer(&lto_current_module, g_free);
  ir_set_in_lto_module(false);
  return succeeded;
}

void lto_end_module(void) {
  end_module();
}

void lto_collect_modules(void) {
  // With --lto-partitions other threads generate the merged module's code, and leave its task open.
  end_module();
  g_autoptr(GPtrArray) diagnostics = g_steal_pointer(&finished.diagnostics);
  for (size_t i = 0; diagnostics && i < diagnostics->len; i++) {
    g_autoptr(GString) text = diagnostics->pdata[i];
    if (text)
      dprintf(lto_current_link->job->engine.console, "%s", text->str);
  }
  current_task->failed |= finished.any_failed;
}

static bool can_continue(void) {
  return !current_task->failed && !scope_halted();
}

static bool is_empty(LLVMModuleRef module) {
  size_t assembly = 0;
  LLVMGetModuleInlineAsm(module, &assembly);
  return !LLVMGetFirstFunction(module) && !LLVMGetFirstGlobal(module) && !assembly;
}

static void before_internalizing(lto_module *self, LLVMModuleRef module) {
  lto_remove_marks(module);
  ir_read_link_records(module);
  if (ir_may_be_edited_in_link())
    ir_survey_symbols(module);
  ir_set_awaiting_pipeline(true);
  if (!ir_fire_module(PHASE_LTO_PRE_OPT, module))
    return;
  self->saved_promises = lto_save_promises(module);
  if (self->is_thin)
    self->saved_linkages = engine_lto_preserve_additions(module);
}

static void before_optimizing(lto_module *self, LLVMModuleRef module) {
  // What has been imported describes the other modules as they were compiled.
  if (self->is_thin && ir_may_be_edited_in_link())
    ir_doubt_prototypes(module, ir_doubtful_prototypes(module, false));
  if (can_continue())
    ir_fire_module(PHASE_LTO_POST_IMPORT, module);
  ir_set_awaiting_pipeline(false);
  if (self->settings.level > 0)
    ir_prepare_for_late_edits(module);
  self->awaits_pipeline = ir_compile_wanted();
}

bool lto_reach_stage(lto_stage stage, LLVMModuleRef module) {
  // LLVM also calls the hook for the merged module when that is empty, as in a pure ThinLTO link.
  if (!lto_current_module && stage == LTO_STAGE_PRE_OPT && !is_empty(module))
    begin_merged_module(0, module);
  lto_module *self = lto_current_module;
  if (!self || !can_continue())
    return !self;
  switch (stage) {
  case LTO_STAGE_PRE_OPT: before_internalizing(self, module); break;
  case LTO_STAGE_POST_INTERNALIZE:
    g_clear_pointer(&self->saved_linkages, engine_lto_restore_linkages);
    if (self->saved_promises)
      lto_restore_promises(module, g_steal_pointer(&self->saved_promises));
    ir_fire_module(PHASE_LTO_POST_INTERNALIZE, module);
    if (!self->is_thin)
      before_optimizing(self, module);
    break;
  case LTO_STAGE_POST_IMPORT: before_optimizing(self, module); break;
  case LTO_STAGE_POST_OPT:
    self->awaits_pipeline = false;
    ir_fire_module(PHASE_LTO_POST_OPT, module);
    if (can_continue())
      ir_leave_middle_end(module, true);
    // The link may write the module out, as under --lto-emit-llvm.
    ir_write_link_records(module);
    break;
  }
  return can_continue();
}

bool lto_claim_pipeline(void) {
  bool awaited = lto_current_module && lto_current_module->awaits_pipeline;
  if (awaited)
    lto_current_module->awaits_pipeline = false;
  return awaited;
}

bool lto_reach_back_end(unsigned number, LLVMModuleRef module) {
  // Only a part of the merged module gets here on a thread that has no task.
  if (!current_task)
    begin_merged_module(number, module);
  return can_continue();
}

static NevercStatus run_object_phases(object_subject *subject) {
  TRY(object_run_reading(subject));
  TRY(object_run_intermediate(subject));
  phase_event commit = object_event(subject, PHASE_OBJECT_COMMIT);
  return phase_run(&commit, NULL) ? OK : NEVERC_STATUS_CANCELLED;
}

static GBytes *edit_object(const lto_module *self, GBytes *made) {
  g_autofree char *path =
      g_strdup_printf("%s.lto.%u.o", lto_current_link->task->name, self->number);
  object_subject subject = {.path = path, .bytes = g_bytes_ref(made)};
  NevercStatus status = run_object_phases(&subject);
  if (status != OK && status != NEVERC_STATUS_CANCELLED)
    report_error("the object of '%s': %s", current_task->name, last_error()->Message);
  GBytes *edited = g_steal_pointer(&subject.bytes);
  object_subject_clear(&subject);
  return edited;
}

GBytes *lto_finish_module(GBytes *made) {
  const lto_module *self = lto_current_module;
  bool edits =
      self && self->settings.emits_objects && can_continue() && phase_group_active(GROUP_OBJECT);
  g_autoptr(GBytes) object = edits ? edit_object(self, made) : g_bytes_ref(made);
  return end_module() ? g_steal_pointer(&object) : NULL;
}
