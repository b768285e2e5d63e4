// Macros, and the token watcher.
//
// Seams: the watcher overwrites the token that it is shown, and a macro that a plugin expands is
// made empty for that one use.
#include "frontend/macros.h"

#include "ast/locations.h"
#include "driver/private_field.h"
#include "driver/wrap.h"
#include "frontend/preprocessing.h"

#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace neverc;

namespace {
using TokenWatcher = llvm::unique_function<void(const Token &)>;
PRIVATE_FIELD(watcherOf, Preprocessor, TokenWatcher, OnToken);
PRIVATE_FIELD(watchesAllOf, Preprocessor, bool, PreprocessToken);
PRIVATE_FIELD(lexLevelOf, Preprocessor, unsigned, LexLevel);
} // namespace

/// Collects the tokens that the innermost feature query reads.
static thread_local GArray *QueryTokens;
/// The real definition of a macro that is temporarily empty, because a plugin expands this use.
static thread_local MacroInfo *SavedDefinition;
/// Set during a quiet expansion, to whether all its macros have had a fixed text.
static thread_local std::optional<bool> QuietTextIsFixed;

static const pp_macro *wrap(const MacroInfo *Macro) {
  return reinterpret_cast<const pp_macro *>(Macro);
}

static const MacroInfo &asMacro(const pp_macro *Macro) {
  return *reinterpret_cast<const MacroInfo *>(Macro);
}

static void reportUse(const Token &Name, SourceLocation End, MacroInfo &Macro,
                      const MacroArgs *Arguments) {
  const macro_use Use{wrap(Name), wrap(End), wrap(&Macro),
                      reinterpret_cast<pp_arguments *>(const_cast<MacroArgs *>(Arguments))};
  if (!prep_on_macro_use(&Use) || Macro.tokens_empty())
    return;
  Preprocessor &PP = *currentPreprocessor();
  PP.markMacroAsUsed(&Macro);
  SavedDefinition = PP.AllocateMacroInfo({});
  *SavedDefinition = Macro;
  Macro = *PP.AllocateMacroInfo(Macro.getDefinitionLoc());
}

namespace {

struct MacroCallbacks final : PPCallbacks {
  // Object-like macros are reported earlier, because Clang may put off this call for them.
  void MacroExpands(const Token &Name, const MacroDefinition &Definition, SourceRange Range,
                    const MacroArgs *Arguments) override {
    if (Arguments && !QuietTextIsFixed)
      reportUse(Name, Range.getEnd(), *Definition.getMacroInfo(), Arguments);
  }

  void MacroDefined(const Token &Name, const MacroDirective *Directive) override {
    prep_on_macro_change(wrap(Name).word, wrap(Directive->getMacroInfo()), /*is_defined=*/true);
  }

  void MacroUndefined(const Token &Name, const MacroDefinition &Definition,
                      const MacroDirective *) override {
    if (Definition)
      prep_on_macro_change(wrap(Name).word, wrap(Definition.getMacroInfo()), /*is_defined=*/false);
  }
};

} // namespace

std::unique_ptr<PPCallbacks> neverc::createMacroCallbacks() {
  return std::make_unique<MacroCallbacks>();
}

void neverc::watchTokens(Preprocessor &PP) {
  // Coverage mapping has a watcher already, and has turned on the tokens of directives for it.
  PP.setTokenWatcher([&PP, Earlier = std::move(watcherOf(PP))](const Token &Lexed) mutable {
    if (Earlier)
      Earlier(Lexed);
    pp_token Current = wrap(Lexed);
    if (QueryTokens) {
      g_array_append_val(QueryTokens, Current);
    } else if (Hooks.tokens && lexLevelOf(PP) == 0) {
      prep_on_token(&Current);
      const_cast<Token &>(Lexed) = asToken(Current);
    }
  });
}

static void answerQuery(Preprocessor &PP, const pp_token &Name, const GArray *Tokens,
                        Token &Answer) {
  const pp_token Builtin = wrap(Answer);
  uint32_t Value = 0;
  if (Answer.is(tok::numeric_constant) && prep_on_feature_query(&Name, Tokens, &Builtin, &Value))
    PP.CreateString(std::to_string(Value), Answer, asLocation(Name.location),
                    asLocation(Name.location));
}

