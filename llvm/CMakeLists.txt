cmake_minimum_required(VERSION 3.25)
project(neverc VERSION 0.1.0 LANGUAGES C CXX)

get_filename_component(NEVERC_ROOT "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)
list(APPEND CMAKE_MODULE_PATH "${NEVERC_ROOT}/neverc/cmake")

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra)

include(ManagedPython)
include(Generate)
include(Compiler)
include(Bridge)
include(Sanitizers)
include(Tuned)
include(Install)
