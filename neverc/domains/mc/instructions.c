// The slots that build, encode, decode and print instructions.
#include "domains/mc/check.h"
#include "domains/mc/emission.h"
#include "domains/target/names.h"
#include "host/results.h"
#include "host/scope.h"
#include "slots/mc.h"

#include <string.h>

static const char *take_string(char *text) {
  const char *copy = text ? result_string(text) : NULL;
  g_free(text);
  return copy;
}

// Any 64 bits will do, signed or not.
static NevercStatus read_number(NevercInteger number, int64_t *value) {
  *value = number.Count ? (int64_t)number.Words[0] : 0;
  bool fits = number.Count > 0;
  for (size_t i = 1; i < number.Count; i++)
    fits &= number.Words[i] == number.Words[1] &&
            (number.Words[i] == 0 || (number.Words[i] == UINT64_MAX && *value < 0));
  return fits ? OK : bad_argument("operands", "numbers of at most 64 bits", "a larger one");
}

static NevercStatus read_operand(const machine *current, NevercVariant given, mc_operand *operand) {
  switch (given.Kind) {
  case NEVERC_VARIANT_NONE: *operand = (mc_operand){.kind = MC_REGISTER}; return OK;
  case NEVERC_VARIANT_TEXT: {
    unsigned number = 0;
    TRY(target_find_register(current->tables, result_text(given.Text.Data, given.Text.Size),
                             &number));
    *operand = (mc_operand){.kind = MC_REGISTER, .value = number};
    return OK;
  }
  case NEVERC_VARIANT_INTEGER:
    operand->kind = MC_IMMEDIATE;
    return read_number(given.Integer, &operand->value);
  case NEVERC_VARIANT_HANDLE: {
    NevercMCExpression handle = {given.Handle.Object, given.Handle.Seal};
    TRY(check_mc_expression(handle, "operands"));
    TRY(machine_for_expressions(&(machine){}));
    *operand = (mc_operand){.kind = MC_EXPRESSION, .expression = unseal_mc_expression(handle)};
    return OK;
  }
  default:
    return bad_argument("operands", "registers, integers and expressions", "another kind of value");
  }
}

NevercStatus mc_build(scope_ref, const char *opcode, variant_list operands,
                      mc_instruction_ref *instruction) {
  machine current;
  mc_instruction built = {.code.operand_count = operands.count};
  TRY(machine_current(&current));
  TRY(target_find_opcode(current.tables, opcode, &built.code.opcode));
  if (operands.count > MC_MAX_OPERANDS)
    return bad_argument("operands", "no more than an instruction has", "%zu", operands.count);
  for (size_t i = 0; i < operands.count; i++)
    TRY(read_operand(&current, operands.items[i], &built.code.operands[i]));
  TRY(mc_check_code(&built.code));
  *instruction = machine_keep(&built);
  return OK;
}

NevercStatus mc_assemble(scope_ref, const char *text, mc_instruction_list *instructions) {
  machine current;
  g_autoptr(GArray) codes = g_array_new(false, false, sizeof(mc_code));
  TRY(machine_current(&current));
  TRY(machine_assemble(&current, text, strlen(text), codes));
  for (size_t i = 0; i < codes->len; i++) {
    mc_instruction each = {.code = g_array_index(codes, mc_code, i)};
    if (each.code.opcode == MC_LABEL)
      return bad_argument("text", "instructions only", "a label; insert such text as it is");
    list_add(instructions, machine_keep(&each));
  }
  return OK;
}

static NevercStatus decode_all(NevercBytes data, mc_instruction_list *instructions) {
  machine current;
  TRY(machine_current(&current));
  for (size_t at = 0; at < data.Size;) {
    mc_instruction each = {};
    each.length = engine_mc_toolkit_decode(current.toolkit, data.Data + at,
                                           MIN(data.Size - at, sizeof each.bytes), &each.code);
    if (!each.length)
      return bad_argument("data", "machine code", "bytes at offset %zu that are none", at);
    memcpy(each.bytes, data.Data + at, each.length);
    at += each.length;
    list_add(instructions, machine_keep(&each));
  }
  return OK;
}

