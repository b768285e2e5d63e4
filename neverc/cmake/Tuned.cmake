# The tuned build: bin/neverc is what BOLT makes of the compiler, linked with LTO.

option(NEVERC_TUNED "Optimise the compiler's code layout with BOLT" OFF)
if(NOT NEVERC_TUNED)
  return()
endif()

# A slot passes through a thunk, a table, the host and an adapter, each in a file of its own.
foreach(target neverc neverc-engine neverc-generated neverc-python)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE -flto=thin)
    target_link_options(${target} PRIVATE -flto=thin)
  endif()
endforeach()

# Its folder lies beside bin, so it finds the rest of the tree while it is trained.
set_target_properties(neverc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/untuned")
target_link_options(neverc PRIVATE LINKER:--emit-relocs,-z,now)

file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
file(GLOB_RECURSE training CONFIGURE_DEPENDS
  "${NEVERC_ROOT}/tools/tune/*.py" "${NEVERC_ROOT}/tools/tune/*.[ch]")
add_custom_command(OUTPUT "${CMAKE_BINARY_DIR}/bin/neverc"
  COMMAND "${NEVERC_SCRIPT_PYTHON}" -B -m tools.tune
    "$<TARGET_FILE:neverc>" "${CMAKE_BINARY_DIR}/bin/neverc"
  DEPENDS neverc ${training}
  WORKING_DIRECTORY "${NEVERC_ROOT}"
  COMMENT "Tuning the compiler, which takes a few minutes"
  USES_TERMINAL VERBATIM)
add_custom_target(neverc-tuned ALL DEPENDS "${CMAKE_BINARY_DIR}/bin/neverc")
if(NEVERC_ENABLE_PYTHON_PLUGINS)
  add_dependencies(neverc-tuned neverc-python neverc-sdk-bytecode)
endif()
