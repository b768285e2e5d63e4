// The main file starts as a blank that holds one pragma. Each time the lexer reads that, it either
// enters a stand-in with more directives, or the blank becomes the real source.
//
// Seams: the main file's entry in the source manager is given other contents, and its lexer is
// constructed again in place, from within a directive.
#include "frontend/shared_includes.h"

#include "engine/shared_includes.h"

#include "clang/Frontend/Utils.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace {

constexpr StringRef PragmaName = "__neverc_next_step";

class Stepper final : public PPCallbacks {
public:
  explicit Stepper(Preprocessor &PP) : PP(PP), Sources(PP.getSourceManager()) {}

  void step(SourceLocation At) {
    if (HasSource || !Sources.isWrittenInMainFile(At))
      return shared_includes_on_difference();
    PP.DiscardUntilEndOfDirective();
    // Its include stack would not have named the source.
    if (PP.getDiagnostics().getNumWarnings() > 0 || PP.getDiagnostics().hasErrorOccurred())
      shared_includes_on_difference();
    const parse_step Next = shared_includes_next_step();
    auto *Main = static_cast<Lexer *>(PP.getCurrentLexer());
    if (Next.text)
      enterStandIn(*Main, Next);
    else if (!turnToSource(*Main, Next))
      shared_includes_on_difference();
  }

private:
  Preprocessor &PP;
  SourceManager &Sources;
  SmallVector<SourceRange> StandIns;
  bool HasSource = false;

  /// It stands in the source's folder, where its quoted includes are looked for first.
  void enterStandIn(Lexer &Main, const parse_step &Next) {
    const StringRef Source = Next.source, Text = Next.text;
    const std::string Name = (Source.drop_back(llvm::sys::path::filename(Source).size()) +
                              STAND_IN_NAME " " + Twine(StandIns.size()) + ">")
                                 .str();
    const FileEntryRef File =
        PP.getFileManager().getVirtualFileRef(Name, static_cast<off_t>(Text.size()), 0);
    Sources.overrideFileContents(File, llvm::MemoryBuffer::getMemBufferCopy(Text, Name));
    // These places keep their order, and lie within what is skipped of any source.
    const SourceLocation At =
        Sources.getComposedLoc(Sources.getMainFileID(), static_cast<unsigned>(StandIns.size()));
    const FileID ID = Sources.createFileID(File, At, SrcMgr::C_User);
    StandIns.emplace_back(Sources.getLocForStartOfFile(ID), Sources.getLocForEndOfFile(ID));
    PP.markIncluded(File);
    Main.seek(0, /*IsAtStartOfLine=*/true);
    PP.EnterSourceFile(ID, nullptr, At);
  }

  bool turnToSource(Lexer &Main, const parse_step &Next) {
    HasSource = true;
    const OptionalFileEntryRef File =
        PP.getFileManager().getOptionalFileRef(Next.source, /*OpenFile=*/true);
    if (!File || Sources.hasFileInfo(*File))
      return false;
    const std::optional<llvm::MemoryBufferRef> Text = Sources.getMemoryBufferForFileOrNone(*File);
    if (!Text || Text->getBufferSize() > shared_includes_capacity() ||
        Text->getBufferSize() < Next.skipped)
      return false;
    const auto Known = std::find_if(Sources.fileinfo_begin(), Sources.fileinfo_end(),
                                    [&](const auto &Each) { return Each.first == *File; });
    const FileID ID = Sources.getMainFileID();
    Sources.getSLocEntry(ID).getFile() =
        SrcMgr::FileInfo::get({}, *Known->second, SrcMgr::C_User, File->getName());
    // The source manager remembers the lines of the file that it was last asked about.
    std::ignore = Sources.getLineNumber(PP.getPredefinesFileID(), 0);
    neverc::forgetPresumedLocations();
    PP.markIncluded(*File);
    std::destroy_at(&Main);
    new (&Main) Lexer(ID, *Text, PP);
    if (Next.skipped)
      Main.seek(Next.skipped, /*IsAtStartOfLine=*/true);
    return true;
  }

  bool isInStandIn(SourceLocation At) const {
    return llvm::any_of(StandIns, [&](SourceRange Each) { return Each.fullyContains(At); });
  }

  /// Tokens from a macro that a stand-in defines would point there, and not into the source.
  void MacroExpands(const Token &Name, const MacroDefinition &Macro, SourceRange,
                    const MacroArgs *) override {
    const MacroInfo &Info = *Macro.getMacroInfo();
    if (Info.isBuiltinMacro()
            ? !HasSource && llvm::is_contained({"__BASE_FILE__", "__INCLUDE_LEVEL__"},
                                               Name.getIdentifierInfo()->getName())
            : !PP.isParsingIfOrElifDirective() && isInStandIn(Info.getDefinitionLoc()))
      shared_includes_on_difference();
  }
};

struct StepPragma final : PragmaHandler {
  explicit StepPragma(Stepper &Steps) : PragmaHandler(PragmaName), Steps(Steps) {}
  void HandlePragma(Preprocessor &, PragmaIntroducer Introducer, Token &) override {
    Steps.step(Introducer.Loc);
  }

  Stepper &Steps;
};

/// A collector is how a compiler is given callbacks before it has a preprocessor.
struct StepCollector final : DependencyCollector {
  void attachToPreprocessor(Preprocessor &PP) override {
    auto Steps = std::make_unique<Stepper>(PP);
    PP.AddPragmaHandler(new StepPragma(*Steps));
    PP.addPPCallbacks(std::move(Steps));
  }
  void attachToASTReader(ASTReader &) override {}
};

} // namespace

void neverc::prepareSharedIncludes(CompilerInstance &Compiler) {
  if (!shared_includes_capacity())
    return;
  // Its size reserves the locations of the source.
  std::string Blank = ("#pragma " + PragmaName + "\n").str();
  Blank.append(shared_includes_capacity(), ' ');
  constexpr const char *Name = STAND_IN_NAME ">";
  Compiler.getPreprocessorOpts().addRemappedFile(
      Name, llvm::MemoryBuffer::getMemBufferCopy(Blank, Name).release());
  FrontendInputFile &Input = Compiler.getFrontendOpts().Inputs.front();
  Input = FrontendInputFile(Name, Input.getKind());
  Compiler.addDependencyCollector(std::make_shared<StepCollector>());
}
