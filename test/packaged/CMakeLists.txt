# A user's project that gets Eigen-contrib from an installed package, or from the git repository at GIT_URL. Its main.cu
# is the manual's first program, and sharded_mean.cu is the example of that name.
cmake_minimum_required(VERSION 3.24)
project(Packaged LANGUAGES CXX)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()

# The targets must be usable outside the folder that asked for them.
add_subdirectory(finder)

add_executable(first main.cu)
target_link_libraries(first PRIVATE EigenContrib::${COMPONENT})

if(WITH_NCCL)
  if(CMAKE_CUDA_COMPILER OR CMAKE_CXX_COMPILER MATCHES hipcc)
    add_executable(second sharded_mean.cu)
  else()
    add_executable(second nccl_version.cpp)
  endif()
  target_link_libraries(second PRIVATE EigenContrib::Nccl)
endif()

if(NOT GIT_URL)
  find_package(EigenContrib REQUIRED)  # a second time

  # Only with imported targets can a user's own library be exported.
  add_library(model INTERFACE)
  target_link_libraries(model INTERFACE EigenContrib::Tensor EigenContrib::DropIn $<TARGET_NAME_IF_EXISTS:EigenContrib::Nccl>)
  install(TARGETS model EXPORT model)
  install(EXPORT model DESTINATION share/model)
endif()
