# find_package(NeverC) gives:
#
#   NeverC::PluginSDK
#     The plugin headers.
#   NeverC_COMPILER
#     The path of the compiler.
#   neverc_add_plugin(<name> <source>...)
#     Builds the native plugin <name>.so, with any C or C++ compiler.
#   neverc_use_plugin(<target> <plugin> [<option>...])
#     Compiles the target's C files, and links it, with a plugin: a file, or a target made by
#     neverc_add_plugin. Call it after the target has all its sources.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(NeverC_FOUND FALSE)
  set(NeverC_NOT_FOUND_MESSAGE "NeverC needs CMake 3.20 or later")
  return()
endif()
cmake_policy(VERSION 3.20)

get_filename_component(NeverC_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(NeverC_COMPILER "${NeverC_PREFIX}/bin/neverc")

if(NOT TARGET NeverC::PluginSDK)
  add_library(NeverC::PluginSDK INTERFACE IMPORTED)
  set_target_properties(NeverC::PluginSDK PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${NeverC_PREFIX}/include")
endif()

function(neverc_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE NeverC::PluginSDK)
  set_target_properties(${name} PROPERTIES
    PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endfunction()

# CMake takes neverc for Clang, which has an -fplugin= of its own.
function(_neverc_require_compiler)
  execute_process(COMMAND "${CMAKE_C_COMPILER}" ${CMAKE_C_COMPILER_ARG1} --version
    OUTPUT_VARIABLE version)
  if(NOT version MATCHES "(^|\n)neverc [0-9]")
    message(FATAL_ERROR "neverc_use_plugin needs neverc as the C compiler, not ${CMAKE_C_COMPILER}. "
      "Configure a new build folder with:\n  -DCMAKE_C_COMPILER=${NeverC_COMPILER}")
  endif()
endfunction()

# CMake drops repeated options and splits others. In a response file they stay as they are.
function(_neverc_response_line variable argument)
  string(REGEX REPLACE "([\\\\\"])" "\\\\\\1" escaped "${argument}")
  set(${variable} "${${variable}}\"${escaped}\"\n" PARENT_SCOPE)
endfunction()

function(neverc_use_plugin target plugin)
  _neverc_require_compiler()
  if(TARGET "${plugin}")
    set(plugin_file "$<TARGET_FILE:${plugin}>")
  else()
    cmake_path(ABSOLUTE_PATH plugin NORMALIZE)
    set(plugin_file "${plugin}")
  endif()

  set(lines "")
  _neverc_response_line(lines "-fplugin=${plugin_file}")
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "")
  foreach(option IN LISTS given_UNPARSED_ARGUMENTS)
    _neverc_response_line(lines "${option}")
  endforeach()

  # Other options give another name, and so another command line.
  string(SHA256 digest "${lines}")
  string(SUBSTRING "${digest}" 0 8 digest)
  set(name "${target}-neverc-${digest}")
  set(options "${CMAKE_CURRENT_BINARY_DIR}/${name}$<CONFIG>.rsp")
  file(GENERATE OUTPUT "${options}" CONTENT "${lines}")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:@${options}>")
  target_link_options(${target} PRIVATE "$<$<LINK_LANGUAGE:C>:@${options}>")

  # Depfiles name the plugin too, but cannot tell Ninja that this very build is about to remake it.
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${name}.stamp")
  add_custom_command(OUTPUT "${stamp}" COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS "${plugin}" COMMENT "" VERBATIM)
  add_custom_target(${name} DEPENDS "${stamp}")
  add_dependencies(${target} ${name})
  _neverc_rebuild_after(${target} "${stamp}")
endfunction()

function(_neverc_rebuild_after target file)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.c$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target}
      APPEND PROPERTY OBJECT_DEPENDS "${file}")
  endforeach()
endfunction()
