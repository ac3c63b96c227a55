# What our own tests, examples and benchmark run on, and the flags that they are built with.
#
# eigen_contrib_backend is what runs the kernels: cuda, hip or emulator. eigen_contrib_runtime is the branch of the
# library that calls it: cuda or hip.

option(EIGEN_CONTRIB_SANITIZE "Build the emulator's programs with ASan and UBSan" OFF)
option(EIGEN_CONTRIB_COMPILE_ONLY "Build the programs for a GPU quickly, because they will not be run" OFF)
option(EIGEN_CONTRIB_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)

execute_process(COMMAND nvidia-smi -L OUTPUT_VARIABLE eigen_contrib_gpus ERROR_QUIET)
string(REGEX REPLACE "^hip-(on-)?" "" eigen_contrib_backend ${EIGEN_CONTRIB_BACKEND})
if(eigen_contrib_with_rocm)
  set(eigen_contrib_backend hip)
elseif(eigen_contrib_backend STREQUAL "auto")
  if(eigen_contrib_gpus MATCHES "^GPU" AND CUDAToolkit_FOUND)
    set(eigen_contrib_backend cuda)
  else()
    set(eigen_contrib_backend emulator)
    message(STATUS "Eigen-contrib: no GPU with a toolkit was found, so the programs use the emulator")
  endif()
endif()
set(eigen_contrib_runtime cuda)
if(eigen_contrib_with_rocm OR EIGEN_CONTRIB_BACKEND MATCHES "^hip")
  set(eigen_contrib_runtime hip)
endif()

set(eigen_contrib_has_gpu FALSE)
if((eigen_contrib_backend STREQUAL "cuda" AND eigen_contrib_gpus MATCHES "^GPU") OR
   (eigen_contrib_backend STREQUAL "hip" AND EXISTS /dev/kfd))
  set(eigen_contrib_has_gpu TRUE)
endif()

add_library(eigen_contrib_flags INTERFACE)
target_include_directories(eigen_contrib_flags INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_options(eigen_contrib_flags INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wundef;-Wno-psabi>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
# Eigen 3.4 raises this for every assignment on the CPU. Where it matters, in a kernel, our header makes it an error.
target_compile_options(eigen_contrib_flags INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--diag-suppress=20014>)
if(EIGEN_CONTRIB_WERROR)
  target_compile_options(eigen_contrib_flags INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()

# All but the choice of runtime, which some tests on the emulator make for themselves.
add_library(eigen_contrib_platform INTERFACE)
target_link_libraries(eigen_contrib_platform INTERFACE eigen_contrib_flags)
add_library(eigen_contrib_program INTERFACE)
target_link_libraries(eigen_contrib_program INTERFACE eigen_contrib_platform)
if(eigen_contrib_runtime STREQUAL "hip")
  target_compile_definitions(eigen_contrib_program INTERFACE EIGEN_USE_HIP)
endif()

# For the programs that call the runtime themselves.
add_library(eigen_contrib_cuda_names INTERFACE)

if(eigen_contrib_backend STREQUAL "cuda")
  if(NOT CUDAToolkit_FOUND)
    message(FATAL_ERROR "The cuda back end needs the CUDA toolkit, 12 or later: put nvcc on PATH.")
  endif()
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    if(eigen_contrib_gpus MATCHES "^GPU")
      set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "")
    else()
      set(CMAKE_CUDA_ARCHITECTURES 90-real CACHE STRING "")
    endif()
  endif()
  enable_language(CUDA)
  target_link_libraries(eigen_contrib_platform INTERFACE EigenContrib::Tensor)
  if(EIGEN_CONTRIB_COMPILE_ONLY)
    set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG)
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
      # Calls then stay calls, and their stack has no known size. A program may opt out.
      set(quickly "--Ofast-compile=max;-Xptxas=--suppress-stack-size-warning")
      target_compile_options(eigen_contrib_platform INTERFACE
        "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<NOT:$<BOOL:$<TARGET_PROPERTY:KEEP_OPTIMISED>>>>:${quickly}>")
    endif()
  endif()
  if(eigen_contrib_runtime STREQUAL "hip")
    add_subdirectory(test/hip_on_cuda)
  endif()
elseif(eigen_contrib_backend STREQUAL "hip")
  if(NOT eigen_contrib_cxx_is_hipcc)
    message(FATAL_ERROR "The programs of the hip back end need hipcc as the C++ compiler, not ${CMAKE_CXX_COMPILER}. "
                        "Unset CXX, and configure a fresh folder.")
  endif()
  target_link_libraries(eigen_contrib_platform INTERFACE EigenContrib::Tensor)
  if(EIGEN_CONTRIB_COMPILE_ONLY)
    target_compile_options(eigen_contrib_platform INTERFACE "SHELL:-Xarch_host -O0")
  endif()
  # hipcc takes every file as HIP, and would look for a GPU to build the plain ones for.
  target_compile_options(eigen_contrib_flags INTERFACE ${eigen_contrib_hip_targets})
  target_link_options(eigen_contrib_flags INTERFACE ${eigen_contrib_hip_targets})
  # Their destructors drop the runtime's codes, which HIP marks as not to be dropped.
  target_compile_options(eigen_contrib_cuda_names INTERFACE
    "-include${PROJECT_SOURCE_DIR}/test/support/CudaNames.h" -Wno-unused-result -Wno-unused-value)
else()
  if(NOT TARGET EigenContrib::Emulator)
    message(FATAL_ERROR "The emulator needs Boost.Context. Install it (Debian: libboost-context-dev).")
  endif()
  if(EIGEN_CONTRIB_SANITIZE)
    # ASan finds what the four that are left out would, and they are a large part of the time to compile.
    target_compile_options(eigen_contrib_flags INTERFACE
      -fsanitize=address,undefined -fno-sanitize=null,object-size,pointer-overflow,vptr -fno-sanitize-recover=all)
    # The emulator checks wide accesses itself. Checking the alignment of all others slows a program by a sixth, so it is
    # for those that lay out shared memory for several types.
    target_compile_options(eigen_contrib_flags INTERFACE
      $<$<NOT:$<BOOL:$<TARGET_PROPERTY:CHECK_ALIGNMENT>>>:-fno-sanitize=alignment>)
    target_link_options(eigen_contrib_flags INTERFACE -fsanitize=address,undefined)
    # What is quickest for each compiler, to build and run together.
    target_compile_options(eigen_contrib_platform INTERFACE $<IF:$<CXX_COMPILER_ID:Clang>,-O0,-Og>)
  endif()
  target_link_libraries(eigen_contrib_emulator PRIVATE eigen_contrib_flags)
  target_compile_options(eigen_contrib_emulator PRIVATE -O2)
  target_link_libraries(eigen_contrib_platform INTERFACE EigenContrib::Emulator)
endif()

# For the programs that reduce across GPUs, which are left out where it is not defined. The emulator has its own NCCL.
if(eigen_contrib_backend STREQUAL "emulator")
  add_library(eigen_contrib_collectives INTERFACE)
elseif(TARGET EigenContrib::Nccl)
  add_library(eigen_contrib_collectives ALIAS eigen_contrib_nccl)
else()
  message(STATUS "Eigen-contrib: neither NCCL nor RCCL was found, so no program reduces across GPUs")
endif()
