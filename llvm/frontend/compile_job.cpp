// One -cc1 job: preprocess, check or compile a translation unit.
#include "driver/compiler.h"
#include "driver/diagnostic_events.h"
#include "driver/target_help.h"
#include "driver/warning_groups.h"
#include "engine/incremental.h"
#include "engine/jobs.h"
#include "frontend/containers.h"
#include "frontend/current_compiler.h"
#include "frontend/preprocessing.h"
#include "frontend/shared_includes.h"
#include "sema/attach.h"

#include "clang/Basic/DiagnosticFrontend.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/FrontendTool/Utils.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/Timer.h"

using namespace clang;

/// Where the plugin domains reach the job. Its options are final and its diagnostics engine and
/// virtual file system exist; the file manager, target and preprocessor do not yet. Runs only when
/// a plugin is loaded.
static std::unique_ptr<FrontendAction> attachPlugins(CompilerInstance &Compiler, task *,
                                                     std::unique_ptr<FrontendAction> Action) {
  neverc::watchDiagnosticPragmas(Compiler);
  Action = neverc::attachPreprocessing(Compiler, std::move(Action));
  Action = neverc::attachSema(Compiler, std::move(Action));
  neverc::locateRemarks(Compiler.getCodeGenOpts(),
                        Compiler.getFrontendOpts().ProgramAction == frontend::EmitObj ||
                            Compiler.getFrontendOpts().ProgramAction == frontend::EmitAssembly);
  return Action;
}

CompilerInstance *neverc::currentCompiler() {
  effects_note(EFFECT_FRONT_END);
  const engine_job *Job = job_of_current_task();
  return Job && Job->compiler ? &Job->compiler->Instance : nullptr;
}

/// The arguments decide how diagnostics look, so diagnostics about them are buffered until all are
/// read.
static bool configure(compiler &Self, const engine_job &Job) {
  CompilerInstance &Compiler = Self.Instance;
  neverc::allowObjectContainers(Compiler);
  DiagnosticOptions Defaults;
  TextDiagnosticBuffer Buffered;
  DiagnosticsEngine Early(DiagnosticIDs::create(), Defaults, &Buffered,
                          /*ShouldOwnClient=*/false);
  const bool Parsed = CompilerInvocation::CreateFromArgs(
      Compiler.getInvocation(), {Job.arguments, Job.argument_count}, Early, Job.program);
  Compiler.createVirtualFileSystem(
      Job.records_files ? Self.recordFiles() : llvm::vfs::getRealFileSystem(), &Buffered);
  Self.createDiagnostics();
  Buffered.FlushDiagnostics(Compiler.getDiagnostics());
  return Parsed && !Compiler.getDiagnostics().hasErrorOccurred();
}

static void stageOutputs(CompilerInstance &Compiler, const engine_job &Job) {
  for (std::string *Path :
       {&Compiler.getFrontendOpts().OutputFile, &Compiler.getDependencyOutputOpts().OutputFile,
        &Compiler.getCodeGenOpts().SplitDwarfOutput})
    *Path = std::string(job_staged_path(&Job, Path->c_str()));
  Compiler.getFrontendOpts().UseTemporary = false;
}

static bool execute(CompilerInstance &Compiler, const engine_job &Job) {
  FrontendOptions &Options = Compiler.getFrontendOpts();
  if (Options.PrintSupportedCPUs || Options.PrintSupportedExtensions ||
      Options.PrintEnabledExtensions)
    return neverc::describeTarget(Compiler);
  if (Options.ShowHelp || Options.ShowVersion)
    return ExecuteCompilerInvocation(&Compiler);
  if (Compiler.getCodeGenOpts().TimePasses)
    Compiler.createFrontendTimer();
  const llvm::TimeRegion Timed(Compiler.getCodeGenOpts().TimePasses ? &Compiler.getFrontendTimer()
                                                                    : nullptr);
  neverc::prepareSharedIncludes(Compiler);
  std::unique_ptr<FrontendAction> Action = CreateFrontendAction(Compiler);
  if (Action && Job.task)
    Action = attachPlugins(Compiler, Job.task, std::move(Action));
  const bool Succeeded = Action && Compiler.ExecuteAction(*Action);
  if (Options.DisableFree)
    llvm::BuryPointer(std::move(Action));
  return Succeeded;
}

static bool executeWithTimeTrace(CompilerInstance &Compiler, const engine_job &Job) {
  const FrontendOptions &Options = Compiler.getFrontendOpts();
  llvm::timeTraceProfilerInitialize(Options.TimeTraceGranularity, Job.program,
                                    Options.TimeTraceVerbose);
  llvm::timeTraceProfilerBegin("ExecuteCompiler", "");
  const bool Succeeded = execute(Compiler, Job);
  llvm::timeTraceProfilerEnd();
  llvm::Error Failure = llvm::timeTraceProfilerWrite(Options.TimeTracePath, "");
  llvm::timeTraceProfilerCleanup();
  if (!Failure)
    return Succeeded;
  Compiler.getDiagnostics().Report(diag::err_fe_unable_to_open_output)
      << Options.TimeTracePath << llvm::toString(std::move(Failure));
  return false;
}

bool engine_compile(engine_job *Job) {
  compiler &Self = *(Job->compiler = new compiler(Job->console));
  CompilerInstance &Compiler = Self.Instance;
  if (!configure(Self, *Job))
    return false;
  stageOutputs(Compiler, *Job);
  Compiler.getFrontendOpts().DisableFree &= Job->ends_process;
  Compiler.getCodeGenOpts().DisableFree &= Job->ends_process;
  if (Job->task || Job->records_files)
    Self.holdBackDepfile();
  // Diagnostics about IR and machine code find their place through the declarations.
  if (Job->keeps_ast)
    Compiler.getCodeGenOpts().ClearASTBeforeBackend = false;
  const bool Succeeded = Compiler.getFrontendOpts().TimeTracePath.empty()
                             ? execute(Compiler, *Job)
                             : executeWithTimeTrace(Compiler, *Job);
  Self.HasFinished = true;
  if (Compiler.getCodeGenOpts().TimePasses) {
    llvm::TimerGroup::printAll(Self.Console);
    llvm::TimerGroup::clearAll();
  }
  return Succeeded;
}

void engine_compiler_free(compiler *Self) {
  Self->Console.clear_error();
  if (!Self->Instance.getFrontendOpts().DisableFree)
    delete Self;
}
