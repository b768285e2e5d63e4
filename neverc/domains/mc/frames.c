// The slots of the emission frames.
#include "domains/mc/emission.h"
#include "host/results.h"
#include "host/usage.h"
#include "slots/mc.h"

#include <string.h>

static NevercStatus lacks(const scope *frame, const char *what) {
  return fail(NEVERC_STATUS_INVALID_STATE, "%s has no %s", phase_infos[frame->event->phase].name,
              what);
}

static NevercStatus subject_of(const scope *frame, mc_subject **subject) {
  return frame_subject(frame, &mc_subject_type, subject);
}

static NevercStatus stream_of(const scope *frame, emission **stream) {
  mc_subject *subject = NULL;
  TRY(subject_of(frame, &subject));
  *stream = subject->emission;
  return *stream ? OK : lacks(frame, "stream");
}

static const char *result_name(mc_name name) {
  return result_text(name.data ?: "", name.size);
}

NevercStatus mc_emission_emits_text(scope_ref frame, bool *text) {
  emission *stream = NULL;
  TRY(stream_of(frame, &stream));
  *text = stream->is_text;
  return OK;
}

NevercStatus mc_emission_get_current_section(scope_ref frame, const char **name) {
  emission *stream = NULL;
  TRY(stream_of(frame, &stream));
  mc_name section = engine_mc_stream_section(stream->stream);
  *name = section.size && stream->layout == LAYOUT_PENDING ? result_name(section) : NULL;
  return OK;
}

NevercStatus mc_emission_get_current_symbol(scope_ref frame, const char **name) {
  emission *stream = NULL;
  TRY(stream_of(frame, &stream));
  *name = emission_current_symbol(stream);
  return OK;
}

NevercStatus mc_emission_get_instruction(scope_ref frame, mc_instruction_ref *instruction) {
  mc_subject *subject = NULL;
  TRY(subject_of(frame, &subject));
  *instruction = subject->instruction;
  return *instruction ? OK : lacks(frame, "instruction");
}

// Instrumentation repeats a few texts many times, and a parser is slow to start.
NevercStatus emission_assemble(emission *stream, NevercText given, GArray *codes) {
  if (stream->assembled_for != engine_mc_stream_processor(stream->stream))
    g_hash_table_remove_all(stream->assembled);
  stream->assembled_for = engine_mc_stream_processor(stream->stream);
  if (given.Size && memchr(given.Data, 0, given.Size))
    return bad_argument("code", "assembly text", "a NUL character");
  g_autofree char *text = g_strndup(given.Data ?: "", given.Size);
  const GArray *known = g_hash_table_lookup(stream->assembled, text);
  if (known) {
    g_array_append_vals(codes, known->data, known->len);
    return OK;
  }
  g_autoptr(GArray) made = g_array_new(false, false, sizeof(mc_code));
  machine current = emission_machine(stream);
  TRY(machine_assemble(&current, text, given.Size, made));
  g_array_append_vals(codes, made->data, made->len);
  for (size_t i = 0; i < made->len; i++)
    if (g_array_index(made, mc_code, i).opcode == MC_LABEL)
      return OK;
  g_hash_table_insert(stream->assembled, g_steal_pointer(&text), g_steal_pointer(&made));
  return OK;
}

static NevercStatus add_instruction(const emission *stream, NevercHandle given, GArray *codes) {
  NevercMCInstruction handle = {given.Object, given.Seal};
  TRY(check_mc_instruction(handle, "code"));
  const mc_instruction *instruction = unseal_mc_instruction(handle);
  const mc_code *code = &instruction->code;
  if (instruction->length && instructions_of(stream->tables)->decodes_distances &&
      code->operand_count &&
      engine_target_describe_operand(stream->tables, code->opcode, 0).kind == TARGET_OPERAND_LABEL)
    return bad_argument("code", "a branch to a label", "a decoded one");
  g_array_append_val(codes, *code);
  return OK;
}

