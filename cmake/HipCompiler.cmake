# Makes hipcc the C++ compiler where our own programs are to run on an AMD GPU. It comes ahead of project().
#
# CMake's own HIP language is not used for them, because it cannot be enabled with Debian's ROCm.

if(DEFINED CMAKE_CXX_COMPILER OR DEFINED ENV{CXX} OR NOT "${EIGEN_CONTRIB_BACKEND}" MATCHES "^(|auto|hip)$")
  return()
endif()

find_program(EIGEN_CONTRIB_HIPCC hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
if(EIGEN_CONTRIB_BACKEND STREQUAL "hip" AND NOT EIGEN_CONTRIB_HIPCC)
  message(FATAL_ERROR "The hip back end needs hipcc. Install ROCm (Debian: apt-get install hipcc), or set ROCM_PATH.")
endif()
if(EIGEN_CONTRIB_HIPCC AND (EIGEN_CONTRIB_BACKEND STREQUAL "hip" OR (EXISTS /dev/kfd AND NOT EXISTS /dev/nvidiactl)))
  set(CMAKE_CXX_COMPILER "${EIGEN_CONTRIB_HIPCC}")
endif()
