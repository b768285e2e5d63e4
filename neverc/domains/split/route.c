#include "domains/split/route.h"

#include "domains/ir/linking.h"
#include "domains/ir/pipelines.h"
#include "domains/ir/values.h"
#include "domains/mir/parts.h"
#include "domains/split/assembly.h"
#include "engine/ir_edits.h"
#include "engine/ir_pipeline.h"
#include "host/phases.h"
#include "host/task.h"
#include "job/options.h"

#include <llvm-c/Core.h>
#include <string.h>

// Landmarks in LLVM's pipeline, in its order.
static const char SYMBOLS_SIMPLIFIED[] = "GlobalOptPass";
static const char PROFILE_COUNTERS_ADDED[] = "AlwaysInlinerPass";
static const char BEFORE_OPTIMIZER_EARLY[] = "RecomputeGlobalsAAPass";
static const char BEFORE_OPTIMIZER_LAST[] = "AllocTokenPass";

// The beginnings of options' names.
static const char *const WHOLE_UNIT_OPTIONS[] = {
    // They change the pipeline, or state that all threads share.
    "-mllvm", "-mlimit-float-precision", "-disable-llvm-passes", "-fthinlto-index", "-flto",
    "-ffat-lto-objects", "-fembed-bitcode", "-mlink-builtin-bitcode-postopt",
    // They report on the work, or write a second file.
    "-R", "-opt-record-file", "-ftime-report", "-ftime-trace", "-fdebug-pass-manager",
    "-mdebug-pass", "-print-stats", "-stats-file", "-fverify-debuginfo-preserve",
    "-stack-usage-file", "-split-dwarf",
    // Their tables are of the whole unit, or cannot be merged.
    "-debug-info-macro", "-femulated-tls", "-fpseudo-probe-for-profiling", "-fbasic-block-",
    "--crel", "-compress-debug-sections", NULL};

// A profile lets the inliner take callees of any size.
static const char *const PROFILE_USE_OPTIONS[] = {
    "-fprofile-instrument-use", "-fprofile-sample-use", "-fmemory-profile-use", NULL};

static const char *const LATE_INSTRUMENTATION_OPTIONS[] = {"-fsanitize", "-fmemory-profile",
                                                           "-fexperimental-sanitize", NULL};

// A copy is optimised again wherever it is inlined, so it need only come near enough to its final
// size for the inliner to judge it.
static const char *const PASSES_FOR_COPIES[] = {"PromotePass", "SROAPass", "InstCombinePass",
                                                "SimplifyCFGPass", "EarlyCSEPass"};

bool split_runs_on_copies(const char *pass, size_t length) {
  for (size_t i = 0; i < G_N_ELEMENTS(PASSES_FOR_COPIES); i++)
    if (strlen(PASSES_FOR_COPIES[i]) == length && memcmp(PASSES_FOR_COPIES[i], pass, length) == 0)
      return true;
  return false;
}

static bool has_option(const GArray *options, const char *const *prefixes) {
  for (size_t i = 0; i < options->len; i++)
    for (const char *const *prefix = prefixes; *prefix; prefix++)
      if (g_str_has_prefix(option_at(options, i)->name, *prefix))
        return true;
  return false;
}

bool split_allows_parts(const GArray *options) {
  return !has_option(options, WHOLE_UNIT_OPTIONS);
}

bool split_has_machine_passes(void) {
  return phase_group_active(GROUP_MIR);
}

// Instrumented parts may turn out not to merge, and a plugin must not see a function twice.
bool split_allows_back_end(const GArray *options) {
  return !backend_needs_whole_module() &&
         !(split_has_machine_passes() && has_option(options, LATE_INSTRUMENTATION_OPTIONS));
}

static bool plugins_follow_inliner(void) {
  return ir_pass_events_wanted() || ir_inlining_wanted() || phase_active(PHASE_IR_PASS_PEEPHOLE) ||
         phase_active(PHASE_IR_PASS_LATE_LOOP) || phase_active(PHASE_IR_PASS_LOOP_END) ||
         phase_active(PHASE_IR_PASS_SCALAR_LATE) || phase_active(PHASE_IR_PASS_CGSCC_LATE);
}

static bool plugins_follow_vectorizer(void) {
  return phase_active(PHASE_IR_PASS_OPTIMIZER_EARLY) ||
         phase_active(PHASE_IR_PASS_VECTORIZER_START) || phase_active(PHASE_IR_PASS_VECTORIZER_END);
}

// Any callback can reach the module, so the parts are joined before the next one is due.
split_stage split_optimizer_stage(const GArray *options) {
  const char *profile = options_value(options, "-fprofile-instrument=");
  if (has_option(options, PROFILE_USE_OPTIONS) || g_strcmp0(profile, "csllvm") == 0 ||
      (current_task && plugins_follow_inliner()))
    return (split_stage){};
  split_stage stage = {.after_pass = profile ? PROFILE_COUNTERS_ADDED : SYMBOLS_SIMPLIFIED};
  if (plugins_follow_vectorizer())
    stage.last_pass = BEFORE_OPTIMIZER_EARLY;
  else if (ir_compile_wanted() || split_has_machine_passes() || backend_needs_whole_module() ||
           has_option(options, LATE_INSTRUMENTATION_OPTIONS))
    stage.last_pass = BEFORE_OPTIMIZER_LAST;
  return stage;
}

// Another part would take a static `puts` for the library's, or call it in place of printf.
static bool may_be_library_function(LLVMValueRef symbol) {
  return LLVMIsAFunction(symbol) && !ir_is_local(symbol);
}

// Under -fno-semantic-interposition such a function is reached through a label of the assembler's.
static bool binds_through_label(LLVMValueRef symbol) {
  return !ir_is_local(symbol) && LLVMGetVisibility(symbol) == LLVMDefaultVisibility &&
         engine_ir_is_dso_local(symbol);
}

static bool has_labels_for_symbols(LLVMModuleRef module) {
  if (!ir_module_flag(module, "PIC Level") || ir_module_flag(module, "PIE Level"))
    return false;
  g_autoptr(GPtrArray) symbols = ir_defined_symbols(module);
  for (size_t i = 0; i < symbols->len; i++)
    if (binds_through_label(symbols->pdata[i]))
      return true;
  return false;
}

bool split_suits_module(LLVMModuleRef module, size_t least_size) {
  size_t size = 0;
  ir_each_function (function, module)
    ir_each_block (block, function)
      ir_each_instruction (instruction, block) {
        g_autofree char *assembly = assembly_of(instruction);
        if (assembly && !assembly_stands_alone(assembly))
          return false;
        size++;
      }
  // Assembly may show too late that it does not come apart, and machine passes get no second try.
  g_autofree char *module_assembly = assembly_of_module(module);
  return size >= least_size && !(*module_assembly && split_has_machine_passes()) &&
         assembly_can_go_in_a_part(module) && !LLVMGetFirstGlobalIFunc(module) &&
         !has_labels_for_symbols(module) &&
         engine_split_all_library_names(module, may_be_library_function);
}