// Appends all of the code, or none of it.
static NevercStatus add_code(emission *stream, variant_list code, GArray **destination) {
  g_autoptr(GArray) codes = g_array_new(false, false, sizeof(mc_code));
  stream->editor = current_scope->plugin;
  for (const NevercVariant *item = code.items; item < code.items + code.count; item++) {
    if (item->Kind != NEVERC_VARIANT_TEXT && item->Kind != NEVERC_VARIANT_HANDLE)
      return bad_argument("code", "instructions or assembly text", "another kind of value");
    TRY(item->Kind == NEVERC_VARIANT_TEXT ? emission_assemble(stream, item->Text, codes)
                                          : add_instruction(stream, item->Handle, codes));
  }
  *destination = *destination ? g_array_append_vals(*destination, codes->data, codes->len)
                              : g_steal_pointer(&codes);
  return OK;
}

static NevercStatus insertion_point(const scope *frame, mc_subject **subject) {
  TRY(require_phase(PHASES_WITH_INSERT_CODE));
  return subject_of(frame, subject);
}

NevercStatus mc_emission_can_insert(scope_ref frame, bool *can) {
  mc_subject *subject = NULL;
  TRY(insertion_point(frame, &subject));
  *can = !protection_obstacle(subject->emission);
  return OK;
}

static NevercStatus require_room(const emission *stream) {
  const char *obstacle = protection_obstacle(stream);
  return obstacle ? fail(NEVERC_STATUS_INVALID_STATE, "code cannot go %s; ask can_insert first",
                         obstacle)
                  : OK;
}

NevercStatus mc_emission_insert(scope_ref frame, variant_list code) {
  mc_subject *subject = NULL;
  TRY(insertion_point(frame, &subject));
  TRY(require_room(subject->emission));
  return add_code(subject->emission, code, &subject->inserted);
}

NevercStatus mc_emission_replace(scope_ref frame, variant_list code) {
  mc_subject *subject = NULL;
  TRY(require_phase(PHASES_WITH_REPLACE_INSTRUCTION));
  TRY(subject_of(frame, &subject));
  if (subject->replacement)
    return fail(NEVERC_STATUS_CONFLICT, "the instruction has been replaced or dropped already");
  g_autoptr(GArray) codes = NULL;
  TRY(add_code(subject->emission, code, &codes));
  if (!protection_allows_replacement(subject->emission, &subject->instruction->code, codes))
    return fail(NEVERC_STATUS_INVALID_STATE,
                "the instruction must keep its place: it is a landing pad of indirect branches, or "
                "part of a sequence that is patched, decoded or counted at run time");
  // A prefix then applies to the one instruction that takes this one's place.
  if (codes->len != 1)
    TRY(require_room(subject->emission));
  subject->replacement = g_steal_pointer(&codes);
  return OK;
}

NevercStatus mc_emission_drop(scope_ref frame) {
  return mc_emission_replace(frame, (variant_list){});
}

NevercStatus mc_emission_get_encoding(scope_ref frame, NevercBytes *data) {
  mc_subject *subject = NULL;
  TRY(subject_of(frame, &subject));
  const GByteArray *bytes = subject->encoding;
  if (!bytes)
    return lacks(frame, "encoding");
  *data = (NevercBytes){result_copy(bytes->data, bytes->len), bytes->len};
  return OK;
}

NevercStatus mc_emission_set_encoding(scope_ref frame, NevercBytes data) {
  mc_subject *subject = NULL;
  TRY(require_phase(PHASES_WITH_SET_ENCODING));
  TRY(subject_of(frame, &subject));
  GByteArray *bytes = subject->encoding;
  if (subject->has_fixups && data.Size != bytes->len)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                "the instruction has fields to fill in, so it must stay %u bytes long", bytes->len);
  if (!data.Size && bytes->len)
    return bad_argument("data", "an instruction's bytes", "none; drop it at pre_instruction");
  if (data.Size % instructions_of(subject->emission->tables)->size_unit)
    return bad_argument("data", "whole words", "%zu bytes", data.Size);
  usage_compare_edit(bytes->data, bytes->len, data.Data, data.Size);
  g_byte_array_append(g_byte_array_set_size(bytes, 0), data.Data, data.Size);
  return OK;
}

