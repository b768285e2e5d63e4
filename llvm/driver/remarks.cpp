// Optimisation remarks for plugins, whether or not the user has asked to see them.
#include "driver/diagnostic_events.h"
#include "driver/strings.h"
#include "driver/wrap.h"
#include "engine/diagnostic_events.h"

#include "clang/Basic/CodeGenOptions.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

static void announce(const DiagnosticInfoOptimizationBase &Info) {
  const std::string Pass(Info.getPassName()), Name(Info.getRemarkName());
  if (!remarks_are_wanted(Pass.c_str()))
    return;
  const std::string Message = Info.getMsg(), Function(Info.getFunction().getName());
  const DiagnosticLocation Where = Info.getLocation();
  const std::string File(Where.isValid() ? Where.getRelativePath() : "");
  SmallVector<StringRef> Parts;
  for (const DiagnosticInfoOptimizationBase::Argument &Each : Info.getArgs())
    Parts.append({Each.Key, Each.Val});
  g_auto(GStrv) Arguments = neverc::copyStrings(Parts);
  const char *Unsuccessful = Info.isMissed() ? "missed" : "analysis";
  remark Remark{Info.isPassed() ? "passed" : Unsuccessful,
                Pass.c_str(),
                Name.c_str(),
                Message.c_str(),
                {},
                Arguments};
  Remark.place.symbol = Function.c_str();
  if (Where.isValid() && Where.getLine()) {
    Remark.place.file = File.c_str();
    Remark.place.line = Where.getLine();
    Remark.place.column = Where.getColumn();
  }
  remark_announce(&Remark);
}

namespace {
/// Turns on the remarks that plugins want, and passes on only those that the user wants.
class RemarkListener final : public DiagnosticHandler {
public:
  explicit RemarkListener(std::unique_ptr<DiagnosticHandler> Inner) : Inner(std::move(Inner)) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
    if (!Remark || Info.getSeverity() != DS_Remark)
      return Inner->handleDiagnostics(Info);
    announce(*Remark);
    const SaveAndRestore AsTheUserSays(Listening, false);
    return !Remark->isEnabled() || Inner->handleDiagnostics(Info);
  }

  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return wants(Pass) || Inner->isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return wants(Pass) || Inner->isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return wants(Pass) || Inner->isPassedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override { return Listening || Inner->isAnyRemarkEnabled(); }

private:
  bool wants(StringRef Pass) const { return Listening && remarks_are_wanted(Pass.str().c_str()); }

  std::unique_ptr<DiagnosticHandler> Inner;
  bool Listening = true;
};
} // namespace

NEVERC_WRAP(void, SetDiagnosticHandler,
            "_ZN4llvm11LLVMContext20setDiagnosticHandlerEOSt10unique_ptrINS_"
            "17DiagnosticHandlerESt14default_deleteIS2_EEb",
            LLVMContext *Context, std::unique_ptr<DiagnosticHandler> &&Handler,
            bool RespectFilters) {
  // LLVM has no RTTI, so a listener that is set a second time is known by this mark.
  static char Mark;
  if (Handler && Handler->DiagnosticContext != &Mark && remarks_are_wanted(nullptr)) {
    Handler = std::make_unique<RemarkListener>(std::move(Handler));
    Handler->DiagnosticContext = &Mark;
  }
  realSetDiagnosticHandler(Context, std::move(Handler), RespectFilters);
}

// Line tracking does not change machine code. It would show in IR output, so that gets none.
void neverc::locateRemarks(clang::CodeGenOptions &Options, bool WritesMachineCode) {
  if (WritesMachineCode && !Options.FatLTO && remarks_are_wanted(nullptr) &&
      Options.getEmbedBitcode() == clang::CodeGenOptions::Embed_Off &&
      Options.getDebugInfo() == codegenoptions::NoDebugInfo)
    Options.setDebugInfo(codegenoptions::LocTrackingOnly);
}
