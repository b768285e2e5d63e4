# Builds our C code with sanitizers, for the campaigns in tests/misuse.

# Never built: it tells linters and editors how these files compile.
file(GLOB fuzz_targets "${NEVERC_ROOT}/tests/misuse/parsers/*.c")
add_library(neverc-sanitizer-sources OBJECT EXCLUDE_FROM_ALL
  ${fuzz_targets} "${CMAKE_CURRENT_LIST_DIR}/visible_glib_locks.c")
target_link_libraries(neverc-sanitizer-sources PRIVATE neverc-settings)

set(NEVERC_SANITIZE "" CACHE STRING "Sanitizers for our C code: address,undefined or thread")
if(NOT NEVERC_SANITIZE)
  return()
endif()

# The engine stays as it is: LLVM's headers change their layouts under AddressSanitizer, and would
# no longer match its libraries. Function types go unchecked, since GLib's destroy functions are cast.
foreach(target neverc neverc-generated neverc-python)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE -fsanitize=${NEVERC_SANITIZE}
      -fno-sanitize=function -fno-sanitize-recover=all -fno-omit-frame-pointer -gline-tables-only)
  endif()
endforeach()
target_link_options(neverc PRIVATE -fsanitize=${NEVERC_SANITIZE})

# The sanitizers bring their own allocator.
get_target_property(libraries neverc LINK_LIBRARIES)
list(REMOVE_ITEM libraries -l:libtcmalloc_minimal.a)
set_target_properties(neverc PROPERTIES LINK_LIBRARIES "${libraries}")
set_source_files_properties("${NEVERC_ROOT}/neverc/driver/heap.c"
  PROPERTIES COMPILE_DEFINITIONS NEVERC_SANITIZED)

if(NEVERC_SANITIZE STREQUAL thread)
  target_sources(neverc PRIVATE "${CMAKE_CURRENT_LIST_DIR}/visible_glib_locks.c")
  foreach(function mutex_lock mutex_unlock once_init_enter once_init_leave)
    target_link_options(neverc PRIVATE LINKER:--wrap=g_${function})
  endforeach()
endif()
