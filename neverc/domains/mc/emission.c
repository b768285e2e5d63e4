// Fires the phases of a stream.
#include "domains/mc/emission.h"

#include "domains/mc/jobs.h"

#include "domains/target/names.h"
#include "host/diagnostics.h"
#include "host/results.h"
#include "slots/mc.h"

#include <inttypes.h>
#include <string.h>

const subject_type mc_subject_type = {"machine code"};

static NevercHandle seal_instruction(const phase_event *event, bool output) {
  mc_instruction *instruction = ((mc_subject *)event->subject)->instruction;
  return instruction && !output ? NEVERC_ANY(seal_mc_instruction(instruction)) : NEVERC_NO_HANDLE;
}

phase_event emission_event(mc_subject *subject, phase_id phase, const char *label) {
  return (phase_event){.phase = phase,
                       .type = &mc_subject_type,
                       .subject = subject,
                       .label = label,
                       .handle = seal_instruction};
}

emission *emission_of_scope(const scope *call) {
  const phase_event *event = call->event;
  return event && event->type == &mc_subject_type ? ((mc_subject *)event->subject)->emission : NULL;
}

machine emission_machine(const emission *self) {
  return (machine){self->tables, engine_mc_stream_toolkit(self->stream)};
}

const char *emission_current_symbol(const emission *self) {
  mc_name name = engine_mc_stream_symbol(self->stream);
  return name.size && self->layout == LAYOUT_PENDING ? result_text(name.data, name.size) : NULL;
}

static const char *opcode_of(const emission *self, const mc_code *code) {
  return engine_target_opcode_name(self->tables, code->opcode);
}

// The result is not needed: a failure marks the task, after which no more callbacks run.
static void fire(mc_subject *subject, phase_id phase) {
  if (!phase_active(phase))
    return;
  const mc_instruction *instruction = subject->instruction;
  phase_event event = emission_event(
      subject, phase, instruction ? opcode_of(subject->emission, &instruction->code) : NULL);
  phase_run(&event, NULL);
}

static void fire_half(mc_subject *subject, phase_id phase, const char *label, bool done) {
  phase_event event = emission_event(subject, phase, label);
  (done ? phase_after : phase_before)(&event);
}

emission_hooks emission_wanted(bool is_text) {
  bool relaxation = !is_text && phase_active(PHASE_MC_EMISSION_RELAXATION_ROUND);
  bool encoding =
      !is_text && (phase_active(PHASE_MC_ENCODE) || phase_active(PHASE_MC_EMISSION_POST_ENCODE));
  bool instructions = relaxation || phase_active(PHASE_MC_EMISSION_PRE_INSTRUCTION) ||
                      phase_active(PHASE_MC_EMISSION_POST_INSTRUCTION);
  bool stream = phase_group_active(GROUP_MC);
  return (emission_hooks){.stream = stream && !(is_text && job_text_is_assembled_later()),
                          .instructions = instructions,
                          .encoding = encoding,
                          .fixups =
                              instructions || encoding || phase_active(PHASE_MC_EMISSION_FIXUP),
                          .relaxation = relaxation};
}

emission *emission_begin(mc_stream *stream, const char *triple, bool is_text) {
  emission *self = g_new(emission, 1);
  *self = (emission){.stream = stream,
                     .tables = target_tables_for(triple),
                     .is_text = is_text,
                     .assembled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                        (GDestroyNotify)g_array_unref)};
  if (emission_may_grow())
    self->no_stack_use = stack_use_new(self->tables);
  fire(&(mc_subject){.emission = self}, PHASE_MC_EMISSION_UNIT_BEGIN);
  return self;
}

void emission_enter_stage(emission *self, emission_stage stage) {
  mc_subject subject = {.emission = self};
  switch (stage) {
  case EMISSION_FINISHING: fire_half(&subject, PHASE_MC_EMISSION_UNIT_END, NULL, false); break;
  case EMISSION_LAYOUT_BEGINS:
    self->layout = LAYOUT_RUNNING;
    fire_half(&subject, PHASE_MC_LAYOUT, NULL, false);
    fire(&subject, PHASE_MC_EMISSION_PRE_LAYOUT);
    break;
  case EMISSION_LAYOUT_ENDED:
    self->layout = LAYOUT_DONE;
    fire(&subject, PHASE_MC_EMISSION_POST_LAYOUT);
    fire_half(&subject, PHASE_MC_LAYOUT, NULL, true);
    break;
  case EMISSION_FINISHED:
    fire_half(&subject, PHASE_MC_EMISSION_UNIT_END, NULL, true);
    g_hash_table_unref(self->assembled);
    g_clear_pointer(&self->postponed, g_array_unref);
    g_free(self);
    break;
  }
}

void emission_change_section(emission *self, mc_name name, bool done) {
  if (!phase_active(PHASE_MC_EMISSION_SECTION_CHANGE))
    return;
  g_autofree char *label = g_strndup(name.data ?: "", name.size);
  fire_half(&(mc_subject){.emission = self}, PHASE_MC_EMISSION_SECTION_CHANGE, label, done);
}

bool emission_relax(emission *self, const mc_code *code, bool is_needed) {
  if (opcode_matches(self->tables, code->opcode, instructions_of(self->tables)->without_long_form))
    return is_needed;
  mc_instruction instruction = {.code = *code, .origin = self};
  mc_subject subject = {
      .emission = self, .instruction = &instruction, .takes_long_form = is_needed};
  fire(&subject, PHASE_MC_EMISSION_RELAXATION_ROUND);
  return subject.takes_long_form;
}

