include(Kernels)

set(core array call canny check context corners detection device fast fork grey image layout levels
  orb peak_plan peaks point_sink refine selection_plan shrink sobel structure_tensor superpoint
  threshold workspace)
set(cpu backend candidates canny corners edge_stages fast grey hysteresis level level_mask orb
  orb_scores peaks platform pyramid refine rounds search selection shrink sobel structure_tensor team
  threshold superpoint/convolution superpoint/descriptors superpoint/network superpoint/packed
  superpoint/scores)
set(superpoint model safetensors weights)
set(gpu backend canny copy corners deliveries destination fast grey merging_runtime orb peaks pyramid
  refine response search selection shrink sobel structure_tensor threshold
  superpoint/decode superpoint/network superpoint/weights)

add_library(keenpoint)
foreach(folder core cpu superpoint gpu)
  list(TRANSFORM ${folder} REPLACE ".+" "${folder}/\\0.cpp" OUTPUT_VARIABLE sources)
  target_sources(keenpoint PRIVATE ${sources})
endforeach()
add_library(keenpoint::keenpoint ALIAS keenpoint)
keenpoint_precompile(keenpoint)

set(kernels canny cells copy cull decode describe edges emit fast grey level mask merge network orb peaks
  pyramid quota refine response rounds shrink sobel sort structure thin threshold)
keenpoint_add_cuda(keenpoint ${kernels} hopper tensor)
keenpoint_add_opencl(keenpoint ${kernels})
keenpoint_add_hip(keenpoint ${kernels})
set_target_properties(keenpoint PROPERTIES KEENPOINT_PORTABLE_KERNELS "${kernels}")

# What code needs in order to include the library's inner headers.
add_library(keenpoint_internals INTERFACE)
target_include_directories(keenpoint_internals INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(keenpoint_internals INTERFACE hwy::hwy)
target_compile_definitions(keenpoint_internals INTERFACE "${keenpoint_highway_targets}")

target_include_directories(keenpoint PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_compile_features(keenpoint PUBLIC cxx_std_23)
# Fused multiply-adds would give each instruction set its own bits.
target_compile_options(keenpoint PRIVATE -ffp-contract=off -fno-fast-math -fno-math-errno)
target_link_libraries(keenpoint PRIVATE
  $<BUILD_INTERFACE:keenpoint_internals> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
  hwy::hwy hwy::hwy_contrib TBB::tbb ${CMAKE_DL_LIBS})
set_target_properties(keenpoint PROPERTIES POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
