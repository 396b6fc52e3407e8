keenpoint_require(benchmark libbenchmark-dev CONFIG)

add_library(keenpoint_timing STATIC timing.cpp)
target_link_libraries(keenpoint_timing PUBLIC keenpoint_pictures PRIVATE benchmark::benchmark)

if(TARGET keenpoint_opencv)
  add_executable(keenpoint_bench_cpu cpu_contests.cpp cpu_main.cpp)
  target_link_libraries(keenpoint_bench_cpu PRIVATE keenpoint_timing keenpoint_opencv)
endif()

if(keenpoint_has_cuda)
  find_package(CUDAToolkit REQUIRED QUIET)
endif()
if(NOT TARGET CUDA::cupti)
  keenpoint_leave_out("the GPU benchmark" "it needs the CUDA toolkit with CUPTI")
  return()
endif()

add_executable(keenpoint_bench_gpu gpu_main.cpp gpu_operations.cpp kernel_clock.cpp npp_peers.cpp)
target_link_libraries(keenpoint_bench_gpu PRIVATE keenpoint_timing CUDA::cupti CUDA::cudart_static)

# KEENPOINT_NPP names the prefix of an NPP that is not part of the toolkit.
find_path(KEENPOINT_NPP_INCLUDE nppi.h HINTS ${CUDAToolkit_INCLUDE_DIRS} "${KEENPOINT_NPP}/include")
if(KEENPOINT_NPP_INCLUDE)
  target_compile_definitions(keenpoint_bench_gpu PRIVATE KEENPOINT_HAS_NPP)
  target_include_directories(keenpoint_bench_gpu SYSTEM PRIVATE "${KEENPOINT_NPP_INCLUDE}")
  foreach(part nppif nppitc nppc)
    find_library(KEENPOINT_NPP_${part} ${part} HINTS "${CUDAToolkit_LIBRARY_DIR}" "${KEENPOINT_NPP}/lib" REQUIRED)
    target_link_libraries(keenpoint_bench_gpu PRIVATE "${KEENPOINT_NPP_${part}}")
  endforeach()
else()
  message(STATUS "Keenpoint: leaving out the comparisons with NPP: it was not found")
endif()
