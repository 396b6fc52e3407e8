include(Kernels)

add_library(keenpoint
  core/array.cpp core/call.cpp core/canny.cpp core/check.cpp core/context.cpp core/corners.cpp
  core/detection.cpp core/device.cpp core/fast.cpp core/fork.cpp core/grey.cpp core/image.cpp core/layout.cpp
  core/peak_plan.cpp core/peaks.cpp core/shrink.cpp core/sobel.cpp core/structure_tensor.cpp
  core/superpoint.cpp core/threshold.cpp core/workspace.cpp

  cpu/backend.cpp cpu/candidates.cpp cpu/canny.cpp cpu/corners.cpp cpu/edge_stages.cpp
  cpu/fast.cpp cpu/grey.cpp cpu/hysteresis.cpp cpu/level.cpp cpu/peaks.cpp cpu/platform.cpp
  cpu/rounds.cpp cpu/selection.cpp cpu/shrink.cpp cpu/sobel.cpp cpu/structure_tensor.cpp
  cpu/team.cpp cpu/threshold.cpp
  cpu/superpoint/convolution.cpp cpu/superpoint/descriptors.cpp cpu/superpoint/network.cpp
  cpu/superpoint/packed.cpp cpu/superpoint/scores.cpp

  superpoint/model.cpp superpoint/safetensors.cpp superpoint/weights.cpp

  gpu/backend.cpp gpu/canny.cpp gpu/copy.cpp gpu/corners.cpp gpu/destination.cpp gpu/fast.cpp gpu/grey.cpp gpu/peaks.cpp
  gpu/response.cpp gpu/selection.cpp gpu/shrink.cpp gpu/sobel.cpp gpu/structure_tensor.cpp gpu/threshold.cpp
  gpu/superpoint/decode.cpp gpu/superpoint/network.cpp gpu/superpoint/weights.cpp)
add_library(keenpoint::keenpoint ALIAS keenpoint)

set(kernels canny copy decode describe edges emit fast grey level network peaks rank response rounds
  shrink sobel space structure threshold)
keenpoint_add_cuda(keenpoint ${kernels} hopper tensor)
keenpoint_add_opencl(keenpoint ${kernels})
keenpoint_add_hip(keenpoint ${kernels})

# What code needs in order to include the library's inner headers.
add_library(keenpoint_internals INTERFACE)
target_include_directories(keenpoint_internals INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(keenpoint_internals INTERFACE hwy::hwy)
target_compile_definitions(keenpoint_internals INTERFACE "${keenpoint_highway_targets}")

target_include_directories(keenpoint PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_compile_features(keenpoint PUBLIC cxx_std_20)
# Fused multiply-adds would give each instruction set its own bits.
target_compile_options(keenpoint PRIVATE -ffp-contract=off -fno-fast-math -fno-math-errno)
target_link_libraries(keenpoint PRIVATE
  $<BUILD_INTERFACE:keenpoint_internals> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
  hwy::hwy hwy::hwy_contrib TBB::tbb ${CMAKE_DL_LIBS})
set_target_properties(keenpoint PROPERTIES POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
