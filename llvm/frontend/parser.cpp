// The parser's steps, and plugin attributes.
//
// Seam: between two top-level declarations, the token that the parser is looking at is replaced.
#include "engine/parser.h"

#include "ast/locations.h"
#include "ast/nodes.h"
#include "driver/wrap.h"
#include "frontend/preprocessing.h"

#include "clang/AST/Attr.h"
#include "clang/Parse/Parser.h"

using namespace clang;
using namespace neverc;

static std::vector<ParsedAttrInfo::Spelling> &attributeSpellings(bool OnTypes) {
  static std::array<std::vector<ParsedAttrInfo::Spelling>, 2> Spellings;
  return Spellings[OnTypes];
}

namespace {

struct PluginTypeAttribute final : ParsedAttrInfo {
  PluginTypeAttribute() : ParsedAttrInfo(AttributeCommonInfo::IgnoredAttribute) {
    Spellings = attributeSpellings(/*OnTypes=*/true);
    IsType = true;
  }
};

/// Stands for all other plugin attributes. Their arguments never reach the parser.
struct PluginAttribute final : ParsedAttrInfo {
  PluginAttribute() {
    Spellings = attributeSpellings(/*OnTypes=*/false);
    IsStmt = true;
  }

  static Attr *annotation(Sema &S, const ParsedAttr &Parsed, ast_node *Target) {
    const char *Text = &S.getPreprocessor() == currentPreprocessor()
                           ? parser_on_attribute(wrap(Parsed.getRange().getEnd()), Target)
                           : nullptr;
    return Text ? AnnotateAttr::Create(S.Context, Text, nullptr, 0, Parsed.getRange()) : nullptr;
  }

  AttrHandling handleDeclAttribute(Sema &S, Decl *D, const ParsedAttr &Parsed) const override {
    Attr *Annotation = annotation(S, Parsed, wrap(D));
    if (Annotation)
      D->addAttr(Annotation);
    return Annotation ? AttributeApplied : AttributeNotApplied;
  }

  AttrHandling handleStmtAttribute(Sema &S, Stmt *Target, const ParsedAttr &Parsed,
                                   Attr *&Result) const override {
    Result = annotation(S, Parsed, wrap(Target));
    return Result ? AttributeApplied : AttributeNotApplied;
  }
};

} // namespace

bool engine_attribute_is_builtin(const char *FullName, bool Bracketed) {
  auto [Scope, Name] = StringRef(FullName).split("::");
  if (Name.empty())
    std::swap(Scope, Name);
  IdentifierTable Words;
  return AttributeCommonInfo::getParsedKind(
             &Words.get(Name), Scope.empty() ? nullptr : &Words.get(Scope),
             Bracketed ? AttributeCommonInfo::AS_C23 : AttributeCommonInfo::AS_GNU) !=
         AttributeCommonInfo::UnknownAttribute;
}

void engine_add_attribute(const char *Name, bool Bracketed, bool OnTypes) {
  static const ParsedAttrInfoRegistry::Add<PluginTypeAttribute> ForTypes("neverc-types", "");
  static const ParsedAttrInfoRegistry::Add<PluginAttribute> Registration("neverc", "");
  if (Bracketed)
    attributeSpellings(OnTypes).push_back({AttributeCommonInfo::AS_CXX11, Name});
  attributeSpellings(OnTypes).push_back(
      {Bracketed ? AttributeCommonInfo::AS_C23 : AttributeCommonInfo::AS_GNU, Name});
}

static bool isHooked(const Parser &P) {
  return Hooks.parser && &P.getPreprocessor() == currentPreprocessor();
}

static bool finishDeclaration(Parser &P, bool AtEnd) {
  Token &Lookahead = const_cast<Token &>(P.getCurToken());
  const pp_token Next = wrap(Lookahead);
  if (AtEnd)
    parser_on_end();
  else if (parser_on_declaration_end(&Next))
    P.getPreprocessor().Lex(Lookahead);
  return AtEnd;
}

NEVERC_WRAP(bool, ParseFirst,
            "_ZN5clang6Parser22ParseFirstTopLevelDeclERNS_9OpaquePtrINS_12DeclGroupRefEEERNS_4Sema1"
            "7ModuleImportStateE",
            Parser *P, Parser::DeclGroupPtrTy &Result, Sema::ModuleImportState &State) {
  const bool AtEnd = realParseFirst(P, Result, State);
  return isHooked(*P) ? finishDeclaration(*P, AtEnd) : AtEnd;
}

NEVERC_WRAP(bool, ParseNext,
            "_ZN5clang6Parser17ParseTopLevelDeclERNS_9OpaquePtrINS_12DeclGroupRefEEERNS_4Sema17Modu"
            "leImportStateE",
            Parser *P, Parser::DeclGroupPtrTy &Result, Sema::ModuleImportState &State) {
  const bool AtEnd = realParseNext(P, Result, State);
  return isHooked(*P) ? finishDeclaration(*P, AtEnd) : AtEnd;
}
