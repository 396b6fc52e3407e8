keenpoint_require(GTest "libgtest-dev libgmock-dev" CONFIG)
include(GoogleTest)

# The reference must round as the library does.
add_compile_options(-ffp-contract=off)
# Optimising the tests further would only slow the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(keenpoint_harness OBJECT
  harness/engines.cpp harness/fenced.cpp harness/main.cpp harness/placed.cpp harness/sweep.cpp
  reference/features.cpp reference/filters.cpp reference/levels.cpp reference/points.cpp
  reference/selection.cpp reference/superpoint.cpp)
target_compile_options(keenpoint_harness PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(keenpoint_harness PUBLIC keenpoint_pictures keenpoint_internals GTest::gmock)

function(keenpoint_add_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE keenpoint_harness)
  if(KEENPOINT_STRICT)
    set(no_skips PROPERTIES FAIL_REGULAR_EXPRESSION "KEENPOINT_TEST_DATA is not set")
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST ${no_skips})
endfunction()

keenpoint_add_tests(keenpoint_tests harness/allocations.cpp
  batch_test.cpp canny_test.cpp context_test.cpp corners_test.cpp decode_test.cpp
  differential_test.cpp errors_test.cpp fast_test.cpp faults_test.cpp grey_test.cpp huge_test.cpp
  khronos_test.cpp level_test.cpp limits_test.cpp merging_test.cpp orb_test.cpp
  peaks_test.cpp photos_test.cpp pyramid_test.cpp refine_test.cpp selection_test.cpp shrink_test.cpp
  sobel_test.cpp stages_test.cpp superpoint_test.cpp threshold_test.cpp types_test.cpp
  views_test.cpp weights_test.cpp)
keenpoint_precompile(keenpoint_harness <gtest/gtest.h>)
keenpoint_precompile(keenpoint_tests <gmock/gmock.h>)

if(keenpoint_has_cuda)
  find_package(CUDAToolkit REQUIRED QUIET)
  target_sources(keenpoint_tests PRIVATE cuda_test.cpp)
  target_link_libraries(keenpoint_tests PRIVATE CUDA::cudart_static)
endif()

target_sources(keenpoint_tests PRIVATE dialect_test.cpp)

if(keenpoint_has_hip)
  add_subdirectory(hip)
endif()

if(keenpoint_has_opencl)
  add_subdirectory(opencl)
endif()

if(TARGET keenpoint_opencv)
  keenpoint_add_tests(keenpoint_opencv_tests opencv_slam_test.cpp opencv_test.cpp)
  target_link_libraries(keenpoint_opencv_tests PRIVATE keenpoint_opencv)
endif()

if(TARGET keenpoint_cli)
  keenpoint_add_tests(keenpoint_cli_tests cli_test.cpp)
  target_link_libraries(keenpoint_cli_tests PRIVATE PkgConfig::VIPS)
  target_compile_definitions(keenpoint_cli_tests PRIVATE KEENPOINT_TOOL="$<TARGET_FILE:keenpoint_cli>")
  add_dependencies(keenpoint_cli_tests keenpoint_cli)
  add_subdirectory(cli)
endif()

set(KEENPOINT_SANITIZE "" CACHE STRING "What -fsanitize= gets, for the library")
if(KEENPOINT_SANITIZE)
  add_subdirectory(sanitizers)
endif()
