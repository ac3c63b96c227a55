# The two libraries that Python loads, for `./run bench functions` and `./run bench programs`.
add_library(bench_interface OBJECT EXCLUDE_FROM_ALL library.cu)
set_target_properties(bench_interface PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(bench_interface PRIVATE eigen_contrib_program)
add_library(bench_programs MODULE EXCLUDE_FROM_ALL models.cu numerics.cu)
target_link_libraries(bench_programs PRIVATE eigen_contrib_program bench_interface)
add_library(bench_functions MODULE EXCLUDE_FROM_ALL Functions.h formulas.cu idioms.cu layers.cu)
target_link_libraries(bench_functions PRIVATE eigen_contrib_program bench_interface)

set(f16 Eigen::half)
set(bf16 Eigen::bfloat16)
set(f32 float)
set(f64 double)

# A file for each type and family, so that they compile side by side.
foreach(type f16 bf16 f32 f64)
  if(NOT type IN_LIST EIGEN_CONTRIB_BENCH_TYPES)
    continue()
  endif()
  foreach(family coefficientWise products transforms order positions)
    file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${family}_${type}.cu" CONTENT "#include \"bench/driven/Functions.h\"
[[maybe_unused]] static const bool has_${family} = driven::addSetUps(\"${type}\", driven::${family}<${${type}}>());\n")
    target_sources(bench_functions PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${family}_${type}.cu")
  endforeach()
endforeach()
