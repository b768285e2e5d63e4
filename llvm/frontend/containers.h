// The formats that hold precompiled headers and modules.
#pragma once

#include "clang/CodeGen/ObjectFilePCHContainerWriter.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Serialization/ObjectFilePCHContainerReader.h"

namespace neverc {

/// Under -gmodules they are object files. A compiler asks for the reader even if it has none to
/// read.
inline void allowObjectContainers(clang::CompilerInstance &Compiler) {
  clang::PCHContainerOperations &Formats = *Compiler.getPCHContainerOperations();
  Formats.registerWriter(std::make_unique<clang::ObjectFilePCHContainerWriter>());
  Formats.registerReader(std::make_unique<clang::ObjectFilePCHContainerReader>());
}

} // namespace neverc
