#include "ast/nodes.h"
#include "driver/strings.h"
#include "engine/ir_declarations.h"
#include "frontend/current_compiler.h"
#include "ir/code_generator.h"
#include "ir/signatures.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/Module.h"

using namespace clang;

static char *symbolName(ASTNameGenerator &Names, const Decl *D) {
  if (!isa_and_nonnull<FunctionDecl, VarDecl>(D) || !cast<NamedDecl>(D)->hasLinkage())
    return nullptr;
  return neverc::copyString(Names.getName(D->getMostRecentDecl()));
}

static const Decl *definitionOf(const Decl *D) {
  if (const auto *Function = dyn_cast<FunctionDecl>(D))
    return Function->getDefinition();
  const auto *Variable = cast<VarDecl>(D);
  return Variable->getDefinition() ? Variable->getDefinition() : Variable->getActingDefinition();
}

char *engine_ir_symbol_name(const ast_node *Declaration) {
  ASTNameGenerator Names(neverc::currentCompiler()->getASTContext());
  return symbolName(Names, neverc::asDecl(Declaration));
}

void engine_ir_index_declarations(GHashTable *Index) {
  const CompilerInstance *Compiler = neverc::currentCompiler();
  if (!Compiler || !Compiler->hasASTContext())
    return;
  ASTNameGenerator Names(Compiler->getASTContext());
  for (const Decl *D : Compiler->getASTContext().getTranslationUnitDecl()->decls())
    if (char *Name = symbolName(Names, D))
      g_hash_table_insert(Index, Name, neverc::wrap(definitionOf(D) ? definitionOf(D) : D));
}

ast_node *engine_ir_emitted_declaration(const char *Symbol) {
  CodeGenerator *Generator = neverc::currentCodeGenerator();
  return Generator ? neverc::wrap(Generator->GetDeclForMangledName(Symbol)) : nullptr;
}

bool engine_ir_is_system_inline(const ast_node *Declaration) {
  const auto *Function = dyn_cast<FunctionDecl>(neverc::asDecl(Declaration));
  return Function &&
         (Function->getLangOpts().CPlusPlus ||
          (Function->isInlined() && Function->isExternallyVisible())) &&
         Function->getASTContext().getSourceManager().isInSystemHeader(Function->getLocation());
}

LLVMModuleRef engine_ir_declare_from_source(LLVMContextRef Context, const char *Name) {
  // No identifier has a dot, and asking the front end would keep the file from being reused.
  CompilerInstance *Compiler = StringRef(Name).contains('.') ? nullptr : neverc::currentCompiler();
  if (!Compiler || !Compiler->hasASTContext())
    return nullptr;
  ASTContext &AST = Compiler->getASTContext();
  const auto *Function =
      AST.getTranslationUnitDecl()->lookup(&AST.Idents.get(Name)).find_first<FunctionDecl>();
  if (!Function || Function->isDefined() || !Function->isExternallyVisible() ||
      !neverc::hasCompleteSignature(*Function))
    return nullptr;
  CodeGenOptions Options = Compiler->getCodeGenOpts();
  Options.setDebugInfo(llvm::codegenoptions::NoDebugInfo);
  Options.setProfileUse(llvm::driver::ProfileNone);
  Options.CoverageMapping = false;
  const std::unique_ptr<CodeGenerator> Generator =
      CreateLLVMCodeGen(Compiler->getDiagnostics(), Name, Compiler->getVirtualFileSystemPtr(),
                        Compiler->getHeaderSearchOpts(), Compiler->getPreprocessorOpts(), Options,
                        *llvm::unwrap(Context));
  Generator->Initialize(AST);
  Generator->GetAddrOfGlobal(Function->getMostRecentDecl(), false);
  return llvm::wrap(Generator->ReleaseModule().release());
}
