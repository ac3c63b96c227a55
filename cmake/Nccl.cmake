# Defines EigenContrib::Nccl where NCCL is found, or RCCL with ROCm. Nothing else links either. Toolkit.cmake has run.

if(eigen_contrib_with_rocm)
  find_path(EIGEN_CONTRIB_NCCL_INCLUDE_DIR rccl/rccl.h ${rocm_places} PATH_SUFFIXES include)
  find_library(EIGEN_CONTRIB_NCCL_LIBRARY rccl ${rocm_places} PATH_SUFFIXES lib)
else()
  set(nccl_places HINTS ${NCCL_ROOT} ENV NCCL_ROOT ENV NCCL_HOME ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_DIR})
  find_path(EIGEN_CONTRIB_NCCL_INCLUDE_DIR nccl.h ${nccl_places} PATH_SUFFIXES include)
  # NVIDIA's Python packages have only the second name.
  find_library(EIGEN_CONTRIB_NCCL_LIBRARY NAMES nccl libnccl.so.2 NAMES_PER_DIR ${nccl_places} PATH_SUFFIXES lib)
endif()
mark_as_advanced(EIGEN_CONTRIB_NCCL_INCLUDE_DIR EIGEN_CONTRIB_NCCL_LIBRARY)

if(EIGEN_CONTRIB_NCCL_INCLUDE_DIR AND EIGEN_CONTRIB_NCCL_LIBRARY)
  _eigen_contrib_add_interface(eigen_contrib_nccl)
  add_library(EigenContrib::Nccl ALIAS eigen_contrib_nccl)
  target_include_directories(eigen_contrib_nccl SYSTEM INTERFACE "${EIGEN_CONTRIB_NCCL_INCLUDE_DIR}")
  target_link_libraries(eigen_contrib_nccl INTERFACE eigen_contrib_tensor "${EIGEN_CONTRIB_NCCL_LIBRARY}")
endif()
