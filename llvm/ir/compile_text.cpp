// A compile of C text that no plugin sees, in a compiler and a context of its own.
#include "driver/strings.h"
#include "engine/ir_linking.h"

#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm-c/BitWriter.h"
#include "llvm/IR/Module.h"

using namespace clang;

static LLVMMemoryBufferRef compile(ArrayRef<const char *> Arguments, StringRef File, StringRef Text,
                                   raw_ostream &Console) {
  DiagnosticOptions Defaults;
  TextDiagnosticPrinter Printer(Console, Defaults);
  CreateInvocationOptions Options;
  Options.Diags = llvm::makeIntrusiveRefCnt<DiagnosticsEngine>(DiagnosticIDs::create(), Defaults,
                                                               &Printer, /*ShouldOwnClient=*/false);
  const std::shared_ptr<CompilerInvocation> Invocation = createInvocation(Arguments, Options);
  if (!Invocation || Options.Diags->hasErrorOccurred())
    return nullptr;
  Invocation->getPreprocessorOpts().addRemappedFile(
      File, llvm::MemoryBuffer::getMemBufferCopy(Text, File).release());
  Invocation->getFrontendOpts().DisableFree = false;
  Invocation->getCodeGenOpts().DisableFree = false;
  Invocation->getCodeGenOpts().DisableLLVMPasses = true;

  llvm::LLVMContext Context;
  CompilerInstance Compiler(Invocation);
  Compiler.createVirtualFileSystem();
  Compiler.createDiagnostics(&Printer, /*ShouldOwnClient=*/false);
  Compiler.setVerboseOutputStream(llvm::nulls());
  EmitLLVMOnlyAction Action(&Context);
  if (!Compiler.ExecuteAction(Action))
    return nullptr;
  return LLVMWriteBitcodeToMemoryBuffer(wrap(Action.takeModule().get()));
}

LLVMMemoryBufferRef engine_ir_compile_text(const char *const *Arguments, const char *File,
                                           const char *Text, char **Error) {
  std::string Messages;
  llvm::raw_string_ostream Console(Messages);
  const size_t Count = g_strv_length(const_cast<char **>(Arguments));
  LLVMMemoryBufferRef Bitcode = compile({Arguments, Count}, File, Text, Console);
  if (!Bitcode)
    *Error = neverc::copyString(StringRef(Messages).trim());
  return Bitcode;
}
