find_package(Boost 1.61 CONFIG QUIET COMPONENTS context)
if(NOT TARGET Boost::context)
  message(STATUS "Eigen-contrib: there is no EigenContrib::Emulator without Boost.Context (Debian: libboost-context-dev)")
  return()
endif()

# Shared, so that a process has one emulated GPU however many of its libraries use it.
add_library(eigen_contrib_emulator SHARED EXCLUDE_FROM_ALL
  src/AddressSpace.cpp
  src/Clique.cpp
  src/CopyCalls.cpp
  src/DeviceCalls.cpp
  src/DriverCalls.cpp
  src/Fiber.cpp
  src/GraphCalls.cpp
  src/HipCalls.cpp
  src/MemoryCalls.cpp
  src/Multiprocessor.cpp
  src/NcclCalls.cpp
  src/Runtime.cpp
  src/StreamCalls.cpp)
add_library(EigenContrib::Emulator ALIAS eigen_contrib_emulator)
set_target_properties(eigen_contrib_emulator PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# As one unit it builds in half the time. clang-tidy's analyzer reads only files that are compiled on their own.
if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  set_target_properties(eigen_contrib_emulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
target_include_directories(eigen_contrib_emulator PUBLIC include)
target_link_libraries(eigen_contrib_emulator PUBLIC eigen_contrib_headers PRIVATE Boost::context)
target_compile_definitions(eigen_contrib_emulator INTERFACE EIGEN_GPU_EMULATOR)
# As nvcc does for every file.
target_compile_options(eigen_contrib_emulator INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-include${CMAKE_CURRENT_SOURCE_DIR}/include/cuda_runtime.h>")

set_property(GLOBAL APPEND PROPERTY EIGEN_CONTRIB_CU_AS_CXX EigenContrib::Emulator eigen_contrib_emulator)
