target_sources(keenpoint_tests PRIVATE imports_test.cpp)

# A stand-in for ROCm's runtime, which runs the HIP kernels on the CPU. Without a GPU nothing else
# reaches the merged launches, or the runtime that CUDA and HIP share.
find_program(KEENPOINT_CLANG clang-19)
find_package(Boost QUIET CONFIG COMPONENTS context)
if(NOT KEENPOINT_CLANG OR NOT TARGET Boost::context)
  keenpoint_leave_out("the emulated HIP device" "it needs clang-19 and libboost-context-dev")
  return()
endif()

add_library(keenpoint_emulated_hip SHARED grid.cpp runtime.cpp)
get_target_property(kernels keenpoint KEENPOINT_PORTABLE_KERNELS)
foreach(name IN LISTS kernels)
  set(source "${PROJECT_SOURCE_DIR}/src/gpu/kernels/${name}.cu")
  add_custom_command(OUTPUT ${name}.o DEPENDS "${source}" DEPFILE ${name}.d
    COMMAND "${KEENPOINT_CLANG}" -xc++ -std=c++17 -D__HIP__ -O1 -w -fPIC -ffp-contract=off
      -fno-strict-aliasing -fwrapv "-I${CMAKE_CURRENT_SOURCE_DIR}/device" "-I${PROJECT_SOURCE_DIR}/include"
      "-I${PROJECT_SOURCE_DIR}/src" -MD -MF ${name}.d -c "${source}" -o ${name}.o
    COMMENT "Building emulated kernels ${name}" VERBATIM)
  target_sources(keenpoint_emulated_hip PRIVATE ${name}.o)
endforeach()

file(STRINGS "${KEENPOINT_HIP_INCLUDE}/hip/hip_version.h" major REGEX "define HIP_VERSION_MAJOR ")
string(REGEX MATCH "[0-9]+$" major "${major}")
set_target_properties(keenpoint_emulated_hip PROPERTIES OUTPUT_NAME amdhip64 SOVERSION ${major})
target_compile_definitions(keenpoint_emulated_hip PRIVATE __HIP_PLATFORM_AMD__ __HIP_DISABLE_CPP_FUNCTIONS__)
target_compile_options(keenpoint_emulated_hip PRIVATE -O2)
target_include_directories(keenpoint_emulated_hip SYSTEM PRIVATE "${KEENPOINT_HIP_INCLUDE}")
target_link_libraries(keenpoint_emulated_hip PRIVATE Boost::context ${CMAKE_DL_LIBS})

add_test(NAME EmulatedHip COMMAND keenpoint_tests --gtest_brief=1
  --gtest_filter=Batch*:Differential.*:Orb.*:Pyramid*:Selection.*:-*OnEveryRun)
set_tests_properties(EmulatedHip PROPERTIES ENVIRONMENT
  "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR};KEENPOINT_TEST_DEVICES=hip;KEENPOINT_TEST_SIZES=few")
