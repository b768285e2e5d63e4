// Compiling a unit again, to learn its errors or its symbols.
#include "engine/trials.h"

#include "driver/compiler.h"
#include "driver/strings.h"
#include "engine/shared_includes.h"
#include "frontend/containers.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ASTReader.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Regex.h"

using namespace clang;

static const char *intern(StringRef Text) {
  return g_intern_string(Text.str().c_str());
}

static trial_place placeOf(const SourceManager &Sources, SourceLocation InFile) {
  const auto [ID, Offset] = Sources.getDecomposedLoc(InFile);
  const OptionalFileEntryRef File = Sources.getFileEntryRefForID(ID);
  if (!File)
    return {};
  SmallString<256> Path = File->getName();
  Sources.getFileManager().makeAbsolutePath(Path);
  return {intern(Path), Offset, Sources.getLineNumber(ID, Offset),
          Sources.getColumnNumber(ID, Offset)};
}

static bool isOptional(const ValueDecl *D) {
  const auto *Function = dyn_cast<FunctionDecl>(D);
  return D->isWeak() || (Function && (Function->isInlined() || Function->getBuiltinID())) ||
         llvm::any_of(D->redecls(), [](const Decl *Each) {
           return Each->getASTContext().getSourceManager().isInSystemHeader(Each->getLocation());
         });
}

namespace {

struct ErrorList final : DiagnosticConsumer {
  explicit ErrorList(GArray *Errors) : Errors(Errors) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error)
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    trial_error Error{Info.getID(), intern(Message), {}};
    if (Info.hasSourceManager() && Info.getLocation().isValid())
      Error.place =
          placeOf(Info.getSourceManager(), Info.getSourceManager().getFileLoc(Info.getLocation()));
    g_array_append_val(Errors, Error);
  }

  GArray *Errors;
};

/// Where the name of a weakref's target is written: in the attribute, or in the use of the macro
/// that gives it. The tree keeps no place for the string.
SourceLocation targetOf(const AliasAttr &Alias, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  const CharSourceRange Spelled =
      CharSourceRange::getTokenRange(Sources.getSpellingLoc(Alias.getLocation()),
                                     Sources.getSpellingLoc(Alias.getRange().getEnd()));
  const llvm::Regex Name("[(,\"[:space:]](" + llvm::Regex::escape(Alias.getAliasee()) +
                         ")[),\"[:space:]]");
  for (const CharSourceRange Range : {Spelled, Sources.getExpansionRange(Alias.getRange())}) {
    const StringRef Text = Lexer::getSourceText(Range, Sources, Context.getLangOpts());
    if (SmallVector<StringRef, 2> Found; Name.match(Text, &Found))
      return Range.getBegin().getLocWithOffset(static_cast<int>(Found[1].begin() - Text.begin()));
  }
  return Spelled.getBegin();
}

struct SymbolList final : ASTConsumer {
  explicit SymbolList(GArray *Symbols) : Symbols(Symbols) {}

  void add(const ValueDecl *D, bool IsDefined) const {
    const auto *Label = D->getAttr<AsmLabelAttr>();
    const auto *Target = D->hasAttr<WeakRefAttr>() ? D->getAttr<AliasAttr>() : nullptr;
    if (!D->getIdentifier() || !(Target || D->isExternallyVisible()) || !(IsDefined || D->isUsed()))
      return;
    const SourceManager &Sources = D->getASTContext().getSourceManager();
    const trial_symbol Symbol{intern(Target  ? Target->getAliasee()
                                     : Label ? Label->getLabel()
                                             : D->getName()),
                              placeOf(Sources, Target ? targetOf(*Target, D->getASTContext())
                                                      : Sources.getSpellingLoc(D->getLocation())),
                              IsDefined && !Target, isOptional(D)};
    g_array_append_val(Symbols, Symbol);
  }

  void addAll(const DeclContext *Context) const {
    for (const Decl *D : Context->decls()) {
      if (const auto *Function = dyn_cast<FunctionDecl>(D))
        add(Function, Function->isThisDeclarationADefinition());
      else if (const auto *Variable = dyn_cast<VarDecl>(D))
        add(Variable, Variable->isThisDeclarationADefinition() != VarDecl::DeclarationOnly);
      if (isa<FunctionDecl, LinkageSpecDecl>(D))
        addAll(cast<DeclContext>(D));
    }
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    addAll(Context.getTranslationUnitDecl());
  }

  GArray *Symbols;
};

