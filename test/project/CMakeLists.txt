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
  if(CMAKE_CUDA_COMPILER_VERSION MATCHES "^13\\.0")  # another version may allot registers in another way
    add_compiler_test(plain_reductions_do_not_spill Spills.cmake plain_reductions.cu)
  endif()
  add_test(NAME first_program_gets_no_warning COMMAND ${compile} --Werror=all-warnings --ptx -o first_program.ptx
    "${PROJECT_SOURCE_DIR}/examples/first_program.cu")
  set_tests_properties(first_program_gets_no_warning PROPERTIES LABELS no_gpu)
  function(add_library_switch_test name expected)
    add_executable(${name} library_switch.cpp)
    target_link_libraries(${name} PRIVATE eigen_contrib_program CUDA::cudart_static)
    target_compile_definitions(${name} PRIVATE ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS no_gpu PASS_REGULAR_EXPRESSION "^${expected}")
  endfunction()
  add_library_switch_test(libraries_are_opened "opened")
  add_library_switch_test(libraries_compile_out "left alone" EIGEN_GPU_NO_LIBRARIES)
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
  set_source_files_properties(SourceTest.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)  # std::regex would crawl
  add_test(NAME source_rules COMMAND source_rules)

  add_executable(public_names PublicNamesTest.cu)
  target_link_libraries(public_names PRIVATE eigen_contrib_program GTest::gmock_main)
  if(EIGEN_CONTRIB_DLPACK_DIR)
    target_include_directories(public_names PRIVATE "${EIGEN_CONTRIB_DLPACK_DIR}")
  endif()
  add_test(NAME public_names COMMAND public_names)

  function(add_switch_test macro expected)
    string(TOLOWER ${macro} name)
    add_executable(${name} switches.cu)
    target_link_libraries(${name} PRIVATE eigen_contrib_program)
    target_compile_definitions(${name} PRIVATE ${macro})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${expected}\n$")
  endfunction()
  add_switch_test(EIGEN_GPU_SYNC_LAUNCHES "1 at the launch, 0 at the wait, 1 for a call")
  add_switch_test(EIGEN_GPU_NO_RUNTIME_CHECKS "0 at the launch, 0 at the wait, 0 for a call")

  # Never linked: they give clang-tidy the files that only the scripts here compile.
  add_library(only_for_lint OBJECT EXCLUDE_FROM_ALL host_call.cu registers.cu amd_faults.cu amd_kernels.cu
    plain_reductions.cu library_switch.cpp ../consumer/main.cu ../consumer/host_part.cpp
    ../Runtime/WrongArchitectureTest.cu ../Lowering/EveryFunctionTest.cu)
  target_link_libraries(only_for_lint PRIVATE eigen_contrib_platform GTest::gmock)
  add_library(alone_for_lint OBJECT EXCLUDE_FROM_ALL
    hip_headers.cpp ../drop_in/arena.cpp ../drop_in/main.cpp ../drop_in/model.cu)
  target_include_directories(alone_for_lint PRIVATE "${PROJECT_SOURCE_DIR}/compat")
  target_compile_options(alone_for_lint PRIVATE "-include${PROJECT_SOURCE_DIR}/contrib/Eigen/src/Runtime/DeviceNames.h")
  target_link_libraries(alone_for_lint PRIVATE eigen_contrib_platform)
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

include(Headers.cmake)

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
