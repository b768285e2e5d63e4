// The seam that cuts Clang's pipeline into stretches. A part goes through Clang's own function, so
// it gets the unit's passes and target, and all but its stretch is left out.
#include "ir/hooks.h"
#include "split/split.h"

#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace {

/// A module pass manager holds one flat list of passes.
struct Pipeline : ModulePassManager {
  size_t endOf(size_t From, const char *LastPass) const {
    for (size_t I = From; LastPass && I < Passes.size(); I++)
      if (Passes[I]->name() == LastPass)
        return I + 1;
    if (LastPass)
      reportFatalInternalError(Twine("the pipeline has no ") + LastPass);
    return Passes.size();
  }

  /// The passes go back to their owner, which destroys them before the analyses.
  void runRange(size_t From, size_t To, Module &M, ModuleAnalysisManager &Analyses) {
    Pipeline Stretch;
    std::move(Passes.begin() + From, Passes.begin() + To, std::back_inserter(Stretch.Passes));
    Stretch.run(M, Analyses);
    llvm::move(Stretch.Passes, Passes.begin() + From);
  }
};

struct Unit : split_unit {
  decltype(clang::emitBackendOutput) *Emit;
  clang::CompilerInstance &Compiler;
  StringRef Layout;
  IntrusiveRefCntPtr<vfs::FileSystem> Files;
  raw_pwrite_stream &Output;
  Pipeline Passes = Pipeline();
  size_t NextPass = 0;
  ModuleAnalysisManager *Analyses = nullptr;
};

struct Part {
  const Module *M;
  const split_stage &Stage;
};

struct Listener final : DiagnosticHandler {
  Listener(split_unit &Whole, const split_stage &Stage) : Whole(Whole), Stage(Stage) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Remark)
      return true;
    Heard = &Info;
    if (Stage.call_back)
      Stage.call_back([](void *Self) { static_cast<Listener *>(Self)->passOn(); }, this);
    SpoilsResult |= !Stage.call_back || Info.getSeverity() == DS_Error;
    return true;
  }

  void passOn() const {
    unwrap(Whole.module)->getContext().diagnose(*Heard);
    Whole.has_error |= Heard->getSeverity() == DS_Error;
  }

  split_unit &Whole;
  const split_stage &Stage;
  const DiagnosticInfo *Heard = nullptr;
  bool SpoilsResult = false;
};

void spareCopies(PassBuilder &Builder) {
  Builder.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback(
      [](StringRef Pass, const Any &Code) {
        const Function *F = neverc::functionOf(Code);
        return !F || !F->hasAvailableExternallyLinkage() ||
               split_runs_on_copies(Pass.data(), Pass.size());
      });
}

thread_local Unit *CurrentUnit;
thread_local const Part *PendingPart;

Unit &of(split_unit *Base) {
  return *static_cast<Unit *>(Base);
}

Unit *unitOf(const Module &M) {
  return CurrentUnit && unwrap(CurrentUnit->module) == &M ? CurrentUnit : nullptr;
}

} // namespace

void neverc::emitSplittable(decltype(clang::emitBackendOutput) *Real,
                            clang::CompilerInstance &Compiler, clang::CodeGenOptions &Options,
                            StringRef Layout, Module *M, clang::BackendAction Action,
                            IntrusiveRefCntPtr<vfs::FileSystem> Files,
                            std::unique_ptr<raw_pwrite_stream> Output,
                            clang::BackendConsumer *Consumer) {
  const Triple &Target = M->getTargetTriple();
  std::optional<Unit> Self;
  if (Action == clang::Backend_EmitObj && &Options == &Compiler.getCodeGenOpts() &&
      Options.OptimizationLevel > 0 && Target.isOSBinFormatELF() && Target.isLittleEndian() &&
      split_wanted())
    Self.emplace(Unit{{wrap(M), nullptr, false, false}, Real, Compiler, Layout, Files, *Output});
  const SaveAndRestore Running(CurrentUnit, Self ? &*Self : nullptr);
  Real(Compiler, Options, Layout, M, Action, std::move(Files), std::move(Output), Consumer);
}

bool neverc::awaitsOptimizerAsPart(const Module &M) {
  return PendingPart && PendingPart->M == &M;
}

