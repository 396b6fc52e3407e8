include(Kernels)
include_directories(SYSTEM "${KEENPOINT_OPENCL_INCLUDE}")

add_library(keenpoint_opencl_layer MODULE layer.cpp)
set_target_properties(keenpoint_opencl_layer PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_executable(keenpoint_opencl_probe probe.cpp)
target_link_libraries(keenpoint_opencl_probe PRIVATE keenpoint_pictures)

keenpoint_add_tests(keenpoint_opencl_tests drivers_test.cpp queue_test.cpp)
target_compile_definitions(keenpoint_opencl_tests PRIVATE
  KEENPOINT_LAYER="$<TARGET_FILE:keenpoint_opencl_layer>"
  KEENPOINT_PROBE="$<TARGET_FILE:keenpoint_opencl_probe>")
add_dependencies(keenpoint_opencl_tests keenpoint_opencl_layer keenpoint_opencl_probe)

# The tests of the kernels that scan and exchange, with those kernels on the wave logic of CUDA and
# HIP. Each program's own list of modules stands in for the library's. .ci/opencl runs them.
add_library(keenpoint_wave_cases OBJECT ../decode_test.cpp ../level_test.cpp ../selection_test.cpp)
target_link_libraries(keenpoint_wave_cases PUBLIC keenpoint_harness)
foreach(width 32 64)
  get_target_property(files keenpoint KEENPOINT_OPENCL_FILES)
  foreach(name cull describe emit level quota rounds sort thin)
    set(file "${CMAKE_CURRENT_BINARY_DIR}/waves_${width}/${name}.spv")
    keenpoint_compile_for_opencl(${name} "${file}" -DKP_WAVE=${width})
    list(TRANSFORM files REPLACE ".*/${name}\\.spv" "${file}")
  endforeach()
  add_executable(keenpoint_wave_${width}_tests)
  keenpoint_embed(keenpoint_wave_${width}_tests opencl ${files})
  target_link_libraries(keenpoint_wave_${width}_tests PRIVATE keenpoint_wave_cases keenpoint_harness)
endforeach()
