# A wait for another block's data must have the cluster's scope, and no kernel may ask for more threads than a T4 holds.
execute_process(COMMAND ${COMPILE} --ptx -o instructions.ptx "${SOURCE}" COMMAND_ERROR_IS_FATAL ANY)
file(READ instructions.ptx ptx)
string(REGEX MATCHALL "mbarrier\\.try_wait[^ \t]*" waits "${ptx}")
if(NOT waits MATCHES "acquire\\.cluster")
  message(FATAL_ERROR "no wait has the cluster's scope: ${waits}")
endif()

list(TRANSFORM COMPILE REPLACE "sm_90" "sm_75")
execute_process(COMMAND ${COMPILE} --Werror=all-warnings -cubin -o instructions.cubin "${SOURCE}" COMMAND_ERROR_IS_FATAL ANY)
