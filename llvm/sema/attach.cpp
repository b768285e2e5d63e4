// The hooks behind the sema phases.
#include "sema/attach.h"

#include "ast/values.h"
#include "engine/sema.h"
#include "sema/precompiled.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Sema/Lookup.h"
#include "clang/Sema/MultiplexExternalSemaSource.h"
#include "clang/Serialization/ASTReader.h"

using namespace clang;
using namespace neverc;

namespace {
struct NameSource : ExternalSemaSource {
  bool LookupUnqualified(LookupResult &Result, Scope *) override {
    const IdentifierInfo *Identifier = Result.getLookupName().getAsIdentifierInfo();
    if (!Identifier || Result.getLookupKind() != Sema::LookupOrdinaryName ||
        Result.isForRedeclaration())
      return false;
    Decl *Supplied =
        asDecl(sema_on_unknown_name(Identifier->getNameStart(), wrap(Result.getNameLoc())));
    if (Supplied)
      Result.addDecl(cast<NamedDecl>(Supplied));
    return Supplied;
  }
};

struct LayoutSource : ExternalSemaSource {
  using BaseOffsets = llvm::DenseMap<const CXXRecordDecl *, CharUnits>;

  bool layoutRecordType(const RecordDecl *Record, uint64_t &Size, uint64_t &Alignment,
                        llvm::DenseMap<const FieldDecl *, uint64_t> &Offsets, BaseOffsets &,
                        BaseOffsets &) override {
    const sema_layout *Layout = sema_on_layout(wrap(Record));
    if (!Layout)
      return false;
    Size = Layout->size * CHAR_BIT;
    Alignment = Layout->alignment * CHAR_BIT;
    for (const FieldDecl *Field : Record->fields())
      Offsets[Field] = *static_cast<uint64_t *>(g_hash_table_lookup(Layout->offsets, wrap(Field)));
    return true;
  }
};

/// Stands in front of the job's own consumer, which is usually code generation.
struct EventConsumer : MultiplexConsumer {
  using MultiplexConsumer::MultiplexConsumer;

  static bool wantsLayouts() { return sema_wanted_hooks().layouts && engine_sema_is_plain_c(); }

  /// A precompiled header can need layouts before Sema exists, so LayoutSource joins its reader
  /// here. Otherwise it is installed in InitializeSema: Clang takes any earlier external source for
  /// a precompiled header, and then does not declare the builtins.
  void Initialize(ASTContext &Context) override {
    auto *Reader = dyn_cast_or_null<ExternalSemaSource>(Context.getExternalSource());
    if (Reader && wantsLayouts())
      Context.setExternalSource(llvm::makeIntrusiveRefCnt<MultiplexExternalSemaSource>(
          Reader, llvm::makeIntrusiveRefCnt<LayoutSource>()));
    MultiplexConsumer::Initialize(Context);
  }

  void InitializeSema(Sema &S) override {
    MultiplexConsumer::InitializeSema(S);
    if (sema_wanted_hooks().unknown_names && engine_sema_is_plain_c())
      S.addExternalSource(llvm::makeIntrusiveRefCnt<NameSource>());
    if (!S.Context.getExternalSource() && wantsLayouts())
      S.Context.setExternalSource(llvm::makeIntrusiveRefCnt<LayoutSource>());
    sema_on_begin();
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    g_autoptr(GPtrArray) Companions = g_ptr_array_new();
    bool GoOn = !engine_sema_is_plain_c() || llvm::all_of(Group, [&](Decl *D) {
      return sema_on_top_level(wrap(D), Companions);
    });
    GoOn = GoOn && MultiplexConsumer::HandleTopLevelDecl(Group);
    for (void *Companion : ArrayRef(Companions->pdata, Companions->len))
      GoOn = GoOn && MultiplexConsumer::HandleTopLevelDecl(
                         DeclGroupRef(asDecl(static_cast<ast_node *>(Companion))));
    return GoOn;
  }

  void HandleTagDeclDefinition(TagDecl *Tag) override {
    if (engine_sema_is_plain_c())
      sema_on_tag_definition(wrap(Tag));
    MultiplexConsumer::HandleTagDeclDefinition(Tag);
  }

  void CompleteTentativeDefinition(VarDecl *Variable) override {
    if (engine_sema_is_plain_c())
      sema_on_tentative_definition(wrap(Variable));
    MultiplexConsumer::CompleteTentativeDefinition(Variable);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    sema_on_end();
    MultiplexConsumer::HandleTranslationUnit(Context);
  }
};

struct SemaAction : WrapperFrontendAction {
  CompilerInstance &Compiler;

  SemaAction(CompilerInstance &Compiler, std::unique_ptr<FrontendAction> Action)
      : WrapperFrontendAction(std::move(Action)), Compiler(Compiler) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef File) override {
    std::unique_ptr<ASTConsumer> Own = WrapperFrontendAction::CreateASTConsumer(Compiler, File);
    if (!Own || !sema_wanted_hooks().events)
      return Own;
    return std::make_unique<EventConsumer>(std::move(Own));
  }

  void EndSourceFile() override {
    const auto Context = Compiler.hasASTContext() ? Compiler.getASTContextPtr() : nullptr;
    WrapperFrontendAction::EndSourceFile();
    Compiler.setASTContext(Context);
    // Declarations that are loaded from a precompiled header later must not be sent to the
    // consumers, which have been destroyed.
    if (const auto Reader = Compiler.getASTReader()) {
      Reader->setDeserializationListener(nullptr);
      Reader->StartTranslationUnit(nullptr);
    }
  }
};
} // namespace

std::unique_ptr<FrontendAction> neverc::attachSema(CompilerInstance &Compiler,
                                                   std::unique_ptr<FrontendAction> Action) {
  Action = attachRecords(Compiler, std::move(Action));
  return readsSavedTree(Compiler) ? std::move(Action)
                                  : std::make_unique<SemaAction>(Compiler, std::move(Action));
}
