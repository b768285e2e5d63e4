// The back end as a whole: codegen.coarse_lower and codegen.product_verify.
#include "domains/mir/backend.h"

#include "domains/target/conventions.h"
#include "domains/target/names.h"
#include "engine/emission.h"
#include "engine/host.h"
#include "engine/object_files.h"
#include "host/diagnostics.h"
#include "slots/mir.h"

#include <gelf.h>

bool backend_wanted(void) {
  if (backend_current_part)
    return true;
  return current_task && (phase_group_active(GROUP_MIR | GROUP_CODEGEN) || replacements_exist() ||
                          emission_may_grow() || conventions_in_use());
}

bool backend_may_be_edited(void) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (each->role != ROLE_OBSERVER && phase_is_in(phase, GROUP_MIR))
        return true;
  return replacements_exist() || emission_may_grow();
}

backend *backend_new(codegen_pipeline *pipeline, const backend_settings *settings) {
  backend *self = g_new(backend, 1);
  *self = (backend){.pipeline = pipeline,
                    .part = backend_current_part,
                    .tables = target_tables_for(settings->triple),
                    .emits_assembly = settings->emits_assembly,
                    .emits_nothing = settings->emits_nothing,
                    .splits_dwarf = settings->splits_dwarf,
                    .pass_names = g_ptr_array_new(),
                    .hooks = g_ptr_array_new_with_free_func(g_free),
                    .parsed_assembly = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                             (GDestroyNotify)g_array_unref)};
  return self;
}

void backend_free(backend *self) {
  g_ptr_array_unref(self->pass_names);
  g_ptr_array_unref(self->hooks);
  g_hash_table_unref(self->parsed_assembly);
  g_clear_pointer(&self->toolkit, engine_mc_toolkit_free);
  g_clear_pointer(&self->argument_moves, g_hash_table_unref);
  g_bytes_unref(self->product);
  g_free(self);
}

bool backend_holds_product(const backend *self) {
  return !self->emits_nothing &&
         (phase_active(PHASE_CODEGEN_COARSE_LOWER) || phase_active(PHASE_CODEGEN_PRODUCT_VERIFY));
}

static void run_passes(backend *self) {
  backend_report_missing_points(self);
  replacements_report_missing(self);
  if (conventions_in_use())
    self->argument_moves = conventions_of_module(self->ir.module);
  if (self->argument_moves || !engine_codegen_run_in_parts(self->ir.module))
    engine_codegen_run_passes(self->pipeline, self->ir.module);
}

static bool lower(phase_event *event) {
  backend *self = event->subject;
  run_passes(self);
  g_bytes_unref(self->product);
  self->product = engine_codegen_held_product(self->pipeline);
  return !current_task->failed;
}

static const char *object_problem(const backend *self, Elf *object) {
  GElf_Ehdr header;
  size_t sections = 0;
  if (!object || !gelf_getehdr(object, &header))
    return "it is not an ELF file";
  if (header.e_type != ET_REL)
    return "it is not a relocatable object";
  if (header.e_machine != architecture_of(self->tables)->elf->machine)
    return "it is for another machine";
  if (elf_getshdrnum(object, &sections) != 0 || sections == 0)
    return "it is cut short";
  for (Elf_Scn *section = NULL; (section = elf_nextscn(object, section));)
    if (!elf_rawdata(section, NULL) && elf_errno())
      return "a section lies outside the file";
  return NULL;
}

static void take_header(void *header, const scanned_file *scanned) {
  *(scanned_file *)header = *scanned;
  ((scanned_file *)header)->machine = g_intern_string(scanned->machine);
}

static const char *foreign_object_problem(const backend *self, const char *format,
                                          const char *bytes, size_t size) {
  if (g_strcmp0(engine_identify_object(bytes, size), format) != 0)
    return "it is not in the target's format";
  scanned_file header = {};
  g_autofree char *problem =
      engine_scan_object(bytes, size, &(object_scanner){&header, .file = take_header});
  if (problem)
    return g_intern_string(problem);
  if (header.is_linked)
    return "it is not a relocatable object";
  return g_strv_contains(architecture_of(self->tables)->names, header.machine)
             ? NULL
             : "it is for another machine";
}

