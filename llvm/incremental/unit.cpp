#include "incremental/unit.h"
#include "driver/wrap.h"
#include "engine/incremental.h"
#include "engine/ir_edits.h"
#include "engine/split.h"
#include "frontend/current_compiler.h"
#include "frontend/debug_locations.h"

#include "clang/Frontend/CompilerInstance.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"

using namespace llvm;

namespace {

struct Work : unit_work {
  function_ref<void(neverc::ProductStream)> Emit;
};

/// While it lives, the source offsets on calls are numbered instead. Any edit of a header moves
/// them, and machine code depends only on which of them are equal.
class NumberedOffsets {
public:
  explicit NumberedOffsets(Module &M) : Kind(M.getMDKindID("srcloc")) {
    DenseMap<MDNode *, size_t> Numbers;
    for (Function &F : M)
      for (Instruction &I : instructions(F))
        if (MDNode *Offsets = I.getMetadata(Kind)) {
          const size_t Number = Numbers.try_emplace(Offsets, Numbers.size()).first->second;
          Metadata *Text = MDString::get(M.getContext(), std::to_string(Number));
          I.setMetadata(Kind, MDNode::get(M.getContext(), Text));
          Originals.emplace_back(&I, Offsets);
        }
  }

  ~NumberedOffsets() {
    for (const auto &[Call, Offsets] : Originals)
      Call->setMetadata(Kind, Offsets);
  }

private:
  const unsigned Kind;
  SmallVector<std::pair<Instruction *, MDNode *>> Originals;
};

bool holdsChecksumsPlainly(clang::CompilerInstance &Compiler) {
  const clang::CodeGenOptions &Options = Compiler.getCodeGenOpts();
  // Other formats have sums over their sections. A module or a dump would show the stand-ins.
  return Compiler.getFrontendOpts().ProgramAction == clang::frontend::EmitObj &&
         Triple(Compiler.getTargetOpts().Triple).isOSBinFormatELF() &&
         Options.getCompressDebugSections() == DebugCompressionType::None &&
         Options.SplitDwarfOutput.empty() && !Options.FatLTO &&
         Options.getEmbedBitcode() == clang::CodeGenOptions::Embed_Off &&
         !Compiler.getLangOpts().Modules && !Compiler.getLangOpts().CPlusPlusModules &&
         Compiler.getFrontendOpts().LLVMArgs.empty();
}

} // namespace

void neverc::emitOrReuse(const clang::CodeGenOptions &Options, Module &M,
                         clang::BackendAction Action, ProductStream Output,
                         function_ref<void(ProductStream)> Emit) {
  if (!Output || !incremental_wanted()) {
    Emit(std::move(Output));
    return;
  }
  const bool HasIR =
      Action == clang::Backend_EmitBC || Action == clang::Backend_EmitLL || Options.FatLTO;
  Work Self{{wrap(&M), HasIR}, Emit};
  g_autoptr(GBytes) Product = incremental_produce(&Self);
  Output->write(static_cast<const char *>(g_bytes_get_data(Product, nullptr)),
                g_bytes_get_size(Product));
}

GBytes *engine_incremental_run(unit_work *Self) {
  SmallString<0> Product;
  static_cast<Work *>(Self)->Emit(std::make_unique<raw_svector_ostream>(Product));
  return g_bytes_new(Product.data(), Product.size());
}

void engine_incremental_hash(const unit_work *Self, llvm_blake3_hasher *Hasher) {
  Module &M = *unwrap(Self->module);
  std::optional<NumberedOffsets> Numbered;
  if (!Self->product_has_ir)
    Numbered.emplace(M);
  SmallString<0> Bytes;
  BitcodeWriter Writer(Bytes);
  // Passes visit a value's uses in their order, so it can change the code.
  Writer.writeModule(M, /*ShouldPreserveUseListOrder=*/true);
  Writer.writeStrtab();

  // Bitcode leaves out the module's name, uses by dead constants and the suffix of the next name.
  raw_svector_ostream Rest(Bytes);
  Rest << M.getModuleIdentifier() << '\0' << *engine_ir_name_counter(Self->module, nullptr);
  for (const GlobalValue &Symbol : M.global_values())
    Rest << ' ' << Symbol.getNumUses();
  for (const Function &F : M)
    if (const uint32_t *Counter = engine_ir_name_counter(Self->module, wrap(&F)))
      Rest << ' ' << *Counter;
  Rest << split_survey_text();
  llvm_blake3_hasher_update(Hasher, Bytes.data(), Bytes.size());
}

bool engine_incremental_llvm_measures() {
  return TimePassesIsEnabled || AreStatisticsEnabled();
}

NEVERC_WRAP(
    DIFile *, CreateFile,
    "_ZN4llvm9DIBuilder10createFileENS_9StringRefES1_St8optionalINS_6DIFile12ChecksumInfoIS1_"
    "EEES2_IS1_E",
    DIBuilder *Builder, StringRef Name, StringRef Folder,
    std::optional<DIFile::ChecksumInfo<StringRef>> Checksum, std::optional<StringRef> Source) {
  clang::CompilerInstance *Compiler = incremental_wanted() ? neverc::currentCompiler() : nullptr;
  if (Compiler && Checksum && Checksum->Kind == DIFile::CSK_MD5 && holdsChecksumsPlainly(*Compiler))
    if (const char *StandIn = checksums_mask(Name.str().c_str(), Checksum->Value.str().c_str()))
      Checksum->Value = StandIn;
  return realCreateFile(Builder, neverc::debugFileName(Name), Folder, Checksum, Source);
}
