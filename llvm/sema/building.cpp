// Turning a plugin's C text into checked nodes.
//
// A seam: this borrows the job's own parser between two top-level declarations. The parser can be
// reached because it is the preprocessor's code-completion handler.
#include "driver/strings.h"
#include "frontend/debug_locations.h"
#include "sema/sema.h"

#include "clang/Parse/Parser.h"
#include "clang/Parse/RAIIObjectsForParser.h"
#include "clang/Sema/Initialization.h"
#include "clang/Sema/ScopeInfo.h"

using namespace clang;
using namespace neverc;

// The parser keeps this step private. An explicit instantiation may name it, as in private_field.h.
ExprResult parseInitializer(Parser &P);
template <ExprResult (Parser::*Step)(Decl *)> struct ParseInitializerDefinition {
  friend ExprResult parseInitializer(Parser &P) { return (P.*Step)(nullptr); }
};
template struct ParseInitializerDefinition<&Parser::ParseInitializer>;

namespace {
/// While it lives, Sema works in the site's function. Its first error is stored in the site, and no
/// diagnostic is printed or counted.
class AtSite : DiagnosticConsumer {
public:
  explicit AtSite(sema_site *Site, bool WarningsFail = false)
      : Site(Site), WarningsFail(WarningsFail) {
    Diags.setClient(this, /*ShouldOwnClient=*/false);
    if (Site->function)
      InFunction.emplace(S, cast<FunctionDecl>(asDecl(Site->function)));
  }

  ~AtSite() override {
    S.DiscardCleanupsInEvaluationContext();
    InFunction.reset();
    if (Diags.getNumErrors() != Errors) {
      Diags.Reset(/*soft=*/true);
      Site = nullptr;
      if (Errors > 0)
        Diags.Report(Diags.getCustomDiagID(DiagnosticsEngine::Error, "an earlier error"));
    }
    Diags.setNumWarnings(Warnings);
    Diags.setClient(Client, /*ShouldOwnClient=*/OwnedClient.release());
  }

  void fail(const Twine &Message) {
    if (Site && !Site->error)
      Site->error = copyString(Message.str());
  }

  void HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) override {
    const bool Serious = Level >= DiagnosticsEngine::Error &&
                         Diags.getDiagnosticIDs()->isDefaultMappingAsError(Info.getID());
    if (!Serious && !(WarningsFail && Level >= DiagnosticsEngine::Warning))
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    fail(Message);
  }

  Sema &S = currentSema();
  sema_site *Site;
  const SourceLocation At = fileLocation(S.SourceMgr, asLocation(Site->location));

private:
  const bool WarningsFail;
  DiagnosticsEngine &Diags = S.Diags;
  const unsigned Errors = Diags.getNumErrors(), Warnings = Diags.getNumWarnings();
  DiagnosticConsumer *Client = Diags.getClient();
  std::unique_ptr<DiagnosticConsumer> OwnedClient = Diags.takeClient();
  std::optional<Sema::SynthesizedFunctionScope> InFunction;
};

/// While it lives, the parser reads a fragment. Afterwards it goes on where it was.
class FragmentParser : public AtSite {
public:
  FragmentParser(sema_site *Site, sema_fragment Fragment, StringRef Open = "", StringRef Close = "")
      : AtSite(Site), Operands(Fragment.operands, Fragment.operand_count) {
    lex((Open + Fragment.text + Close).str());
    Tokens.push_back(token(tok::eof, At));
    Tokens.back().setEofData(this);
    Tokens.push_back(P.getCurToken());
    auto Stream = std::make_unique<Token[]>(Tokens.size());
    llvm::copy(Tokens, Stream.get());
    S.PP.EnterTokenStream(std::move(Stream), Tokens.size(), /*DisableMacroExpansion=*/true,
                          /*IsReinject=*/true);
    P.ConsumeAnyToken();
    if (Site->function) {
      P.EnterScope(Scope::FnScope | Scope::DeclScope | Scope::CompoundStmtScope);
      S.getCurScope()->setEntity(S.CurContext);
      // Whether there is a loop around it is checked where the code is placed.
      P.EnterScope(Scope::BreakScope | Scope::ContinueScope | Scope::DeclScope);
      S.PushCompoundScope(/*IsStmtExpr=*/false);
    }
  }

