# Release settings. Use with: cmake -S llvm -B build -C neverc/cmake/caches/NeverC.cmake
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
set(CMAKE_C_COMPILER clang-22 CACHE STRING "C compiler")
set(CMAKE_CXX_COMPILER clang++-22 CACHE STRING "C++ compiler")

# Clang takes the linker from its own folder first, so this is LLD 22.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS -fuse-ld=lld CACHE STRING "Linker flags")
endforeach()
