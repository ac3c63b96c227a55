# clang-tidy spends most of its time on Eigen and on the kernels that programs have in common, so it reads several
# programs as one unit. A program that is not named here is read alone.

# lint_together(<unit> <interface target> <programs>...): no two of their files may define the same name.
function(lint_together unit interface)
  # What was main() need not return a value. The compilers hold the other functions to that.
  set(text "#pragma clang diagnostic ignored \"-Wreturn-type\"\n")
  foreach(program IN LISTS ARGN)
    if(NOT TARGET ${program})
      continue()
    endif()
    set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    get_target_property(sources ${program} SOURCES)
    get_target_property(folder ${program} SOURCE_DIR)
    list(FILTER sources EXCLUDE REGEX "\\.o$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}" NORMALIZE)
      string(MD5 tag "${source}")
      string(APPEND text "#define main main${tag}\n#include \"${source}\"\n#undef main\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${unit}.cpp" CONTENT "${text}" @ONLY)
  add_library(${unit} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${unit}.cpp")
  target_link_libraries(${unit} PRIVATE ${interface} GTest::gmock)
  target_compile_definitions(${unit} PRIVATE EIGEN_USE_GPU= EIGEN_USE_THREADS=)
  target_compile_options(${unit} PRIVATE ${debug_flags})
  if(EIGEN_CONTRIB_DLPACK_DIR)
    target_include_directories(${unit} PRIVATE "${EIGEN_CONTRIB_DLPACK_DIR}")
  endif()
endfunction()

lint_together(all_reductions eigen_contrib_program
  reduce_cases reduce_ranks reduce_floats reduce_signed reduce_unsigned sharded owners ordering layers programs peer_float32_C
  bench_interface bench_functions bench_programs)
target_compile_definitions(all_reductions PRIVATE ELEMENT=float LAYOUT=Eigen::RowMajor)
lint_together(all_other_tests eigen_contrib_program
  failures_debug device views scans spliced products composed fusion schedules statistics functors edge_values ranges places
  nine_assignments)

# This one has the library's CUDA branch.
lint_together(all_small_programs eigen_contrib_platform first_program replay_steps row_distances normalise_rows
  handle_errors find_a_fault sharded_mean nearest_mean gpt2 cuda_libraries eigen_gpu_sync_launches only_for_lint)

# These repeat the files of others.
foreach(program override_release failures_release second_eigen eigen_contrib_program_shared_library
    eigen_gpu_no_runtime_checks)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()
