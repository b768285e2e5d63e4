// The seam between Clang and its optimisation pipeline. Clang builds one module pass manager, whose
// last pass writes the IR if that is the output, and runs it once.
#include "driver/wrap.h"
#include "engine/ir_pipeline.h"
#include "engine/lto.h"
#include "frontend/current_compiler.h"
#include "incremental/unit.h"
#include "ir/code_generator.h"
#include "ir/hooks.h"
#include "split/split.h"

#include "clang/CodeGen/BackendUtil.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Transforms/IPO/EmbedBitcodePass.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/NameAnonGlobals.h"

using namespace llvm;

namespace {

struct Pipeline : ModulePassManager {
  void takeLast(Pipeline &From) {
    Passes.push_back(std::move(From.Passes.back()));
    From.Passes.pop_back();
  }
};

struct Compile : ir_compile {
  Compile() : ir_compile() {}

  const clang::CodeGenOptions *Options = nullptr;
  PassBuilder *Builder = nullptr;
  ModuleAnalysisManager *Analyses = nullptr;
  Pipeline Optimizer, Writer;

  void run(ModulePassManager &Passes) const { Passes.run(*unwrap(module), *Analyses); }
};

thread_local Compile *Current;
thread_local clang::CodeGenerator *Generator;

Compile &of(ir_compile *Base) {
  return *static_cast<Compile *>(Base);
}

} // namespace

// The header of BackendConsumer is not installed.
clang::CodeGenerator *
codeGeneratorOf(clang::BackendConsumer *) asm("_ZN5clang15BackendConsumer16getCodeGeneratorEv");

clang::CodeGenerator *neverc::currentCodeGenerator() {
  return Generator;
}

/// `Emit` is Clang's work on a module.
static void emitThroughPlugins(clang::CompilerInstance &Compiler, Module *M,
                               clang::BackendAction Action, neverc::ProductStream Output,
                               function_ref<void(Module *, neverc::ProductStream)> Emit) {
  clang::CodeGenOptions &Options = Compiler.getCodeGenOpts();
  Compile Job;
  Job.module = wrap(M);
  Job.Options = &Options;
  Job.from_source = Compiler.hasASTContext();
  Job.passes_disabled = Options.DisableLLVMPasses;
  Job.saves_temporaries = !Options.SaveTempsFilePrefix.empty();
  Job.is_lto_backend = !Options.ThinLTOIndexFile.empty();
  Job.optimizes = Options.OptimizationLevel > 0;
  Job.prepares_for_lto = Options.PrepareForLTO || Options.PrepareForThinLTO;
  const bool EmitsIR = Action == clang::Backend_EmitBC || Action == clang::Backend_EmitLL;
  Job.writes_ir = EmitsIR && !Job.is_lto_backend;
  Job.runs_back_end = !EmitsIR && Action != clang::Backend_EmitNothing;
  Options.PassBuilderCallbacks.emplace_back([&](PassBuilder &Builder) {
    Job.Builder = &Builder;
    neverc::installIRHooks(Builder);
  });

  Job.module = ir_compile_generate(&Job);
  const std::unique_ptr<Module> Provided(unwrap(Job.module) == M ? nullptr : unwrap(Job.module));
  // Standard output cannot be taken back, and the back end writes something even for no code.
  SmallString<0> Product;
  std::unique_ptr<raw_pwrite_stream> Pipe;
  if (Output && Compiler.getFrontendOpts().OutputFile == "-")
    Pipe = std::exchange(Output, std::make_unique<raw_svector_ostream>(Product));
  Current = &Job;
  Emit(unwrap(Job.module), std::move(Output));
  Current = nullptr;
  Options.PassBuilderCallbacks.pop_back();
  if (Pipe && !Compiler.getDiagnostics().hasErrorOccurred())
    *Pipe << Product;
}

NEVERC_WRAP(
    void, EmitBackendOutput,
    "_ZN5clang17emitBackendOutputERNS_16CompilerInstanceERNS_14CodeGenOptionsEN4llvm9StringRefEPNS4"
    "_6ModuleENS_13BackendActionENS4_18IntrusiveRefCntPtrINS4_3vfs10FileSystemEEESt10unique_ptrINS4"
    "_17raw_pwrite_streamESt14default_deleteISE_EEPNS_15BackendConsumerE",
    clang::CompilerInstance &Compiler, clang::CodeGenOptions &Options, StringRef Layout, Module *M,
    clang::BackendAction Action, IntrusiveRefCntPtr<vfs::FileSystem> Files,
    std::unique_ptr<raw_pwrite_stream> Output, clang::BackendConsumer *Consumer) {
  // A precompiled header's container comes through here too, with options of its own.
  const bool IsUnit =
      &Compiler == neverc::currentCompiler() && &Options == &Compiler.getCodeGenOpts();
  const bool HasSource = IsUnit && Compiler.hasASTContext() && !Options.ClearASTBeforeBackend;
  const SaveAndRestore Lent(Generator, HasSource ? codeGeneratorOf(Consumer) : Generator);
  const auto Emit = [&](Module *Final, neverc::ProductStream Stream) {
    neverc::emitSplittable(realEmitBackendOutput, Compiler, Options, Layout, Final, Action,
                           std::move(Files), std::move(Stream), Consumer);
  };
  if (!IsUnit) {
    Emit(M, std::move(Output));
    return;
  }
  const bool MaySplit = Consumer && Options.OptimizationLevel > 0 && split_wanted();
  if (MaySplit)
    split_survey_begin(Consumer, wrap(M));
  neverc::emitOrReuse(Options, *M, Action, std::move(Output), [&](neverc::ProductStream Stream) {
    if (ir_compile_wanted())
      emitThroughPlugins(Compiler, M, Action, std::move(Stream), Emit);
    else
      Emit(M, std::move(Stream));
  });
  if (MaySplit)
    split_survey_end();
}

