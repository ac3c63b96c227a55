find_package(GTest 1.12 CONFIG QUIET)
if(NOT TARGET GTest::gmock_main)
  message(FATAL_ERROR "The tests need GoogleTest and GoogleMock, 1.12 or later. Install them (Debian: libgtest-dev "
                      "libgmock-dev), or set EIGEN_CONTRIB_BUILD_TESTS=OFF.")
endif()

# The host only computes references: optimising it would double the build. nvcc optimises kernels in any case.
set(CMAKE_CUDA_FLAGS_RELEASE "")
if(eigen_contrib_backend STREQUAL "hip")
  add_compile_options("SHELL:-Xarch_host -O0")
endif()

# NDEBUG is each program's own choice, whatever the build type.
set(debug_flags -UNDEBUG)
set(release_flags -DNDEBUG -DEIGEN_NO_DEBUG)

# Death tests fault on purpose, and the largest tensors would take the sanitizer hours.
set(sanitizer_filter "--gtest_filter=-*DeathTest*:*TwoToThe3*")

set(EIGEN_CONTRIB_SECOND_EIGEN "" CACHE PATH "The Eigen3_DIR of another version of Eigen, for the tests that use both")

# What the functions below link their programs to, and the warps that the emulator runs them with.
set(program eigen_contrib_program)
set(warp_widths 32 64)
set(emulated_gpus 2)

