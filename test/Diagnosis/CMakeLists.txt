add_test_program(places release Diagnosis/PlaceTest.cu)

# The sanitizers would only slow these builds.
function(add_mistakes name type function)
  add_library(${name} ${type} Mistakes.cu)
  target_compile_definitions(${name} PRIVATE MISTAKES=${function})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  add_library(${name}_flags INTERFACE)
  target_compile_options(${name}_flags INTERFACE ${ARGN} -g $<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=all>)
  # A library's options come after those of the ones before it.
  target_link_libraries(${name} PRIVATE ${program} ${name}_flags)
  target_link_libraries(places PRIVATE ${name})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
endfunction()
add_mistakes(mistakes_unoptimised OBJECT mistakesAtO0 -O0)
add_mistakes(mistakes_optimised SHARED mistakesAtO3InSharedLibrary -O3)
set_target_properties(mistakes_optimised PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

if(NOT eigen_contrib_backend STREQUAL "emulator")
  return()
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  find_program(EIGEN_CONTRIB_OTHER_CXX clang++)
else()
  find_program(EIGEN_CONTRIB_OTHER_CXX g++)
endif()
if(NOT EIGEN_CONTRIB_OTHER_CXX)
  message(STATUS "Eigen-contrib: the places in reports are tested with one of g++ and clang++ only")
  return()
endif()

function(compile_with_other_compiler object function)
  add_custom_command(OUTPUT ${object} DEPENDS Mistakes.cu DEPFILE ${object}.d COMMAND_EXPAND_LISTS VERBATIM
    COMMAND "${EIGEN_CONTRIB_OTHER_CXX}" -std=c++17 -g -fPIC -fvisibility=hidden ${ARGN} -DMISTAKES=${function}
      "-I$<JOIN:$<TARGET_PROPERTY:places,INCLUDE_DIRECTORIES>,;-I>" "-D$<JOIN:$<TARGET_PROPERTY:places,COMPILE_DEFINITIONS>,;-D>"
      -MD -MF ${object}.d -o ${object} -c -x c++ "${CMAKE_CURRENT_SOURCE_DIR}/Mistakes.cu")
endfunction()
compile_with_other_compiler(other_unoptimised.o mistakesOfOtherCompilerAtO0InSharedLibrary -O0)
compile_with_other_compiler(other_optimised.o mistakesOfOtherCompilerAtO3 -O3)
add_library(mistakes_of_other_compiler SHARED other_unoptimised.o)
set_target_properties(mistakes_of_other_compiler PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(mistakes_of_other_compiler PRIVATE ${program})
target_sources(places PRIVATE other_optimised.o)
target_link_libraries(places PRIVATE mistakes_of_other_compiler)
target_compile_definitions(places PRIVATE WITH_OTHER_COMPILER)
