find_package(ZLIB QUIET)
if(NOT ZLIB_FOUND)
  message(FATAL_ERROR "The demo needs zlib. Install it (Debian: zlib1g-dev), or set EIGEN_CONTRIB_BUILD_EXAMPLES=OFF.")
endif()

add_library(eigen_contrib_idx STATIC nearest_mean/Idx.cpp)
target_link_libraries(eigen_contrib_idx PUBLIC eigen_contrib_flags PRIVATE ZLIB::ZLIB)

add_executable(nearest_mean nearest_mean/main.cu)
target_link_libraries(nearest_mean PRIVATE eigen_contrib_program eigen_contrib_idx)

foreach(example first_program replay_steps row_distances normalise_rows handle_errors override_check find_a_fault)
  add_executable(${example} ${example}.cu)
  target_link_libraries(${example} PRIVATE eigen_contrib_program)
endforeach()

# The model of `./run generate`, which loads it from Python.
add_library(gpt2 MODULE EXCLUDE_FROM_ALL generate/library.cu)
target_link_libraries(gpt2 PRIVATE eigen_contrib_program)

if(TARGET eigen_contrib_collectives)
  add_executable(sharded_mean sharded_mean.cu)
  target_link_libraries(sharded_mean PRIVATE eigen_contrib_program eigen_contrib_collectives)
endif()
