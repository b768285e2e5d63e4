// Looking up names, making types, and declaring what plugins supply.
#include "frontend/current_compiler.h"
#include "sema/sema.h"

#include "clang/AST/Attr.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace neverc;

Sema &neverc::currentSema() {
  return currentCompiler()->getSema();
}

bool engine_sema_is_alive() {
  return currentCompiler() && currentCompiler()->hasSema();
}

bool engine_ast_is_parsing() {
  // The parser registers itself as the code-completion handler when it starts, and clears TUScope
  // at the end of the file.
  return engine_sema_is_alive() &&
         (currentSema().TUScope || !currentSema().PP.getCodeCompletionHandler());
}

bool engine_sema_is_plain_c() {
  const LangOptions &Language = currentCompiler()->getLangOpts();
  return !Language.CPlusPlus && !Language.ObjC && !Language.OpenCL;
}

bool engine_sema_can_parse() {
  return engine_sema_is_plain_c() && currentSema().TUScope &&
         currentSema().getCurScope() == currentSema().TUScope;
}

unsigned engine_sema_error_count() {
  return currentCompiler()->getDiagnostics().getNumErrors();
}

static IdentifierInfo *identifier(const char *Text) {
  return &astContext().Idents.get(Text);
}

ast_node *engine_sema_find_name(const char *Text, bool IsTag) {
  for (const NamedDecl *D : currentSema().IdResolver.decls(identifier(Text)))
    if (D->isInIdentifierNamespace(IsTag ? Decl::IDNS_Tag : Decl::IDNS_Ordinary))
      return wrap(D);
  return nullptr;
}

ast_type *engine_sema_builtin_type(const char *Text) {
  const ASTContext &C = astContext();
  PrintingPolicy Spelling(C.getLangOpts());
  Spelling.Bool = true;
  for (const QualType T : {C.VoidTy, C.BoolTy, C.CharTy, C.SignedCharTy, C.UnsignedCharTy,
                           C.ShortTy, C.UnsignedShortTy, C.IntTy, C.UnsignedIntTy, C.LongTy,
                           C.UnsignedLongTy, C.LongLongTy, C.UnsignedLongLongTy, C.Int128Ty,
                           C.UnsignedInt128Ty, C.Float16Ty, C.FloatTy, C.DoubleTy, C.LongDoubleTy})
    if (cast<BuiltinType>(T)->getName(Spelling) == Text)
      return wrap(T);
  return nullptr;
}

ast_type *engine_sema_qualified_type(ast_type *T, bool IsConst, bool IsVolatile) {
  return wrap(asType(T).withCVRQualifiers((IsConst ? Qualifiers::Const : 0) |
                                          (IsVolatile ? Qualifiers::Volatile : 0)));
}

ast_type *engine_sema_pointer_type(ast_type *T) {
  return wrap(astContext().getPointerType(asType(T)));
}

ast_type *engine_sema_array_type(ast_type *Element, uint64_t Length) {
  return wrap(astContext().getConstantArrayType(asType(Element), llvm::APInt(64, Length), nullptr,
                                                ArraySizeModifier::Normal, 0));
}

ast_type *engine_sema_function_type(ast_type *Result, ast_type *const *Parameters, size_t Count,
                                    bool Variadic) {
  SmallVector<QualType> Adjusted;
  for (const ast_type *Parameter : ArrayRef(Parameters, Count))
    Adjusted.push_back(astContext().getAdjustedParameterType(asType(Parameter)));
  FunctionProtoType::ExtProtoInfo Details;
  Details.Variadic = Variadic;
  return wrap(astContext().getFunctionType(asType(Result), Adjusted, Details));
}

bool engine_sema_types_are_compatible(ast_type *Left, ast_type *Right) {
  return astContext().typesAreCompatible(asType(Left), asType(Right));
}

static ast_node *declareAtFileScope(NamedDecl *D) {
  D->setImplicit();
  D->getDeclContext()->addDecl(D);
  currentSema().TUScope->AddDecl(D);
  currentSema().IdResolver.AddDecl(D);
  return wrap(D);
}

ast_node *engine_sema_new_typedef(const char *Text, raw_location Raw, ast_type *T) {
  ASTContext &C = astContext();
  const SourceLocation At = asLocation(Raw);
  return declareAtFileScope(TypedefDecl::Create(C, C.getTranslationUnitDecl(), At, At,
                                                identifier(Text),
                                                C.getTrivialTypeSourceInfo(asType(T), At)));
}

