# A program for stock Eigen, through EigenContrib::DropIn's headers, in each of Eigen's configurations.

set(configured "${PROJECT_SOURCE_DIR}/test/drop_in/configured.cu")

# add_configuration(<name> <flags>...). Macros that have nothing to do with each other share one.
function(add_configuration name)
  set(name configured_${name})
  add_executable(${name} "${configured}")
  target_include_directories(${name} PRIVATE "${eigen_contrib_header_dir}/compat" "${PROJECT_SOURCE_DIR}/test/drop_in")
  target_link_libraries(${name} PRIVATE eigen_contrib_platform)
  set(names "${eigen_contrib_header_dir}/contrib/Eigen/src/Runtime/Device/DeviceNames.h")
  target_compile_options(${name} PRIVATE ${ARGN} "$<IF:$<COMPILE_LANGUAGE:CUDA>,--pre-include=,-include>${names}")
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_configuration(hostile_macros -DHOSTILE "-DSECOND=<unsupported/Eigen/Tensor>")
add_configuration(int_index -DEIGEN_DEFAULT_DENSE_INDEX_TYPE=int "-DFIRST=<Eigen/Dense>" "-DSECOND=<Eigen/CXX11/Tensor>")
if(NOT eigen_contrib_backend STREQUAL "emulator" AND NOT eigen_contrib_has_gpu)
  spare_without_gpu(configured_int_index)
  return()
endif()

add_configuration(own_arrays -DEIGEN_AVOID_STL_ARRAY "-DEIGEN_DEFAULT_DENSE_INDEX_TYPE=long long"
  "-DSECOND=<eigen3/unsupported/Eigen/Tensor>")
add_configuration(other_defaults -DBRIEF -DEIGEN_DEFAULT_TO_ROW_MAJOR -DEIGEN_INITIALIZE_MATRICES_BY_NAN
  -DEIGEN_NO_AUTOMATIC_RESIZING -DEIGEN_RUNTIME_NO_MALLOC -DEIGEN_INTERNAL_DEBUGGING -DEIGEN_MAX_ALIGN_BYTES=64
  -DEIGEN_PERMANENTLY_ENABLE_GPU_HIP_CUDA_DEFINES "-DSECOND=<Eigen/Tensor>")
add_configuration(bare -DBRIEF -DEIGEN_DONT_VECTORIZE -DEIGEN_DONT_ALIGN -DEIGEN_FAST_MATH=0 -DEIGEN_MPL2_ONLY
  -DEIGEN_NO_DEBUG -DEIGEN_NO_STATIC_ASSERT -DEIGEN_STACK_ALLOCATION_LIMIT=0 -DEIGEN_STRONG_INLINE=inline
  -DEIGEN_MAX_CPP_VER=14 $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti> "-DSECOND=<unsupported/Eigen/TensorSymmetry>")
add_configuration(threads_and_plugins -DBRIEF -DEIGEN_USE_THREADS -DEIGEN_DONT_PARALLELIZE -Dsmall=1
  "-DEIGEN_TENSOR_PLUGIN=<plugin.h>" "-DEIGEN_TENSORBASE_PLUGIN=<plugin.h>" "-DEIGEN_READONLY_TENSORBASE_PLUGIN=<plugin.h>"
  "-DFIRST=<unsupported/Eigen/CXX11/Tensor>")
