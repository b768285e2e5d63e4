#include "driver/target_help.h"

#include "clang/Basic/DiagnosticFrontend.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/ARMTargetParser.h"
#include "llvm/TargetParser/RISCVISAInfo.h"

using namespace llvm;

static StringMap<StringRef> describe(ArrayRef<SubtargetFeatureKV> Features) {
  StringMap<StringRef> Descriptions;
  for (const SubtargetFeatureKV &Feature : Features)
    Descriptions.insert({Feature.Key, Feature.Desc});
  return Descriptions;
}

// The driver lets this question through for three architectures, and the next for two.
static void printSupportedExtensions(const MCSubtargetInfo &Subtarget) {
  StringMap<StringRef> Descriptions = describe(Subtarget.getAllProcessorFeatures());
  if (Subtarget.getTargetTriple().isRISCV())
    RISCVISAInfo::printSupportedExtensions(Descriptions);
  else if (Subtarget.getTargetTriple().isAArch64())
    AArch64::PrintSupportedExtensions();
  else
    ARM::PrintSupportedExtensions(Descriptions);
}

static void printEnabledExtensions(const MCSubtargetInfo &Subtarget) {
  StringMap<StringRef> Descriptions = describe(Subtarget.getEnabledProcessorFeatures());
  std::set<StringRef> Enabled(Descriptions.keys().begin(), Descriptions.keys().end());
  if (Subtarget.getTargetTriple().isRISCV())
    RISCVISAInfo::printEnabledExtensions(Subtarget.getTargetTriple().isArch64Bit(), Enabled,
                                         Descriptions);
  else
    AArch64::printEnabledExtensions(Enabled);
}

bool neverc::describeTarget(clang::CompilerInstance &Compiler) {
  const clang::TargetOptions &Options = Compiler.getTargetOpts();
  const Triple TheTriple(Options.Triple);
  std::string Error;
  const Target *TheTarget = TargetRegistry::lookupTarget(TheTriple, Error);
  if (!TheTarget) {
    Compiler.getDiagnostics().Report(clang::diag::err_fe_unable_to_create_target) << Error;
    return false;
  }
  // A subtarget lists the processors when it is asked for the feature "cpuhelp".
  const clang::FrontendOptions &Questions = Compiler.getFrontendOpts();
  const std::unique_ptr<MCSubtargetInfo> Subtarget(TheTarget->createMCSubtargetInfo(
      TheTriple, Options.CPU,
      Questions.PrintSupportedCPUs ? "+cpuhelp" : join(Options.FeaturesAsWritten, ",")));
  if (Questions.PrintSupportedExtensions)
    printSupportedExtensions(*Subtarget);
  if (Questions.PrintEnabledExtensions)
    printEnabledExtensions(*Subtarget);
  return true;
}
