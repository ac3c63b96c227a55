# Finds CUDA or ROCm, and gives EigenContrib::Tensor what it needs of that. Sets eigen_contrib_with_rocm.

set(EIGEN_CONTRIB_BACKEND auto CACHE STRING "The back end: auto, cuda, hip, emulator, hip-emulator or hip-on-cuda")
set(eigen_contrib_backends auto cuda hip emulator hip-emulator hip-on-cuda)
set_property(CACHE EIGEN_CONTRIB_BACKEND PROPERTY STRINGS ${eigen_contrib_backends})
if(NOT EIGEN_CONTRIB_BACKEND IN_LIST eigen_contrib_backends)
  list(JOIN eigen_contrib_backends ", " choices)
  message(FATAL_ERROR "EIGEN_CONTRIB_BACKEND is \"${EIGEN_CONTRIB_BACKEND}\", but must be one of ${choices}.")
endif()

set(eigen_contrib_cxx_is_hipcc FALSE)
if(CMAKE_CXX_COMPILER MATCHES "hipcc[^/]*$")
  set(eigen_contrib_cxx_is_hipcc TRUE)
endif()

set(eigen_contrib_with_rocm FALSE)
if(EIGEN_CONTRIB_BACKEND STREQUAL "hip" OR
   (EIGEN_CONTRIB_BACKEND STREQUAL "auto" AND (eigen_contrib_cxx_is_hipcc OR CMAKE_HIP_COMPILER)))
  set(eigen_contrib_with_rocm TRUE)
endif()

if(NOT eigen_contrib_with_rocm)
  target_compile_options(eigen_contrib_tensor INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--expt-relaxed-constexpr>)
  find_package(CUDAToolkit QUIET)
  if(CUDAToolkit_FOUND)
    # For the files that a plain compiler builds. CMake links the runtime to any target that has CUDA sources.
    target_link_libraries(eigen_contrib_tensor INTERFACE CUDA::toolkit)
    # Where cuBLAS, cuDNN and cuFFT are looked for, if the loader's own paths do not have them.
    target_compile_definitions(eigen_contrib_tensor INTERFACE "EIGEN_GPU_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
  endif()
  return()
endif()

cmake_path(SET beside_compiler NORMALIZE "${CMAKE_CXX_COMPILER}/../..")
set(rocm_places HINTS "${beside_compiler}" "${CMAKE_HIP_COMPILER_ROCM_ROOT}" ENV ROCM_PATH PATHS /opt/rocm)
find_path(EIGEN_CONTRIB_HIP_INCLUDE_DIR hip/hip_runtime.h ${rocm_places} PATH_SUFFIXES include)
find_library(EIGEN_CONTRIB_HIP_LIBRARY amdhip64 ${rocm_places} PATH_SUFFIXES lib)
if(NOT EIGEN_CONTRIB_HIP_INCLUDE_DIR OR NOT EIGEN_CONTRIB_HIP_LIBRARY)
  message(FATAL_ERROR "The hip back end needs HIP's runtime. Install ROCm (Debian: apt-get install libamdhip64-dev), "
                      "or set ROCM_PATH.")
endif()
cmake_path(GET EIGEN_CONTRIB_HIP_LIBRARY PARENT_PATH rocm_libraries)
target_include_directories(eigen_contrib_tensor SYSTEM INTERFACE "${EIGEN_CONTRIB_HIP_INCLUDE_DIR}")
target_link_libraries(eigen_contrib_tensor INTERFACE "${EIGEN_CONTRIB_HIP_LIBRARY}")
target_compile_definitions(eigen_contrib_tensor INTERFACE
  EIGEN_USE_HIP __HIP_PLATFORM_AMD__ "EIGEN_GPU_LIBRARY_DIR=\"${rocm_libraries}\"")

if(eigen_contrib_cxx_is_hipcc)
  set_property(GLOBAL APPEND PROPERTY EIGEN_CONTRIB_CU_AS_CXX EigenContrib::Tensor eigen_contrib_tensor)
  # Without any, hipcc builds for the GPUs that it finds.
  if(NOT DEFINED CMAKE_HIP_ARCHITECTURES AND NOT EXISTS /dev/kfd)
    set(CMAKE_HIP_ARCHITECTURES gfx90a)
    message(STATUS "Eigen-contrib: no AMD GPU was found and CMAKE_HIP_ARCHITECTURES is not set, so building for gfx90a")
  endif()
  list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND "--offload-arch=" OUTPUT_VARIABLE eigen_contrib_hip_targets)
  target_compile_options(eigen_contrib_tensor INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${eigen_contrib_hip_targets}>")
  target_link_options(eigen_contrib_tensor INTERFACE ${eigen_contrib_hip_targets})
endif()
