# A user's project. It builds one .cu file for the emulator, or as CUDA, or both side by side; or with hipcc as its
# C++ compiler.
cmake_minimum_required(VERSION 3.24)
project(Consumer LANGUAGES CXX)

add_subdirectory("${EIGEN_CONTRIB_DIR}" eigen-contrib)

if(WITH_EMULATOR)
  add_executable(on_emulator main.cu)
  target_link_libraries(on_emulator PRIVATE EigenContrib::Emulator)
endif()

if(WITH_CUDA)
  enable_language(CUDA)
endif()
if(WITH_CUDA OR WITH_HIP)
  add_executable(on_gpu main.cu host_part.cpp)
  target_link_libraries(on_gpu PRIVATE EigenContrib::Tensor)
endif()
