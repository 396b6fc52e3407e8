# `cmake --install`, the package that find_package(keenpoint) reads, and the .deb.

if(keenpoint_fetched)
  message(STATUS "Keenpoint: leaving out the install rules: they need the system's Highway and oneTBB")
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/keenpoint")

install(TARGETS keenpoint EXPORT keenpoint)
install(DIRECTORY include/keenpoint DESTINATION include)
install(EXPORT keenpoint NAMESPACE keenpoint:: FILE keenpoint-targets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(keenpoint-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/keenpoint-config.cmake "${PROJECT_BINARY_DIR}/keenpoint-config-version.cmake"
  DESTINATION "${package_folder}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
if(TARGET keenpoint_cli)
  if(BUILD_SHARED_LIBS)
    set_target_properties(keenpoint_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
  endif()
  install(TARGETS keenpoint_cli)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Keenpoint developers")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# To link against the library.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libhwy-dev, libtbb-dev")
include(CPack)