  ~FragmentParser() override {
    if (!atEnd())
      fail("unexpected text after the end");
    while (!atEnd())
      P.ConsumeAnyToken();
    P.ConsumeAnyToken();
    if (Site->function) {
      S.PopCompoundScope();
      P.ExitScope();
      P.ExitScope();
    }
  }

  bool atEnd() const {
    return P.getCurToken().is(tok::eof) && P.getCurToken().getEofData() == this;
  }

  /// Puts each statement operand in the place of the empty statement that stood in for it.
  ast_node *complete(Stmt *Root) {
    for (SmallVector<Stmt *> Stack{Root}; Root && !StandIns.empty() && !Stack.empty();)
      for (Stmt *&Child : Stack.pop_back_val()->children()) {
        const auto *Empty = dyn_cast_or_null<NullStmt>(Child);
        if (Stmt *Operand = Empty ? StandIns.lookup(Empty->getSemiLoc()) : nullptr) {
          StandIns.erase(Empty->getSemiLoc());
          Child = Operand;
        } else if (Child) {
          Stack.push_back(Child);
        }
      }
    if (!Root || !StandIns.empty())
      fail(Root ? "a statement operand stands where no statement can" : "the text is not valid C");
    return wrap(Root);
  }

  Parser &P = *static_cast<Parser *>(S.PP.getCodeCompletionHandler());

private:
  static Token token(tok::TokenKind Kind, SourceLocation Location, void *Annotation = nullptr) {
    Token Made;
    Made.startToken();
    Made.setKind(Kind);
    Made.setLocation(Location);
    if (Made.isAnnotation()) {
      Made.setAnnotationEndLoc(Location);
      Made.setAnnotationValue(Annotation);
    }
    return Made;
  }

  void lex(StringRef Text) {
    Token Next = token(tok::unknown, {});
    S.PP.CreateString(Text, Next);
    const char *Start = S.SourceMgr.getCharacterData(Next.getLocation());
    LangOptions Language = S.getLangOpts();
    Language.DollarIdents = true;
    Lexer Raw(Next.getLocation(), Language, Start, Start, Start + Text.size());
    for (bool AfterStandIn = false; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
      Next.setLocation(
          S.SourceMgr.createExpansionLoc(Next.getLocation(), At, At, Next.getLength()));
      StringRef Word = Next.is(tok::raw_identifier) ? Next.getRawIdentifier() : "";
      const unsigned Before = StandIns.size();
      if (size_t Index = 0; Word.consume_front("$") && !Word.getAsInteger(10, Index)) {
        addOperand(Index, Next.getLocation());
      } else if (!AfterStandIn || Next.isNot(tok::semi)) {
        if (Next.is(tok::raw_identifier))
          S.PP.LookUpIdentifierInfo(Next);
        Tokens.push_back(Next);
      }
      AfterStandIn = StandIns.size() > Before;
    }
  }

  void addOperand(size_t Index, SourceLocation Location) {
    if (Index >= Operands.size())
      return fail("there is no operand $" + Twine(Index));
    const auto [Node, Type, Literal] = Operands[Index];
    if (Literal)
      return lex(Literal);
    if (Type)
      return Tokens.push_back(token(tok::annot_typename, Location, Type));
    ExprResult Value;
    if (auto *Named = dyn_cast_or_null<NamedDecl>(asDecl(Node))) {
      Value = S.BuildDeclarationNameExpr({}, {Named->getDeclName(), Location}, Named);
    } else if (auto *E = dyn_cast<Expr>(asStmt(Node))) {
      // The parentheses keep Sema from changing the operand's own conversions.
      Value = S.ActOnParenExpr(Location, Location, E);
    } else {
      StandIns[Location] = asStmt(Node);
      return Tokens.push_back(token(tok::semi, Location));
    }
    Tokens.push_back(token(tok::annot_primary_expr, Location, Value.getAsOpaquePointer()));
  }

  ParenBraceBracketBalancer Nesting{P};
  ArrayRef<sema_operand> Operands;
  SmallVector<Token> Tokens;
  llvm::DenseMap<SourceLocation, Stmt *> StandIns;
};
} // namespace

ast_node *engine_sema_parse_expression(sema_site *Site, sema_fragment Fragment) {
  FragmentParser Text(Site, Fragment);
  const ExprResult Parsed = Text.P.ParseExpression();
  return Text.complete(Parsed.isUsable() ? Text.S.CheckPlaceholderExpr(Parsed.get()).get()
                                         : nullptr);
}

