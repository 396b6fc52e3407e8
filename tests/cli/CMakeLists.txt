# These are in Python, so that the tool's files are read by what its users read them with.
if(NOT KEENPOINT_PYTHON)
  message(STATUS "Keenpoint: leaving out the tool's tests on datasets: they need KEENPOINT_PYTHON")
  return()
endif()

keenpoint_require(Python python3 3.10 COMPONENTS Interpreter)
add_test(NAME Datasets COMMAND "${Python_EXECUTABLE}" -m pytest "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(Datasets PROPERTIES
  ENVIRONMENT "KEENPOINT_TOOL=$<TARGET_FILE:keenpoint_cli>;PYTHONPATH=${PROJECT_BINARY_DIR}/python"
  FAIL_REGULAR_EXPRESSION "$<IF:$<BOOL:${KEENPOINT_STRICT}>,SKIPPED,FAILED>")
