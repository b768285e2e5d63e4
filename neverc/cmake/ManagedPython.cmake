# The CPython that runs plugins. With NEVERC_ENABLE_PYTHON_PLUGINS this stages it in
# <build>/python and defines:
#
#   NeverC::Python      its headers and shared library
#   NEVERC_PYTHON_HOME  only without bundling: the folder that an installed compiler uses

option(NEVERC_ENABLE_PYTHON_PLUGINS "Support plugins written in Python" ON)
option(NEVERC_BUNDLE_PYTHON_RUNTIME "Install the Python runtime beside the compiler" ON)
set(NEVERC_MANAGED_PYTHON_ROOT "" CACHE PATH
  "An unpacked CPython 3.12.10 to use instead of a download")
set(NEVERC_PYTHON_ARCHIVE "" CACHE STRING
  "URL or absolute path of the python-build-standalone archive to use")
set(NEVERC_PYTHON_ARCHIVE_SHA256 "" CACHE STRING
  "SHA-256 of NEVERC_PYTHON_ARCHIVE, if it is not the pinned release")
find_program(NEVERC_SCRIPT_PYTHON python3 HINTS /usr/bin REQUIRED
  DOC "The Python that runs build scripts. Plugins never use it.")

set(without_python "-DNEVERC_ENABLE_PYTHON_PLUGINS=OFF -DNEVERC_BUNDLE_PYTHON_RUNTIME=OFF")
if(NOT NEVERC_ENABLE_PYTHON_PLUGINS)
  if(NEVERC_BUNDLE_PYTHON_RUNTIME)
    message(FATAL_ERROR "NEVERC_BUNDLE_PYTHON_RUNTIME needs NEVERC_ENABLE_PYTHON_PLUGINS. "
      "For a compiler without Python, pass both:\n  ${without_python}")
  endif()
  return()
endif()
if(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "Python plugins cannot be cross-built, because configuring runs an ABI "
    "probe on the managed CPython. Build on the target machine, or pass:\n  ${without_python}")
endif()

function(neverc_stage_python destination source_variable)
  execute_process(
    COMMAND "${NEVERC_SCRIPT_PYTHON}" -B -m tools.managed_python "${destination}"
      "--root=${NEVERC_MANAGED_PYTHON_ROOT}"
      "--archive=${NEVERC_PYTHON_ARCHIVE}" "--sha256=${NEVERC_PYTHON_ARCHIVE_SHA256}"
    WORKING_DIRECTORY "${NEVERC_ROOT}"
    RESULT_VARIABLE failed
    OUTPUT_VARIABLE source OUTPUT_STRIP_TRAILING_WHITESPACE
    ERROR_VARIABLE reason)
  if(failed)
    message(FATAL_ERROR "Cannot stage the managed CPython:\n  ${reason}")
  endif()
  set(${source_variable} "${source}" PARENT_SCOPE)

  file(GLOB recipe "${NEVERC_ROOT}/tools/managed_python/*.py")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${recipe} "${NEVERC_ROOT}/tools/locks/python.lock")
endfunction()

function(neverc_probe_python_abi home)
  try_run(failed compiled
    SOURCES "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/python_abi_probe.c" NO_CACHE
    LINK_LIBRARIES NeverC::Python
    COMPILE_OUTPUT_VARIABLE compiler_output
    RUN_OUTPUT_VARIABLE probe_output
    WORKING_DIRECTORY "${home}")
  if(NOT compiled)
    message(FATAL_ERROR "The Python ABI probe does not build:\n${compiler_output}")
  elseif(NOT failed EQUAL 0)
    message(FATAL_ERROR "The Python ABI probe failed:\n  ${probe_output}")
  endif()
endfunction()

set(NEVERC_STAGED_PYTHON "${CMAKE_BINARY_DIR}/python")
neverc_stage_python("${NEVERC_STAGED_PYTHON}" python_source)
message(STATUS "Managed CPython: ${python_source}")
if(NOT NEVERC_BUNDLE_PYTHON_RUNTIME)
  set(NEVERC_PYTHON_HOME "${python_source}")
endif()

add_library(NeverC::Python SHARED IMPORTED GLOBAL)
set_target_properties(NeverC::Python PROPERTIES
  IMPORTED_LOCATION "${NEVERC_STAGED_PYTHON}/lib/libpython3.12.so.1.0"
  IMPORTED_SONAME libpython3.12.so.1.0
  INTERFACE_INCLUDE_DIRECTORIES "${NEVERC_STAGED_PYTHON}/include/python3.12")
neverc_probe_python_abi("${NEVERC_STAGED_PYTHON}")
