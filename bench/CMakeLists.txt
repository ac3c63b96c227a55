set(EIGEN_CONTRIB_BENCH_TYPES "f16;bf16;f32;f64;c64;bool;u8;i32;i64" CACHE STRING "The types that the benchmark can time")

add_executable(eigen_contrib_bench main.cu Table.cpp)
target_link_libraries(eigen_contrib_bench PRIVATE eigen_contrib_program eigen_contrib_cuda_names)

# A file for each type, so that they compile side by side.
foreach(type IN LISTS EIGEN_CONTRIB_BENCH_TYPES)
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${type}.cu" CONTENT
    "#include \"bench/Workloads.h\"\nstatic const bool registered = bench::registerType<bench::${type}_t>(\"${type}\");\n")
  target_sources(eigen_contrib_bench PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${type}.cu")
endforeach()

if(EIGEN_CONTRIB_COMPILE_ONLY)
  # The tests and the demo have such kernels too.
  target_compile_definitions(eigen_contrib_bench PRIVATE BENCH_WITHOUT_VIEWS)
endif()

option(EIGEN_CONTRIB_BENCH_UNCHECKED "Build the benchmark with the checks compiled out, to measure their cost" OFF)
if(EIGEN_CONTRIB_BENCH_UNCHECKED)
  target_compile_definitions(eigen_contrib_bench PRIVATE EIGEN_GPU_NO_RUNTIME_CHECKS)
endif()

option(EIGEN_CONTRIB_BENCH_COLUMN_MAJOR "Build the benchmark for the column-major twins of the rows" OFF)
if(EIGEN_CONTRIB_BENCH_COLUMN_MAJOR)
  target_compile_definitions(eigen_contrib_bench PRIVATE BENCH_COLUMN_MAJOR)
endif()

option(EIGEN_CONTRIB_BENCH_STOCK "Build the benchmark against Eigen's own GPU back end, to compare with it" OFF)
if(EIGEN_CONTRIB_BENCH_STOCK)
  target_compile_definitions(eigen_contrib_bench PRIVATE BENCH_STOCK_EIGEN)
endif()

if(eigen_contrib_backend STREQUAL "emulator")
  # The host's time means nothing here, and the emulator serves only one build of the library in a program.
  add_library(overhead_for_lint OBJECT EXCLUDE_FROM_ALL overhead/main.cpp overhead/Assignments.cu)
  target_link_libraries(overhead_for_lint PRIVATE eigen_contrib_program)
  add_library(nine_assignments OBJECT EXCLUDE_FROM_ALL nine_assignments.cu)
  target_link_libraries(nine_assignments PRIVATE eigen_contrib_program)
else()
  add_library(unchecked_assignments OBJECT EXCLUDE_FROM_ALL overhead/Assignments.cu)
  target_compile_definitions(unchecked_assignments PRIVATE EIGEN_GPU_NO_RUNTIME_CHECKS)
  target_link_libraries(unchecked_assignments PRIVATE eigen_contrib_program)
  add_executable(host_overhead EXCLUDE_FROM_ALL overhead/main.cpp overhead/Assignments.cu)
  target_link_libraries(host_overhead PRIVATE eigen_contrib_program unchecked_assignments)
endif()

if(eigen_contrib_backend STREQUAL "cuda")
  add_executable(cub_bench EXCLUDE_FROM_ALL main.cu Table.cpp Cub.cu)
  target_compile_definitions(cub_bench PRIVATE BENCH_CUB)
  target_link_libraries(cub_bench PRIVATE eigen_contrib_program)

  add_library(nine_assignments OBJECT EXCLUDE_FROM_ALL nine_assignments.cu)
  target_link_libraries(nine_assignments PRIVATE EigenContrib::DropIn)
  add_library(nine_assignments_stock OBJECT EXCLUDE_FROM_ALL nine_assignments.cu)
  target_link_libraries(nine_assignments_stock PRIVATE Eigen3::Eigen)
  target_compile_options(nine_assignments_stock PRIVATE --expt-relaxed-constexpr -w)
endif()

add_subdirectory(driven)
