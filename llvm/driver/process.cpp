#include "engine/process.h"
#include "driver/wrap.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/SMTAPI.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

// LLD initialises every target that LLVM was built with. These empty definitions keep the ones that
// neverc does not support out of the program.
#define OMIT_TARGET(NAME)                                                                          \
  void LLVMInitialize##NAME##TargetInfo() {}                                                       \
  void LLVMInitialize##NAME##Target() {}                                                           \
  void LLVMInitialize##NAME##TargetMC() {}                                                         \
  void LLVMInitialize##NAME##AsmPrinter() {}                                                       \
  void LLVMInitialize##NAME##AsmParser() {}
extern "C" {
// clang-format off
OMIT_TARGET(AMDGPU) OMIT_TARGET(ARM) OMIT_TARGET(AVR) OMIT_TARGET(BPF) OMIT_TARGET(Hexagon)
OMIT_TARGET(Lanai) OMIT_TARGET(LoongArch) OMIT_TARGET(M68k) OMIT_TARGET(Mips) OMIT_TARGET(MSP430)
OMIT_TARGET(NVPTX) OMIT_TARGET(PowerPC) OMIT_TARGET(RISCV) OMIT_TARGET(Sparc) OMIT_TARGET(SPIRV)
OMIT_TARGET(SystemZ) OMIT_TARGET(VE) OMIT_TARGET(WebAssembly) OMIT_TARGET(XCore) OMIT_TARGET(Xtensa)
// clang-format on
}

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
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  LLVMInitializeAArch64Disassembler();
  LLVMInitializeX86Disassembler();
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
