#include "driver/strings.h"
#include "engine/ir_linking.h"
#include "engine/ir_pipeline.h"

#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

static LLVMModuleRef failWith(StringRef Message, char **Error) {
  *Error = neverc::copyString(Message.trim());
  return nullptr;
}

/// The readers' own last step ends the process on an invalid module, so verifying comes first.
static LLVMModuleRef finish(std::unique_ptr<Module> M, char **Error) {
  std::string Message;
  raw_string_ostream Stream(Message);
  if (verifyModule(*M, &Stream))
    return failWith(Message, Error);
  if (llvm::Error Failure = M->materializeAll())
    return failWith(toString(std::move(Failure)), Error);
  return wrap(M.release());
}

LLVMModuleRef engine_ir_parse_text(LLVMModuleRef Model, const char *Text, char **Error) {
  LLVMContext &Context = unwrap(Model)->getContext();
  auto M = std::make_unique<Module>("", Context);
  M->setDataLayout(unwrap(Model)->getDataLayout());
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Text, "<link_ir>"), SMLoc());
  SMDiagnostic Problem;
  const bool Discarded = Context.shouldDiscardValueNames();
  Context.setDiscardValueNames(false);
  const bool Failed =
      LLParser(Text, Sources, Problem, M.get(), nullptr, Context).Run(/*UpgradeDebugInfo=*/false);
  Context.setDiscardValueNames(Discarded);
  if (!Failed)
    return finish(std::move(M), Error);
  std::string Message;
  raw_string_ostream Stream(Message);
  Problem.print(nullptr, Stream, /*ShowColors=*/false);
  return failWith(Message, Error);
}

LLVMModuleRef engine_ir_parse_bitcode(LLVMContextRef Context, const void *Data, size_t Size,
                                      char **Error) {
  auto M = getLazyBitcodeModule({{static_cast<const char *>(Data), Size}, ""}, *unwrap(Context));
  if (!M)
    return failWith(toString(M.takeError()), Error);
  llvm::Error Failure = (*M)->materializeMetadata();
  for (Function &F : **M)
    if (!Failure)
      Failure = F.materialize();
  return Failure ? failWith(toString(std::move(Failure)), Error) : finish(std::move(*M), Error);
}

namespace {

struct MessageCollector final : DiagnosticHandler {
  explicit MessageCollector(std::string &Messages) : Stream(Messages) {}

  bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override {
    DiagnosticPrinterRawOStream Printer(Stream);
    Diagnostic.print(Printer);
    return true;
  }

  raw_string_ostream Stream;
};

} // namespace

bool engine_ir_is_same_operation(LLVMValueRef A, LLVMValueRef B) {
  if (const auto *I = dyn_cast<Instruction>(unwrap(A)))
    return I->isSameOperationAs(unwrap<Instruction>(B), Instruction::CompareUsingIntersectedAttrs);
  if (const auto *Address = dyn_cast<GEPOperator>(unwrap(A))) {
    const auto *Other = dyn_cast<GEPOperator>(unwrap(B));
    return Other && Other->getSourceElementType() == Address->getSourceElementType();
  }
  return Operator::getOpcode(unwrap(A)) == Operator::getOpcode(unwrap(B));
}

bool engine_ir_link(LLVMModuleRef Destination, LLVMModuleRef Source, char **Error) {
  std::unique_ptr<Module> M(unwrap(Source));
  for (const StringRef Name : {"llvm.module.flags", "llvm.ident"})
    if (NamedMDNode *List = M->getNamedMetadata(Name))
      List->eraseFromParent();
  // Clang's handler expects to have started any link that it hears of.
  LLVMContext &Context = M->getContext();
  std::unique_ptr<DiagnosticHandler> Handler = Context.getDiagnosticHandler();
  std::string Messages;
  Context.setDiagnosticHandler(std::make_unique<MessageCollector>(Messages));
  const bool Failed = Linker::linkModules(*unwrap(Destination), std::move(M));
  Context.setDiagnosticHandler(std::move(Handler), /*RespectFilters=*/true);
  if (Failed)
    failWith(Messages, Error);
  return !Failed;
}

LLVMModuleRef engine_ir_blank_module(LLVMModuleRef Ref) {
  const Module &Model = *unwrap(Ref);
  auto *Blank = new Module(Model.getModuleIdentifier(), Model.getContext());
  Blank->setSourceFileName(Model.getSourceFileName());
  Blank->setTargetTriple(Model.getTargetTriple());
  Blank->setDataLayout(Model.getDataLayout());
  if (NamedMDNode *Flags = Model.getModuleFlagsMetadata())
    for (MDNode *Flag : Flags->operands())
      Blank->addModuleFlag(Flag);
  return wrap(Blank);
}
