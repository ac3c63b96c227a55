# The libraries that `./run agree` compares with NumPy and PyTorch. Each is named for NumPy's type and order.
add_custom_target(peer_libraries)
if(TARGET gpt2)
  add_dependencies(peer_libraries gpt2)
endif()

function(add_peer_library name element layout)
  add_library(${name} MODULE EXCLUDE_FROM_ALL operations.cu)
  target_link_libraries(${name} PRIVATE eigen_contrib_program)
  target_compile_definitions(${name} PRIVATE ELEMENT=${element} LAYOUT=Eigen::${layout})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden ${ARGN})
  add_dependencies(peer_libraries ${name})
endfunction()

add_peer_library(peer_float32_C float RowMajor)
add_peer_library(peer_float64_F double ColMajor EXPORT_COMPILE_COMMANDS OFF)
add_peer_library(peer_float16_C Eigen::half RowMajor EXPORT_COMPILE_COMMANDS OFF)
add_peer_library(peer_int16_F short ColMajor EXPORT_COMPILE_COMMANDS OFF)