static bool run_encoder(const subscription *self, phase_event *event) {
  scope call;
  if (!scope_open(&call, self, event))
    return false;
  auto encode = (typeof(((NevercEncoderDescriptor){}).Encode))self->callback;
  mc_instruction *instruction = ((mc_subject *)event->subject)->instruction;
  NevercBytes data = {};
  NevercStatus status =
      encode(self->user_data, seal_scope(&call), seal_mc_instruction(instruction), &data);
  status = status ?: check_array(data.Data, data.Size, "data");
  return scope_close(&call,
                     status == OK && data.Data ? mc_emission_set_encoding(&call, data) : status);
}

NevercStatus mc_provider_register_encoder(scope_ref, const NevercEncoderDescriptor *encoder) {
  if (!encoder->Opcodes.Count)
    return bad_argument("opcodes", "at least one opcode", "none");
  return subscribe(PHASE_MC_ENCODE,
                   (subscription){.role = ROLE_PROVIDER,
                                  .run = run_encoder,
                                  .callback = (void (*)(void))encoder->Encode,
                                  .user_data = encoder->UserData},
                   encoder->Opcodes);
}

NevercStatus mc_emission_get_decoded(scope_ref frame, mc_instruction_list *instructions) {
  mc_subject *subject = NULL;
  TRY(require_phase(PHASES_WITH_DECODED_INSTRUCTIONS));
  TRY(subject_of(frame, &subject));
  for (size_t i = 0; i < subject->decoded_count; i++)
    list_add(instructions, subject->decoded[i]);
  return OK;
}

static NevercStatus decision_of(const scope *frame, mc_subject **subject) {
  TRY(require_phase(PHASES_WITH_TAKES_LONG_FORM));
  return subject_of(frame, subject);
}

NevercStatus mc_emission_takes_long_form(scope_ref frame, bool *is_long) {
  mc_subject *subject = NULL;
  TRY(decision_of(frame, &subject));
  *is_long = subject->takes_long_form;
  return OK;
}

NevercStatus mc_emission_force_long_form(scope_ref frame) {
  mc_subject *subject = NULL;
  TRY(decision_of(frame, &subject));
  subject->takes_long_form = true;
  return OK;
}

NevercStatus mc_emission_get_fixup(scope_ref frame, NevercMCFixup *fixup) {
  mc_subject *subject = NULL;
  TRY(require_phase(PHASES_WITH_FIXUP));
  TRY(subject_of(frame, &subject));
  const mc_fixup *found = subject->fixup;
  *fixup = (NevercMCFixup){.Kind = subject->fixup_kind,
                           .Section = result_name(found->section),
                           .Offset = found->offset,
                           .Expression = seal_mc_expression(found->expression),
                           .Value = found->is_resolved ? found->value : 0,
                           .IsPcRelative = found->is_pc_relative,
                           .IsResolved = found->is_resolved};
  return OK;
}

NevercStatus mc_emission_get_sections(scope_ref frame, emitted_section_list *sections) {
  emission *stream = NULL;
  TRY(stream_of(frame, &stream));
  if (stream->layout == LAYOUT_PENDING)
    return lacks(frame, "finished sections");
  g_autoptr(GArray) found = g_array_new(false, false, sizeof(mc_section));
  engine_mc_stream_list_sections(stream->stream, stream->layout == LAYOUT_DONE, found);
  for (size_t i = 0; i < found->len; i++) {
    mc_section each = g_array_index(found, mc_section, i);
    list_add(sections, (NevercEmittedSection){result_name(each.name), each.size, each.alignment,
                                              each.is_code});
  }
  return OK;
}

NevercStatus mc_emission_get_symbols(scope_ref frame, emitted_symbol_list *symbols) {
  emission *stream = NULL;
  TRY(stream_of(frame, &stream));
  if (stream->layout != LAYOUT_DONE)
    return fail(NEVERC_STATUS_INVALID_STATE, "symbols have no offsets until the layout is done");
  g_autoptr(GArray) found = g_array_new(false, false, sizeof(mc_symbol));
  engine_mc_stream_list_symbols(stream->stream, found);
  for (size_t i = 0; i < found->len; i++) {
    mc_symbol each = g_array_index(found, mc_symbol, i);
    list_add(symbols,
             (NevercEmittedSymbol){result_name(each.name), result_name(each.section), each.offset});
  }
  return OK;
}
