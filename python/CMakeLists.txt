keenpoint_require(Python python3-dev 3.10 COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOMINSIZE
  src/array.cpp src/context_pool.cpp src/detectors.cpp src/dtype.cpp src/given_points.cpp
  src/in_flight.cpp src/jobs.cpp src/layout.cpp src/map_call.cpp src/maps.cpp src/module.cpp
  src/numpy_arrays.cpp src/point_lists.cpp src/point_operations.cpp src/session.cpp
  src/superpoint.cpp src/thresholds.cpp)
keenpoint_precompile(_core)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(_core PRIVATE keenpoint keenpoint_internals Python::NumPy)
target_compile_definitions(_core PRIVATE KEENPOINT_VERSION="${PROJECT_VERSION}")
# The libraries inside must not meet another copy of themselves in some other module.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  # The libstdc++ that Python has loaded may be older than the compiler's.
  target_link_options(_core PRIVATE -static-libstdc++)
  install(TARGETS _core LIBRARY DESTINATION keenpoint COMPONENT python)
  # Parts of nanobind and nlohmann/json are in the module. Highway and oneTBB are under the project's own licence.
  file(GLOB_RECURSE nanobind_license "${nanobind_ROOT}/../../nanobind-*.dist-info/LICENSE")
  install(FILES ${nanobind_license} DESTINATION "${SKBUILD_METADATA_DIR}/licenses/nanobind"
    COMPONENT python)
  file(GLOB json_license "${FETCHCONTENT_BASE_DIR}/json-src/LICENSE.MIT"
    "${nlohmann_json_DIR}/../../doc/nlohmann-json3-dev/copyright")
  install(FILES ${json_license} DESTINATION "${SKBUILD_METADATA_DIR}/licenses/nlohmann_json"
    COMPONENT python)
  return()
endif()

# A package that can be imported from the build folder.
set(package "${CMAKE_CURRENT_BINARY_DIR}/keenpoint")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/keenpoint"
  keenpoint/*.py keenpoint/*.pyi keenpoint/py.typed)
foreach(file IN LISTS files)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/keenpoint/${file}" "${package}/${file}" SYMBOLIC)
endforeach()

if(KEENPOINT_TESTS)
  add_test(NAME Python COMMAND "${Python_EXECUTABLE}" -m pytest "${CMAKE_CURRENT_SOURCE_DIR}/tests")
  set_tests_properties(Python PROPERTIES ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}")
endif()
