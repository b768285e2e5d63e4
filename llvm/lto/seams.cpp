// The seams between LLD and LLVM's link-time optimiser. LLD makes one lto::LTO, adds each bitcode
// input with its resolutions, and runs it; that calls a backend for each module, on any thread.
#include "driver/wrap.h"
#include "engine/lto.h"
#include "ir/hooks.h"

#include "llvm/LTO/LTO.h"
#include "llvm/LTO/LTOBackend.h"

using namespace llvm;

struct lto_saved_linkages {
  struct Entry {
    WeakVH Symbol;
    GlobalValue::LinkageTypes Linkage;
    bool IsLocalToImage;
    GlobalValue::DLLStorageClassTypes Storage;
  };
  SmallVector<Entry> Entries;
};

namespace {

/// What the running ThinLTO backend's summary says that its module defines.
thread_local const GVSummaryMapTy *Summarized;
thread_local const LLVMContext *ThinContext;
bool MergesThinInputs;

lto_settings settingsOf(const lto::Config &Conf) {
  return {Conf.CPU.c_str(), Conf.OptLevel, Conf.CGFileType == CodeGenFileType::ObjectFile};
}

/// The plugins go first, so that the linker's own hook saves or writes what they have made.
void prepend(lto::Config::ModuleHookFn &Hook, std::function<bool(unsigned, LLVMModuleRef)> First) {
  Hook = [First = std::move(First), Rest = std::move(Hook)](unsigned Number, const Module &M) {
    if (First(Number, wrap(&M)) && (!Rest || Rest(Number, M)))
      return true;
    lto_end_module();
    return false;
  };
}

void installModuleHooks(lto::Config &Conf) {
  auto At = [](lto_stage Stage) {
    return [Stage](unsigned, LLVMModuleRef M) { return lto_reach_stage(Stage, M); };
  };
  prepend(Conf.PreOptModuleHook, At(LTO_STAGE_PRE_OPT));
  prepend(Conf.PostInternalizeModuleHook, At(LTO_STAGE_POST_INTERNALIZE));
  prepend(Conf.PostImportModuleHook, At(LTO_STAGE_POST_IMPORT));
  prepend(Conf.PostOptModuleHook, At(LTO_STAGE_POST_OPT));
  prepend(Conf.PreCodeGenModuleHook, lto_reach_back_end);
}

/// ThinLTO makes a read-only or write-only variable local, expecting its users to import a copy.
/// With importing forbidden they cannot, so those flags are cleared too.
void restrictSummaries(const ModuleSummaryIndex &Index) {
  const bool Imports = lto_allows_importing(), KnowsAccesses = Imports && lto_knows_all_accesses();
  for (const auto &[ID, Info] : Index)
    for (const auto &Summary : Info.getSummaryList()) {
      if (!Imports)
        Summary->setNotEligibleToImport();
      if (auto *Variable = dyn_cast<GlobalVarSummary>(Summary.get()); Variable && !KnowsAccesses) {
        Variable->setReadOnly(false);
        Variable->setWriteOnly(false);
      }
    }
}

lto::Config withHooks(lto::Config Conf, lto::LTO::LTOKind Kind) {
  if (!lto_wanted())
    return Conf;
  MergesThinInputs = Kind == lto::LTO::LTOK_UnifiedRegular;
  const lto_settings Settings = settingsOf(Conf);
  lto_begin(&Settings);
  installModuleHooks(Conf);
  Conf.CombinedIndexHook = [Rest = std::move(Conf.CombinedIndexHook)](const auto &Index,
                                                                      const auto &Preserved) {
    restrictSummaries(Index);
    return !Rest || Rest(Index, Preserved);
  };
  return Conf;
}

bool isThin(lto::InputFile &File) {
  const std::optional<BitcodeLTOInfo> Info =
      expectedToOptional(File.getPrimaryBitcodeModule().getLTOInfo());
  return Info && Info->IsThinLTO && !MergesThinInputs;
}

/// Without the underscore that Mach-O puts before every name of the IR.
StringRef nameOf(const lto::InputFile::Symbol &Symbol) {
  const StringRef Name = Symbol.getName();
  return Name.starts_with("_") && Name.drop_front() == Symbol.getIRName() ? Name.drop_front()
                                                                          : Name;
}

void resolve(lto::InputFile &File, MutableArrayRef<lto::SymbolResolution> Resolutions) {
  BumpPtrAllocator Memory;
  // A saved string ends in NUL.
  auto Save = [&](StringRef Text) { return StringSaver(Memory).save(Text).begin(); };
  std::vector<lto_symbol> Symbols;
  for (const auto &[Symbol, Resolution] : zip(File.symbols(), Resolutions))
    Symbols.push_back({Save(nameOf(Symbol)), !Symbol.isUndefined(), Symbol.isWeak(),
                       Symbol.isExecutable(), Resolution.Prevailing != 0,
                       Resolution.ExportDynamic != 0, !Resolution.FinalDefinitionInLinkageUnit,
                       Resolution.VisibleToRegularObj != 0, Resolution.LinkerRedefined != 0});
  const lto_source Source{Save(File.getName()), Save(File.getSourceFileName()), isThin(File),
                          Symbols.data(), Symbols.size()};
  lto_resolve(&Source);
  for (auto [Symbol, Resolution] : zip(Symbols, Resolutions)) {
    Resolution.VisibleToRegularObj = Symbol.is_kept;
    Resolution.LinkerRedefined = Symbol.is_opaque;
  }
}

/// Buffers an object, and opens LLD's stream for it only once its task has succeeded. An open
/// stream cannot be abandoned, and the cache would keep whatever it was given.
class DeferredStream final : public CachedFileStream {
public:
  DeferredStream(AddStreamFn Open, unsigned Number, const Twine &Name)
      : CachedFileStream(nullptr), Open(std::move(Open)), Number(Number), Name(Name.str()) {
    OS = std::make_unique<raw_svector_ostream>(Buffer);
  }