bool neverc::splitOptimizer(ModulePassManager &Passes, Module &M, ModuleAnalysisManager &Analyses) {
  if (awaitsOptimizerAsPart(M)) {
    const split_stage &Stage = std::exchange(PendingPart, nullptr)->Stage;
    Pipeline All{std::move(Passes)};
    if (Stage.after_pass) {
      const size_t From = All.endOf(0, Stage.after_pass);
      All.runRange(From, All.endOf(From, Stage.last_pass), M, Analyses);
    }
    Passes = std::move(All);
    return true;
  }
  Unit *Self = unitOf(M);
  if (!Self || Self->Analyses)
    return false;
  Self->Analyses = &Analyses;
  Self->Passes = {std::move(Passes)};
  split_optimize(Self);
  Passes = std::move(Self->Passes);
  return true;
}

bool neverc::splitBackEnd(Module &M) {
  Unit *Self = unitOf(M);
  if (Self)
    split_generate_code(Self);
  if (!Self || !Self->object)
    return false;
  g_autoptr(GBytes) Object = Self->object;
  Self->Output.write(static_cast<const char *>(g_bytes_get_data(Object, nullptr)),
                     g_bytes_get_size(Object));
  return true;
}

void engine_split_run_passes(split_unit *Base, const char *LastPass) {
  Unit &Self = of(Base);
  const size_t From = std::exchange(Self.NextPass, Self.Passes.endOf(Self.NextPass, LastPass));
  Self.Passes.runRange(From, Self.NextPass, *unwrap(Self.module), *Self.Analyses);
}

void engine_split_skip_passes(split_unit *Base, const char *LastPass) {
  Unit &Self = of(Base);
  Self.NextPass = Self.Passes.endOf(Self.NextPass, LastPass);
  Self.Analyses->clear();
}

void engine_split_run_pipeline(split_unit *Base, const char *Text) {
  ModulePassManager Passes;
  cantFail(PassBuilder().parsePassPipeline(Passes, Text));
  Passes.run(*unwrap(Base->module), *of(Base).Analyses);
}

GBytes *engine_split_compile_part(split_unit *Base, const split_stage *Stage, GBytes *Bitcode) {
  const Unit &Self = of(Base);
  clang::CodeGenOptions Options = Self.Compiler.getCodeGenOpts();
  Options.PassBuilderCallbacks = {spareCopies};
  Options.DisableFree = false;
  Options.DisableLLVMPasses = !Stage->after_pass;

  LLVMContext Context;
  LLVMContext &Whole = unwrap(Self.module)->getContext();
  Context.setDiscardValueNames(Whole.shouldDiscardValueNames());
  Context.setDefaultTargetCPU(Whole.getDefaultTargetCPU());
  Context.setDefaultTargetFeatures(Whole.getDefaultTargetFeatures());
  auto *Diagnostics = new Listener(*Base, *Stage);
  Context.setDiagnosticHandler(std::unique_ptr<Listener>(Diagnostics));

  const std::unique_ptr<Module> M = neverc::readPart(Bitcode, Context);
  const Part Pending{M.get(), *Stage};
  const SaveAndRestore Running(PendingPart, &Pending);
  SmallString<0> Object;
  Self.Emit(Self.Compiler, Options, Self.Layout, M.get(),
            Stage->last_pass ? clang::Backend_EmitNothing : clang::Backend_EmitObj, Self.Files,
            std::make_unique<raw_svector_ostream>(Object), nullptr);
  if (Diagnostics->SpoilsResult)
    return nullptr;
  return Stage->last_pass ? engine_split_bitcode(wrap(M.get()))
                          : g_bytes_new(Object.data(), Object.size());
}

// The header of BackendConsumer is not installed.
std::optional<clang::FullSourceLoc>
sourceLocationOf(const clang::BackendConsumer *, const Function &) asm(
    "_ZNK5clang15BackendConsumer25getFunctionSourceLocationERKN4llvm8FunctionE");

split_place engine_split_place(const void *Source, LLVMValueRef F) {
  const auto Place =
      sourceLocationOf(static_cast<const clang::BackendConsumer *>(Source), *unwrap<Function>(F));
  if (!Place || Place->isInvalid())
    return {};
  return {Place->getExpansionLoc().getRawEncoding(), Place->getPresumedLoc().getLine()};
}