NevercStatus mc_disassemble(scope_ref, NevercBytes data, mc_instruction_list *instructions) {
  g_autoptr(GByteArray) bytes = g_byte_array_append(g_byte_array_new(), data.Data, data.Size);
  mc_subject subject = {.encoding = bytes};
  phase_event event = emission_event(&subject, PHASE_MC_DECODE, NULL);
  event.skip_callers = !scope_allows_reentry();
  if (phase_before(&event)) {
    TRY(decode_all(data, instructions));
    subject.decoded = instructions->items;
    subject.decoded_count = instructions->count;
    if (phase_after(&event))
      return OK;
  }
  return fail(NEVERC_STATUS_CANCELLED, "a plugin failed");
}

// Unlike machine_of, this makes no toolkit.
static NevercStatus tables_of(const mc_instruction *instruction, const target_tables **tables) {
  const emission *stream = emission_of_scope(current_scope);
  *tables = stream ? stream->tables : instruction->maker.tables;
  return *tables ? OK : target_current(tables);
}

NevercStatus mc_get_opcode(mc_instruction_ref instruction, NevercName *opcode) {
  const target_tables *tables = NULL;
  TRY(tables_of(instruction, &tables));
  *opcode = engine_target_opcode_name(tables, instruction->code.opcode);
  return OK;
}

static NevercVariant operand_value(const target_tables *tables, mc_operand operand) {
  if (operand.kind == MC_IMMEDIATE)
    return (NevercVariant){.Kind = NEVERC_VARIANT_INTEGER, .Integer = result_signed(operand.value)};
  if (operand.kind == MC_EXPRESSION)
    return (NevercVariant){.Kind = NEVERC_VARIANT_HANDLE,
                           .Handle = NEVERC_ANY(seal_mc_expression(operand.expression))};
  if (!operand.value)
    return (NevercVariant){};
  const char *name = engine_target_register_name(tables, operand.value);
  return (NevercVariant){.Kind = NEVERC_VARIANT_TEXT, .Text = {name, strlen(name)}};
}

NevercStatus mc_get_operands(mc_instruction_ref instruction, variant_list *operands) {
  const target_tables *tables = NULL;
  TRY(tables_of(instruction, &tables));
  for (unsigned i = 0; i < count_operands(tables, &instruction->code); i++)
    list_add(operands, operand_value(tables, instruction->code.operands[i]));
  return OK;
}

NevercStatus mc_get_flags(mc_instruction_ref instruction, name_list *flags) {
  const target_tables *tables = NULL;
  TRY(tables_of(instruction, &tables));
  for (unsigned bit = 0; bit < 64; bit++) {
    const char *flag = engine_target_opcode_flag_name(bit);
    if (flag && code_has_flag(tables, &instruction->code, flag))
      list_add(flags, flag);
  }
  return OK;
}

NevercStatus mc_encode(mc_instruction_ref instruction, NevercBytes *data) {
  machine current;
  TRY(machine_of(instruction, &current));
  g_autoptr(GByteArray) bytes =
      g_byte_array_append(g_byte_array_new(), instruction->bytes, instruction->length);
  unsigned fixups = 0;
  g_autofree char *error =
      bytes->len ? NULL
                 : engine_mc_toolkit_encode(current.toolkit, &instruction->code, bytes, &fixups);
  *data = (NevercBytes){result_copy(bytes->data, bytes->len), bytes->len};
  return error ? fail(NEVERC_STATUS_FAILED, "%s", error) : OK;
}

NevercStatus mc_print(mc_instruction_ref instruction, const char **text) {
  machine current;
  TRY(machine_of(instruction, &current));
  char *printed = engine_mc_toolkit_print(current.toolkit, &instruction->code);
  *text = take_string(g_strstrip(g_strdelimit(printed, "\t", ' ')));
  return OK;
}

NevercStatus mc_get_expression_symbol(mc_expression_ref expression, const char **symbol) {
  machine current;
  TRY(machine_for_expressions(&current));
  *symbol = take_string(engine_mc_toolkit_first_symbol(current.toolkit, expression));
  return OK;
}

NevercStatus mc_print_expression(mc_expression_ref expression, const char **text) {
  machine current;
  TRY(machine_for_expressions(&current));
  *text = take_string(engine_mc_toolkit_print_expression(current.toolkit, expression));
  return OK;
}

void mc_instruction_locate(mc_instruction_ref instruction, source_place *place) {
  const emission *origin = instruction->origin;
  if (origin && !engine_mc_stream_locate(origin->stream, instruction->code.source, place))
    place->symbol = emission_current_symbol(origin);
}
