cmake_minimum_required(VERSION 3.24)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/HipCompiler.cmake)
endif()
project(EigenContrib VERSION 0.1.0 DESCRIPTION "A checked GPU back end for Eigen's Tensor module" LANGUAGES CXX)

if(NOT TARGET Eigen3::Eigen)
  # Eigen's package refuses a request for another major version, so the version is compared here.
  find_package(Eigen3 NO_MODULE QUIET)
  if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Eigen-contrib needs Eigen 3.4 or later. Install it (Debian: libeigen3-dev), "
                        "or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
  message(STATUS "Eigen-contrib: using Eigen ${Eigen3_VERSION}")
endif()

add_library(eigen_contrib_headers INTERFACE)
target_include_directories(eigen_contrib_headers INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_features(eigen_contrib_headers INTERFACE cxx_std_17)
find_package(Threads REQUIRED)
target_link_libraries(eigen_contrib_headers INTERFACE Eigen3::Eigen Threads::Threads ${CMAKE_DL_LIBS})

add_library(eigen_contrib_tensor INTERFACE)
add_library(EigenContrib::Tensor ALIAS eigen_contrib_tensor)
target_link_libraries(eigen_contrib_tensor INTERFACE eigen_contrib_headers)
include(cmake/Toolkit.cmake)

# compat/ is no system directory, so it comes ahead of an installed Eigen in whatever order the two are linked.
add_library(eigen_contrib_drop_in INTERFACE)
add_library(EigenContrib::DropIn ALIAS eigen_contrib_drop_in)
target_include_directories(eigen_contrib_drop_in INTERFACE "${PROJECT_SOURCE_DIR}/compat")
target_link_libraries(eigen_contrib_drop_in INTERFACE eigen_contrib_tensor)
set(device_names "${PROJECT_SOURCE_DIR}/contrib/Eigen/src/Runtime/DeviceNames.h")
target_compile_options(eigen_contrib_drop_in INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX,HIP>:-include${device_names}>" "$<$<COMPILE_LANGUAGE:CUDA>:--pre-include=${device_names}>")

add_subdirectory(emulator)
include(cmake/CudaAsCxx.cmake)

option(EIGEN_CONTRIB_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(EIGEN_CONTRIB_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(EIGEN_CONTRIB_BUILD_BENCHMARK "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})

if(EIGEN_CONTRIB_BUILD_TESTS OR EIGEN_CONTRIB_BUILD_EXAMPLES OR EIGEN_CONTRIB_BUILD_BENCHMARK)
  include(cmake/Programs.cmake)
endif()
if(EIGEN_CONTRIB_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(EIGEN_CONTRIB_BUILD_BENCHMARK)
  add_subdirectory(bench)
endif()
if(EIGEN_CONTRIB_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