SmallVector<Token> neverc::expandQuietly(const Token &Name, const Token &End) {
  Preprocessor &PP = *currentPreprocessor();
  const llvm::SaveAndRestore Quiet(QuietTextIsFixed, std::optional(true));
  const llvm::SaveAndRestore Unwatched(Hooks.tokens, false);
  enterTokens(PP, {Name, End}, /*Expand=*/true);
  SmallVector<Token> Tokens;
  for (Token Next; PP.Lex(Next), Next.isNot(tok::eof);)
    Tokens.push_back(Next);
  return QuietTextIsFixed == true ? Tokens : SmallVector<Token>();
}

/// A plugin's macro is predefined as empty.
static bool hasFixedText(const MacroInfo &Macro) {
  return !Macro.isBuiltinMacro() &&
         !(Hooks.macros && Macro.tokens_empty() && engine_macro_is_predefined(wrap(&Macro)));
}

NEVERC_WRAP(
    bool, ExpandMacro,
    "_ZN5clang12Preprocessor29HandleMacroExpandedIdentifierERNS_5TokenERKNS_15MacroDefinitionE",
    Preprocessor *PP, Token &Result, const MacroDefinition &Definition) {
  if (QuietTextIsFixed && !hasFixedText(*Definition.getMacroInfo())) {
    QuietTextIsFixed = false;
    return true;
  }
  if (QuietTextIsFixed || !(Hooks.macros || Hooks.queries) || PP != currentPreprocessor())
    return realExpandMacro(PP, Result, Definition);
  MacroInfo &Macro = *Definition.getMacroInfo();
  const pp_token Name = wrap(Result);
  if (Macro.isObjectLike())
    reportUse(Result, Result.getLocation(), Macro, nullptr);

  g_autoptr(GArray) Tokens =
      Hooks.queries && Macro.isBuiltinMacro() && prep_wants_feature_query(Name.word)
          ? token_array_new()
          : nullptr;
  llvm::SaveAndRestore Outer(QueryTokens, Tokens);
  const llvm::SaveAndRestore Deep(watchesAllOf(*PP), Tokens || watchesAllOf(*PP));
  const bool HasResult = realExpandMacro(PP, Result, Definition);
  if (SavedDefinition)
    Macro = *std::exchange(SavedDefinition, nullptr);
  if (Tokens)
    answerQuery(*PP, Name, Tokens, Result);
  return HasResult;
}

const pp_macro *engine_find_macro(const char *Name, const char **InternedName) {
  Preprocessor &PP = *currentPreprocessor();
  const IdentifierInfo *Word = PP.getIdentifierInfo(Name);
  *InternedName = Word->getNameStart();
  return wrap(PP.getMacroInfo(Word));
}

void engine_macro_names(GPtrArray *Names) {
  for (const auto &Entry : currentPreprocessor()->macros())
    g_ptr_array_add(Names, const_cast<char *>(Entry.first->getNameStart()));
}

macro_facts engine_describe_macro(const pp_macro *Opaque) {
  const MacroInfo &Macro = asMacro(Opaque);
  return {wrap(Macro.getDefinitionLoc()), Macro.isFunctionLike(), Macro.isVariadic(),
          Macro.isBuiltinMacro(),         Macro.getNumParams(),   Macro.getNumTokens()};
}

bool engine_macro_is_predefined(const pp_macro *Macro) {
  const SourceLocation Location = asMacro(Macro).getDefinitionLoc();
  return Location.isInvalid() ||
         currentPreprocessor()->getSourceManager().isInPredefinedFile(Location);
}

const char *engine_macro_parameter(const pp_macro *Macro, unsigned Index) {
  return asMacro(Macro).params()[Index]->getNameStart();
}

GArray *engine_macro_tokens(const pp_macro *Macro) {
  return wrapTokens(asMacro(Macro).tokens());
}

GArray *engine_macro_argument(pp_arguments *Opaque, unsigned Index, bool Expanded) {
  MacroArgs &Arguments = *reinterpret_cast<MacroArgs *>(Opaque);
  const Token *First = Expanded ? Arguments.getPreExpArgument(Index, *currentPreprocessor()).data()
                                : Arguments.getUnexpArgument(Index);
  return wrapTokens({First, MacroArgs::getArgLength(First)});
}
