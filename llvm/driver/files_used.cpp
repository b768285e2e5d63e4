// The files on which a compile job depends.
#include "driver/compiler.h"
#include "driver/strings.h"
#include "driver/wrap.h"
#include "engine/incremental.h"
#include "engine/jobs.h"
#include "engine/lookups.h"

#include "clang/Frontend/Utils.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/SourceMgr.h"

#include <mutex>

using namespace llvm;
using namespace neverc;

namespace {

struct Depfile final : clang::DependencyFileGenerator {
  using DependencyFileGenerator::addDependency;
  using DependencyFileGenerator::DependencyFileGenerator;
  void finishedMainFile(clang::DiagnosticsEngine &) override {}
  void print(raw_ostream &Stream) { outputDependencyFile(Stream); }
};

/// The parts of a split compile read files on several threads.
void record(StringSet<> &Paths, const Twine &Path, const ErrorOr<vfs::Status> &Found) {
  static std::mutex Lock;
  const std::scoped_lock Locked(Lock);
  lookups_on_file(Paths.insert(Path.str()).first->getKeyData(),
                  Found ? Found->getUniqueID().getFile() : 0);
}

class RecordingFileSystem final : public vfs::ProxyFileSystem {
public:
  explicit RecordingFileSystem(StringSet<> &Paths)
      : ProxyFileSystem(vfs::getRealFileSystem()), Paths(Paths) {}

  ErrorOr<vfs::Status> status(const Twine &Path) override {
    ErrorOr<vfs::Status> Found = ProxyFileSystem::status(Path);
    record(Paths, Path, Found);
    return Found;
  }

  bool exists(const Twine &Path) override { return static_cast<bool>(status(Path)); }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &Path) override {
    ErrorOr<std::unique_ptr<vfs::File>> File = ProxyFileSystem::openFileForRead(Path);
    record(Paths, Path, File ? (*File)->status() : File.getError());
    return File;
  }

private:
  StringSet<> &Paths;
};

class ClockWatcher final : public clang::PPCallbacks {
public:
  explicit ClockWatcher(bool &ReadClock) : ReadClock(ReadClock) {}

  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &Macro,
                    clang::SourceRange, const clang::MacroArgs *) override {
    if (Macro.getMacroInfo()->isBuiltinMacro())
      ReadClock |= is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"},
                                Name.getIdentifierInfo()->getName());
  }

private:
  bool &ReadClock;
};

/// A collector is how a compiler is given callbacks before it has a preprocessor.
struct ClockCollector final : clang::DependencyCollector {
  explicit ClockCollector(bool &ReadClock) : ReadClock(ReadClock) {}
  void attachToPreprocessor(clang::Preprocessor &Preprocessor) override {
    Preprocessor.addPPCallbacks(std::make_unique<ClockWatcher>(ReadClock));
  }
  void attachToASTReader(clang::ASTReader &) override {}

  bool &ReadClock;
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> compiler::recordFiles() {
  Instance.addDependencyCollector(std::make_shared<ClockCollector>(ReadClock));
  return makeIntrusiveRefCnt<RecordingFileSystem>(FilesConsulted);
}

// The .include and .incbin of inline assembly do not go through the compiler's file system.
NEVERC_WRAP(unsigned, AddIncludeFile,
            "_ZN4llvm9SourceMgr14AddIncludeFileERKNSt7__cxx1112basic_stringIcSt11char_"
            "traitsIcESaIcEEENS_5SMLocERS6_",
            SourceMgr *Sources, const std::string &Name, SMLoc Location, std::string &Found) {
  SmallVector<std::string> Candidates{Name};
  for (const std::string &Folder : Sources->getIncludeDirs())
    Candidates.push_back((Twine(Folder) + "/" + Name).str());
  const engine_job *Job = job_of_current_thread();
  for (const std::string &Path : Candidates) {
    effects_note_read(Path.c_str());
    if (Job && Job->compiler)
      record(Job->compiler->FilesConsulted, Path, vfs::getRealFileSystem()->status(Path));
  }
  return realAddIncludeFile(Sources, Name, Location, Found);
}

char **engine_compiler_files_consulted(compiler *Self) {
  return copyStrings(to_vector(Self->FilesConsulted.keys()));
}

bool engine_compiler_read_clock(compiler *Self) {
  return Self->ReadClock;
}

void compiler::holdBackDepfile() {
  clang::DependencyOutputOptions &Options = Instance.getDependencyOutputOpts();
  if (Options.OutputFile.empty())
    return;
  Dependencies = std::make_shared<Depfile>(Options);
  Instance.addDependencyCollector(Dependencies);
  Options.OutputFile.clear();
}

char **engine_compiler_dependencies(compiler *Self) {
  return Self->Dependencies ? copyStrings(Self->Dependencies->getDependencies()) : nullptr;
}

char *engine_compiler_format_depfile(compiler *Self, const char *const *Paths, size_t Count) {
  // Clang counts the extra dependencies, which come first, to tell which entry is the source.
  const ArrayRef<const char *> Listed(Paths, Count);
  clang::DependencyOutputOptions Options = Self->Instance.getDependencyOutputOpts();
  erase_if(Options.ExtraDeps,
           [&](const auto &Extra) { return !is_contained(Listed, Extra.first); });
  Depfile Writer(Options);
  for (const char *Path : Listed)
    Writer.addDependency(Path);
  std::string Text;
  raw_string_ostream Stream(Text);
  Writer.print(Stream);
  return copyString(Text);
}
