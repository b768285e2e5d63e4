// A compile job's CompilerInstance, with what the driver keeps beside it.
#pragma once

#include "engine/compiler.h"

#include "clang/Frontend/CompilerInstance.h"
#include "llvm/ADT/StringSet.h"

namespace neverc {
class PlacePrinter;
} // namespace neverc

struct compiler {
  explicit compiler(int Descriptor)
      : Console(Descriptor, /*shouldClose=*/false, /*unbuffered=*/true) {}

  /// Creates the diagnostics engine, which prints on the console.
  void createDiagnostics();
  /// Collects the dependencies, and leaves writing them to the driver.
  void holdBackDepfile();
  /// The real file system, noting each path in FilesConsulted. It also has ReadClock kept.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recordFiles();

  llvm::raw_fd_ostream Console;
  llvm::StringSet<> FilesConsulted;
  clang::CompilerInstance Instance;
  std::shared_ptr<clang::DependencyCollector> Dependencies;
  neverc::PlacePrinter *Printer = nullptr;
  llvm::StringMap<clang::SourceLocation> Symbols;
  bool HasFinished = false;
  bool ReadClock = false;
};
