# COMPILE must fail on SOURCE, with each message that the file expects.
execute_process(COMMAND ${COMPILE} -c -o /dev/null "${SOURCE}" RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(status EQUAL 0)
  message(FATAL_ERROR "${SOURCE} compiled")
endif()

file(READ "${SOURCE}" text)
string(REGEX MATCHALL "// expect: [^\n]*" expectations "${text}")
foreach(expectation IN LISTS expectations)
  string(REPLACE "// expect: " "" words "${expectation}")
  if(NOT output MATCHES "error: [^\n]*${words}")
    message(FATAL_ERROR "no error says \"${words}\":\n${output}")
  endif()
endforeach()
