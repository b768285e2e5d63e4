#include "domains/split/line_program.h"

#include <string.h>

enum { OP_EXTENDED = 0, OP_COPY = 1, OP_ADVANCE_LINE = 3, OP_FIXED_ADVANCE_PC = 9 };
enum { EXTENDED_END_SEQUENCE = 1 };

// The end of the header's fixed fields.
typedef struct opcode_layout {
  int8_t line_base;
  uint8_t line_range, opcode_base;
  // For each standard opcode, from 1.
  uint8_t operand_counts[];
} opcode_layout;

typedef struct rewriter {
  const uint8_t *start, *at;
  const opcode_layout *layout;
  GByteArray *out;
  // The new offset of each byte that is copied.
  uint32_t *moves;
  // The line register of the old program, and of the new one.
  uint32_t old_line, new_line;
  line_mapping *map;
  const void *data;
} rewriter;

static int64_t read_number(rewriter *self, bool is_signed) {
  uint64_t value = 0;
  unsigned shift = 0;
  do {
    value |= shift < 64 ? (uint64_t)(*self->at & 0x7f) << shift : 0;
    shift += 7;
  } while (*self->at++ & 0x80);
  bool is_negative = is_signed && shift < 64 && (self->at[-1] & 0x40);
  return (int64_t)(is_negative ? value | ~UINT64_C(0) << shift : value);
}

static void put_byte(rewriter *self, uint8_t byte) {
  g_byte_array_append(self->out, &byte, 1);
}

static void put_advance(rewriter *self, int64_t lines) {
  put_byte(self, OP_ADVANCE_LINE);
  for (; lines < -0x40 || lines >= 0x40; lines >>= 7)
    put_byte(self, (lines & 0x7f) | 0x80);
  put_byte(self, lines & 0x7f);
}

static void copy_since(rewriter *self, const uint8_t *from) {
  for (const uint8_t *each = from; each < self->at; each++)
    self->moves[each - self->start] = self->out->len + (each - from);
  g_byte_array_append(self->out, from, self->at - from);
}

// A special opcode makes a row, and moves the address and the line a little.
static bool put_row(rewriter *self, unsigned address_step) {
  const opcode_layout *layout = self->layout;
  uint32_t line = self->old_line;
  if (!self->map(self->data, &line))
    return false;
  int64_t rest = (int64_t)line - self->new_line - layout->line_base;
  int64_t opcode = layout->opcode_base + (int64_t)address_step * layout->line_range;
  if (rest >= 0 && rest < layout->line_range && opcode + rest <= UINT8_MAX)
    opcode += rest;
  else
    put_advance(self, rest);
  put_byte(self, opcode);
  self->new_line = line;
  return true;
}

static void skip_operands(rewriter *self, uint8_t opcode) {
  if (opcode == OP_EXTENDED) {
    int64_t size = read_number(self, false);
    if (*self->at == EXTENDED_END_SEQUENCE)
      self->old_line = self->new_line = 1;
    self->at += size;
  } else if (opcode == OP_FIXED_ADVANCE_PC) {
    self->at += sizeof(uint16_t);
  } else {
    for (unsigned i = 0; i < self->layout->operand_counts[opcode - 1]; i++)
      read_number(self, false);
  }
}

static bool rewrite_instruction(rewriter *self) {
  const opcode_layout *layout = self->layout;
  const uint8_t *from = self->at++;
  if (*from >= layout->opcode_base) {
    unsigned steps = *from - layout->opcode_base;
    self->old_line += layout->line_base + steps % layout->line_range;
    return put_row(self, steps / layout->line_range);
  }
  if (*from == OP_COPY)
    return put_row(self, 0);
  if (*from == OP_ADVANCE_LINE) {
    self->old_line += read_number(self, true);
  } else {
    skip_operands(self, *from);
    copy_since(self, from);
  }
  return true;
}

// Returns the offset of the table's length, whose low 32 bits are all that matter here.
static size_t copy_header(rewriter *self, const object_section *section) {
  bool is_wide = model_word_at(section, 0) == UINT32_MAX;
  size_t length_at = is_wide ? sizeof(uint32_t) : 0;
  size_t offset_size = is_wide ? sizeof(uint64_t) : sizeof(uint32_t);
  uint16_t version = model_word_at(section, length_at + offset_size);
  // DWARF 5 gives two sizes before the header's length, and DWARF 4 added a third field after it.
  size_t header_length_at = length_at + offset_size + sizeof version + (version >= 5 ? 2 : 0);
  const uint8_t *fields = self->start + header_length_at + offset_size;
  self->layout = (const opcode_layout *)(fields + (version >= 4 ? 3 : 2));
  self->at = fields + model_word_at(section, header_length_at);
  copy_since(self, self->start);
  return length_at;
}

bool line_program_renumber(object_section *section, line_mapping *map, const void *data) {
  size_t size = section->header.sh_size;
  g_autoptr(GByteArray) out = g_byte_array_sized_new(size);
  uint32_t *moves = model_allocate(section->file, (size + 1) * sizeof *moves);
  rewriter self = {section->data, .out = out, .moves = moves, .old_line = 1,
                   .new_line = 1, .map = map, .data = data};
  size_t length_at = copy_header(&self, section);
  while (self.at < self.start + size)
    if (!rewrite_instruction(&self))
      return false;
  moves[size] = out->len;
  // Where the linker relaxes code, it may be left to fill the length in.
  uint32_t length = model_word_at(section, length_at);
  length += length ? out->len - size : 0;
  memcpy(out->data + length_at, &length, sizeof length);
  EACH_LIVE (object_relocation, relocation, section->relocations)
    relocation->offset = moves[relocation->offset];
  EACH_LIVE (object_symbol, symbol, section->symbols)
    symbol->entry.st_value = moves[symbol->entry.st_value];
  section->header.sh_size = out->len;
  model_copy_contents(section, out->data);
  return true;
}
