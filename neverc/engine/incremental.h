// Reusing what the optimiser and the back end have made before. `engine_` functions are adapters;
// the others are the C side, which the adapters call.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>
#include <llvm-c/blake3.h>
#include <stdbool.h>

G_BEGIN_DECLS

// All that a compile does once the front end has made its module.
typedef struct unit_work {
  LLVMModuleRef module;
  // Whether bitcode or IR text is part of the product.
  bool product_has_ir;
} unit_work;

bool incremental_wanted(void);
// Returns the product, which the caller owns.
GBytes *incremental_produce(unit_work *work);

GBytes *engine_incremental_run(unit_work *work);
// Covers all of the module that can affect the product.
void engine_incremental_hash(const unit_work *work, llvm_blake3_hasher *hasher);
// Whether an -mllvm option has LLVM time or count its passes.
bool engine_incremental_llvm_measures(void);

// What this thread is doing, which a reused product would not do again.
typedef enum side_effect {
  EFFECT_NONE,
  EFFECT_DIAGNOSTIC,
  EFFECT_OUTPUT,
  EFFECT_STREAM,
  EFFECT_FRONT_END,
} side_effect;
// From now on the thread's effects go to `recorder`, which may be NULL. Returns the one before.
struct effects *effects_record(struct effects *recorder);
void effects_note(side_effect effect);
// The assembler is about to look for the file.
void effects_note_read(const char *path);
// It is safe in a signal handler.
void effects_note_write(int descriptor);

// The MD5, in hexadecimal, that stands for a source file's until the object is finished, or NULL if
// the given one must be used. Call it only if the object will hold the checksums as plain bytes.
const char *checksums_mask(const char *path, const char *checksum);

G_END_DECLS
