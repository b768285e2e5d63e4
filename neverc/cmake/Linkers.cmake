# LLD's drivers for other formats than ELF, and the names under which the compiler acts as them.

set(drivers COFF MachO MinGW Wasm)
list(TRANSFORM drivers REPLACE "(.+)" "${NEVERC_LLVM_ROOT}/lib/liblld\\1.a")
execute_process(
  COMMAND "${NEVERC_LLVM_ROOT}/bin/llvm-config" --link-static --libfiles
    debuginfopdb libdriver objcarcopts
  OUTPUT_VARIABLE driver_needs COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(driver_needs UNIX_COMMAND "${driver_needs}")
target_link_libraries(neverc PRIVATE ${drivers} ${driver_needs})

set(NEVERC_OTHER_LINKERS lld-link ld64.lld wasm-ld)
foreach(name IN LISTS NEVERC_OTHER_LINKERS)
  file(CREATE_LINK ../../bin/neverc "${CMAKE_BINARY_DIR}/lib/neverc/${name}" SYMBOLIC)
endforeach()
