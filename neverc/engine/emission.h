// The stream through which instructions become an object or assembly text.
#pragma once

#include "engine/diagnostic.h"
#include "engine/mc.h"

G_BEGIN_DECLS

typedef struct mc_stream mc_stream;

// Text that LLVM owns. It does not end in NUL.
typedef struct mc_name {
  const char *data;
  size_t size;
} mc_name;

typedef struct mc_fixup {
  // LLVM's name for it, or null where it stands for the ELF relocation `relocation`.
  const char *kind;
  unsigned relocation;
  mc_name section;
  uint64_t offset;
  const mc_expression *expression;
  int64_t value;
  // The size of a fixup of plain data, otherwise 0.
  unsigned data_size;
  bool is_pc_relative, is_resolved;
} mc_fixup;

typedef struct mc_section {
  mc_name name;
  uint64_t size, alignment;
  bool is_code;
} mc_section;

typedef struct mc_symbol {
  mc_name name, section;
  uint64_t offset;
} mc_symbol;

typedef struct mc_label {
  mc_name name;
  // Whether it is a function's symbol, and whether it comes from assembly text.
  bool is_function, is_parsed;
} mc_label;

// Writes an instruction or a label without reporting it. Null stands for the instruction being
// reported.
void engine_mc_stream_emit(mc_stream *stream, const mc_code *code);
void engine_mc_stream_emit_anchor(mc_stream *stream);
// The stream's own toolkit, set to the processor of the instruction being reported.
mc_toolkit *engine_mc_stream_toolkit(mc_stream *stream);
// Something that differs whenever that processor does.
const void *engine_mc_stream_processor(const mc_stream *stream);

mc_name engine_mc_stream_section(const mc_stream *stream);
// The last label that is not a temporary one.
mc_name engine_mc_stream_symbol(const mc_stream *stream);
// Sets the file, line and column of a place in an assembly file. The file's name is LLVM's.
bool engine_mc_stream_locate(const mc_stream *stream, const char *source, source_place *place);
// For an object only. They append mc_section and, after layout, mc_symbol.
void engine_mc_stream_list_sections(const mc_stream *stream, bool with_sizes, GArray *sections);
void engine_mc_stream_list_symbols(const mc_stream *stream, GArray *symbols);

// Provided by the MC domain.

typedef struct emission emission;

typedef struct emission_hooks {
  bool stream, instructions, encoding, fixups, relaxation;
} emission_hooks;

typedef enum emission_stage {
  EMISSION_FINISHING,
  EMISSION_LAYOUT_BEGINS,
  EMISSION_LAYOUT_ENDED,
  // The last call. It frees the emission.
  EMISSION_FINISHED,
} emission_stage;

// Whether a plugin may make code longer than the compiler expects.
bool emission_may_grow(void);
// How many times as long, where the compiler has to leave room for it.
enum { EMISSION_GROWTH_FACTOR = 4 };
emission_hooks emission_wanted(bool is_text);
emission *emission_begin(mc_stream *stream, const char *triple, bool is_text);
void emission_enter_stage(emission *self, emission_stage stage);
void emission_change_section(emission *self, mc_name name, bool done);
// Whether a label of the compiler's stands for the address of the next instruction. It is then held
// back until engine_mc_stream_emit_anchor.
bool emission_holds_label(emission *self, mc_name name);
// After the label is written, if instructions are reported. It may write instructions.
void emission_label(emission *self, const mc_label *label);
// It must pass the instruction on with engine_mc_stream_emit, unless a plugin drops it.
void emission_instruction(emission *self, const mc_code *code);
// It may change the bytes.
void emission_encode(emission *self, const mc_code *code, GByteArray *bytes, bool has_fixups);
void emission_fixup(emission *self, const mc_fixup *fixup, bool done);
// Returns whether the instruction takes its long form.
bool emission_relax(emission *self, const mc_code *code, bool is_needed);

G_END_DECLS
