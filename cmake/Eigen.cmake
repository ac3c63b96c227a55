# Provides Eigen3::Eigen, or says in eigen_contrib_lacks why it cannot.

set(eigen_contrib_lacks "")
if(NOT TARGET Eigen3::Eigen)
  # Eigen's package refuses a request for another major version, so the version is compared here.
  find_package(Eigen3 NO_MODULE QUIET)
  if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4)
    string(CONCAT eigen_contrib_lacks "Eigen-contrib needs Eigen 3.4 or later. Install it (Debian: libeigen3-dev), "
                                      "or add its prefix to CMAKE_PREFIX_PATH.")
  elseif(NOT EigenContrib_FIND_QUIETLY)
    message(STATUS "Eigen-contrib: using Eigen ${Eigen3_VERSION}")
  endif()
endif()
