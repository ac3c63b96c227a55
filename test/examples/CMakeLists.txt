function(expect_output name pattern)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}" FAIL_REGULAR_EXPRESSION "Sanitizer|FAILED")
endfunction()

if(EIGEN_CONTRIB_BUILD_EXAMPLES)
  expect_output(example_first_program "^3[ \n]7\n$" first_program)
  expect_output(example_replay_steps "^3 after [0-9]" replay_steps)
  expect_output(example_row_distances "^2000 2000\n$" row_distances)
  expect_output(example_normalise_rows "^0.44039[89] at 1, 0.44039[89] at 0\n$" normalise_rows)
  expect_output(example_handle_errors "\\(3\\) and \\(2\\).*value = -inf.*i = 3, size = 3" handle_errors)
  expect_output(example_override_check "TensorDeviceGpu.h:[0-9]+: gpuMemsetAsync" override_check)
  file(READ "${PROJECT_SOURCE_DIR}/examples/find_a_fault.cu" text)
  string(REGEX REPLACE "\\.log\\(\\).*" "" text "${text}")
  string(REGEX REPLACE "[^\n]" "" text "${text}\n")
  string(LENGTH "${text}" line_of_log)
  set(checked "${CMAKE_COMMAND}" -E env EIGEN_GPU_CHECK_FINITE=1 $<TARGET_FILE:find_a_fault> 1 4 8)
  expect_output(example_find_no_fault "^[0-9.]+ us a step\n$" ${checked})
  foreach(mode plain graph)
    expect_output(example_find_a_fault_${mode}
      "^Eigen GPU error: value is not finite: nan [^\n]*\n  in [^\n]*find_a_fault.cu:${line_of_log}, in step\n.*inputs were finite"
      ${checked} faulty ${mode})
  endforeach()
  if(eigen_contrib_backend STREQUAL "emulator")
    expect_output(example_sharded_mean "^mean 7, largest in row 14\n15 rows on 3 GPUs; sum of squares 2030, right"
      "${CMAKE_COMMAND}" -E env EIGEN_GPU_EMULATOR_DEVICES=3 $<TARGET_FILE:sharded_mean>)
  elseif(TARGET sharded_mean)
    expect_output(example_sharded_mean "largest in row [0-9]+\n[^\n]*, right" sharded_mean)
  endif()
  # Two classes, of dark and of bright images, with one test image labelled wrongly.
  expect_output(example_nearest_mean "mean 0.500000, deviation 0.500000; [^\n]* 2 of 3 right.*still works.* 2 of 3 right"
    nearest_mean "${CMAKE_CURRENT_SOURCE_DIR}/two_shades")

  find_package(ZLIB REQUIRED)
  add_executable(idx_reader IdxTest.cpp)
  target_include_directories(idx_reader PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(idx_reader PRIVATE eigen_contrib_idx ZLIB::ZLIB GTest::gmock_main)
  set_target_properties(idx_reader PROPERTIES EXCLUDE_FROM_ALL ${EIGEN_CONTRIB_COMPILE_ONLY})
  add_test(NAME idx_reader COMMAND idx_reader)
endif()

if(EIGEN_CONTRIB_BUILD_BENCHMARK AND "f32" IN_LIST EIGEN_CONTRIB_BENCH_TYPES)
  expect_output(benchmark_verifies_its_rows "transpose +[0-9]" eigen_contrib_bench "${PROJECT_SOURCE_DIR}/bench/small.tsv")
  expect_output(benchmark_names_a_bad_line "bad_table.tsv:3: the axes 2 are not"
    eigen_contrib_bench "${CMAKE_CURRENT_SOURCE_DIR}/bad_table.tsv")
endif()
