# HIP's runtime, hipBLAS and hipFFT as thin layers over CUDA's, so that the library's HIP branch can run on an NVIDIA GPU.

target_include_directories(eigen_contrib_program INTERFACE .)
target_compile_definitions(eigen_contrib_program INTERFACE TEST_HIP_ON_CUDA)

# The library opens them by their names in ROCm 7, and the loader looks in the program's own run path.
function(add_library_as name version source counterpart)
  add_library(${name} SHARED ${source})
  set_target_properties(${name} PROPERTIES SOVERSION ${version})
  target_link_libraries(${name} PRIVATE eigen_contrib_flags ${counterpart} CUDA::cudart)
  add_dependencies(eigen_contrib_program ${name})
endfunction()
add_library_as(hipblas 3 Hipblas.cpp CUDA::cublas)
add_library_as(hipfft 0 Hipfft.cpp CUDA::cufft)
target_link_options(eigen_contrib_program INTERFACE "$<HOST_LINK:LINKER:-rpath,${CMAKE_CURRENT_BINARY_DIR}>")
