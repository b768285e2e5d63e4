# Guards for the places where neverc relies on more than LLVM promises. docs/seams.md lists them.

set(NEVERC_TESTED_LLVM_RELEASES 22.1.8)
set(NEVERC_ACCEPTED_LLVM_RELEASE "" CACHE STRING
  "Another LLVM release that has passed the phase conformance tests in an earlier build")

# A source of `objects` that defines __wrap_SYMBOL takes over the calls to SYMBOL in the archives.
function(neverc_link_wrappers program objects)
  set(options "${CMAKE_BINARY_DIR}/wrap-options.txt")
  set(extractions "${CMAKE_BINARY_DIR}/link-extractions.txt")
  set(tool "${NEVERC_SCRIPT_PYTHON}" -B -m tools.wrappers
    --nm "${NEVERC_LLVM_ROOT}/bin/llvm-nm" --options "${options}")
  target_link_options(${program} PRIVATE "@${options}" "LINKER:--why-extract=${extractions}")
  add_custom_command(TARGET ${program} PRE_LINK
    COMMAND ${tool} --objects "$<TARGET_OBJECTS:${objects}>"
    WORKING_DIRECTORY "${NEVERC_ROOT}" COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_command(TARGET ${program} POST_BUILD COMMAND ${tool} --check "${extractions}"
    WORKING_DIRECTORY "${NEVERC_ROOT}" VERBATIM)
endfunction()

# Unless LLVM's release is a tested one, the build ends by running `tests` once `ARGN` are built.
function(neverc_check_llvm_release tests)
  set(llvm_config "${NEVERC_LLVM_ROOT}/bin/llvm-config")
  execute_process(COMMAND "${llvm_config}" --version
    OUTPUT_VARIABLE release OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  # An upgrade of the package is noticed by the next build.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${NEVERC_LLVM_ROOT}/bin")
  list(JOIN NEVERC_TESTED_LLVM_RELEASES ", " tested)
  # This file tells the Makefile to install what the tests need.
  set(untested "${CMAKE_BINARY_DIR}/untested-llvm")
  if(release IN_LIST NEVERC_TESTED_LLVM_RELEASES OR release STREQUAL NEVERC_ACCEPTED_LLVM_RELEASE)
    message(STATUS "LLVM ${release}; the tested releases are ${tested}")
    file(REMOVE "${untested}")
    return()
  endif()
  set(problem "LLVM ${release} is not among the tested releases (${tested})")
  if(NOT NEVERC_ENABLE_PYTHON_PLUGINS)
    message(FATAL_ERROR "${problem}, and testing it takes Python plugins. Build once with them, "
      "then add -DNEVERC_ACCEPTED_LLVM_RELEASE=${release} here.")
  endif()
  message(WARNING "${problem}, so the build succeeds only if ${tests} passes. "
    "That needs the packages in tools/packages/conformance.txt.")
  file(CONFIGURE OUTPUT "${untested}" CONTENT "${release}\n")
  set(accepted "${CMAKE_BINARY_DIR}/conformance.stamp")
  add_custom_command(OUTPUT "${accepted}"
    COMMAND "${CMAKE_COMMAND}" -E env "NEVERC_BUILD_DIR=${CMAKE_BINARY_DIR}"
      "${NEVERC_SCRIPT_PYTHON}" -B -m pytest -q -p no:cacheprovider "${tests}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${accepted}"
    DEPENDS "${untested}" ${ARGN}
    WORKING_DIRECTORY "${NEVERC_ROOT}"
    COMMENT "Checking that every phase fires with LLVM ${release}" VERBATIM)
  add_custom_target(neverc-conformance ALL DEPENDS "${accepted}")
endfunction()