ast_node *engine_sema_new_constant(const char *Text, raw_location Raw, int64_t Value) {
  ASTContext &C = astContext();
  const SourceLocation At = asLocation(Raw);
  const QualType T = llvm::isIntN(C.getIntWidth(C.IntTy), Value) ? C.IntTy : C.LongLongTy;
  auto *Enum = EnumDecl::Create(C, C.getTranslationUnitDecl(), At, At, nullptr, nullptr, false,
                                false, false);
  Enum->startDefinition();
  ast_node *Constant = declareAtFileScope(EnumConstantDecl::Create(
      C, Enum, At, identifier(Text), T, nullptr, C.MakeIntValue(Value, T)));
  Enum->completeDefinition(T, T, C.getIntWidth(T) - 1, C.getIntWidth(T));
  return Constant;
}

static FunctionDecl *newFunction(IdentifierInfo *Identifier, SourceLocation At, QualType T,
                                 StorageClass Storage) {
  ASTContext &C = astContext();
  const auto *Prototype = T->getAs<FunctionProtoType>();
  auto *Function = FunctionDecl::Create(C, C.getTranslationUnitDecl(), At, At, Identifier, T,
                                        nullptr, Storage, false, false, Prototype);
  SmallVector<ParmVarDecl *> Parameters;
  for (const QualType Parameter : Prototype ? Prototype->getParamTypes() : ArrayRef<QualType>()) {
    Parameters.push_back(currentSema().BuildParmVarDeclForTypedef(Function, At, Parameter));
    Parameters.back()->setScopeInfo(0, Parameters.size() - 1);
  }
  Function->setParams(Parameters);
  return Function;
}

ast_node *engine_sema_new_object(const char *Text, raw_location Raw, ast_type *Opaque,
                                 bool IsStatic, const char *Symbol) {
  ASTContext &C = astContext();
  const SourceLocation At = asLocation(Raw);
  const QualType T = asType(Opaque);
  const StorageClass Storage = IsStatic ? SC_Static : SC_Extern;
  NamedDecl *D = nullptr;
  if (T->isFunctionType())
    D = newFunction(identifier(Text), At, T, Storage);
  else
    D = VarDecl::Create(C, C.getTranslationUnitDecl(), At, At, identifier(Text), T,
                        C.getTrivialTypeSourceInfo(T, At), Storage);
  if (Symbol)
    D->addAttr(AsmLabelAttr::CreateImplicit(C, Symbol));
  return declareAtFileScope(D);
}

uint64_t engine_sema_requested_alignment(const ast_node *Node) {
  return asDecl(Node)->getMaxAlignment() / CHAR_BIT;
}

sema_field_alignment engine_sema_alignment_of_field(const ast_node *Node) {
  const auto *Field = cast<FieldDecl>(asDecl(Node));
  const RecordDecl *Record = Field->getParent();
  const ASTContext &C = astContext();
  TypeInfo Type = C.getTypeInfo(Field->getType());
  const QualType Element = C.getBaseElementType(Field->getType());
  // Microsoft's layout aligns a scalar to its size, whatever its typedef or the target says.
  if (Record->isMsStruct(C) && Element->isBuiltinType() &&
      llvm::isPowerOf2_64(C.getTypeSize(Element)))
    Type.Align = std::max<unsigned>(Type.Align, C.getTypeSize(Element));
  const bool IsPacked = Field->hasAttr<PackedAttr>() || Record->hasAttr<PackedAttr>();
  const uint64_t Requested = engine_sema_requested_alignment(Node);
  uint64_t Usual = std::max<uint64_t>(IsPacked ? 1 : Type.Align / CHAR_BIT, Requested);
  if (const auto *Pragma = Record->getAttr<MaxFieldAlignmentAttr>())
    Usual = std::min<uint64_t>(Usual, Pragma->getAlignment() / CHAR_BIT);
  else if (const unsigned Limit = C.getLangOpts().PackStruct)
    Usual = std::min<uint64_t>(Usual, Limit);
  return {Usual, Requested,
          Type.isAlignRequired() || Element->isAtomicType() || Element->isVectorType()};
}

bool engine_sema_reorder_fields(ast_node *Node, ast_node *const *Fields) {
  auto *Record = cast<RecordDecl>(asDecl(Node));
  if (Record->isFromASTFile())
    return false;
  SmallVector<Decl *> Members(Record->decls());
  for (Decl *&Member : Members)
    if (isa<FieldDecl>(Member))
      Member = asDecl(*Fields++);
  Record->reorderDecls(Members);
  return llvm::all_of(llvm::enumerate(Record->fields()), [](const auto &Field) {
    return Field.value()->getFieldIndex() == Field.index();
  });
}
