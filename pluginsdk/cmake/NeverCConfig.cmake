# find_package(NeverC) gives:
#
#   NeverC::PluginSDK
#     The plugin headers.
#   NeverC_COMPILER, NeverC_CXX_COMPILER
#     The paths of neverc and neverc++.
#   neverc_add_plugin(<name> <source>...)
#     Builds the native plugin <name>.so, with any C or C++ compiler.
#   neverc_use_plugin(<target> <plugin> [C_ONLY] [<option>...])
#     Compiles the target's C and C++ files, and links it, with a plugin: a file, or a target made
#     by neverc_add_plugin. C_ONLY leaves the C++ files out. Call it after the target has all its
#     sources.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(NeverC_FOUND FALSE)
  set(NeverC_NOT_FOUND_MESSAGE "NeverC needs CMake 3.20 or later")
  return()
endif()
cmake_policy(VERSION 3.20)

get_filename_component(NeverC_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(NeverC_COMPILER "${NeverC_PREFIX}/bin/neverc")
set(NeverC_CXX_COMPILER "${NeverC_PREFIX}/bin/neverc++")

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
function(_neverc_is_compiler variable language)
  set(version "")
  if(CMAKE_${language}_COMPILER_LOADED)
    execute_process(COMMAND "${CMAKE_${language}_COMPILER}" ${CMAKE_${language}_COMPILER_ARG1}
      --version OUTPUT_VARIABLE version)
  endif()
  string(REGEX MATCH "(^|\n)neverc [0-9]" found "${version}")
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

# The target's sources in that language, as absolute paths.
function(_neverc_sources variable target language)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  set(found "")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    get_source_file_property(chosen "${source}" TARGET_DIRECTORY ${target} LANGUAGE)
    if(chosen STREQUAL language)
      list(APPEND found "${source}")
    endif()
  endforeach()
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

function(_neverc_refuse_compiler language)
  if(language STREQUAL "C")
    message(FATAL_ERROR "neverc_use_plugin needs neverc as the C compiler, not ${CMAKE_C_COMPILER}. "
      "Configure a new build folder with:\n  -DCMAKE_C_COMPILER=${NeverC_COMPILER}")
  endif()
  message(FATAL_ERROR "neverc_use_plugin needs neverc++ as the C++ compiler, not "
    "${CMAKE_CXX_COMPILER}. Add C_ONLY to leave the C++ files out, or configure a new build folder "
    "with:\n  -DCMAKE_CXX_COMPILER=${NeverC_CXX_COMPILER}")
endfunction()

# CMake drops repeated options and splits others. In a response file they stay as they are.
function(_neverc_response_line variable argument)
  string(REGEX REPLACE "([\\\\\"])" "\\\\\\1" escaped "${argument}")
  set(${variable} "${${variable}}\"${escaped}\"\n" PARENT_SCOPE)
endfunction()

function(neverc_use_plugin target plugin)
  if(TARGET "${plugin}")
    set(plugin_file "$<TARGET_FILE:${plugin}>")
  else()
    cmake_path(ABSOLUTE_PATH plugin NORMALIZE)
    set(plugin_file "${plugin}")
  endif()

  set(lines "")
  _neverc_response_line(lines "-fplugin=${plugin_file}")
  cmake_parse_arguments(PARSE_ARGV 2 given C_ONLY "" "")
  foreach(option IN LISTS given_UNPARSED_ARGUMENTS)
    _neverc_response_line(lines "${option}")
  endforeach()

  # Other options give another name, and so another command line.
  string(SHA256 digest "${lines}")
  string(SUBSTRING "${digest}" 0 8 digest)
  set(name "${target}-neverc-${digest}")
  set(options "${CMAKE_CURRENT_BINARY_DIR}/${name}$<CONFIG>.rsp")
  file(GENERATE OUTPUT "${options}" CONTENT "${lines}")

  # Depfiles name the plugin too, but cannot tell Ninja that this very build is about to remake it.
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${name}.stamp")
  add_custom_command(OUTPUT "${stamp}" COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS "${plugin}" COMMENT "" VERBATIM)
  add_custom_target(${name} DEPENDS "${stamp}")
  add_dependencies(${target} ${name})

  foreach(language C CXX)
    _neverc_is_compiler(is_neverc ${language})
    if(is_neverc)
      target_link_options(${target} PRIVATE "$<$<LINK_LANGUAGE:${language}>:@${options}>")
    endif()
    if(given_C_ONLY AND language STREQUAL "CXX")
      continue()
    endif()
    _neverc_sources(sources ${target} ${language})
    if(is_neverc)
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:@${options}>")
      set_property(SOURCE ${sources} TARGET_DIRECTORY ${target}
        APPEND PROPERTY OBJECT_DEPENDS "${stamp}")
    elseif(sources OR (language STREQUAL "C" AND CMAKE_C_COMPILER_LOADED))
      _neverc_refuse_compiler(${language})
    endif()
  endforeach()
endfunction()