// Where LLVM's assembler relaxes no branch, the decision is made here.
static bool write_long_branch(emission *self, const mc_code *code) {
  const instruction_description *instructions = instructions_of(self->tables);
  if (self->is_text || !instructions->invert_branch ||
      !phase_active(PHASE_MC_EMISSION_RELAXATION_ROUND))
    return false;
  mc_code skip = *code, jump = {.operand_count = 1};
  const char *opposite = instructions->invert_branch(self->tables, &skip);
  if (!opposite || !emission_relax(self, code, false) ||
      target_find_opcode(self->tables, opposite, &skip.opcode) != OK ||
      target_find_opcode(self->tables, instructions->jump, &jump.opcode) != OK)
    return false;
  jump.operands[0] = code->operands[code->operand_count - 1];
  engine_mc_stream_emit(self->stream, &skip);
  engine_mc_stream_emit(self->stream, &jump);
  return self->has_grown = true;
}

static void write_code(emission *self, const mc_code *code, bool is_reported) {
  if (code->opcode == MC_LABEL || !write_long_branch(self, code))
    engine_mc_stream_emit(self->stream, is_reported ? NULL : code);
  if (code->opcode != MC_LABEL)
    protection_note_written(self, code);
}

static void report_unsafe_edit(emission *self, const char *harm) {
  if (self->protection.has_refused)
    return;
  self->protection.has_refused = true;
  mc_name symbol = engine_mc_stream_symbol(self->stream);
  g_autofree char *message =
      g_strdup_printf("the code inserted in '%.*s' %s", (int)symbol.size, symbol.data ?: "", harm);
  report_diagnostic(SEVERITY_ERROR, self->editor, 0, message, NULL, NULL);
}

// Writes a plugin's code at a place relative to an instruction, and frees it.
static void write_edit(emission *self, GArray **codes, const mc_code *neighbour, edit_place place) {
  if (!*codes)
    return;
  g_autofree char *harm = protection_guard(self, codes, neighbour, place);
  if (harm)
    report_unsafe_edit(self, harm);
  for (size_t i = 0; i < (*codes)->len; i++) {
    write_code(self, &g_array_index(*codes, mc_code, i), false);
    self->has_grown = true;
  }
  g_clear_pointer(codes, g_array_unref);
}

bool emission_holds_label(emission *self, mc_name name) {
  const char *const *anchors = instructions_of(self->tables)->anchors;
  if (!anchors || !name.size)
    return false;
  g_autofree char *text = g_strndup(name.data, name.size);
  return self->holds_anchor = name_matches(text, anchors);
}

void emission_label(emission *self, const mc_label *label) {
  protection_pass_label(&self->protection, label);
  // The code may have labels of its own.
  GArray *postponed =
      self->protection.region == REGION_ENTRY ? NULL : g_steal_pointer(&self->postponed);
  write_edit(self, &postponed, NULL, EDIT_AFTER);
}

void emission_instruction(emission *self, const mc_code *code) {
  mc_instruction instruction = {.code = *code, .origin = self};
  mc_subject subject = {
      .emission = self, .instruction = &instruction, .inserted = g_steal_pointer(&self->postponed)};
  bool is_entry_code = self->protection.region == REGION_ENTRY;
  self->protection.is_tied_to_label =
      !self->holds_anchor && protection_is_tied_to_label(self, code);
  fire(&subject, PHASE_MC_EMISSION_PRE_INSTRUCTION);
  if (subject.inserted && !is_entry_code && !protection_is_landing_pad(self, code))
    write_edit(self, &subject.inserted, code, EDIT_BEFORE);
  if (self->holds_anchor)
    engine_mc_stream_emit_anchor(self->stream);
  if (subject.replacement)
    write_edit(self, &subject.replacement, code, EDIT_INSTEAD);
  else
    write_code(self, code, true);
  protection_pass_instruction(self, code);
  self->holds_anchor = false;
  fire(&subject, PHASE_MC_EMISSION_POST_INSTRUCTION);
  if (is_entry_code)
    self->postponed = subject.inserted;
  else
    write_edit(self, &subject.inserted, code, EDIT_AFTER);
}

void emission_encode(emission *self, const mc_code *code, GByteArray *bytes, bool has_fixups) {
  mc_instruction instruction = {.code = *code, .origin = self};
  mc_subject subject = {
      .emission = self, .instruction = &instruction, .encoding = bytes, .has_fixups = has_fixups};
  size_t size = bytes->len;
  fire(&subject, PHASE_MC_ENCODE);
  fire(&subject, PHASE_MC_EMISSION_POST_ENCODE);
  self->has_grown |= bytes->len > size;
}

// Where the compiler sizes jump tables, an assembly file may have entries of one or two bytes. The
// assembler would silently truncate those that no longer fit.
static void check_jump_table(emission *self, const mc_fixup *fixup) {
  if (!self->has_grown || !instructions_of(self->tables)->has_fixed_ranges || !fixup->is_resolved ||
      (fixup->data_size != 1 && fixup->data_size != 2) ||
      fixup->value < INT64_C(1) << 8 * fixup->data_size)
    return;
  self->has_grown = false;
  report_error("with a plugin's code, a jump table's entry at %.*s+0x%" PRIx64 " no longer fits",
               (int)fixup->section.size, fixup->section.data, fixup->offset);
}

void emission_fixup(emission *self, const mc_fixup *fixup, bool done) {
  if (done)
    check_jump_table(self, fixup);
  if (!phase_active(PHASE_MC_EMISSION_FIXUP))
    return;

  mc_subject subject = {.emission = self,
                        .fixup = fixup,
                        .fixup_kind = fixup->kind
                                          ?: architecture_relocation_name(
                                                 architecture_of(self->tables), fixup->relocation)};
  fire_half(&subject, PHASE_MC_EMISSION_FIXUP, subject.fixup_kind, done);
}
