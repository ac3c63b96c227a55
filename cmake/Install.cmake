# The rules of cmake --install, and CPack's archive and .deb. Nothing that is installed is compiled.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(headers "${CMAKE_INSTALL_INCLUDEDIR}/eigen-contrib")
set(data "${CMAKE_INSTALL_DATADIR}/EigenContrib")
file(RELATIVE_PATH headers_from_package
  "${CMAKE_INSTALL_FULL_DATADIR}/EigenContrib/cmake" "${CMAKE_INSTALL_FULL_INCLUDEDIR}/eigen-contrib")

set(generated "${PROJECT_BINARY_DIR}/for_install")
configure_file(cmake/EigenContribConfig.cmake.in "${generated}/EigenContribConfig.cmake" @ONLY)
# Before 1.0, a minor version may break its users.
if(PROJECT_VERSION_MAJOR EQUAL 0)
  set(compatibility SameMinorVersion)
else()
  set(compatibility SameMajorVersion)
endif()
write_basic_package_version_file("${generated}/EigenContribConfigVersion.cmake"
  COMPATIBILITY ${compatibility} ARCH_INDEPENDENT)

install(DIRECTORY Eigen-contrib/contrib Eigen-contrib/compat DESTINATION "${headers}")
install(DIRECTORY Eigen-contrib/emulator DESTINATION "${data}")
install(FILES "${generated}/EigenContribConfig.cmake" "${generated}/EigenContribConfigVersion.cmake"
  cmake/Backtrace.cmake cmake/CudaAsCxx.cmake cmake/Eigen.cmake cmake/Nccl.cmake cmake/Targets.cmake cmake/Toolkit.cmake
  DESTINATION "${data}/cmake")
install(FILES LICENSE README.md CHANGELOG.md CONTRIBUTING.md DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/eigen-contrib")
install(DIRECTORY doc DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/eigen-contrib" REGEX "Doxyfile|\\.dox$" EXCLUDE)

# A project that includes ours makes its own packages.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME eigen-contrib)
set(CPACK_PACKAGE_VENDOR Eigen-contrib)
set(CPACK_PACKAGE_CONTACT Eigen-contrib)
set(CPACK_PACKAGE_FILE_NAME eigen-contrib-${PROJECT_VERSION})
set(CPACK_PACKAGE_DESCRIPTION "Header-only C++17, for CUDA and HIP, with an emulator for tests without a GPU.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/build/")

set(CPACK_DEBIAN_PACKAGE_NAME libeigen-contrib-dev)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= 3.4)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libboost-context-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libdlpack-dev)
include(CPack)
