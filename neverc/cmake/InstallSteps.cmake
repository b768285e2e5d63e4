# What installing does besides copying. Paths are relative to the prefix.

set(installed "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")

function(find_patchelf)
  find_program(PATCHELF patchelf)
  if(NOT PATCHELF)
    message(FATAL_ERROR "Installing needs patchelf, to point the Python bridge at its runtime, "
      "and it is not on PATH. On Debian:\n  apt-get install patchelf")
  endif()
endfunction()

function(set_run_path binary run_path)
  execute_process(COMMAND "${PATCHELF}" --set-rpath "${run_path}" "${installed}/${binary}"
    COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# For a file that the user may have edited.
function(install_unless_present file folder)
  cmake_path(GET file FILENAME name)
  if(NOT EXISTS "${installed}/${folder}/${name}")
    file(INSTALL "${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}")
  endif()
endfunction()
