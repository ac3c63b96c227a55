# Defines the public targets, for a checkout and for an installed package alike. Eigen has been found, and these are set:
#
#   eigen_contrib_header_dir     holds contrib/ and compat/
#   eigen_contrib_emulator_dir   the emulator's sources
#   eigen_contrib_imported       whether this is a package

function(_eigen_contrib_add_interface name)
  if(eigen_contrib_imported)
    add_library(${name} INTERFACE IMPORTED GLOBAL)
    # compat/ must come ahead of the system's folders, and nvcc's warnings of host calls must not be silenced.
    set_target_properties(${name} PROPERTIES IMPORTED_NO_SYSTEM ON)
  else()
    add_library(${name} INTERFACE)
  endif()
endfunction()

_eigen_contrib_add_interface(eigen_contrib_headers)
target_include_directories(eigen_contrib_headers INTERFACE "${eigen_contrib_header_dir}")
target_compile_features(eigen_contrib_headers INTERFACE cxx_std_17)
find_package(Threads REQUIRED)
target_link_libraries(eigen_contrib_headers INTERFACE Eigen3::Eigen Threads::Threads ${CMAKE_DL_LIBS})
include("${CMAKE_CURRENT_LIST_DIR}/Backtrace.cmake")

_eigen_contrib_add_interface(eigen_contrib_tensor)
add_library(EigenContrib::Tensor ALIAS eigen_contrib_tensor)
target_link_libraries(eigen_contrib_tensor INTERFACE eigen_contrib_headers)
include("${CMAKE_CURRENT_LIST_DIR}/Toolkit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Nccl.cmake")

# compat/ is no system directory, so it comes ahead of an installed Eigen in whatever order the two are linked.
_eigen_contrib_add_interface(eigen_contrib_drop_in)
add_library(EigenContrib::DropIn ALIAS eigen_contrib_drop_in)
target_include_directories(eigen_contrib_drop_in INTERFACE "${eigen_contrib_header_dir}/compat")
target_link_libraries(eigen_contrib_drop_in INTERFACE eigen_contrib_tensor)
set(device_names "${eigen_contrib_header_dir}/contrib/Eigen/src/Runtime/Device/DeviceNames.h")
target_compile_options(eigen_contrib_drop_in INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX,HIP>:-include${device_names}>" "$<$<COMPILE_LANGUAGE:CUDA>:--pre-include=${device_names}>")

# A package has it as source too, because it must be built with the sanitizers of the program that uses it.
if(eigen_contrib_imported)
  add_subdirectory("${eigen_contrib_emulator_dir}" "${CMAKE_CURRENT_BINARY_DIR}/eigen_contrib_emulator")
else()
  add_subdirectory("${eigen_contrib_emulator_dir}")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/CudaAsCxx.cmake")
