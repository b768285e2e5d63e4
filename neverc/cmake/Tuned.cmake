# The tuned build: LLVM's hot files are compiled again with a profile, all is linked with LTO, and
# bin/neverc is what BOLT makes of that.

option(NEVERC_TUNED "Optimise the compiler for a training workload" OFF)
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

set(recompile "${NEVERC_SCRIPT_PYTHON}" -B -m tools.tune.recompile)
execute_process(COMMAND ${recompile} state WORKING_DIRECTORY "${NEVERC_ROOT}"
  OUTPUT_VARIABLE state OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
list(POP_FRONT state is_trained thinlto_cache)
file(GLOB_RECURSE training CONFIGURE_DEPENDS "${NEVERC_ROOT}/tools/tune/*.py"
  "${NEVERC_ROOT}/tools/tune/*.[ch]" "${NEVERC_ROOT}/tools/tune/*.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${training})

# The linker takes each function from the first archive that has it.
function(neverc_link_recompiled program kind)
  set(archive "${CMAKE_BINARY_DIR}/libllvm-${kind}.a")
  add_custom_command(TARGET ${program} PRE_LINK
    COMMAND ${recompile} ${kind} "${archive}"
      --wrap-options "${CMAKE_BINARY_DIR}/wrap-options.txt" ${ARGN}
    WORKING_DIRECTORY "${NEVERC_ROOT}" VERBATIM)
  target_link_options(${program} PRIVATE "${archive}")
  set_property(TARGET ${program} APPEND PROPERTY LINK_DEPENDS ${training})
  set_property(TARGET ${program} PROPERTY JOB_POOL_LINK console)
endfunction()

# Only a build that finds no profile in the cache needs a compiler that counts.
set(trainee_folder "${CMAKE_BINARY_DIR}/trainee")
if(NOT is_trained)
  add_executable(neverc-trainee "${NEVERC_ROOT}/tools/tune/write_counts.c")
  foreach(property SOURCES LINK_LIBRARIES LINK_OPTIONS COMPILE_DEFINITIONS)
    get_target_property(value neverc ${property})
    set_property(TARGET neverc-trainee APPEND PROPERTY ${property} ${value})
  endforeach()
  set_target_properties(neverc-trainee PROPERTIES
    OUTPUT_NAME neverc RUNTIME_OUTPUT_DIRECTORY "${trainee_folder}")
  target_link_options(neverc-trainee PRIVATE -fprofile-generate LINKER:--wrap=_exit,--lto-O1)
  neverc_link_wrappers(neverc-trainee neverc-engine)
  neverc_link_recompiled(neverc-trainee instrumented)
  add_dependencies(neverc-trainee neverc-generate)
  if(NEVERC_ENABLE_PYTHON_PLUGINS)
    add_dependencies(neverc-trainee neverc-python neverc-sdk-bytecode)
  endif()
  add_dependencies(neverc neverc-trainee)
endif()
# The same command with and without a profile, or the second build would link and tune again.
neverc_link_recompiled(neverc optimised --trainee "${trainee_folder}/neverc")
target_link_options(neverc PRIVATE -O3 "LINKER:--thinlto-cache-dir=${thinlto_cache}")

# Its folder lies beside bin, so it finds the rest of the tree while it is trained.
set_target_properties(neverc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/untuned")
target_link_options(neverc PRIVATE LINKER:--emit-relocs,-z,now)

file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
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
