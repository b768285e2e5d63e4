#include "engine/process.h"
#include "driver/back_ends.h"
#include "driver/wrap.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/SMTAPI.h"
#include "llvm/Support/Signals.h"

using namespace llvm;

// Loading Z3, which one option of the static analyser uses, would slow down every start.
NEVERC_WRAP(SMTSolverRef, CreateZ3Solver, "_ZN4llvm14CreateZ3SolverEv") {
  reportFatalUsageError("neverc is built without Z3");
}
// A dump function that the linker must keep refers to this.
extern "C" void Z3_model_to_string() {}

// Near 8 MiB of stack Clang would carry on in a new thread, which knows nothing of the running job.
// Jobs get a larger stack instead.
NEVERC_WRAP(bool, IsStackNearlyExhausted, "_ZN5clang22isStackNearlyExhaustedEv") {
  return false;
}

void engine_initialize(void (*Handler)(const char *)) {
  neverc::registerBackEnds();
  setBugReportMsg("");
  EnablePrettyStackTrace();
  install_fatal_error_handler([](void *Data, const char *Reason,
                                 bool) { reinterpret_cast<decltype(Handler)>(Data)(Reason); },
                              reinterpret_cast<void *>(Handler));
}

bool engine_set_llvm_options(const char *const *Options, size_t Count) {
  SmallVector<const char *> Arguments{"neverc (LLVM option parsing)"};
  Arguments.append(Options, Options + Count);
  cl::ResetAllOptionOccurrences();
  return cl::ParseCommandLineOptions(static_cast<int>(Arguments.size()), Arguments.data(), "",
                                     &errs());
}

bool engine_flush_output() {
  outs().flush();
  return !outs().has_error();
}

void engine_remove_temporary_files() {
  sys::RunInterruptHandlers();
}

void engine_print_crash_context() {
  sys::RunSignalHandlers();
  sys::PrintStackTrace(errs());
}
