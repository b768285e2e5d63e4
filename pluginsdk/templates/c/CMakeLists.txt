cmake_minimum_required(VERSION 3.20)
project(my-plugin VERSION 0.1.0 LANGUAGES C)

# CMake looks beside the neverc on PATH, and in CMAKE_PREFIX_PATH.
find_package(NeverC 0.1 REQUIRED)
neverc_add_plugin(plugin plugin.c)

# With -verify, the compile succeeds if its diagnostics are those that the comments expect.
enable_testing()
add_test(NAME diagnostics COMMAND "${NeverC_COMPILER}" "-fplugin=$<TARGET_FILE:plugin>"
  -fsyntax-only -Xclang -verify "${CMAKE_CURRENT_SOURCE_DIR}/test.c")
