// A front end without files or macros, for patterns.
//
// A seam: it gives C values the dependent type that Clang's recovery from errors gives them.
#include "ast/values.h"
#include "driver/strings.h"
#include "engine/patterns.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Parse/Parser.h"
#include "clang/Parse/RAIIObjectsForParser.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace neverc;

namespace {
class PatternParser : DiagnosticConsumer {
public:
  PatternParser() {
    const llvm::Triple Target("x86_64-unknown-none");
    LangOptions &Language = Compiler.getLangOpts();
    LangOptions::setLangDefaults(Language, Language::C, Target,
                                 Compiler.getPreprocessorOpts().Includes, LangStandard::lang_gnu17);
    Language.DollarIdents = Language.RecoveryAST = true;
    Language.SpellChecking = false;
    Compiler.getTargetOpts().Triple = Target.str();
    Compiler.getPreprocessorOpts().UsePredefines = false;
    HeaderSearchOptions &Headers = Compiler.getHeaderSearchOpts();
    Headers.UseBuiltinIncludes = Headers.UseStandardSystemIncludes = false;
    Compiler.createVirtualFileSystem(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>());
    Compiler.createDiagnostics(this, /*ShouldOwnClient=*/false);
    Compiler.getDiagnostics().setIgnoreAllWarnings(true);
    Compiler.createTarget();
    Compiler.createFileManager();
    Compiler.createSourceManager();
    // The parser rests on the first token between patterns, and so never ends the unit.
    Compiler.getSourceManager().setMainFileID(addFile(";;"));
    Compiler.createPreprocessor(TU_Complete);
    preprocessor().setPredefines("");
    Compiler.createASTContext();
    Compiler.setASTConsumer(std::make_unique<ASTConsumer>());
    Compiler.createSema(TU_Complete, nullptr);
    P = std::make_unique<Parser>(preprocessor(), Compiler.getSema(), /*SkipFunctionBodies=*/false);
    preprocessor().EnterMainSourceFile();
    P->Initialize();
  }

  Preprocessor &preprocessor() { return Compiler.getPreprocessor(); }

  pattern_error parse(const char *Text, void (*Read)(void *, ast_node *, raw_location),
                      void *Data) {
    Error = {};
    Compiler.getDiagnostics().Reset(/*soft=*/true);
    enter(addFile(Text));
    const ParenBraceBracketBalancer Nesting(*P);
    Parser::DeclGroupPtrTy Group;
    auto Imports = Sema::ModuleImportState::NotACXX20Module;
    P->ParseTopLevelDecl(Group, Imports);
    while (P->getCurToken().isNot(tok::eof))
      P->ConsumeAnyToken();
    P->ConsumeAnyToken();
    const llvm::SaveAndRestore Reading(PatternContext, &Compiler.getASTContext());
    if (!Error.message)
      Read(Data, wrap(Group.get().getSingleDecl()), wrap(Start));
    return Error;
  }

private:
  FileID addFile(StringRef Text) {
    return Compiler.getSourceManager().createFileID(llvm::MemoryBuffer::getMemBufferCopy(Text));
  }

  void enter(FileID File) {
    const SourceManager &Sources = Compiler.getSourceManager();
    Start = Sources.getLocForStartOfFile(File);
    Lexer Raw(File, Sources.getBufferOrFake(File), Sources, Compiler.getLangOpts());
    SmallVector<Token> Tokens;
    do {
      Token &Next = Tokens.emplace_back();
      Raw.LexFromRawLexer(Next);
      if (Next.is(tok::raw_identifier) &&
          preprocessor().LookUpIdentifierInfo(Next)->isStr(PATTERN_ANY_TYPE)) {
        Next.setKind(tok::annot_typename);
        Next.setAnnotationEndLoc(Next.getLocation());
        Next.setAnnotationValue(wrap(QualType(Compiler.getASTContext().DependentTy)));
      }
    } while (Tokens.back().isNot(tok::eof));
    Tokens.push_back(P->getCurToken());
    auto Stream = std::make_unique<Token[]>(Tokens.size());
    llvm::copy(Tokens, Stream.get());
    preprocessor().EnterTokenStream(std::move(Stream), Tokens.size(),
                                    /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
    P->ConsumeAnyToken();
  }

  void HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error || Error.message ||
        Compiler.getDiagnostics().getDiagnosticIDs()->isWarningOrExtension(Info.getID()) ||
        Info.getID() == diag::err_undeclared_label_use)
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    Error = {copyString(Message), wrap(Info.getLocation()) - wrap(Start)};
  }

  CompilerInstance Compiler;
  std::unique_ptr<Parser> P;
  SourceLocation Start;
  pattern_error Error{};
};
} // namespace

static PatternParser &patternParser() {
  static auto *Only = new PatternParser;
  return *Only;
}

bool engine_pattern_is_keyword(const char *Word) {
  return patternParser().preprocessor().getIdentifierInfo(Word)->getTokenID() != tok::identifier;
}

pattern_error engine_pattern_parse(const char *Text, void (*Read)(void *, ast_node *, raw_location),
                                   void *Data) {
  return patternParser().parse(Text, Read, Data);
}
