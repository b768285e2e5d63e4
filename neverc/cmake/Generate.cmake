# Runs tools/generate, which also stages the public headers and the Python SDK in the build folder.

set(NEVERC_GENERATED "${CMAKE_BINARY_DIR}/generated")

file(GLOB_RECURSE generator_inputs CONFIGURE_DEPENDS
  "${NEVERC_ROOT}/pluginsdk/include/*.h"
  "${NEVERC_ROOT}/pluginsdk/python/*.py"
  "${NEVERC_ROOT}/pluginsdk/python/*.c"
  "${NEVERC_ROOT}/pluginsdk/python/*.toml"
  "${NEVERC_ROOT}/neverc/schema/*.toml"
  "${NEVERC_ROOT}/tools/generate/*.py")

set(domains core driver source prep ast sema ir target mir mc object link lto)
list(TRANSFORM domains REPLACE "(.+)" "${NEVERC_GENERATED}/slots/\\1.c" OUTPUT_VARIABLE host_sources)
list(APPEND host_sources
  "${NEVERC_GENERATED}/slots/catalogue.c" "${NEVERC_GENERATED}/schema/phase_infos.c")

# Naming the headers lets Ninja see, within one run, which of them changed.
file(GLOB_RECURSE slot_headers RELATIVE "${NEVERC_ROOT}/pluginsdk/include/neverc"
  "${NEVERC_ROOT}/pluginsdk/include/*.h")
list(REMOVE_ITEM slot_headers plugin.h)
list(TRANSFORM domains APPEND .h)
list(APPEND slot_headers ${domains})
list(TRANSFORM slot_headers PREPEND "${NEVERC_GENERATED}/slots/")

add_custom_command(OUTPUT "${CMAKE_BINARY_DIR}/generated.stamp"
  BYPRODUCTS ${host_sources} ${slot_headers}
    "${NEVERC_GENERATED}/schema/phase_ids.h" "${NEVERC_GENERATED}/python/abi_infos.c"
  COMMAND "${NEVERC_SCRIPT_PYTHON}" -B -m tools.generate --build "${CMAKE_BINARY_DIR}"
  COMMAND "${CMAKE_COMMAND}" -E touch "${CMAKE_BINARY_DIR}/generated.stamp"
  DEPENDS ${generator_inputs}
  WORKING_DIRECTORY "${NEVERC_ROOT}"
  COMMENT "Generating from the public headers and the phase schema" VERBATIM)
add_custom_target(neverc-generate DEPENDS "${CMAKE_BINARY_DIR}/generated.stamp")

add_library(neverc-generated OBJECT ${host_sources})
target_compile_options(neverc-generated PRIVATE -Wno-unused-parameter -Wno-unused-label)
add_dependencies(neverc-generated neverc-generate)
