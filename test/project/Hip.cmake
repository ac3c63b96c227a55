# What can be learnt from ROCm's compilers without a GPU.

set(EIGEN_CONTRIB_SECOND_HIPCC "" CACHE FILEPATH "The hipcc of a later ROCm, with hipBLAS and hipFFT, for more targets")

set(hip_flags -std=c++17 "-I${eigen_contrib_header_dir}" "-I${PROJECT_SOURCE_DIR}" -x hip -Wall -Wextra -Werror)
get_target_property(first_eigen Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM first_eigen PREPEND -isystem)

function(add_code_object_test name source arch lanes)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" "-DCOMPILE=${ARGN}" "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source}"
    -DARCH=${arch} -DLANES=${lanes} -P "${CMAKE_CURRENT_SOURCE_DIR}/CodeObject.cmake")
  set_tests_properties(${name} PROPERTIES LABELS no_gpu)
endfunction()

function(add_code_object_tests compiler arch lanes)
  add_code_object_test(${arch}_debug amd_kernels.cu ${arch} ${lanes} "${compiler}" ${hip_flags} ${ARGN} ${debug_flags})
  add_code_object_test(${arch}_release amd_kernels.cu ${arch} ${lanes} "${compiler}" ${hip_flags} ${ARGN} ${release_flags})
endfunction()

function(add_header_test name compiler)
  add_test(NAME ${name} COMMAND "${compiler}" ${hip_flags} --offload-arch=gfx90a --cuda-host-only -fsyntax-only
    -Wno-unused-command-line-argument ${ARGN} "${CMAKE_CURRENT_SOURCE_DIR}/hip_headers.cpp")
  set_tests_properties(${name} PROPERTIES LABELS no_gpu)
endfunction()

foreach(name IN LISTS only_read_by_hipcc)
  get_property(definitions TARGET ${name} PROPERTY COMPILE_DEFINITIONS)
  list(TRANSFORM definitions PREPEND -D)
  add_test(NAME ${name}_is_valid_hip COMMAND "${CMAKE_CXX_COMPILER}" ${hip_flags} ${first_eigen} --offload-arch=gfx90a
    --cuda-device-only -fsyntax-only -Wno-unused-command-line-argument ${definitions}
    "$<TARGET_PROPERTY:eigen_contrib_cuda_names,INTERFACE_COMPILE_OPTIONS>" "${CMAKE_CURRENT_BINARY_DIR}/../${name}.cu"
    COMMAND_EXPAND_LISTS)
  set_tests_properties(${name}_is_valid_hip PROPERTIES LABELS no_gpu)
endforeach()

add_code_object_tests("${CMAKE_CXX_COMPILER}" gfx90a 64 ${first_eigen})
add_header_test(numbers_are_rocms "${CMAKE_CXX_COMPILER}")

add_code_object_test(faults_in_code_objects_are_found amd_faults.cu gfx90a 32 "${CMAKE_CXX_COMPILER}" ${hip_flags})
set_tests_properties(faults_in_code_objects_are_found PROPERTIES PASS_REGULAR_EXPRESSION
  "on its stack.*no wide load.*no kernel named.*should have 32 lanes.*not exported")

if(EIGEN_CONTRIB_SECOND_HIPCC)
  set(other_eigen ${first_eigen})
  if(EIGEN_CONTRIB_SECOND_EIGEN)
    cmake_path(SET other_eigen NORMALIZE "${EIGEN_CONTRIB_SECOND_EIGEN}/../../../include/eigen3")
    set(other_eigen "-isystem${other_eigen}")
  endif()
  add_code_object_tests("${EIGEN_CONTRIB_SECOND_HIPCC}" gfx942 64 ${other_eigen})
  add_code_object_tests("${EIGEN_CONTRIB_SECOND_HIPCC}" gfx1100 32 ${first_eigen})
  # It has RCCL's header, but not the library.
  add_test(NAME sharded_mean_builds_with_rccl COMMAND "${EIGEN_CONTRIB_SECOND_HIPCC}" ${hip_flags} ${first_eigen} -O1
    --offload-arch=gfx942 -c -o sharded_mean.o "${PROJECT_SOURCE_DIR}/examples/sharded_mean.cu")
  set_tests_properties(sharded_mean_builds_with_rccl PROPERTIES LABELS no_gpu)
  add_header_test(numbers_are_the_second_rocms "${EIGEN_CONTRIB_SECOND_HIPCC}" -DNEEDS_EVERY_HEADER)
endif()
