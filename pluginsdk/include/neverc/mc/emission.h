// What the frames of the mc phases hold, and their edits.
//
// Where a slot takes code, each item is an instruction or assembly text. Labels in a text are
// private to it, and directives are not allowed. Code that a plugin puts in is encoded like any
// other, but fires no `pre_instruction` or `post_instruction`.
#ifndef NEVERC_MC_EMISSION_H
#define NEVERC_MC_EMISSION_H

#include "neverc/mc/core.h"

/// A field that the assembler fills in after layout, or leaves to the linker.
typedef struct NevercMCFixup {
  /// LLVM's name, such as "FK_Data_4", or that of a relocation that was asked for directly.
  NevercName Kind;
  const char *Section;
  uint64_t Offset;
  NevercMCExpression Expression;
  /// What the field gets, if it is resolved.
  int64_t Value;
  bool IsPcRelative;
  /// Whether it needs no relocation. Before it is applied, the target may still decide otherwise.
  bool IsResolved;
} NevercMCFixup;

/// A section of the object being assembled.
typedef struct NevercEmittedSection {
  const char *Name;
  /// It is 0 before layout.
  uint64_t Size;
  uint64_t Alignment;
  bool IsCode;
} NevercEmittedSection;
NEVERC_LIST(NevercEmittedSectionList, NevercEmittedSection);

/// A label of the object being assembled.
typedef struct NevercEmittedSymbol {
  const char *Name;
  const char *Section;
  uint64_t Offset;
} NevercEmittedSymbol;
NEVERC_LIST(NevercEmittedSymbolList, NevercEmittedSymbol);

/// The emission events and their edits.
NEVERC_TABLE(NevercMCEmissionAPI, MC_EMISSION, mc.EMISSION, 1) {
  NevercTableHeader Header;

  /// Whether the stream makes assembly text, in which case nothing is encoded or laid out.
  NEVERC_PROPERTY(emits_text)
  NevercStatus (*EmitsText)(NevercFrame frame, bool *text);
  /// The section that the stream is in.
  NEVERC_PROPERTY(current_section)
  NevercStatus (*GetCurrentSection)(NevercFrame frame, NEVERC_OPTIONAL const char **name);
  /// The last label that was not a temporary one: in compiled code, the function. There is none
  /// once layout has begun.
  NEVERC_PROPERTY(current_symbol)
  NevercStatus (*GetCurrentSymbol)(NevercFrame frame, NEVERC_OPTIONAL const char **name);

  /// The instruction that the phase is about.
  NEVERC_PROPERTY(mc_instruction)
  NevercStatus (*GetInstruction)(NevercFrame frame, NevercMCInstruction *instruction);
  /// Whether code can go here. It cannot after a prefix, or inside a sequence that the linker
  /// rewrites as a whole.
  NEVERC_PROPERTY(can_insert)
  NevercStatus (*CanInsert)(NevercFrame frame, bool *can);
  /// Puts code before the instruction at `pre_instruction`, and after it at `post_instruction`.
  NEVERC_METHOD(insert_code)
  NEVERC_EDITS
  NevercStatus (*Insert)(NevercFrame frame, NEVERC_SPREAD NevercVariantList code);
  /// Puts code in the instruction's place, at `pre_instruction`. Only one editor can.
  NEVERC_METHOD(replace_instruction)
  NEVERC_EDITS
  NevercStatus (*Replace)(NevercFrame frame, NEVERC_SPREAD NevercVariantList code);
  /// Replaces the instruction with nothing.
  NEVERC_METHOD(drop_instruction)
  NEVERC_EDITS
  NevercStatus (*Drop)(NevercFrame frame);

  /// The instruction's bytes so far, which start as LLVM's. At `mc.decode`, the bytes to decode.
  NEVERC_PROPERTY(encoding)
  NevercStatus (*GetEncoding)(NevercFrame frame, NevercBytes *data);
  /// Changes the bytes, at `mc.encode` or `post_encode`. They keep their length if the instruction
  /// has fields to fill in. On AArch64 they are whole words.
  NEVERC_METHOD(set_encoding)
  NEVERC_EDITS
  NevercStatus (*SetEncoding)(NevercFrame frame, NevercBytes data);
  /// What `mc.decode` has found.
  NEVERC_PROPERTY(decoded_instructions)
  NevercStatus (*GetDecoded)(NevercFrame frame, NevercMCInstructionList *instructions);

  /// Whether the instruction is to take its long form, at `relaxation_round`.
  NEVERC_PROPERTY(takes_long_form)
  NevercStatus (*TakesLongForm)(NevercFrame frame, bool *is_long);
  /// Makes the instruction take its long form.
  NEVERC_METHOD(force_long_form)
  NEVERC_EDITS
  NevercStatus (*ForceLongForm)(NevercFrame frame);

  /// The fixup that is being applied.
  NEVERC_PROPERTY(fixup)
  NevercStatus (*GetFixup)(NevercFrame frame, NevercMCFixup *fixup);
  /// The object's sections, at the layout phases.
  NEVERC_PROPERTY(emitted_sections)
  NevercStatus (*GetSections)(NevercFrame frame, NevercEmittedSectionList *sections);
  /// The object's labels, apart from temporary ones, once it is laid out.
  NEVERC_PROPERTY(emitted_symbols)
  NevercStatus (*GetSymbols)(NevercFrame frame, NevercEmittedSymbolList *symbols);
};

#endif
