# A project written for stock Eigen. Only the last lines know of Eigen-contrib.
cmake_minimum_required(VERSION 3.24)
project(WrittenForEigen LANGUAGES CXX CUDA)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(CUDAToolkit REQUIRED)

add_executable(on_gpu main.cpp arena.cpp model.cu)
target_link_libraries(on_gpu PRIVATE Eigen3::Eigen CUDA::cudart_static)
target_compile_options(on_gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)

if(EIGEN_CONTRIB_DIR)
  add_subdirectory("${EIGEN_CONTRIB_DIR}" eigen-contrib)
  target_link_libraries(on_gpu PRIVATE EigenContrib::DropIn)
endif()
