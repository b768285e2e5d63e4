# An installation has the layout of the build folder, and can be moved. Its components are
# `neverc`, the compiler, and `neverc-pluginsdk`, what plugins are written with.

include(CMakePackageConfigHelpers)

# `make package` needs to know whose code it ships.
target_link_options(neverc PRIVATE "LINKER:--dependency-file=${CMAKE_BINARY_DIR}/link-inputs.d")

set(cmake_package "${CMAKE_BINARY_DIR}/lib/cmake/NeverC")
configure_file("${NEVERC_ROOT}/pluginsdk/cmake/NeverCConfig.cmake"
  "${cmake_package}/NeverCConfig.cmake" COPYONLY)
write_basic_package_version_file("${cmake_package}/NeverCConfigVersion.cmake"
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
configure_file("${NEVERC_ROOT}/pluginsdk/cmake/neverc.pc.in" lib/pkgconfig/neverc.pc @ONLY)

# What --new-plugin copies.
file(GLOB templates CONFIGURE_DEPENDS RELATIVE "${NEVERC_ROOT}" "${NEVERC_ROOT}/pluginsdk/templates/*/*.*")
list(FILTER templates EXCLUDE REGEX "/\\.")
foreach(template IN LISTS templates)
  configure_file("${NEVERC_ROOT}/${template}" "${template}" COPYONLY)
endforeach()

# ccache can watch the default configuration file only if there is one.
if(NOT EXISTS "${CMAKE_BINARY_DIR}/bin/neverc.cfg")
  file(COPY "${CMAKE_CURRENT_LIST_DIR}/neverc.cfg" DESTINATION "${CMAKE_BINARY_DIR}/bin")
endif()

# Runs a function of InstallSteps.cmake when the compiler is installed.
function(neverc_install_step step)
  list(TRANSFORM ARGN REPLACE "(.+)" "[==[\\1]==]" OUTPUT_VARIABLE arguments)
  list(JOIN arguments " " arguments)
  install(SCRIPT "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/InstallSteps.cmake"
    CODE "${step}(${arguments})" COMPONENT neverc)
endfunction()

function(neverc_install_folder component source destination)
  install(DIRECTORY "${source}/" DESTINATION "${destination}" COMPONENT ${component}
    USE_SOURCE_PERMISSIONS ${ARGN})
endfunction()

if(NEVERC_ENABLE_PYTHON_PLUGINS)
  neverc_install_step(find_patchelf)
  install(FILES "$<TARGET_FILE:neverc-python>" DESTINATION lib/neverc COMPONENT neverc)
  if(NEVERC_BUNDLE_PYTHON_RUNTIME)
    neverc_install_folder(neverc "${NEVERC_STAGED_PYTHON}" python PATTERN .staged EXCLUDE)
    set(python_libraries "$ORIGIN/../../python/lib")
  else()
    set(python_libraries "${NEVERC_PYTHON_HOME}/lib")
  endif()
  neverc_install_step(set_run_path lib/neverc/python-bridge.so "${python_libraries}")
endif()

install(PROGRAMS "${CMAKE_BINARY_DIR}/bin/neverc" DESTINATION bin COMPONENT neverc)
install(FILES "${CMAKE_BINARY_DIR}/bin/neverc++" DESTINATION bin COMPONENT neverc)
neverc_install_step(install_unless_present "${CMAKE_CURRENT_LIST_DIR}/neverc.cfg" bin)
foreach(name ld.lld ${NEVERC_OTHER_LINKERS})
  install(FILES "${CMAKE_BINARY_DIR}/lib/neverc/${name}" DESTINATION lib/neverc COMPONENT neverc)
endforeach()
install(FILES "${CMAKE_BINARY_DIR}/lib/LLVMgold.so" DESTINATION lib COMPONENT neverc)
neverc_install_folder(neverc "${NEVERC_LLVM_ROOT}/${NEVERC_RESOURCE_DIR}" "${NEVERC_RESOURCE_DIR}")
neverc_install_folder(neverc "${NEVERC_ROOT}/neverc/share" share)
neverc_install_folder(neverc "${NEVERC_ROOT}/docs" share/doc/neverc/docs)
neverc_install_folder(neverc "${CMAKE_BINARY_DIR}/share/doc" share/doc)
install(FILES "${NEVERC_ROOT}/README.md" "${NEVERC_ROOT}/CHANGELOG.md" "${NEVERC_ROOT}/LICENSE"
  DESTINATION share/doc/neverc COMPONENT neverc OPTIONAL)

foreach(folder include lib/cmake lib/pkgconfig pluginsdk/python pluginsdk/templates)
  neverc_install_folder(neverc-pluginsdk "${CMAKE_BINARY_DIR}/${folder}" ${folder})
endforeach()
neverc_install_folder(neverc-pluginsdk "${NEVERC_ROOT}/pluginsdk/examples" pluginsdk/examples)
