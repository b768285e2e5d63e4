# The Python bridge: the only part that uses libpython.

if(NOT NEVERC_ENABLE_PYTHON_PLUGINS)
  return()
endif()

set_source_files_properties("${NEVERC_ROOT}/neverc/host/python_loader.c"
  PROPERTIES COMPILE_DEFINITIONS NEVERC_ENABLE_PYTHON_PLUGINS)

set(frozen_modules "${NEVERC_GENERATED}/python/frozen_modules.c")
add_custom_command(OUTPUT "${frozen_modules}"
  COMMAND "${CMAKE_BINARY_DIR}/python/bin/python3" -I "${NEVERC_ROOT}/tools/freeze.py"
    "${CMAKE_BINARY_DIR}/pluginsdk/python" "${frozen_modules}"
  DEPENDS "${NEVERC_ROOT}/tools/freeze.py" "${CMAKE_BINARY_DIR}/generated.stamp"
  COMMENT "Freezing Python's start-up modules" VERBATIM)

file(GLOB bridge_sources CONFIGURE_DEPENDS "${NEVERC_ROOT}/neverc/python/*.c")
add_library(neverc-python MODULE ${bridge_sources}
  "${NEVERC_GENERATED}/python/abi_infos.c" "${frozen_modules}")
add_dependencies(neverc-python neverc-generate)
target_include_directories(neverc-python PRIVATE
  "${NEVERC_ROOT}/neverc" "${NEVERC_ROOT}/pluginsdk/include")
target_compile_definitions(neverc-python PRIVATE NDEBUG _GNU_SOURCE=1)
target_compile_options(neverc-python PRIVATE
  -O2 -fvisibility=hidden -ftls-model=initial-exec -Wno-missing-field-initializers)
target_link_libraries(neverc-python PRIVATE NeverC::Python)
set_target_properties(neverc-python PROPERTIES
  PREFIX "" OUTPUT_NAME python-bridge
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib/neverc"
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../../python/lib")

# The SDK's folder may be read-only where it is used, so its bytecode is made now.
add_custom_command(OUTPUT "${CMAKE_BINARY_DIR}/sdk-bytecode.stamp"
  COMMAND "${CMAKE_BINARY_DIR}/python/bin/python3" -I -m compileall -q
    --invalidation-mode checked-hash "${CMAKE_BINARY_DIR}/pluginsdk/python/neverc_plugin"
  COMMAND "${CMAKE_COMMAND}" -E touch "${CMAKE_BINARY_DIR}/sdk-bytecode.stamp"
  DEPENDS "${CMAKE_BINARY_DIR}/generated.stamp"
  COMMENT "Compiling the Python SDK" VERBATIM)
add_custom_target(neverc-sdk-bytecode ALL DEPENDS "${CMAKE_BINARY_DIR}/sdk-bytecode.stamp")
add_dependencies(neverc-sdk-bytecode neverc-generate)