static bool verify_product(phase_event *event) {
  const backend *self = event->subject;
  size_t size = 0;
  const char *bytes = g_bytes_get_data(self->product, &size);
  if (self->emits_assembly)
    return !size || !memchr(bytes, '\0', size) ||
           report_error("the back end's product is not assembly text");
  elf_version(EV_CURRENT);
  Elf *object = elf_memory((char *)bytes, size);
  const char *format = engine_object_format(current_target_spec()->triple);
  const char *problem = g_str_equal(format, "elf")
                            ? object_problem(self, object)
                            : foreign_object_problem(self, format, bytes, size);
  elf_end(object);
  return !problem || report_error("the back end's product is not a usable object: %s", problem);
}

static NevercHandle seal_module(const phase_event *event, bool output) {
  const backend *self = event->subject;
  return output ? NEVERC_NO_HANDLE : NEVERC_ANY(seal_ir_module(self->ir.module));
}

static bool make_product(backend *self) {
  phase_event event = {PHASE_CODEGEN_COARSE_LOWER, &ir_subject_type, self, .handle = seal_module};
  if (!phase_run(&event, lower) || current_task->failed)
    return false;
  if (!self->product)
    return report_error("a plugin kept the back end from running, and did not call set_product");
  if (!event.builtin_ran && self->splits_dwarf)
    return report_error("a plugin that replaces the back end cannot be used with -gsplit-dwarf");
  event = (phase_event){PHASE_CODEGEN_PRODUCT_VERIFY, &ir_subject_type, .subject = self};
  return phase_run(&event, verify_product);
}

void backend_run(backend *self, LLVMModuleRef module) {
  self->ir.module = module;
  if (self->part)
    engine_codegen_run_passes(self->pipeline, module);
  else if (!backend_holds_product(self))
    run_passes(self);
  else if (make_product(self))
    engine_codegen_write_product(self->pipeline, self->product);
}

static bool concerns_module(const scope *frame) {
  return frame->event->phase == PHASE_CODEGEN_COARSE_LOWER ||
         frame->event->phase == PHASE_CODEGEN_PRODUCT_VERIFY;
}

static NevercStatus require_back_end(const scope *frame) {
  if (concerns_module(frame) || frame->event->type == &mir_subject_type)
    return OK;
  return fail(NEVERC_STATUS_INVALID_STATE, "%s is no phase of the back end", scope_place(frame));
}

static const backend *backend_of(const scope *frame) {
  void *subject = frame->event->subject;
  return concerns_module(frame) ? subject : ((mir_subject *)subject)->owner;
}

NevercStatus mir_pass_get_pipeline(scope_ref frame, name_list *passes) {
  TRY(require_back_end(frame));
  const GPtrArray *names = backend_of(frame)->pass_names;
  for (unsigned i = 0; i < names->len; i++)
    list_add(passes, names->pdata[i]);
  return OK;
}

NevercStatus mir_provider_get_product_kind(scope_ref frame, NevercName *kind) {
  TRY(require_back_end(frame));
  const backend *self = backend_of(frame);
  *kind = self->emits_assembly ? "assembly" : "object";
  return OK;
}

NevercStatus mir_provider_get_product(scope_ref frame, NevercBytes *product) {
  TRY(require_back_end(frame));
  const backend *self = backend_of(frame);
  if (self->product) {
    const void *bytes = g_bytes_get_data(self->product, &product->Size);
    product->Data = result_copy(bytes, product->Size);
  }
  return OK;
}

NevercStatus mir_provider_set_product(scope_ref frame, NevercBytes product) {
  TRY(require_phase(PHASES_WITH_SET_PRODUCT));
  backend *self = frame->event->subject;
  g_bytes_unref(self->product);
  self->product = g_bytes_new(product.Data, product.Size);
  return OK;
}

// The assembler may yet have something to say about a plugin's text.
void backend_end_turn(const backend *self) {
  if (self->part->end_turn && !g_hash_table_size(self->parsed_assembly))
    self->part->end_turn();
}
