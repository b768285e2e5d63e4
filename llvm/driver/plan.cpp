#include "engine/plan.h"
#include "driver/diagnostic_events.h"
#include "driver/strings.h"
#include "driver/wrap.h"

#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "clang/Driver/Tool.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TargetParser/Host.h"

using namespace clang;
using namespace neverc;

struct plan {
  explicit plan(ArrayRef<const char *> Arguments)
      : Options(CreateAndPopulateDiagOpts(Arguments)), Printer(llvm::errs(), *Options),
        Diagnostics(DiagnosticIDs::create(), *Options, &Printer, /*ShouldOwnClient=*/false),
        Driver(Arguments[0], llvm::sys::getDefaultTargetTriple(), Diagnostics,
               "neverc, a C compiler with plugins") {}

  std::unique_ptr<DiagnosticOptions> Options;
  TextDiagnosticPrinter Printer;
  DiagnosticsEngine Diagnostics;
  driver::Driver Driver;
  std::unique_ptr<driver::Compilation> Compilation;
};

static const char *BuiltInLinker;

// Clang would insist on finding an installed ld.lld.
NEVERC_WRAP(std::string, GetLinkerPath, "_ZNK5clang6driver9ToolChain13GetLinkerPathB5cxx11EPb",
            const driver::ToolChain *Tools, bool *IsLLD) {
  if (!BuiltInLinker)
    return realGetLinkerPath(Tools, IsLLD);
  if (IsLLD)
    *IsLLD = true;
  return BuiltInLinker;
}

static bool onlyReadsSource(const driver::Command &Command) {
  const driver::Action &Action = Command.getSource();
  return isa<driver::PreprocessJobAction, driver::AnalyzeJobAction>(Action) ||
         Action.getType() == driver::types::TY_Nothing;
}

// Clang would find out only after the front end, and with -emit-llvm never.
static void requireBackEnd(plan &Plan) {
  const llvm::Triple &Machine = Plan.Compilation->getDefaultToolChain().getTriple();
  std::string Error;
  if (Plan.Diagnostics.hasErrorOccurred() ||
      llvm::all_of(Plan.Compilation->getJobs(), onlyReadsSource) ||
      llvm::TargetRegistry::lookupTarget(Machine, Error))
    return;
  Plan.Diagnostics.Report(Plan.Diagnostics.getCustomDiagID(
      DiagnosticsEngine::Error, "the target '%0' is not supported: neverc builds for x86, AArch64, "
                                "ARM, RISC-V and WebAssembly"))
      << Machine.str();
}

plan *engine_plan(const char *const *Arguments, size_t Count, const char *Linker, bool Quiet) {
  BuiltInLinker = Linker;
  auto *Plan = new plan({Arguments, Count});
  Plan->Printer.setPrefix("neverc");
  // The compile jobs read the suppression file, and report it if it is missing.
  Plan->Options->DiagnosticSuppressionMappingsFile.clear();
  ProcessWarningOptions(Plan->Diagnostics, *Plan->Options, Plan->Driver.getVFS(),
                        /*ReportDiags=*/false);
  Plan->Diagnostics.setSuppressAllDiagnostics(Quiet);
  if (!Quiet)
    watchDiagnostics(Plan->Diagnostics);
  Plan->Compilation.reset(Plan->Driver.BuildCompilation({Arguments, Count}));
  requireBackEnd(*Plan);
  llvm::outs().flush();
  return Plan;
}

void engine_plan_free(plan *Plan) {
  Plan->Compilation->getTempFiles().clear();
  delete Plan;
}

bool engine_plan_failed(const plan *Plan) {
  return Plan->Compilation->containsError() || Plan->Diagnostics.hasErrorOccurred();
}

const char *engine_plan_target(const plan *Plan) {
  return Plan->Compilation->getDefaultToolChain().getTriple().str().c_str();
}

planned_toolchain engine_plan_toolchain(const plan *Plan) {
  const driver::ToolChain &Tools = Plan->Compilation->getDefaultToolChain();
  SmallVector<StringRef> Programs(Plan->Driver.PrefixDirs.begin(), Plan->Driver.PrefixDirs.end());
  llvm::append_range(Programs, Tools.getProgramPaths());
  return {copyString(Plan->Driver.SysRoot), copyString(Plan->Driver.ResourceDir),
          copyString(Tools.GetLinkerPath()), engine_plan_library_paths(Plan),
          copyStrings(Programs)};
}

char **engine_plan_library_paths(const plan *Plan) {
  return copyStrings(Plan->Compilation->getDefaultToolChain().getFilePaths());
}

char *engine_plan_library_flags(const plan *Plan) {
  // Planning has reported what is wrong with these options.
  DiagnosticsEngine &Diagnostics = Plan->Driver.getDiags();
  const bool WasQuiet = Diagnostics.getSuppressAllDiagnostics();
  Diagnostics.setSuppressAllDiagnostics(true);
  const auto Flags =
      Plan->Compilation->getDefaultToolChain().getMultilibFlags(Plan->Compilation->getArgs());
  Diagnostics.setSuppressAllDiagnostics(WasQuiet);
  return copyString(llvm::join(Flags, " "));
}

planned_input *engine_plan_inputs(const plan *Plan) {
  llvm::opt::DerivedArgList &Args = Plan->Compilation->getArgs();
  driver::Driver::InputList Inputs;
  Plan->Driver.BuildInputs(Plan->Compilation->getDefaultToolChain(), Args, Inputs);
  planned_input *Planned = g_new0(planned_input, Inputs.size() + 1);
  planned_input *Next = Planned;
  for (const auto &[Type, Input] : Inputs) {
    if (!Input->getOption().matches(options::OPT_INPUT))
      continue;
    Next->path = copyString(Input->getValue());
    Next->language = driver::types::getTypeName(Type);
    llvm::transform(driver::types::getCompilationPhases(Plan->Driver, Args, Type), Next->steps,
                    driver::phases::getPhaseName);
    ++Next;
  }
  return Planned;
}

size_t engine_plan_command_count(const plan *Plan) {
  return Plan->Compilation->getJobs().size();
}

planned_command engine_plan_command(const plan *Plan, size_t Index) {
  const driver::Command &Command = *Plan->Compilation->getJobs().getJobs()[Index];
  SmallVector<StringRef> Arguments{Command.getExecutable()};
  llvm::append_range(Arguments, Command.getArguments());
  SmallVector<StringRef> Inputs;
  for (const driver::InputInfo &Input : Command.getInputInfos())
    Inputs.push_back(Input.getFilename());
  return {copyStrings(Arguments), copyStrings(Inputs), copyStrings(Command.getOutputFilenames()),
          Command.getCreator().isLinkJob(),
          isa<driver::AssembleJobAction>(Command.getSource()) &&
              llvm::is_contained(Arguments, "-o")};
}

char **engine_plan_scratch_files(const plan *Plan) {
  return copyStrings(Plan->Compilation->getTempFiles());
}

bool engine_is_language(const char *Name) {
  return driver::types::lookupTypeForTypeSpecifier(Name) != driver::types::TY_INVALID;
}

char *engine_normal_target(const char *Triple) {
  return copyString(llvm::Triple::normalize(Triple ? Triple : llvm::sys::getDefaultTargetTriple()));
}
