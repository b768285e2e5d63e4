// Fires the phases of a stream.
#include "domains/mc/emission.h"

#include "domains/mc/reach.h"
#include "domains/object/names.h"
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

// A failure has marked the task, and the rest of the stream passes through with no callbacks.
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
  bool stream = phase_any_active("neverc.mc.");
  return (emission_hooks){.stream = stream && !(is_text && reach_text_is_assembled_here()),
                          .instructions = instructions,
                          .encoding = encoding,
                          .fixups =
                              instructions || encoding || phase_active(PHASE_MC_EMISSION_FIXUP),
                          .relaxation = relaxation};
}

emission *emission_begin(mc_stream *stream, const char *triple, bool is_text) {
  emission *self = g_new(emission, 1);
  *self = (emission){.stream = stream,
                     .tables = engine_target_tables_for(triple),
                     .is_text = is_text,
                     .assembled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                        (GDestroyNotify)g_array_unref)};
  fire(&(mc_subject){.emission = self}, PHASE_MC_EMISSION_UNIT_BEGIN);
  return self;
}

void emission_reach(emission *self, emission_stage stage) {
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

static bool loads_tls_argument(const emission *self, const mc_code *code) {
  for (unsigned i = 0; i < code->operand_count; i++) {
    if (code->operands[i].kind != MC_EXPRESSION)
      continue;
    g_autofree char *text = engine_mc_toolkit_print_expression(
        engine_mc_stream_toolkit(self->stream), code->operands[i].expression);
    if (strstr(text, "@TLSGD") || strstr(text, "@TLSLD"))
      return true;
  }
  return false;
}

const char *emission_glue(const emission *self) {
  const char *name = opcode_of(self, &self->previous);
  if (g_str_has_suffix(name, "_PREFIX") || g_str_has_prefix(name, "MOVPRFX"))
    return "between a prefix and its instruction";
  if (g_str_equal(name, "TLSDESCCALL") ||
      (g_str_has_prefix(name, "LEA") && loads_tls_argument(self, &self->previous)))
    return "inside a thread-local access, which the linker rewrites as a whole";
  return NULL;
}

bool emission_relax(emission *self, const mc_code *code, bool is_needed) {
  mc_instruction instruction = {.code = *code, .origin = self};
  mc_subject subject = {
      .emission = self, .instruction = &instruction, .takes_long_form = is_needed};
  fire(&subject, PHASE_MC_EMISSION_RELAXATION_ROUND);
  return subject.takes_long_form;
}

// For a conditional branch of AArch64: the opposite one, which skips the instruction after it.
static bool invert_branch(const emission *self, mc_code *code) {
  static const char *const PAIRS[] = {"CBZW", "CBNZW", "CBZX", "CBNZX",
                                      "TBZW", "TBNZW", "TBZX", "TBNZX"};
  enum { CONDITION_ALWAYS = 14, WORDS_TO_SKIP = 2 };
  const char *name = opcode_of(self, code);
  bool inverted = g_str_equal(name, "Bcc") && code->operands[0].value < CONDITION_ALWAYS;
  if (inverted)
    code->operands[0].value ^= 1;
  for (size_t i = 0; i < G_N_ELEMENTS(PAIRS); i++)
    if (g_str_equal(name, PAIRS[i]))
      inverted = target_find_opcode(self->tables, PAIRS[i ^ 1], &code->opcode) == OK;
  if (!inverted || code->operands[code->operand_count - 1].kind != MC_EXPRESSION)
    return false;
  code->operands[code->operand_count - 1] =
      (mc_operand){.kind = MC_IMMEDIATE, .value = WORDS_TO_SKIP};
  return true;
}

// LLVM's assembler relaxes nothing on AArch64, so the decision is made here.
static bool write_long_branch(emission *self, const mc_code *code) {
  if (self->is_text || engine_target_is_x86(self->tables) ||
      !phase_active(PHASE_MC_EMISSION_RELAXATION_ROUND))
    return false;
  mc_code skip = *code, jump = {.operand_count = 1};
  if (!invert_branch(self, &skip) || !emission_relax(self, code, false) ||
      target_find_opcode(self->tables, "B", &jump.opcode) != OK)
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
    self->previous = *code;
}

static void write_edit(emission *self, GArray **codes) {
  for (size_t i = 0; *codes && i < (*codes)->len; i++) {
    write_code(self, &g_array_index(*codes, mc_code, i), false);
    self->has_grown = true;
  }
  g_clear_pointer(codes, g_array_unref);
}

void emission_instruction(emission *self, const mc_code *code) {
  mc_instruction instruction = {.code = *code, .origin = self};
  mc_subject subject = {.emission = self, .instruction = &instruction};
  fire(&subject, PHASE_MC_EMISSION_PRE_INSTRUCTION);
  write_edit(self, &subject.inserted);
  if (subject.replacement)
    write_edit(self, &subject.replacement);
  else
    write_code(self, code, true);
  fire(&subject, PHASE_MC_EMISSION_POST_INSTRUCTION);
  write_edit(self, &subject.inserted);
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

// An AArch64 assembly file may have jump tables of bytes, whose entries the assembler would cut
// short without a word.
static void check_jump_table(emission *self, const mc_fixup *fixup) {
  if (!self->has_grown || engine_target_is_x86(self->tables) || !fixup->is_resolved ||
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
  GElf_Half elf_machine = engine_target_is_x86(self->tables) ? EM_X86_64 : EM_AARCH64;
  mc_subject subject = {
      .emission = self,
      .fixup = fixup,
      .fixup_kind = fixup->kind ?: object_name_of_relocation(elf_machine, fixup->relocation)};
  fire_half(&subject, PHASE_MC_EMISSION_FIXUP, subject.fixup_kind, done);
}
