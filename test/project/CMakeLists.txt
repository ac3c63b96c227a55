# Tests of the project as a whole: its text, what must not compile, and its use from outside.

get_target_property(eigen_includes Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM eigen_includes PREPEND "-I")
set(common_flags -std=c++17 "-I${PROJECT_SOURCE_DIR}" ${eigen_includes})

function(add_compiler_test name script source)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" "-DCOMPILE=${compile}" "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
  set_tests_properties(${name} PROPERTIES LABELS no_gpu)
endfunction()

if(eigen_contrib_backend STREQUAL "cuda")
  set(compile "${CMAKE_CUDA_COMPILER}" ${common_flags} --expt-relaxed-constexpr -arch=sm_90)
  add_compiler_test(host_call_does_not_compile Refusals.cmake host_call.cu)
  add_compiler_test(dropped_store_is_found DroppedStore.cmake host_call.cu)
  add_compiler_test(assertions_compile_out Registers.cmake registers.cu)
  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
  set(consumer_options "-DNVCC=${CMAKE_CUDA_COMPILER}" "-DARCHITECTURE=${architecture}" "-DCAN_RUN=${eigen_contrib_has_card}")
elseif(eigen_contrib_backend STREQUAL "hip")
  include(Hip.cmake)
  set(consumer_options "-DHIPCC=${CMAKE_CXX_COMPILER}" "-DCAN_RUN=${eigen_contrib_has_card}")
else()
  set(compile "${CMAKE_CXX_COMPILER}" ${common_flags} -DEIGEN_GPU_EMULATOR "-I${PROJECT_SOURCE_DIR}/emulator/include"
    -fsyntax-only -x c++)
  add_compiler_test(unsupported_expressions_say_so Refusals.cmake refused.cu)
  set(consumer_options "-DBOOST_DIR=${Boost_DIR}" -DCAN_RUN=ON)

  add_executable(source_rules SourceTest.cpp)
  target_compile_definitions(source_rules PRIVATE "EIGEN_CONTRIB_ROOT=\"${PROJECT_SOURCE_DIR}\"")
  target_link_libraries(source_rules PRIVATE eigen_contrib_flags GTest::gmock_main)
  add_test(NAME source_rules COMMAND source_rules)

  # Never linked: it gives clang-tidy the files that only the scripts here compile, and the library's CUDA branch.
  add_library(only_for_lint OBJECT EXCLUDE_FROM_ALL
    host_call.cu registers.cu amd_faults.cu amd_kernels.cu hip_headers.cpp
    ../consumer/main.cu ../consumer/host_part.cpp ../Runtime/WrongArchitectureTest.cu
    ../Lowering/EveryFunctionTest.cu ../drop_in/arena.cpp ../drop_in/main.cpp ../drop_in/model.cu)
  target_include_directories(only_for_lint PRIVATE "${PROJECT_SOURCE_DIR}/compat")
  target_compile_options(only_for_lint PRIVATE "-include${PROJECT_SOURCE_DIR}/contrib/Eigen/src/Runtime/DeviceNames.h")
  target_link_libraries(only_for_lint PRIVATE eigen_contrib_platform GTest::gmock)
  set_source_files_properties(hip_headers.cpp PROPERTIES COMPILE_DEFINITIONS EIGEN_USE_HIP)
  if(CUDAToolkit_FOUND)
    add_library(mapping_for_lint OBJECT EXCLUDE_FROM_ALL ../hip_on_cuda/Hipblas.cpp ../hip_on_cuda/Hipfft.cpp)
    target_link_libraries(mapping_for_lint PRIVATE eigen_contrib_flags CUDA::toolkit)
    if(TARGET EigenContrib::Nccl)
      target_sources(mapping_for_lint PRIVATE ../packaged/nccl_version.cpp)
      target_link_libraries(mapping_for_lint PRIVATE EigenContrib::Nccl)
    endif()
  endif()
endif()

function(add_outside_test name project eigen_dir)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DPROJECT=${project}"
    "-DEIGEN_DIR=${eigen_dir}" ${consumer_options} -P "${CMAKE_CURRENT_SOURCE_DIR}/Consumer.cmake")
  set_tests_properties(${name} PROPERTIES LABELS no_gpu COST 100)
endfunction()

set(projects consumer)
if(eigen_contrib_backend STREQUAL "cuda")
  list(APPEND projects drop_in)
endif()
foreach(project IN LISTS projects)
  # With a GPU's compiler, the other programs and the drop-in project have built all that it does with the first Eigen.
  if(NOT (project STREQUAL "consumer" AND EIGEN_CONTRIB_COMPILE_ONLY AND EIGEN_CONTRIB_SECOND_EIGEN))
    add_outside_test(${project} ${project} "${Eigen3_DIR}")
  endif()
  if(EIGEN_CONTRIB_SECOND_EIGEN)
    add_outside_test(${project}_with_second_eigen ${project} "${EIGEN_CONTRIB_SECOND_EIGEN}")
  endif()
endforeach()

find_package(Git QUIET)
set(ways "")
if(eigen_contrib_backend STREQUAL "emulator" OR eigen_contrib_has_card)
  list(APPEND ways archive)
endif()
if(Git_FOUND AND eigen_contrib_backend STREQUAL "emulator")
  list(APPEND ways git)
endif()
foreach(way IN LISTS ways)
  add_test(NAME consumer_from_${way} COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -DWAY=${way}
    "-DVERSION=${PROJECT_VERSION}" "-DCXX=${CMAKE_CXX_COMPILER}" "-DEIGEN_DIR=${Eigen3_DIR}" ${consumer_options}
    "-DWITH_NCCL=$<TARGET_EXISTS:EigenContrib::Nccl>" -P "${CMAKE_CURRENT_SOURCE_DIR}/Packaged.cmake")
  set_tests_properties(consumer_from_${way} PROPERTIES LABELS no_gpu COST 50)
endforeach()
