#include "frontend/preamble.h"

#include "driver/wrap.h"
#include "engine/preamble.h"

#include "clang/Frontend/Utils.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"

using namespace clang;

static thread_local bool IsMaking;

// Clang would store each file's name absolute and without dots. Plugins must see it as it was
// found.
NEVERC_WRAP(bool, MakeAbsolutePath,
            "_ZNK5clang11FileManager16makeAbsolutePathERN4llvm15SmallVectorImplIcEE",
            const FileManager *Files, SmallVectorImpl<char> &Path) {
  return !IsMaking && realMakeAbsolutePath(Files, Path);
}

NEVERC_WRAP(bool, RemoveDots,
            "_ZN4llvm3sys4path11remove_dotsERNS_15SmallVectorImplIcEEbNS1_5StyleE",
            SmallVectorImpl<char> &Path, bool AlsoParents, llvm::sys::path::Style Style) {
  return !IsMaking && realRemoveDots(Path, AlsoParents, Style);
}

namespace {

class DifferenceWatcher final : public PPCallbacks {
public:
  explicit DifferenceWatcher(Preprocessor &PP) : PP(PP), Sources(PP.getSourceManager()) {}

private:
  Preprocessor &PP;
  const SourceManager &Sources;

  bool isInPreamble(SourceLocation At) const {
    return Sources.isInFileID(At, IsMaking ? Sources.getMainFileID() : Sources.getPreambleFileID());
  }

  /// Tokens from a macro of the preamble's own would point into it, and not into the source.
  void MacroExpands(const Token &Name, const MacroDefinition &Macro, SourceRange,
                    const MacroArgs *) override {
    const MacroInfo &Info = *Macro.getMacroInfo();
    if (Info.isBuiltinMacro()
            ? IsMaking && Name.getIdentifierInfo()->isStr("__BASE_FILE__")
            : !PP.isParsingIfOrElifDirective() && isInPreamble(Info.getDefinitionLoc()))
      preamble_on_difference();
  }

  void PragmaDirective(SourceLocation At, PragmaIntroducerKind Introducer) override {
    if (!IsMaking || Sources.isWrittenInBuiltinFile(At))
      return;
    if (Introducer == PIK___pragma)
      return preamble_on_difference();
    const auto *Line = static_cast<const Lexer *>(PP.getCurrentLexer());
    preamble_on_pragma(Line->getBufferLocation(),
                       Line->getBuffer().end() - Line->getBufferLocation());
  }

  /// Each unit would have shown the warning.
  void EndOfMainFile() override {
    if (IsMaking && PP.getDiagnostics().getNumWarnings() > 0)
      preamble_on_difference();
  }
};

/// A collector is how a compiler is given callbacks before it has a preprocessor.
struct DifferenceCollector final : DependencyCollector {
  void attachToPreprocessor(Preprocessor &PP) override {
    PP.addPPCallbacks(std::make_unique<DifferenceWatcher>(PP));
  }
  void attachToASTReader(ASTReader &) override {}
};

} // namespace

/// The text stands in the source's folder, where its quoted includes are looked for first.
static void replaceSource(CompilerInstance &Compiler, StringRef Text) {
  FrontendInputFile &Input = Compiler.getFrontendOpts().Inputs.front();
  const StringRef Source = Input.getFile();
  const std::string Name =
      (Source.drop_back(llvm::sys::path::filename(Source).size()) + "<shared includes>").str();
  Compiler.getPreprocessorOpts().addRemappedFile(
      Name, llvm::MemoryBuffer::getMemBuffer(Text, Name).release());
  Input = FrontendInputFile(Name, Input.getKind());
}

bool neverc::configurePreamble(CompilerInstance &Compiler) {
  const preamble Wanted = preamble_of_job();
  if (!Wanted.path)
    return false;
  Compiler.addDependencyCollector(std::make_shared<DifferenceCollector>());
  IsMaking = Wanted.text;
  if (IsMaking) {
    replaceSource(Compiler, Wanted.text);
    Compiler.getFrontendOpts().ProgramAction = frontend::GeneratePCH;
    Compiler.getFrontendOpts().OutputFile = Wanted.path;
  } else {
    Compiler.getPreprocessorOpts().ImplicitPCHInclude = Wanted.path;
    Compiler.getPreprocessorOpts().PrecompiledPreambleBytes = {Wanted.size, /*StartsLine=*/true};
  }
  return IsMaking;
}
