# COMPILE must take HEADER alone without a word, as C++17 and as C++20. LINK then joins those two units and LIBRARIES.
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

function(step)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${folder}" RESULT_VARIABLE status
    OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0 OR NOT output STREQUAL "")
    file(REMOVE_RECURSE "${folder}")
    list(JOIN ARGN " " command)
    message(FATAL_ERROR "${command}\n${output}")
  endif()
endfunction()

file(WRITE "${folder}/17.cpp" "#include <${HEADER}>\nint other();\nint main() { return other(); }\n")
file(WRITE "${folder}/20.cpp" "#include <${HEADER}>\nint other() { return 0; }\n")
foreach(standard 17 20)
  step(${COMPILE} -std=c++${standard} -c ${standard}.cpp -o ${standard}.o)
endforeach()
step(${LINK} 17.o 20.o ${LIBRARIES} -o program)
file(REMOVE_RECURSE "${folder}")
