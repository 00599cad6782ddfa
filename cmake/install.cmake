# `cmake --install` gives the command, the libraries with their headers, the configs and the example traces.
# The component "wheel" is what setup.py packs.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tmasim)
set_target_properties(tmasim_models PROPERTIES EXPORT_NAME models)
set_target_properties(tmasim_sim PROPERTIES EXPORT_NAME sim)
install(TARGETS tmasim)
install(TARGETS tmasim_models tmasim_sim EXPORT tmasim INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tmasim)
install(DIRECTORY models sim DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tmasim
        FILES_MATCHING PATTERN *.h PATTERN assets EXCLUDE PATTERN plugin EXCLUDE)
install(DIRECTORY configs traces DESTINATION ${CMAKE_INSTALL_DATADIR}/tmasim)

install(EXPORT tmasim NAMESPACE tmasim:: FILE targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(tmasim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/tmasim-config.cmake cmake/systemc.cmake ${PROJECT_BINARY_DIR}/tmasim-config-version.cmake
        DESTINATION ${package_folder})

# The MLIR plug-in is found through the run path: in the library folder, or in a wheel beside whatever loads it.
set_target_properties(tmasim PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
if(TARGET tmasim_mlir)
  target_link_options(tmasim_sim INTERFACE "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}>")
  install(TARGETS tmasim_mlir DESTINATION tmasim COMPONENT wheel EXCLUDE_FROM_ALL)
endif()

if(TARGET tmasim_python)
  # `tmasim sweep` looks here.
  set(python_folder lib/tmasim/python)
  set_target_properties(tmasim_python PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../../../../${CMAKE_INSTALL_LIBDIR}")
  install(TARGETS tmasim_python DESTINATION ${python_folder}/tmasim)
  install(DIRECTORY tools/python/tmasim DESTINATION ${python_folder} PATTERN __pycache__ EXCLUDE)
  install(TARGETS tmasim tmasim_python tmasim_record DESTINATION tmasim COMPONENT wheel EXCLUDE_FROM_ALL)
  install(DIRECTORY configs traces DESTINATION tmasim COMPONENT wheel EXCLUDE_FROM_ALL)
endif()
