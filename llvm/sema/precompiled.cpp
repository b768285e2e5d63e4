// Edit records stand in an extension block of an AST file, which Clang otherwise passes over.
#include "sema/precompiled.h"

#include "engine/precompiled.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Serialization/ASTReader.h"

using namespace clang;

namespace {

constexpr const char *BlockName = "neverc.applied";

struct EmptyWriter final : ModuleFileExtensionWriter {
  explicit EmptyWriter(ModuleFileExtension *Owner) : ModuleFileExtensionWriter(Owner) {}
  void writeExtensionContents(Sema &, llvm::BitstreamWriter &) override {}
};

struct RecordBlock final : ModuleFileExtension {
  std::string Records;

  explicit RecordBlock(StringRef Records) : Records(Records) {}
  ModuleFileExtensionMetadata getExtensionMetadata() const override {
    return {BlockName, 1, 0, Records};
  }
  std::unique_ptr<ModuleFileExtensionWriter> createExtensionWriter(ASTWriter &) override {
    return std::make_unique<EmptyWriter>(this);
  }
  std::unique_ptr<ModuleFileExtensionReader>
  createExtensionReader(const ModuleFileExtensionMetadata &, ASTReader &,
                        serialization::ModuleFile &, const llvm::BitstreamCursor &) override {
    return nullptr;
  }
};

struct RecordListener final : ASTReaderListener {
  std::string Records;

  void readModuleFileExtension(const ModuleFileExtensionMetadata &Block) override {
    if (Block.BlockName == BlockName)
      Records = Block.UserInfo;
  }
};

void reportUse(const CompilerInstance &Compiler, FileManager &Files, const std::string &Path,
               bool IsSystem) {
  RecordListener Listener;
  ASTReader::readASTFileControlBlock(
      Path, Files, Compiler.getModuleCache(), Compiler.getPCHContainerReader(),
      /*FindModuleFileExtensions=*/true, Listener, /*ValidateDiagnosticOptions=*/false);
  precompiled_on_use(Path.c_str(), Listener.Records.c_str(), IsSystem);
}

struct RecordingAction final : WrapperFrontendAction {
  CompilerInstance &Compiler;
  std::shared_ptr<RecordBlock> Block;

  RecordingAction(CompilerInstance &Compiler, std::unique_ptr<FrontendAction> Action,
                  StringRef Records)
      : WrapperFrontendAction(std::move(Action)), Compiler(Compiler),
        Block(std::make_shared<RecordBlock>(Records)) {}

  /// The modules that Clang builds on the way copy the options, but no plugin edits them.
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef File) override {
    auto &Extensions = Compiler.getFrontendOpts().ModuleFileExtensions;
    Extensions.push_back(Block);
    std::unique_ptr<ASTConsumer> Own = WrapperFrontendAction::CreateASTConsumer(Compiler, File);
    Extensions.pop_back();
    return Own;
  }

  void ExecuteAction() override {
    WrapperFrontendAction::ExecuteAction();
    if (!Compiler.getASTReader())
      return;
    const ModuleMap &Modules = Compiler.getPreprocessor().getHeaderSearchInfo().getModuleMap();
    for (const serialization::ModuleFile &File : Compiler.getASTReader()->getModuleManager()) {
      const Module *Described = Modules.findModule(File.ModuleName);
      reportUse(Compiler, Compiler.getFileManager(), File.FileName,
                Described && Described->IsSystem);
    }
  }
};

} // namespace

bool neverc::readsSavedTree(const CompilerInstance &Compiler) {
  return Compiler.getFrontendOpts().DashX.getFormat() == InputKind::Precompiled;
}

std::unique_ptr<FrontendAction> neverc::attachRecords(CompilerInstance &Compiler,
                                                      std::unique_ptr<FrontendAction> Action) {
  g_autofree char *Records = precompiled_records();
  if (!Records)
    return Action;
  if (!readsSavedTree(Compiler))
    return std::make_unique<RecordingAction>(Compiler, std::move(Action), Records);
  FileManager Files(Compiler.getFileSystemOpts(), Compiler.getVirtualFileSystemPtr());
  reportUse(Compiler, Files, Compiler.getFrontendOpts().Inputs.front().getFile().str(),
            /*IsSystem=*/false);
  return Action;
}