  Error commit() override {
    Committed = true;
    g_autoptr(GBytes) Made = g_bytes_new_static(Buffer.data(), Buffer.size());
    g_autoptr(GBytes) Object = lto_finish_module(Made);
    if (!Object)
      return Error::success();
    Expected<std::unique_ptr<CachedFileStream>> Stream = Open(Number, Name);
    if (!Stream)
      return Stream.takeError();
    (*Stream)->OS->write(static_cast<const char *>(g_bytes_get_data(Object, nullptr)),
                         g_bytes_get_size(Object));
    return (*Stream)->commit();
  }

private:
  AddStreamFn Open;
  unsigned Number;
  std::string Name;
  SmallVector<char, 0> Buffer;
};

AddStreamFn deferred(AddStreamFn Open) {
  return [Open = std::move(Open)](unsigned Number, const Twine &Name) {
    return std::make_unique<DeferredStream>(Open, Number, Name);
  };
}

FileCache keyedByPlugins(FileCache Cache, const AddStreamFn &Uncached) {
  if (!Cache.isValid() || !lto_cache_key())
    return {};
  auto Find = [=](unsigned Number, StringRef Key,
                  const Twine &Name) mutable -> Expected<AddStreamFn> {
    Expected<AddStreamFn> Store =
        Cache(Number, recomputeLTOCacheKey(Key.str(), lto_cache_key()), Name);
    if (!Store)
      return Store;
    if (!*Store) {
      lto_note_cached(Name.str().c_str());
      return Store;
    }
    return deferred([Store = *Store, Uncached](unsigned Number, const Twine &Name) {
      // The back end finishes its object also after an error, such as one in inline assembly.
      const bool IsValid = !ThinContext->getDiagHandlerPtr()->HasErrors;
      return (IsValid && lto_cache_key_holds() ? Store : Uncached)(Number, Name);
    });
  };
  return {Find, Cache.getCacheDirectoryPath()};
}

} // namespace

// NOLINTBEGIN(performance-unnecessary-value-param): LLVM fixes the signatures.

NEVERC_WRAP(void, Construct, "_ZN4llvm3lto3LTOC1ENS0_6ConfigENS0_11ThinBackendEjNS1_7LTOKindE",
            lto::LTO *Self, lto::Config Conf, lto::ThinBackend Backend, unsigned Partitions,
            lto::LTO::LTOKind Kind) {
  realConstruct(Self, withHooks(std::move(Conf), Kind), std::move(Backend), Partitions, Kind);
}

NEVERC_WRAP(void, ConstructBase, "_ZN4llvm3lto3LTOC2ENS0_6ConfigENS0_11ThinBackendEjNS1_7LTOKindE",
            lto::LTO *Self, lto::Config Conf, lto::ThinBackend Backend, unsigned Partitions,
            lto::LTO::LTOKind Kind) {
  realConstructBase(Self, withHooks(std::move(Conf), Kind), std::move(Backend), Partitions, Kind);
}

NEVERC_WRAP(Error, AddInput,
            "_ZN4llvm3lto3LTO3addESt10unique_ptrINS0_9InputFileESt14default_deleteIS3_EENS_8ArrayRe"
            "fINS0_16SymbolResolutionEEE",
            lto::LTO *Self, std::unique_ptr<lto::InputFile> File,
            ArrayRef<lto::SymbolResolution> Given) {
  for (const lto::InputFile::Symbol &Symbol : File->symbols())
    if (Symbol.getIRName().starts_with(LTO_MARK_PREFIX))
      lto_check_mark(Symbol.getIRName().str().c_str(), File->getName().str().c_str());
  SmallVector<lto::SymbolResolution> Resolutions(Given);
  if (lto_wanted())
    resolve(*File, Resolutions);
  return realAddInput(Self, std::move(File), Resolutions);
}