/// Some errors, such as an alias without a target, only show when IR is generated.
struct TrialAction final : ASTFrontendAction {
  explicit TrialAction(const trial &Job) : Job(Job) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> All;
    if (Job.symbols)
      All.push_back(std::make_unique<SymbolList>(Job.symbols));
    if (Job.generates_code)
      All.push_back(CreateLLVMCodeGen(Compiler, File, Context));
    return std::make_unique<MultiplexConsumer>(std::move(All));
  }

  const trial &Job;
  llvm::LLVMContext Context;
};

} // namespace

static void keepOnlyTheInput(CompilerInstance &Compiler) {
  FrontendOptions Plain;
  Plain.Inputs = Compiler.getFrontendOpts().Inputs;
  Compiler.getFrontendOpts() = Plain;
  Compiler.getDependencyOutputOpts() = {};
  Compiler.getHeaderSearchOpts().Verbose = false;
  Compiler.getCodeGenOpts().CoverageMapping = false;
  Compiler.getCodeGenOpts().setDebugInfo(llvm::codegenoptions::NoDebugInfo);
  Compiler.getDiagnosticOpts().ErrorLimit = 0;
  Compiler.getDiagnosticOpts().ShowCarets = false;
}

/// A precompiled header would hide the new text of its files.
static void includeSourceOfPrecompiled(CompilerInstance &Compiler) {
  PreprocessorOptions &Options = Compiler.getPreprocessorOpts();
  if (!Options.ImplicitPCHInclude.empty())
    Options.Includes.insert(Options.Includes.begin(),
                            ASTReader::getOriginalSourceFile(
                                std::exchange(Options.ImplicitPCHInclude, ""),
                                Compiler.getFileManager(), Compiler.getPCHContainerReader(),
                                Compiler.getDiagnostics()));
}

void engine_run_trial(const trial *Self) {
  ErrorList Errors(Self->errors);
  DiagnosticOptions Defaults;
  DiagnosticsEngine Early(DiagnosticIDs::create(), Defaults, &Errors, /*ShouldOwnClient=*/false);
  TrialAction Action(*Self);
  CompilerInstance Compiler;
  neverc::allowObjectContainers(Compiler);
  if (!CompilerInvocation::CreateFromArgs(
          Compiler.getInvocation(),
          {Self->arguments, g_strv_length(const_cast<char **>(Self->arguments))}, Early))
    return;
  keepOnlyTheInput(Compiler);
  for (const trial_file &File : ArrayRef(Self->files, Self->file_count))
    Compiler.getPreprocessorOpts().addRemappedFile(
        File.path,
        llvm::MemoryBuffer::getMemBuffer({File.text->str, File.text->len}, File.path).release());
  // This one has a working folder of its own.
  const IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk = llvm::vfs::createPhysicalFileSystem();
  std::ignore = Disk->setCurrentWorkingDirectory(Self->directory);
  Compiler.createVirtualFileSystem(Disk, &Errors);
  Compiler.setDiagnostics(llvm::makeIntrusiveRefCnt<DiagnosticsEngine>(
      DiagnosticIDs::create(), Compiler.getDiagnosticOpts(), &Errors, /*ShouldOwnClient=*/false));
  ProcessWarningOptions(Compiler.getDiagnostics(), Compiler.getDiagnosticOpts(),
                        Compiler.getVirtualFileSystem(), /*ReportDiags=*/false);
  // A header that only a plugin supplies must not hide the errors after it.
  Compiler.getDiagnostics().setFatalsAsError(true);
  Compiler.createFileManager();
  includeSourceOfPrecompiled(Compiler);
  Compiler.ExecuteAction(Action);
}

char **engine_compiler_user_files(compiler *Self) {
  CompilerInstance &Compiler = Self->Instance;
  if (!Compiler.hasSourceManager() || !Compiler.getPreprocessorOpts().ImplicitPCHInclude.empty())
    return nullptr;
  const SourceManager &Sources = Compiler.getSourceManager();
  llvm::SetVector<StringRef> Paths;
  for (unsigned Index = 0; Index < Sources.local_sloc_entry_size(); Index++) {
    const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(Index);
    if (Entry.isFile() && !isSystem(Entry.getFile().getFileCharacteristic()))
      if (const OptionalFileEntryRef File = Entry.getFile().getContentCache().OrigEntry;
          File && !File->getName().contains(STAND_IN_NAME))
        Paths.insert(File->getName());
  }
  return neverc::copyStrings(Paths);
}
