# What lets another project find an installed Fusile. All paths are relative, so it can be moved.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES CHANGELOG.md LICENSE LICENSE-MTGP DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/fusile)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/fusile)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fusile)
install(EXPORT fusile NAMESPACE fusile:: FILE fusile-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/fusile-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(fusile-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/fusile-config-version.cmake DESTINATION ${package_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE headers_from_library)
foreach(module fusile fusile-thrust)
  configure_file(cmake/${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
