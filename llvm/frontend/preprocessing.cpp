// Installs the preprocessor's hooks, and reports its directives.
#include "frontend/preprocessing.h"

#include "ast/locations.h"
#include "engine/generated_code.h"
#include "frontend/current_compiler.h"
#include "frontend/debug_locations.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace neverc;

/// A pragma that does nothing. Clang reads it in place of one that a plugin has handled.
constexpr llvm::StringLiteral PlaceholderPragma = "__neverc_spent";

namespace {

struct Directives final : PPCallbacks {
  static void report(SourceLocation At, bool Holds) {
    prep_on_conditional(wrap(At), Holds ? CONDITION_TRUE : CONDITION_FALSE);
  }
  static void report(SourceLocation At) { prep_on_conditional(wrap(At), CONDITION_NONE); }

  void If(SourceLocation At, SourceRange, ConditionValueKind Value) override {
    Value == CVK_NotEvaluated ? report(At) : report(At, Value == CVK_True);
  }
  void Elif(SourceLocation At, SourceRange Range, ConditionValueKind Value,
            SourceLocation) override {
    If(At, Range, Value);
  }
  void Ifdef(SourceLocation At, const Token &, const MacroDefinition &Macro) override {
    report(At, bool(Macro));
  }
  void Ifndef(SourceLocation At, const Token &, const MacroDefinition &Macro) override {
    report(At, !Macro);
  }
  void Elifdef(SourceLocation At, const Token &, const MacroDefinition &Macro) override {
    report(At, bool(Macro));
  }
  void Elifndef(SourceLocation At, const Token &, const MacroDefinition &Macro) override {
    report(At, !Macro);
  }
  void Elifdef(SourceLocation At, SourceRange, SourceLocation) override { report(At); }
  void Elifndef(SourceLocation At, SourceRange, SourceLocation) override { report(At); }
  void Else(SourceLocation At, SourceLocation) override { report(At); }
  void Endif(SourceLocation At, SourceLocation) override { report(At); }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    prep_on_skipped_range(wrap(CharSourceRange::getCharRange(Range)));
  }

  void PragmaDirective(SourceLocation At, PragmaIntroducerKind Introducer) override {
    const Preprocessor &PP = *currentPreprocessor();
    if (Introducer == PIK___pragma || !PP.getPragmasEnabled())
      return;
    auto *Line = static_cast<Lexer *>(PP.getCurrentLexer());
    prep_on_pragma(wrap(At), wrap(PP.getSourceManager().getComposedLoc(
                                 Line->getFileID(), Line->getCurrentBufferOffset())));
  }
};

struct Comments final : CommentHandler {
  bool HandleComment(Preprocessor &, SourceRange Range) override {
    prep_on_comment(wrap(CharSourceRange::getCharRange(Range)));
    return false;
  }
};

class HookedAction final : public WrapperFrontendAction {
public:
  using WrapperFrontendAction::WrapperFrontendAction;

private:
  Comments CommentReporter;

  // The predefines are edited only now, because loading a precompiled header replaces them.
  void ExecuteAction() override {
    Preprocessor &PP = *currentPreprocessor();
    if (Hooks.directives) {
      PP.addPPCallbacks(std::make_unique<Directives>());
      PP.AddPragmaHandler(new EmptyPragmaHandler(PlaceholderPragma));
    }
    if (Hooks.files)
      PP.addPPCallbacks(createFileCallbacks());
    if (Hooks.macros)
      PP.addPPCallbacks(createMacroCallbacks());
    if (Hooks.tokens || Hooks.queries)
      watchTokens(PP);
    if (Hooks.comments)
      PP.addCommentHandler(&CommentReporter);

    g_autoptr(GString) Predefines =
        g_string_new_len(PP.getPredefines().data(), PP.getPredefines().size());
    prep_on_start(Predefines);
    PP.setPredefines({Predefines->str, Predefines->len});
    WrapperFrontendAction::ExecuteAction();
    stopRedirectingDebugLocations();
    prep_on_end();
  }
};

} // namespace

std::unique_ptr<FrontendAction>
neverc::attachPreprocessing(CompilerInstance &Compiler, std::unique_ptr<FrontendAction> Action) {
  const FrontendOptions &Options = Compiler.getFrontendOpts();
  const InputKind Input = Options.DashX;
  const bool IsSource =
      Input.getFormat() == InputKind::Source && Input.getLanguage() != Language::LLVM_IR;
  Hooks = prep_on_unit({IsSource, Input.isPreprocessed(), Input.getLanguage() == Language::Asm,
                        !Action->usesPreprocessorOnly(),
                        Options.ProgramAction == frontend::GeneratePCH});
  if (!Hooks.start)
    return Action;
  return std::make_unique<HookedAction>(std::move(Action));
}

Preprocessor *neverc::currentPreprocessor() {
  const CompilerInstance *Compiler = currentCompiler();
  return Compiler && Compiler->hasPreprocessor() ? &Compiler->getPreprocessor() : nullptr;
}

bool engine_has_preprocessor() {
  return currentPreprocessor();
}

void engine_stop_unit(raw_location Location, const char *Message) {
  DiagnosticsEngine &Diagnostics = currentCompiler()->getDiagnostics();
  Diagnostics.Report(asLocation(Location),
                     Diagnostics.getCustomDiagID(DiagnosticsEngine::Fatal, "%0"))
      << Message;
}

bool engine_unit_has_errors() {
  return currentCompiler()->getDiagnostics().hasErrorOccurred();
}

bool engine_is_reading_file() {
  return currentPreprocessor()->getCurrentFileLexer();
}

void engine_replace_pragma(const GArray *Tokens) {
  currentPreprocessor()->DiscardUntilEndOfDirective();
  engine_push_tokens(token_at(Tokens, 0), Tokens->len, /*expand_macros=*/true);
  g_autoptr(GArray) Placeholder = token_array_new();
  engine_lex_text(PlaceholderPragma.data(), PlaceholderPragma.size(), 0, 0, Placeholder);
  engine_push_tokens(token_at(Placeholder, 0), 1, /*expand_macros=*/false);
}
