# The compiler: our C and C++ sources, linked statically with stock Clang, LLVM and LLD.

set(NEVERC_LLVM_VERSION 22)
set(NEVERC_LLVM_ROOT "/usr/lib/llvm-${NEVERC_LLVM_VERSION}" CACHE PATH
  "Folder that holds the headers and static libraries of Clang, LLVM and LLD")
set(NEVERC_RESOURCE_DIR "lib/clang/${NEVERC_LLVM_VERSION}")

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED glib-2.0)

file(GLOB engine_sources CONFIGURE_DEPENDS "${NEVERC_ROOT}/llvm/*/*.cpp")
file(GLOB c_sources CONFIGURE_DEPENDS
  "${NEVERC_ROOT}/neverc/driver/*.c"
  "${NEVERC_ROOT}/neverc/domains/*/*.c"
  "${NEVERC_ROOT}/neverc/job/*.c"
  "${NEVERC_ROOT}/neverc/host/*.c")

add_library(neverc-settings INTERFACE)
target_include_directories(neverc-settings INTERFACE
  "${NEVERC_ROOT}/neverc" "${NEVERC_ROOT}/llvm" "${NEVERC_ROOT}/pluginsdk/include"
  "${CMAKE_BINARY_DIR}/generated")
target_include_directories(neverc-settings SYSTEM INTERFACE
  "${NEVERC_LLVM_ROOT}/include" ${GLIB_INCLUDE_DIRS})
# NDEBUG has to match LLVM's libraries, which are built without assertions.
target_compile_definitions(neverc-settings INTERFACE _GNU_SOURCE NDEBUG)
target_compile_options(neverc-settings INTERFACE -O2 -fno-pie -ffunction-sections -fdata-sections)

# The engine is a target of its own so that its slow C++ does not wait for the generator.
add_library(neverc-engine OBJECT ${engine_sources})
target_link_libraries(neverc-engine PRIVATE neverc-settings)
target_compile_options(neverc-engine PRIVATE -fno-rtti -fno-exceptions)

add_executable(neverc ${c_sources})
target_link_libraries(neverc PRIVATE neverc-settings neverc-engine)
target_compile_definitions(neverc PRIVATE NEVERC_VERSION="${PROJECT_VERSION}")
set_target_properties(neverc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
if(TARGET neverc-generated)
  target_link_libraries(neverc-generated PRIVATE neverc-settings)
  target_link_libraries(neverc PRIVATE neverc-generated)
  add_dependencies(neverc neverc-generate)
endif()

# LLVM's CMake packages would bring in its shared library and Z3, so the archives are named here.
# LLD takes from them, in any order, only the members that are used.
set(clang_parts
  APINotes AST ASTMatchers Analysis AnalysisLifetimeSafety Basic CodeGen CrossTU Driver
  DynamicASTMatchers Edit ExtractAPI Format Frontend FrontendTool Index InstallAPI Lex Options Parse
  Rewrite RewriteFrontend Sema Serialization StaticAnalyzerCheckers StaticAnalyzerCore
  StaticAnalyzerFrontend Support ToolingCore ToolingInclusions)
list(TRANSFORM clang_parts PREPEND clang)
set(archives ${clang_parts} lldELF lldCommon Polly PollyISL)
list(TRANSFORM archives REPLACE "(.+)" "${NEVERC_LLVM_ROOT}/lib/lib\\1.a")
execute_process(
  COMMAND "${NEVERC_LLVM_ROOT}/bin/llvm-config" --link-static --libfiles
    aarch64 arm riscv webassembly x86
    coroutines coverage dtlto frontenddriver frontendhlsl frontendopenmp irreader lto
    mcdisassembler mirparser option passes plugins symbolize textapi windowsdriver
  OUTPUT_VARIABLE llvm_archives COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")

# tcmalloc comes before the C++ library, so that operator new is its own.
target_link_libraries(neverc PRIVATE -l:libtcmalloc_minimal.a ${archives} ${llvm_archives}
  -l:libglib-2.0.a -l:libpcre2-8.a -l:libelf.a -l:libz.a -l:libzstd.a m)
target_link_options(neverc PRIVATE -no-pie -static-libstdc++ -static-libgcc
  LINKER:--gc-sections,--as-needed,-O1,-z,keep-text-section-prefix
  "LINKER:--script=${CMAKE_CURRENT_LIST_DIR}/image_pages.ld")
set_property(TARGET neverc APPEND PROPERTY LINK_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/image_pages.ld")

# See neverc/driver/large_blocks.c.
target_link_options(neverc PRIVATE LINKER:--wrap=realloc,--wrap=free)

target_link_options(neverc PRIVATE LINKER:--build-id=sha1
  "LINKER:--script=${CMAKE_CURRENT_LIST_DIR}/build_id.ld")

neverc_link_wrappers(neverc neverc-engine)

# The build folder has the layout of an installation.
file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/bin" "${CMAKE_BINARY_DIR}/lib/clang"
  "${CMAKE_BINARY_DIR}/lib/neverc")
file(CREATE_LINK "${NEVERC_LLVM_ROOT}/${NEVERC_RESOURCE_DIR}"
  "${CMAKE_BINARY_DIR}/${NEVERC_RESOURCE_DIR}" SYMBOLIC)
file(CREATE_LINK neverc "${CMAKE_BINARY_DIR}/bin/neverc++" SYMBOLIC)
file(CREATE_LINK ../../bin/neverc "${CMAKE_BINARY_DIR}/lib/neverc/ld.lld" SYMBOLIC)
# GNU linkers do link-time optimisation through this plugin, which needs the system's shared LLVM.
configure_file("${NEVERC_LLVM_ROOT}/lib/LLVMgold.so" lib/LLVMgold.so COPYONLY)
