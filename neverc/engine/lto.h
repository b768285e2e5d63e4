// Link-time optimisation. `engine_` functions are adapters; the others are the C side, which the
// adapters call.
#pragma once

#include <glib.h>
#include <llvm-c/Types.h>

G_BEGIN_DECLS

typedef struct lto_symbol {
  const char *name;
  bool is_defined, is_weak, is_function, is_prevailing, is_exported, is_preemptible;
  // Plugins can change these two, and LLVM is given the new values.
  bool is_kept, is_opaque;
} lto_symbol;

typedef struct lto_source {
  const char *path, *source_file;
  bool is_thin;
  lto_symbol *symbols;
  size_t symbol_count;
} lto_source;

typedef struct lto_settings {
  const char *cpu;
  unsigned level;
  bool emits_objects;
} lto_settings;

// The link as a whole. The strings that these are given last only for the call.

// Whether plugins take part. If not, only lto_check_mark and lto_generate are to be called.
bool lto_wanted(void);
void lto_begin(const lto_settings *settings);
void lto_resolve(const lto_source *source);
// Calls `run` unless the link has failed already. Returns whether the plugins' part succeeded.
bool lto_generate(void (*run)(void *data), void *data);
bool lto_allows_importing(void);
// Whether ThinLTO may rely on a variable being only read, or only written, in the whole program.
bool lto_knows_all_accesses(void);

// What the plugins add to the key of each cached module, or null if the cache must not be used.
const char *lto_cache_key(void);
// Whether that key still covers all that the plugins have depended on.
bool lto_cache_key_holds(void);
void lto_note_cached(const char *path);

// The module that this thread is working on.

typedef enum lto_stage {
  LTO_STAGE_PRE_OPT,
  LTO_STAGE_POST_INTERNALIZE,
  LTO_STAGE_POST_IMPORT,
  LTO_STAGE_POST_OPT,
} lto_stage;

// ThinLTO begins a module as soon as it is loaded; full LTO at its first stage.
void lto_begin_thin_module(unsigned number, LLVMModuleRef module, const lto_settings *settings);
// These return whether LLVM is to go on with the module.
bool lto_reach_stage(lto_stage stage, LLVMModuleRef module);
bool lto_reach_back_end(unsigned number, LLVMModuleRef module);
// Ends the module, and returns what the linker is to have in place of `made`: null after a failure.
GBytes *lto_finish_module(GBytes *made);
// Ends a module that has made nothing. Harmless if there is none.
void lto_end_module(void);

bool lto_in_module(void);
// Whether the PassBuilder that is being set up is for the current module's optimisation pipeline,
// and so needs the IR hooks. It is true once for each module.
bool lto_claim_pipeline(void);

// ThinLTO's internalisation looks every definition up in a summary, which lacks those that plugins
// have added. The first call marks those as exported, so that it skips them. The second gives them
// their own linkage back.
typedef struct lto_saved_linkages lto_saved_linkages;
lto_saved_linkages *engine_lto_preserve_additions(LLVMModuleRef module);
void engine_lto_restore_linkages(lto_saved_linkages *saved_linkages);

// A mark is a reference to an undefined symbol, so that no linker takes the bitcode while it is
// there.
#define LTO_MARK_PREFIX "neverc.link_needs_plugin."
void lto_check_mark(const char *symbol, const char *path);
void engine_lto_add_mark(LLVMModuleRef module, const char *symbol);
void engine_lto_remove_mark(LLVMModuleRef module, const char *symbol);

G_END_DECLS
