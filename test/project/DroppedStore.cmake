# Stores.cmake must find the kernel that nvcc makes of SOURCE when it is let through.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/dropped_store")
file(MAKE_DIRECTORY "${folder}")
execute_process(COMMAND ${COMPILE} -DEIGEN_GPU_ALLOW_HOST_CALLS -w -ptx -o "${folder}/kernel.ptx" "${SOURCE}"
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" -DKERNEL=assignElementwise -DFEWEST=1
  -P "${CMAKE_CURRENT_LIST_DIR}/Stores.cmake" RESULT_VARIABLE status ERROR_VARIABLE report)
if(status EQUAL 0 OR NOT report MATCHES "has lost its work")
  message(FATAL_ERROR "the dropped store was not found:\n${report}")
endif()
