#include "driver/target_help.h"

#include "clang/Basic/DiagnosticFrontend.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/AArch64TargetParser.h"

using namespace llvm;

bool neverc::describeTarget(clang::CompilerInstance &Compiler) {
  const clang::TargetOptions &Options = Compiler.getTargetOpts();
  const Triple TheTriple(Options.Triple);
  std::string Error;
  const Target *TheTarget = TargetRegistry::lookupTarget(TheTriple, Error);
  if (!TheTarget) {
    Compiler.getDiagnostics().Report(clang::diag::err_fe_unable_to_create_target) << Error;
    return false;
  }
  // A subtarget lists the processors when it is asked for the feature "cpuhelp". The driver lets
  // the other two questions through for AArch64 alone.
  const clang::FrontendOptions &Questions = Compiler.getFrontendOpts();
  const std::unique_ptr<MCSubtargetInfo> Subtarget(TheTarget->createMCSubtargetInfo(
      TheTriple, Options.CPU,
      Questions.PrintSupportedCPUs ? "+cpuhelp" : join(Options.FeaturesAsWritten, ",")));
  if (Questions.PrintSupportedExtensions)
    AArch64::PrintSupportedExtensions();
  if (Questions.PrintEnabledExtensions) {
    std::set<StringRef> Enabled;
    for (const SubtargetFeatureKV &Feature : Subtarget->getEnabledProcessorFeatures())
      Enabled.insert(Feature.Key);
    AArch64::printEnabledExtensions(Enabled);
  }
  return true;
}