# add_test_program(<name> <debug|release> <files>...)
# The files are compiled as one unit, because parsing Eigen takes longer than most of them do.
function(add_test_program name variant)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"test/\\1\"  // NOLINT\n" OUTPUT_VARIABLE includes)
  string(JOIN "" includes ${includes})
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu" CONTENT "${includes}" @ONLY)
  add_executable(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
  target_link_libraries(${name} PRIVATE ${program} eigen_contrib_cuda_names GTest::gmock_main)
  target_compile_options(${name} PRIVATE ${${variant}_flags})

  if(eigen_contrib_backend STREQUAL "cuda")
    add_test(NAME ${name} COMMAND ${name})
    foreach(tool memcheck racecheck synccheck)
      set(filter ${sanitizer_filter})
      if(tool STREQUAL "racecheck")
        string(APPEND filter ":*EightThreads*")  # under this tool alone, it sometimes hangs inside the driver
      endif()
      # Many tests provoke a failed call, and expect its report.
      add_test(NAME ${name}_${tool} CONFIGURATIONS Sanitize COMMAND compute-sanitizer --tool ${tool} --error-exitcode 1
        --report-api-errors no $<TARGET_FILE:${name}> ${filter})
      set_tests_properties(${name}_${tool} PROPERTIES LABELS sanitizer ENVIRONMENT EIGEN_CONTRIB_FEW_ROUNDS=1)
    endforeach()
    # That tool can fault in a kernel that has an mbarrier in clusters of sixteen blocks.
    set_property(TEST ${name}_synccheck APPEND PROPERTY ENVIRONMENT EIGEN_GPU_WIDE_CLUSTERS=0)
  elseif(eigen_contrib_backend STREQUAL "hip")
    add_test(NAME ${name} COMMAND ${name})
  else()
    foreach(lanes IN LISTS warp_widths)
      add_test(NAME ${name}_${lanes}_lanes COMMAND ${name})
      set_tests_properties(${name}_${lanes}_lanes PROPERTIES ENVIRONMENT
        "EIGEN_GPU_EMULATOR_WARP_SIZE=${lanes};EIGEN_GPU_EMULATOR_SEED=${lanes};EIGEN_GPU_EMULATOR_DEVICES=${emulated_gpus}")
    endforeach()
  endif()
endfunction()

# A test of one failure's report, which asserts in another unit and in a shared library too.
function(add_failure_test name variant)
  set(unit ${program}_other_unit)
  set(library ${program}_shared_library)
  if(NOT TARGET ${unit})
    add_library(${unit} OBJECT Runtime/AssertElsewhere.cu)
    target_compile_definitions(${unit} PRIVATE FAIL_FUNCTION=failInOtherUnit)
    target_link_libraries(${unit} PRIVATE ${program})
    add_library(${library} SHARED Runtime/AssertElsewhere.cu)
    target_compile_definitions(${library} PRIVATE FAIL_FUNCTION=failInSharedLibrary)
    target_link_libraries(${library} PRIVATE ${program})
    set_target_properties(${unit} ${library} PROPERTIES EXCLUDE_FROM_ALL ON)
    set_target_properties(${library} PROPERTIES CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  endif()
  add_test_program(${name} ${variant} Runtime/ErrorTest.cu Runtime/DeviceAssertTest.cu Runtime/LastReportsTest.cu
    Lowering/PreconditionTest.cu ${ARGN})
  target_link_libraries(${name} PRIVATE ${unit} ${library})
endfunction()

foreach(variant debug release)
  add_test_program(override_${variant} ${variant} Runtime/CheckOverrideTest.cu)
  add_failure_test(failures_${variant} ${variant} Ops/GatherTest.cu)
endforeach()

add_test_program(device debug Runtime/DeviceTest.cu Runtime/ConformanceTest.cu Runtime/ArithmeticTest.cu
  Primitives/FastDivisorTest.cu Primitives/FloatDivisorTest.cu Ops/PlanTest.cu
  Kernels/ElementwiseTest.cu Lowering/PairingTest.cu Ops/CheckedTest.cu)
find_path(EIGEN_CONTRIB_DLPACK_DIR dlpack/dlpack.h)
set(owner_tests Containers/GpuTensorTest.cu Containers/StreamsAndGraphsTest.cu Containers/SharedMemoryTest.cu
  Containers/GraphMemoryTest.cu)
if(EIGEN_CONTRIB_DLPACK_DIR)
  add_test_program(owners debug ${owner_tests} Interop/DLPackTest.cu)
  target_include_directories(owners PRIVATE "${EIGEN_CONTRIB_DLPACK_DIR}")
else()
  message(STATUS "Eigen-contrib: DLPack is not tested without its header (Debian: libdlpack-dev)")
  add_test_program(owners debug ${owner_tests})
endif()
add_test_program(views debug Ops/ViewTest.cu Ops/Reduce/ReducedViewTest.cu)
add_test_program(scans release Ops/ScanTest.cu Ops/ScanEpilogueTest.cu Kernels/TransposeTest.cu)
add_test_program(spliced debug Ops/SplicedTest.cu Kernels/AffineTest.cu Kernels/StridedReduceTest.cu)
add_test_program(products release Ops/ContractionTest.cu Ops/ConvolutionTest.cu Ops/FftTest.cu
  Runtime/HipLibrariesTest.cu)
add_test_program(composed debug Lowering/ComposeTest.cu Ops/GeneratedTest.cu Lowering/ExtensionTest.cu)
# With this, nvcc gives Eigen its GPU packets, which the tests of evaluators use.
target_compile_definitions(composed PRIVATE EIGEN_USE_GPU)
add_test_program(fusion debug Ops/Reduce/FusionTest.cu)
add_test_program(schedules debug Lowering/ScheduleTest.cu Lowering/RepeatTest.cu Ops/TieTest.cu
  Ops/Reduce/SiblingsTest.cu Ops/Reduce/TotalsTest.cu Ops/Reduce/PairStatisticsTest.cu)
add_test_program(statistics release Ops/Reduce/StatisticsTest.cu Ops/Reduce/CachedTest.cu
  Ops/Reduce/ChannelsTest.cu Ops/ReferenceTest.cu)
add_test_program(ordering debug Ops/SortTest.cu Ops/QuantileTest.cu Ops/ScatterTest.cu Ops/CountTest.cu
  Ops/CompressTest.cu)
add_test_program(layers release Ops/AlongTest.cu Ops/ActivationTest.cu Ops/SpellingTest.cu Ops/EinsumTest.cu
  Ops/Conv2dTest.cu Ops/AttentionTest.cu Ops/RealFftTest.cu Runtime/CudaLibraryNumbersTest.cu)
add_test_program(programs release examples/ProgramsTest.cu)
add_test_program(profiler debug Diagnosis/RangeAndLogTest.cu Diagnosis/FirstNanTest.cu Diagnosis/ProfileTest.cu)
add_subdirectory(Diagnosis)
add_test_program(functors debug Lowering/FunctorTest.cu)
add_test_program(edge_values debug Lowering/IntegerFunctorTest.cu Lowering/ComplexRangeTest.cu
  Lowering/SpecialFunctorTest.cu Lowering/MaskTest.cu Lowering/QuickFunctorTest.cu)
add_test_program(ranges release Ops/Reduce/RangeTest.cu)
add_test_program(reduce_cases debug Ops/Reduce/ReduceCasesTest.cu Ops/Reduce/UserReducerTest.cu)
add_test_program(reduce_floats release Ops/Reduce/ReduceFloatsTest.cu)
set_target_properties(fusion statistics PROPERTIES CHECK_ALIGNMENT ON)

# For programs whose kernels go through warps as those of others do, such as integers of one size and either sign.
function(add_one_width_test name warp_widths)
  add_test_program(${name} release ${ARGN})
endfunction()
add_one_width_test(reduce_signed 32 Ops/Reduce/ReduceSignedTest.cu)
add_one_width_test(reduce_unsigned 64 Ops/Reduce/ReduceUnsignedTest.cu)
add_one_width_test(reduce_ranks 64 Ops/Reduce/ReduceRanksTest.cu Ops/Reduce/ReduceComplexAndBoolTest.cu)

function(add_sharded_test)
  set(emulated_gpus 4)
  set(warp_widths 64)  # its own kernels have no warps
  add_test_program(sharded debug Interop/ShardTest.cu Interop/ShardFailureTest.cu)
  target_link_libraries(sharded PRIVATE eigen_contrib_collectives)
endfunction()
if(TARGET eigen_contrib_collectives)
  add_sharded_test()
endif()

function(use_second_eigen name)
  cmake_path(SET folder NORMALIZE "${EIGEN_CONTRIB_SECOND_EIGEN}/../../../include/eigen3")
  target_include_directories(${name} SYSTEM BEFORE PRIVATE "${folder}")
endfunction()

if(EIGEN_CONTRIB_SECOND_EIGEN)
  add_test_program(second_eigen release Ops/SplicedTest.cu Lowering/ExtensionTest.cu Ops/GeneratedTest.cu
    Lowering/QuickFunctorTest.cu)
  target_compile_definitions(second_eigen PRIVATE EIGEN_USE_GPU)
  use_second_eigen(second_eigen)
endif()

# nvcc takes the program only as far as PTX, which finds what is wrong with its kernels in a third of the time.
function(stop_at_ptx name)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_library(${name}_ptx OBJECT)
  set_target_properties(${name}_ptx PROPERTIES CUDA_PTX_COMPILATION ON)
  get_target_property(source ${name} SOURCES)
  get_target_property(folder ${name} SOURCE_DIR)
  cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
  target_sources(${name}_ptx PRIVATE "${source}")
  foreach(property LINK_LIBRARIES INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS KEEP_OPTIMISED)
    get_property(value TARGET ${name} PROPERTY ${property})
    set_property(TARGET ${name}_ptx PROPERTY ${property} ${value})
  endforeach()
endfunction()

# The build keeps the program's PTX, and a test reads it. With a second argument it uses the second Eigen.
function(add_function_table name)
  add_test_program(${name} release Lowering/EveryFunctionTest.cu)
  set_target_properties(${name} PROPERTIES KEEP_OPTIMISED ON)
  set(compiled ${name})
  if(EIGEN_CONTRIB_COMPILE_ONLY)
    stop_at_ptx(${name})
    set(compiled ${name}_ptx)
    set(kept "$<PATH:GET_PARENT_PATH,$<TARGET_OBJECTS:${name}_ptx>>")
  else()
    set(kept "${CMAKE_CURRENT_BINARY_DIR}/${name}_kept")
    file(MAKE_DIRECTORY "${kept}")
    target_compile_options(${name} PRIVATE --keep "--keep-dir=${kept}")
  endif()
  if(ARGN)
    use_second_eigen(${compiled})
  endif()
  add_test(NAME ${name}_stores COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${kept}" -DKERNEL=applyFunction -DFEWEST=500
    -P "${CMAKE_CURRENT_SOURCE_DIR}/project/Stores.cmake")
  set_tests_properties(${name}_stores PROPERTIES LABELS no_gpu)
endfunction()

# Where they cannot run, a GPU's compiler is spared the programs that only repeat others for more types or flags.
function(spare_without_gpu)
  foreach(name IN LISTS ARGN)
    if(TARGET ${name} AND NOT eigen_contrib_has_gpu)
      set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  endforeach()
endfunction()

if(NOT eigen_contrib_backend STREQUAL "emulator")
  spare_without_gpu(override_debug failures_debug functors views reduce_ranks reduce_floats reduce_signed reduce_unsigned
    second_eigen profiler ranges places)
  # The same goes for the small examples, whose kernels the demo and the benchmark have too.
  spare_without_gpu(first_program find_a_fault replay_steps row_distances handle_errors override_check normalise_rows)

  add_test(NAME no_gpu_is_one_report COMMAND override_release --gtest_filter=NoGpuDeathTest.*)
  set_tests_properties(no_gpu_is_one_report PROPERTIES LABELS no_gpu PASS_REGULAR_EXPRESSION "PASSED  . 1 test")

  foreach(name products layers)
    add_test(NAME ${name}_without_libraries COMMAND ${name})
    set_tests_properties(${name}_without_libraries PROPERTIES ENVIRONMENT EIGEN_GPU_LIBRARIES=0)
  endforeach()
endif()

if(eigen_contrib_backend STREQUAL "cuda")
  add_function_table(every_function)
  if(EIGEN_CONTRIB_SECOND_EIGEN AND NOT EIGEN_CONTRIB_COMPILE_ONLY)
    add_function_table(every_function_of_second_eigen SECOND_EIGEN)
  endif()

  add_test(NAME products_without_libraries_memcheck CONFIGURATIONS Sanitize
    COMMAND compute-sanitizer --error-exitcode 1 --report-api-errors no $<TARGET_FILE:products>)
  set_tests_properties(products_without_libraries_memcheck PROPERTIES LABELS sanitizer)
  # Races and barriers are looked for in our own kernels.
  set_property(TEST products_without_libraries_memcheck products_racecheck products_synccheck layers_racecheck layers_synccheck
    APPEND PROPERTY ENVIRONMENT EIGEN_GPU_LIBRARIES=0)

  add_test(NAME fusion_without_wide_clusters COMMAND fusion --gtest_filter=*SwitchedOff)
  set_tests_properties(fusion_without_wide_clusters PROPERTIES ENVIRONMENT EIGEN_GPU_WIDE_CLUSTERS=0)

  add_test_program(wrong_architecture release Runtime/WrongArchitectureTest.cu)
  # Machine code alone, for a generation other than the GPU's.
  if(eigen_contrib_gpus MATCHES "T4|RTX 20|Quadro RTX|GTX 16")
    set_target_properties(wrong_architecture PROPERTIES CUDA_ARCHITECTURES 80-real)
  else()
    set_target_properties(wrong_architecture PROPERTIES CUDA_ARCHITECTURES 75-real)
  endif()

  add_library(older_architecture OBJECT Runtime/OlderArchitecture.cu)
  target_link_libraries(older_architecture PRIVATE ${program} GTest::gmock)
  set_target_properties(older_architecture PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  add_library(own_architecture OBJECT Runtime/MixedArchitecturesTest.cu)
  target_link_libraries(own_architecture PRIVATE ${program} GTest::gmock)
  function(add_link_order_test name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE ${program} GTest::gmock_main)
    add_test(NAME ${name} COMMAND ${name})
  endfunction()
  add_link_order_test(older_file_first $<TARGET_OBJECTS:older_architecture> $<TARGET_OBJECTS:own_architecture>)
  add_link_order_test(older_file_last $<TARGET_OBJECTS:own_architecture> $<TARGET_OBJECTS:older_architecture>)

  if(eigen_contrib_runtime STREQUAL "cuda" AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_executable(contexts Runtime/DriverContextTest.cu)
    target_link_libraries(contexts PRIVATE ${program} CUDA::cuda_driver GTest::gmock_main)
    target_compile_options(contexts PRIVATE --default-stream=per-thread)
    add_test(NAME contexts COMMAND contexts)
  endif()
  spare_without_gpu(older_architecture own_architecture older_file_first older_file_last contexts reduce_cases sharded)

  if(EIGEN_CONTRIB_COMPILE_ONLY)
    # The benchmark takes the main kernels all the way.
    spare_without_gpu(owners scans wrong_architecture)
    foreach(name ordering layers programs device spliced products composed fusion schedules statistics edge_values
        failures_release nearest_mean sharded_mean)
      if(TARGET ${name})
        stop_at_ptx(${name})
      endif()
    endforeach()
  endif()
elseif(eigen_contrib_backend STREQUAL "hip")
  add_test_program(every_function release Lowering/EveryFunctionTest.cu)
  if(EIGEN_CONTRIB_COMPILE_ONLY)
    # The examples and the benchmark have these kernels too. Hip.cmake has hipcc read these tests without building them.
    set(only_read_by_hipcc ordering layers programs device failures_release owners scans spliced composed fusion schedules
      statistics reduce_cases edge_values every_function)
    set_target_properties(${only_read_by_hipcc} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
else()
  set(emulator_tests emulator/FailureAtAnyPointTest.cu emulator/StrictnessTest.cu)
  if(eigen_contrib_runtime STREQUAL "hip")
    set(warp_widths 64)  # as CUDA, below, they have 32
  endif()
  add_test_program(emulator debug ${emulator_tests})
  add_test_program(library_statuses release emulator/LibraryStatusTest.cu)
  set_target_properties(library_statuses PROPERTIES ENABLE_EXPORTS ON)
  # Its stand-ins have no parameters. A library's options come after those that switch the sanitizer on.
  add_library(untyped_calls INTERFACE)
  target_compile_options(untyped_calls INTERFACE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  target_link_libraries(library_statuses PRIVATE untyped_calls)

  # The kernels are the same under every runtime, so the others get only the tests of the runtime layer.
  function(add_runtime_tests runtime)
    set(program eigen_contrib_as_${runtime})
    set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)  # clang-tidy has read these files
    add_library(${program} INTERFACE)
    target_link_libraries(${program} INTERFACE eigen_contrib_platform)
    target_compile_definitions(${program} INTERFACE ${ARGN})
    add_test_program(override_as_${runtime} release Runtime/CheckOverrideTest.cu)
    add_failure_test(runtime_as_${runtime} release Runtime/DeviceTest.cu Runtime/ConformanceTest.cu)
  endfunction()

  add_runtime_tests(rocm5 EIGEN_USE_HIP EIGEN_GPU_EMULATOR_ROCM=5)
  if(eigen_contrib_runtime STREQUAL "hip")
    set(warp_widths 32)
    add_runtime_tests(cuda)
    set(program eigen_contrib_as_cuda)
    add_test_program(emulator_as_cuda release ${emulator_tests})
    set_target_properties(emulator_as_cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  else()
    add_runtime_tests(rocm6 EIGEN_USE_HIP)
  endif()

  # `program` has the CUDA branch by now.
  set(warp_widths 32)
  add_test_program(cuda_libraries release emulator/CudaLibrariesTest.cu emulator/CudaStandIns.cu)
  set_target_properties(cuda_libraries PROPERTIES ENABLE_EXPORTS ON)
  target_link_libraries(cuda_libraries PRIVATE untyped_calls)
endif()

add_subdirectory(Differential)
add_subdirectory(examples)
add_subdirectory(peers)
add_subdirectory(project)
if(eigen_contrib_backend STREQUAL "emulator" AND CMAKE_EXPORT_COMPILE_COMMANDS)
  include(LintUnits.cmake)
endif()
