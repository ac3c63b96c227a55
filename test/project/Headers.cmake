# Each public header alone, with each compiler that this back end has.

get_target_property(eigen_folder Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
list(GET eigen_folder 0 eigen_folder)

# add_alone_test(<name> <header> <compiler> [FLAGS ...] [LINK_FLAGS ...] [LIBRARIES ...])
function(add_alone_test name header compiler)
  cmake_parse_arguments(PARSE_ARGV 3 its "" "" "FLAGS;LINK_FLAGS;LIBRARIES")
  set(compile "${compiler}" "-I${eigen_contrib_header_dir}" "-I${PROJECT_SOURCE_DIR}" -isystem "${eigen_folder}" ${its_FLAGS})
  # The compiler's own folder of headers must keep its place in the order.
  if(header MATCHES DLPack AND NOT EIGEN_CONTRIB_DLPACK_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
    list(APPEND compile -isystem "${EIGEN_CONTRIB_DLPACK_DIR}")
  endif()
  cmake_path(GET header STEM stem)
  string(TOLOWER "${stem}_alone_with_${name}" name)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" "-DHEADER=${header}" "-DCOMPILE=${compile}"
    "-DLINK=${compiler};${its_LINK_FLAGS}" "-DLIBRARIES=${its_LIBRARIES}" -P "${CMAKE_CURRENT_SOURCE_DIR}/HeaderAlone.cmake")
  set_tests_properties(${name} PROPERTIES LABELS no_gpu)
endfunction()

set(headers contrib/Eigen/Tensor)
if(EIGEN_CONTRIB_DLPACK_DIR)
  list(APPEND headers contrib/Eigen/DLPack)
endif()
if(TARGET eigen_contrib_collectives)
  list(APPEND headers contrib/Eigen/Nccl)
endif()
if(TARGET EigenContrib::Nccl AND NOT EIGEN_CONTRIB_NCCL_INCLUDE_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  set(nccl_flags -isystem "${EIGEN_CONTRIB_NCCL_INCLUDE_DIR}")
endif()

# The last header includes the first, and the emulator's build has tried each.
if(EIGEN_CONTRIB_COMPILE_ONLY)
  list(GET headers -1 headers)
endif()

if(eigen_contrib_backend STREQUAL "cuda")
  foreach(header IN LISTS headers)
    add_alone_test(nvcc ${header} "${CMAKE_CUDA_COMPILER}" LINK_FLAGS -arch=sm_90
      FLAGS -x cu -arch=sm_90 --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra ${nccl_flags})
  endforeach()
  # Without kernels.
  list(GET headers -1 header)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_folder)
  add_alone_test(host_compiler ${header} "${CMAKE_CXX_COMPILER}"
    FLAGS -Wall -Wextra -isystem "${toolkit_folder}" ${nccl_flags} LIBRARIES $<TARGET_FILE:CUDA::cudart>)
elseif(eigen_contrib_backend STREQUAL "hip")
  set(as_hip FLAGS -x hip --offload-arch=gfx90a -O1 -Wall -Wextra ${nccl_flags} LINK_FLAGS --offload-arch=gfx90a)
  foreach(header IN LISTS headers)
    add_alone_test(hipcc ${header} "${CMAKE_CXX_COMPILER}" ${as_hip})
  endforeach()
  if(EIGEN_CONTRIB_SECOND_HIPCC AND NOT TARGET eigen_contrib_collectives)
    add_alone_test(hipcc contrib/Eigen/Nccl "${EIGEN_CONTRIB_SECOND_HIPCC}" ${as_hip} LIBRARIES -lamdhip64)
  endif()
else()
  # The emulator's library may need a sanitizer's runtime, which only the compiler that built it would add.
  set(on_emulator FLAGS -Wall -Wextra -DEIGEN_GPU_EMULATOR "-I${eigen_contrib_header_dir}/emulator/include"
    LINK_FLAGS -Wl,--allow-shlib-undefined LIBRARIES $<TARGET_FILE:eigen_contrib_emulator>)
  find_program(EIGEN_CONTRIB_GCC g++)
  find_program(EIGEN_CONTRIB_CLANG clang++)
  foreach(compiler GCC CLANG)
    foreach(header IN LISTS headers ITEMS eigen_gpu_emulator.h)
      if(EIGEN_CONTRIB_${compiler})
        add_alone_test(${compiler} ${header} "${EIGEN_CONTRIB_${compiler}}" ${on_emulator})
      endif()
    endforeach()
  endforeach()
endif()