NEVERC_WRAP(PreservedAnalyses, RunModulePasses,
            "_ZN4llvm11PassManagerINS_6ModuleENS_15AnalysisManagerIS1_JEEEJEE3runERS1_RS3_",
            ModulePassManager *Passes, Module &M, ModuleAnalysisManager &Analyses) {
  if ((!Current || neverc::awaitsOptimizerAsPart(M)) &&
      neverc::splitOptimizer(*Passes, M, Analyses))
    return PreservedAnalyses::none();
  if (!Current || Current->Analyses || lto_in_module())
    return realRunModulePasses(Passes, M, Analyses);
  Current->Analyses = &Analyses;
  static_cast<ModulePassManager &>(Current->Optimizer) = std::move(*Passes);
  if (Current->writes_ir)
    Current->Writer.takeLast(Current->Optimizer);
  ir_compile_run(Current);
  // The passes go back to their owner, which destroys them before the analyses and the streams.
  Passes->addPass<ModulePassManager>(std::move(Current->Optimizer));
  Passes->addPass<ModulePassManager>(std::move(Current->Writer));
  return PreservedAnalyses::none();
}

NEVERC_WRAP(PreservedAnalyses, EmbedBitcode,
            "_ZN4llvm16EmbedBitcodePass3runERNS_6ModuleERNS_15AnalysisManagerIS1_JEEE",
            EmbedBitcodePass *Pass, Module &M, ModuleAnalysisManager &Analyses) {
  if (!Current || !ir_compile_finishes_copy())
    return realEmbedBitcode(Pass, M, Analyses);
  const std::unique_ptr<Module> Copy = CloneModule(M);
  if (!ir_compile_finish_copy(wrap(Copy.get())))
    return PreservedAnalyses::all();
  NameAnonGlobalPass().run(*Copy, Analyses);
  realEmbedBitcode(Pass, *Copy, Analyses);
  Analyses.clear(*Copy, Copy->getName());
  const GlobalVariable &Embedded = *find_if(
      Copy->globals(), [](const GlobalVariable &V) { return V.getSection() == ".llvm.lto"; });
  const StringRef Bitcode = cast<ConstantDataArray>(Embedded.getInitializer())->getRawDataValues();
  embedBufferInModule(M, MemoryBufferRef(Bitcode, ""), Embedded.getSection());
  return PreservedAnalyses::none();
}

void engine_ir_optimize(ir_compile *Job) {
  if (!neverc::splitOptimizer(of(Job).Optimizer, *unwrap(Job->module), *of(Job).Analyses))
    of(Job).run(of(Job).Optimizer);
}

void engine_ir_run_mandatory_passes(ir_compile *Job) {
  const clang::CodeGenOptions &Options = *of(Job).Options;
  const OptimizationLevel Level = OptimizationLevel::O0;
  PassBuilder &Builder = *of(Job).Builder;
  ModulePassManager Passes =
      Options.FatLTO ? Builder.buildFatLTODefaultPipeline(Level, Options.PrepareForThinLTO, true)
      : Options.PrepareForThinLTO ? Builder.buildThinLTOPreLinkDefaultPipeline(Level)
      : Options.PrepareForLTO     ? Builder.buildLTOPreLinkDefaultPipeline(Level)
                                  : Builder.buildPerModuleDefaultPipeline(Level);
  of(Job).run(Passes);
}

void engine_ir_write(ir_compile *Job, bool Edited) {
  if (Edited) {
    of(Job).Analyses->clear();
    // An LTO summary needs a name for every global.
    if (Job->prepares_for_lto)
      NameAnonGlobalPass().run(*unwrap(Job->module), *of(Job).Analyses);
  }
  of(Job).run(of(Job).Writer);
}

void engine_ir_discard(ir_compile *Job) {
  Module &M = *unwrap(Job->module);
  of(Job).Analyses->clear();
  M.dropAllReferences();
  for (GlobalValue *Symbol : to_vector(make_pointer_range(M.global_values()))) {
    Symbol->removeDeadConstantUsers();
    Symbol->eraseFromParent();
  }
  for (NamedMDNode &List : make_early_inc_range(M.named_metadata()))
    List.eraseFromParent();
  M.setModuleInlineAsm("");
}
