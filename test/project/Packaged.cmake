# Builds test/packaged outside the checkout, and runs it where it can run. WAY is "archive" or "git". The other
# variables are those of Consumer.cmake, with our VERSION and the C++ compiler, CXX.
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

function(fail)
  file(REMOVE_RECURSE "${folder}")
  message(FATAL_ERROR ${ARGN})
endfunction()

# Leaves what the command printed in `output`.
function(step)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${folder}" RESULT_VARIABLE status
    OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(NOT status EQUAL 0)
    list(JOIN ARGN " " command)
    fail("failed: ${command}\n${output}${errors}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_same_files expected actual)
  file(GLOB_RECURSE expected_files RELATIVE "${expected}" "${expected}/*")
  file(GLOB_RECURSE actual_files RELATIVE "${actual}" "${actual}/*")
  if(NOT expected_files OR NOT expected_files STREQUAL actual_files)
    fail("${expected} and ${actual} hold different files")
  endif()
endfunction()

set(options "-DCMAKE_CXX_COMPILER=${CXX}" "-DEigen3_DIR=${EIGEN_DIR}")
if(NVCC)
  set(user_options -DCOMPONENT=Tensor "-DCMAKE_CUDA_COMPILER=${NVCC}" "-DCMAKE_CUDA_ARCHITECTURES=${ARCHITECTURE}")
elseif(HIPCC)
  set(user_options -DCOMPONENT=Tensor)
else()
  set(user_options -DCOMPONENT=Emulator "-DBoost_DIR=${BOOST_DIR}")
endif()

# A copy, which can be deleted to show that nothing points back to it.
foreach(entry CMakeLists.txt LICENSE README.md bench cmake compat contrib doc emulator examples test)
  file(COPY "${ROOT}/${entry}" DESTINATION "${folder}/source")
endforeach()

if(WAY STREQUAL "git")
  set(git git -C source -c user.name=Eigen-contrib -c user.email= -c commit.gpgsign=false)
  step(${git} init --quiet --initial-branch=main)
  step(${git} add --all)
  step(${git} commit --quiet --message "All files")
  list(APPEND user_options "-DGIT_URL=file://${folder}/source")
else()
  step("${CMAKE_COMMAND}" -S source -B made ${options}
    -DEIGEN_CONTRIB_BUILD_TESTS=OFF -DEIGEN_CONTRIB_BUILD_EXAMPLES=OFF -DEIGEN_CONTRIB_BUILD_BENCHMARK=OFF)
  step("${CMAKE_COMMAND}" --install made --prefix "${folder}/installed")
  step("${CMAKE_COMMAND}" --build made --target package)

  file(ARCHIVE_EXTRACT INPUT "${folder}/made/eigen-contrib-${VERSION}.tar.gz" DESTINATION "${folder}")
  file(RENAME "${folder}/eigen-contrib-${VERSION}" "${folder}/moved here")
  expect_same_files("${folder}/installed" "${folder}/moved here")

  file(ARCHIVE_EXTRACT INPUT "${folder}/made/libeigen-contrib-dev_${VERSION}_all.deb" DESTINATION "${folder}/deb")
  foreach(part control data)
    file(ARCHIVE_EXTRACT INPUT "${folder}/deb/${part}.tar.gz" DESTINATION "${folder}/deb")
  endforeach()
  expect_same_files("${folder}/installed" "${folder}/deb/usr")
  file(STRINGS "${folder}/deb/control" depends REGEX "^Depends: libeigen3-dev")
  if(NOT depends)
    fail("the .deb does not depend on Eigen")
  endif()

  file(REMOVE_RECURSE "${folder}/source" "${folder}/made" "${folder}/installed")
  list(APPEND user_options "-DCMAKE_PREFIX_PATH=${folder}/moved here" "-DVERSION=${VERSION}")
endif()

file(COPY "${ROOT}/test/packaged/" DESTINATION "${folder}/user")
file(COPY_FILE "${ROOT}/examples/first_program.cu" "${folder}/user/main.cu")
step("${CMAKE_COMMAND}" -S user -B built ${options} ${user_options})
step("${CMAKE_COMMAND}" --build built)
if(CAN_RUN)
  step("${folder}/built/first")
  if(NOT output MATCHES "^3[ \n]7\n$")
    fail("the program printed ${output}")
  endif()
endif()

step("${CMAKE_COMMAND}" --install built --prefix "${folder}/users_own")
if(EXISTS "${folder}/users_own/include")
  fail("our headers were installed with the user's project")
endif()
file(REMOVE_RECURSE "${folder}")
