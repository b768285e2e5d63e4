# The run-time libraries of other targets. The build folder links to them, an installation has copies.

execute_process(
  COMMAND "${NEVERC_SCRIPT_PYTHON}" -B -m tools.runtimes "${CMAKE_BINARY_DIR}/lib/neverc/runtimes"
  WORKING_DIRECTORY "${NEVERC_ROOT}" COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  "${NEVERC_ROOT}/neverc/runtimes.ini" "${NEVERC_ROOT}/tools/runtimes.py")

install(CODE "execute_process(
  COMMAND [==[${CMAKE_COMMAND}]==] -E env [==[PYTHONPATH=${NEVERC_ROOT}]==]
    [==[${NEVERC_SCRIPT_PYTHON}]==] -B -m tools.runtimes
    \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/neverc/runtimes\"
    [==[--copy-with=${NEVERC_LLVM_ROOT}/bin/llvm-objcopy]==]
  COMMAND_ERROR_IS_FATAL ANY)" COMPONENT neverc)
