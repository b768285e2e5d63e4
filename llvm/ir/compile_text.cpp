// A compile of C text that no plugin sees, in a compiler and a context of its own.
#include "driver/strings.h"
#include "engine/incremental.h"
#include "engine/ir_linking.h"
#include "frontend/containers.h"
#include "ir/signatures.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Frontend/Utils.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm-c/BitWriter.h"
#include "llvm/IR/Module.h"

using namespace clang;

namespace {

/// Has the wanted function declared before the module is finished.
struct Declarer final : ASTConsumer {
  Declarer(ir_c_text &Source, CodeGenerator &Generator) : Source(Source), Generator(Generator) {}

  void HandleTranslationUnit(ASTContext &Context) override {
    const FunctionDecl *Last = nullptr;
    for (const Decl *D : Context.getTranslationUnitDecl()->decls())
      if (const auto *F = dyn_cast<FunctionDecl>(D); F && !F->isImplicit())
        if (*Source.wanted ? F->getName() == Source.wanted
                           : Context.getSourceManager().isInMainFile(F->getLocation()))
          Last = F;
    if (Last && !Context.getDiagnostics().hasErrorOccurred() && neverc::hasCompleteSignature(*Last))
      Source.symbol = neverc::copyString(Generator.GetAddrOfGlobal(Last, false)->getName());
  }

  ir_c_text &Source;
  CodeGenerator &Generator;
};

struct TextAction final : EmitLLVMOnlyAction {
  TextAction(llvm::LLVMContext &Context, ir_c_text &Source)
      : EmitLLVMOnlyAction(&Context), Source(Source) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    std::unique_ptr<ASTConsumer> Backend = EmitLLVMOnlyAction::CreateASTConsumer(Compiler, File);
    if (!Backend || !Source.wanted)
      return Backend;
    std::vector<std::unique_ptr<ASTConsumer>> Both;
    Both.push_back(std::make_unique<Declarer>(Source, *getCodeGenerator()));
    Both.push_back(std::move(Backend));
    return std::make_unique<MultiplexConsumer>(std::move(Both));
  }

  ir_c_text &Source;
};

} // namespace

char **engine_ir_ask_driver(const char *const *Command, size_t Count) {
  DiagnosticOptions Defaults;
  std::vector<std::string> Arguments;
  CreateInvocationOptions Options;
  Options.Diags = llvm::makeIntrusiveRefCnt<DiagnosticsEngine>(DiagnosticIDs::create(), Defaults,
                                                               new IgnoringDiagConsumer);
  Options.RecoverOnError = true;
  Options.CC1Args = &Arguments;
  createInvocation({Command, Count}, Options);
  return neverc::copyStrings(ArrayRef(Arguments).drop_front(!Arguments.empty()));
}

static LLVMMemoryBufferRef compile(ir_c_text &Source, raw_ostream &Console) {
  SmallVector<const char *> Arguments(
      ArrayRef(reinterpret_cast<const char *const *>(Source.options->pdata), Source.options->len));
  Arguments.append({"-w", "-disable-llvm-passes", "-xc", Source.file});
  DiagnosticOptions Defaults;
  TextDiagnosticPrinter Printer(Console, Defaults);
  DiagnosticsEngine Early(DiagnosticIDs::create(), Defaults, &Printer, /*ShouldOwnClient=*/false);
  llvm::LLVMContext Context;
  CompilerInstance Compiler;
  neverc::allowObjectContainers(Compiler);
  if (!CompilerInvocation::CreateFromArgs(Compiler.getInvocation(), Arguments, Early))
    return nullptr;
  Compiler.getPreprocessorOpts().addRemappedFile(
      Source.file, llvm::MemoryBuffer::getMemBufferCopy(Source.text, Source.file).release());
  Compiler.createVirtualFileSystem();
  Compiler.createDiagnostics(&Printer, /*ShouldOwnClient=*/false);
  Compiler.setVerboseOutputStream(llvm::nulls());
  TextAction Action(Context, Source);
  const auto Files = std::make_shared<DependencyCollector>();
  Compiler.addDependencyCollector(Files);
  if (!Compiler.ExecuteAction(Action))
    return nullptr;
  SmallVector<StringRef> Headers(Files->getDependencies());
  llvm::erase(Headers, Source.file);
  Source.headers = neverc::copyStrings(Headers);
  return LLVMWriteBitcodeToMemoryBuffer(wrap(Action.takeModule().get()));
}

LLVMMemoryBufferRef engine_ir_compile_text(ir_c_text *Source, char **Error) {
  std::string Messages;
  llvm::raw_string_ostream Console(Messages);
  effects *Recorder = Source->is_repeatable ? effects_record(nullptr) : nullptr;
  LLVMMemoryBufferRef Bitcode = compile(*Source, Console);
  if (Recorder)
    effects_record(Recorder);
  if (!Bitcode)
    *Error = neverc::copyString(StringRef(Messages).trim());
  return Bitcode;
}
