# Builds for KEENPOINT_SANITIZE.

set(checks -O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
  -fsanitize=${KEENPOINT_SANITIZE})

if(KEENPOINT_SANITIZE MATCHES fuzzer)
  set(source "${PROJECT_SOURCE_DIR}/src")
  add_executable(keenpoint_weights_fuzzer weights_fuzzer.cpp ../support/weights.cpp
    "${source}/superpoint/model.cpp" "${source}/superpoint/safetensors.cpp")
  target_include_directories(keenpoint_weights_fuzzer PRIVATE
    .. "${source}" "${PROJECT_SOURCE_DIR}/include")
  target_compile_options(keenpoint_weights_fuzzer PRIVATE ${checks})
  target_link_libraries(keenpoint_weights_fuzzer PRIVATE
    nlohmann_json::nlohmann_json -fsanitize=${KEENPOINT_SANITIZE})
  return()
endif()

# To keep the build short only the library is instrumented, and only for this machine's best
# instruction set.
set(one_target -march=native -DHWY_COMPILE_ONLY_STATIC)
target_compile_options(keenpoint PRIVATE ${checks} ${one_target})
# Instrumented code draws false warnings from GCC.
target_compile_options(keenpoint PRIVATE -w)
target_link_options(keenpoint PUBLIC -fsanitize=${KEENPOINT_SANITIZE})
set_source_files_properties(../harness/engines.cpp TARGET_DIRECTORY keenpoint_harness
  PROPERTIES COMPILE_OPTIONS "${one_target}" SKIP_PRECOMPILE_HEADERS ON)

if(KEENPOINT_SANITIZE STREQUAL thread)
  foreach(header blocked_range info parallel_for task_arena)
    configure_file(plain_tbb.h "oneapi/tbb/${header}.h" COPYONLY)
  endforeach()
  target_include_directories(keenpoint BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endif()
