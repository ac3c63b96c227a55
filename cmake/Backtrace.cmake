# Gives the headers libbacktrace, which comes with GCC. It names the user's line where only the stack can tell it.
option(EIGEN_CONTRIB_BACKTRACE "Link libbacktrace, if it is found" ON)
if(NOT EIGEN_CONTRIB_BACKTRACE)
  return()
endif()

find_library(EIGEN_CONTRIB_BACKTRACE_LIBRARY backtrace HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
cmake_path(GET EIGEN_CONTRIB_BACKTRACE_LIBRARY PARENT_PATH backtrace_folder)
find_file(EIGEN_CONTRIB_BACKTRACE_HEADER backtrace.h HINTS "${backtrace_folder}/include")
if(EIGEN_CONTRIB_BACKTRACE_LIBRARY AND EIGEN_CONTRIB_BACKTRACE_HEADER)
  # A copy, because clang cannot read the rest of GCC's own folder.
  set(backtrace_folder "${CMAKE_CURRENT_BINARY_DIR}/eigen_contrib_backtrace")
  configure_file("${EIGEN_CONTRIB_BACKTRACE_HEADER}" "${backtrace_folder}/backtrace.h" COPYONLY)
  target_include_directories(eigen_contrib_headers SYSTEM INTERFACE "${backtrace_folder}")
  target_compile_definitions(eigen_contrib_headers INTERFACE EIGEN_GPU_LIBBACKTRACE)
  target_link_libraries(eigen_contrib_headers INTERFACE "${EIGEN_CONTRIB_BACKTRACE_LIBRARY}")
endif()
