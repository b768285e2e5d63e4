#include "driver/back_ends.h"
#include "driver/wrap.h"

#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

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
OMIT_TARGET(AMDGPU) OMIT_TARGET(AVR) OMIT_TARGET(BPF) OMIT_TARGET(Hexagon) OMIT_TARGET(Lanai)
OMIT_TARGET(LoongArch) OMIT_TARGET(M68k) OMIT_TARGET(Mips) OMIT_TARGET(MSP430) OMIT_TARGET(NVPTX)
OMIT_TARGET(PowerPC) OMIT_TARGET(Sparc) OMIT_TARGET(SPIRV) OMIT_TARGET(SystemZ) OMIT_TARGET(VE)
OMIT_TARGET(XCore) OMIT_TARGET(Xtensa)
// clang-format on
}

// For the others, this is the costly step, which registers their passes.
NEVERC_WRAP(void, AArch64, "LLVMInitializeAArch64Target", void) {}
NEVERC_WRAP(void, ARM, "LLVMInitializeARMTarget", void) {}
NEVERC_WRAP(void, RISCV, "LLVMInitializeRISCVTarget", void) {}
NEVERC_WRAP(void, WebAssembly, "LLVMInitializeWebAssemblyTarget", void) {}
NEVERC_WRAP(void, X86, "LLVMInitializeX86Target", void) {}

namespace {
struct BackEnd {
  StringLiteral Name;
  void (*Steps[5])();
  std::once_flag Once;
};
} // namespace

// clang-format off
#define BACK_END(NAME)                                                                             \
  {#NAME, {real##NAME, LLVMInitialize##NAME##TargetMC, LLVMInitialize##NAME##AsmPrinter,           \
           LLVMInitialize##NAME##AsmParser, LLVMInitialize##NAME##Disassembler}, {}}
// clang-format on
static BackEnd BackEnds[] = {BACK_END(AArch64), BACK_END(ARM), BACK_END(RISCV),
                             BACK_END(WebAssembly), BACK_END(X86)};

NEVERC_WRAP(const Target *, LookUpTarget,
            "_ZN4llvm14TargetRegistry12lookupTargetERKNS_6TripleERNSt7__cxx1112basic_stringIcSt11"
            "char_traitsIcESaIcEEE",
            const Triple &Machine, std::string &Error) {
  const Target *Found = realLookUpTarget(Machine, Error);
  for (BackEnd &Each : BackEnds)
    if (Found && Each.Name == Found->getBackendName())
      std::call_once(Each.Once, [&] {
        for (auto *Step : Each.Steps)
          Step();
      });
  return Found;
}

void neverc::registerBackEnds() {
  InitializeAllTargetInfos();
}