ast_node *engine_sema_parse_statements(sema_site *Site, sema_fragment Fragment) {
  FragmentParser Text(Site, Fragment, "({{", "\n}})");
  auto *Outer = dyn_cast_or_null<StmtExpr>(Text.P.ParseExpression().get());
  const bool IsBlock = Outer && Outer->getSubStmt()->size() == 1;
  return Text.complete(IsBlock ? dyn_cast<CompoundStmt>(Outer->getSubStmt()->body_front())
                               : nullptr);
}

ast_node *engine_sema_parse_initializer(sema_site *Site, sema_fragment Fragment,
                                        const ast_node *Variable, ast_type **Type) {
  FragmentParser Text(Site, Fragment);
  auto *Model = cast<VarDecl>(asDecl(Variable));
  // Sema changes the variable even if it refuses the value, so it gets another.
  auto *Trial = VarDecl::Create(Text.S.Context, Model->getDeclContext(), Text.At, Text.At,
                                Model->getIdentifier(), Model->getType(),
                                Text.S.Context.getTrivialTypeSourceInfo(Model->getType(), Text.At),
                                Model->getStorageClass());
  Trial->setTSCSpec(Model->getTSCSpec());
  if (const ExprResult Parsed = parseInitializer(Text.P); Parsed.isUsable())
    Text.S.AddInitializerToDecl(Trial, Parsed.get(), /*DirectInit=*/false);
  *Type = wrap(Trial->getType());
  return Text.complete(Trial->getInit());
}

void engine_sema_parse_declarations(sema_site *Site, sema_fragment Fragment,
                                    GPtrArray *Declarations) {
  FragmentParser Text(Site, Fragment);
  auto Imports = Sema::ModuleImportState::NotACXX20Module;
  for (Parser::DeclGroupPtrTy Group; !Text.atEnd() && !Site->error;) {
    Text.P.ParseTopLevelDecl(Group, Imports);
    for (Decl *D : Group.get()) {
      // The user cannot act on a warning that it is unused.
      D->setIsUsed();
      g_ptr_array_add(Declarations, wrap(D));
    }
  }
}

ast_node *engine_sema_convert(sema_site *Site, ast_node *Node, const ast_type *Wanted) {
  AtSite Here(Site);
  Sema &S = Here.S;
  const QualType Target = asType(Wanted);
  Expr *Value = cast<Expr>(asStmt(Node));
  if (isa<ImplicitCastExpr>(Value))
    Value = S.ActOnParenExpr(Value->getExprLoc(), Value->getExprLoc(), Value).get();
  const ExprResult Converted =
      Target->isVoidType()
          ? S.BuildCStyleCastExpr(Here.At, S.Context.getTrivialTypeSourceInfo(Target), Here.At,
                                  Value)
          : S.PerformCopyInitialization(InitializedEntity::InitializeTemporary(Target), Here.At,
                                        Value);
  if (!Converted.isUsable() ||
      !S.Context.hasSameUnqualifiedType(Converted.get()->getType(), Target))
    Here.fail("it cannot be converted");
  return wrap(Converted.get());
}

void engine_sema_apply_attribute(sema_site *Site, ast_node *Declaration, const char *Spelling,
                                 ast_node *const *Arguments, size_t Count) {
  AtSite Here(Site, /*WarningsFail=*/true);
  SmallVector<ArgsUnion> Values;
  for (const ast_node *Argument : ArrayRef(Arguments, Count))
    Values.push_back(cast<Expr>(asStmt(Argument)));
  AttributeFactory Factory;
  ParsedAttributes Parsed(Factory);
  Parsed.addNew(&Here.S.Context.Idents.get(Spelling), Here.At, {}, Values.data(), Values.size(),
                ParsedAttr::Form::GNU());
  Here.S.ProcessDeclAttributeList(Here.S.TUScope, asDecl(Declaration), Parsed);
}

void engine_sema_check_jumps(sema_site *Site) {
  const AtSite Here(Site);
  Here.S.DiagnoseInvalidJumps(asDecl(Site->function)->getBody());
}

ast_node *engine_sema_variable_length(const ast_type *Type) {
  const VariableArrayType *Array = astContext().getAsVariableArrayType(asType(Type));
  return Array ? wrap(Array->getSizeExpr()) : nullptr;
}