NEVERC_WRAP(Error, RunLTO,
            "_ZN4llvm3lto3LTO3runESt8functionIFNS_8ExpectedISt10unique_ptrINS_16CachedFileStreamESt"
            "14default_deleteIS5_EEEEjRKNS_5TwineEEENS_9FileCacheE",
            lto::LTO *Self, AddStreamFn Open, FileCache Cache) {
  Error Result = Error::success();
  auto Run = [&] {
    Result = lto_wanted() ? realRunLTO(Self, deferred(Open), keyedByPlugins(Cache, Open))
                          : realRunLTO(Self, Open, Cache);
  };
  if (lto_generate([](void *Data) { (*static_cast<decltype(Run) *>(Data))(); }, &Run) || Result)
    return Result;
  return createStringError("link-time optimisation was stopped");
}

NEVERC_WRAP(
    Error, ThinBackend,
    "_ZN4llvm3lto11thinBackendERKNS0_6ConfigEjSt8functionIFNS_8ExpectedISt10unique_ptrINS_16CachedF"
    "ileStreamESt14default_deleteIS7_EEEEjRKNS_5TwineEEERNS_6ModuleERKNS_18ModuleSummaryIndexERKNS_"
    "16FunctionImporter11ImportMapTyERKNS_8DenseMapImPNS_18GlobalValueSummaryENS_12DenseMapInfoImvE"
    "ENS_6detail12DenseMapPairImSS_EEEEPNS_9MapVectorINS_9StringRefENS_13BitcodeModuleENSQ_IS12_jNS"
    "T_IS12_vEENSW_IS12_jEEEENS_11SmallVectorISt4pairIS12_S13_ELj0EEEEEbSG_RKSt6vectorIhSaIhEE",
    lto::Config &Conf, unsigned Number, AddStreamFn Open, Module &M,
    const ModuleSummaryIndex &Index, const FunctionImporter::ImportMapTy &Imports,
    const GVSummaryMapTy &Defined, MapVector<StringRef, BitcodeModule> *Modules, bool CodeGenOnly,
    AddStreamFn OpenIR, const std::vector<uint8_t> &Arguments) {
  if (lto_wanted()) {
    // Under -fthinlto-index the caller is Clang, with a configuration for this one module.
    if (!Modules)
      installModuleHooks(Conf);
    const lto_settings Settings = settingsOf(Conf);
    lto_begin_thin_module(Number, wrap(&M), &Settings);
  }
  Summarized = &Defined;
  ThinContext = &M.getContext();
  Error Result = realThinBackend(Conf, Number, std::move(Open), M, Index, Imports, Defined, Modules,
                                 CodeGenOnly, std::move(OpenIR), Arguments);
  lto_end_module();
  return Result;
}

// NOLINTEND(performance-unnecessary-value-param)

NEVERC_WRAP(void, RegisterModuleAnalyses,
            "_ZN4llvm11PassBuilder22registerModuleAnalysesERNS_15AnalysisManagerINS_6ModuleEJEEE",
            PassBuilder *Builder, ModuleAnalysisManager &Analyses) {
  if (lto_claim_pipeline())
    neverc::installIRHooks(*Builder);
  realRegisterModuleAnalyses(Builder, Analyses);
}

lto_saved_linkages *engine_lto_preserve_additions(LLVMModuleRef M) {
  auto *Saved = new lto_saved_linkages;
  for (GlobalValue &Symbol : unwrap(M)->global_values()) {
    if (Symbol.isDeclarationForLinker() || Symbol.hasAppendingLinkage() ||
        Summarized->contains(Symbol.getGUID()))
      continue;
    Saved->Entries.push_back(
        {&Symbol, Symbol.getLinkage(), Symbol.isDSOLocal(), Symbol.getDLLStorageClass()});
    Symbol.setLinkage(GlobalValue::ExternalLinkage);
    Symbol.setDLLStorageClass(GlobalValue::DLLExportStorageClass);
  }
  return Saved;
}

void engine_lto_restore_linkages(lto_saved_linkages *Saved) {
  for (const auto &[Handle, Linkage, IsLocalToImage, Storage] : Saved->Entries)
    if (auto *Symbol = cast_or_null<GlobalValue>(Handle)) {
      Symbol->setDLLStorageClass(Storage);
      Symbol->setLinkage(Linkage);
      Symbol->setDSOLocal(IsLocalToImage);
    }
  delete Saved;
}
