# Compiles each kernel file to a fat binary for CUDA, to code objects for HIP and to SPIR-V for
# OpenCL, and embeds the results.

set(KEENPOINT_CUDA_ARCHITECTURES "" CACHE STRING
  "Such as 90, 75;80;90 or all. Empty means this machine's GPUs or, without any, 75. The last is also kept as PTX, for newer GPUs")
set(KEENPOINT_HIP_ARCHITECTURES "gfx90a;gfx1030" CACHE STRING "The AMD GPUs to compile for")

set(keenpoint_kernel_folder "${PROJECT_SOURCE_DIR}/src/gpu/kernels")
set(keenpoint_kernel_includes "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/src")

# Adds to `target` the function <platform>_modules(), which lists these compiled files.
function(keenpoint_embed target platform)
  set(definitions "")
  set(entries "")
  foreach(file IN LISTS ARGN)
    get_filename_component(name "${file}" NAME_WE)
    string(APPEND definitions "KP_EMBED(keenpoint_${platform}_${name}, \"${file}\");\n")
    string(APPEND entries "      KP_MODULE(\"${name}\", keenpoint_${platform}_${name}),\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}_${platform}_modules.cpp")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/modules.cpp.in" "${source}" @ONLY)
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${ARGN}")
  target_sources(${target} PRIVATE "${source}")
endfunction()

# Only these sources get the vendor's headers, so that ccache serves the rest to any choice of back
# ends.
function(keenpoint_add_runtime target headers)
  target_sources(${target} PRIVATE ${ARGN})
  list(REMOVE_ITEM headers ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  set_source_files_properties(${ARGN} PROPERTIES INCLUDE_DIRECTORIES "${headers}")
endfunction()

function(keenpoint_cuda_architectures result)
  set(architectures ${KEENPOINT_CUDA_ARCHITECTURES})
  if(architectures STREQUAL "all")
    # Code for a generation's first GPU runs on its later ones.
    set(architectures 75 80 90)
    if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
      list(APPEND architectures 100 120)
    endif()
  elseif(NOT architectures)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE capabilities ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" architectures "${capabilities}")
    list(TRANSFORM architectures REPLACE "\\." "")
    list(REMOVE_DUPLICATES architectures)
    list(SORT architectures COMPARE NATURAL)
  endif()
  if(NOT architectures)
    set(architectures 75)
  endif()
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()

function(keenpoint_add_cuda target)
  if(KEENPOINT_CUDA)
    find_package(CUDAToolkit 12.1 QUIET)
    if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
      keenpoint_leave_out("the CUDA back end" "nvcc 12.1 or later was not found")
      set(KEENPOINT_CUDA OFF)
    endif()
  endif()
  set(keenpoint_has_cuda ${KEENPOINT_CUDA} CACHE INTERNAL "")
  if(NOT KEENPOINT_CUDA)
    target_sources(${target} PRIVATE gpu/runtime/no_cuda.cpp)
    return()
  endif()

  keenpoint_cuda_architectures(architectures)
  message(STATUS "Keenpoint: CUDA ${CUDAToolkit_VERSION} for sm ${architectures}")
  # Fused multiply-adds would give other bits than the CPU's.
  set(flags -std=c++20 --fmad=false -Xfatbin=-compress-all $<$<BOOL:${KEENPOINT_STRICT}>:-Werror=all-warnings>)
  # nvcc refuses a GCC that is newer than itself, which here only preprocesses.
  list(APPEND flags -allow-unsupported-compiler)
  foreach(architecture IN LISTS architectures)
    list(APPEND targets -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  list(GET architectures -1 newest)
  list(APPEND flags -gencode=arch=compute_${newest},code=compute_${newest})

  set(files "")
  foreach(name IN LISTS ARGN)
    set(own_targets ${targets})
    if(name STREQUAL "hopper")
      # Only this target has the instructions. For any other the file is empty.
      list(TRANSFORM own_targets REPLACE "_90" "_90a")
    endif()
    set(source "${keenpoint_kernel_folder}/${name}.cu")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin")
    add_custom_command(OUTPUT "${output}" DEPENDS "${source}" DEPFILE "${output}.d"
      COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -fatbin ${flags} ${own_targets} ${keenpoint_kernel_includes}
        -MD -MF "${output}.d" "${source}" -o "${output}"
      COMMENT "Building CUDA kernels ${name}" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND files "${output}")
  endforeach()
  keenpoint_embed(${target} cuda ${files})
  keenpoint_add_runtime(${target} "${CUDAToolkit_INCLUDE_DIRS}" gpu/runtime/cuda.cpp)
endfunction()

# CMake's own HIP language does not work with Debian's layout of ROCm.
function(keenpoint_add_hip target)
  if(KEENPOINT_HIP)
    find_program(KEENPOINT_HIPCC hipcc PATHS /opt/rocm/bin)
    find_path(KEENPOINT_HIP_INCLUDE hip/hip_runtime_api.h PATHS /opt/rocm/include)
    if(NOT KEENPOINT_HIPCC OR NOT KEENPOINT_HIP_INCLUDE)
      keenpoint_leave_out("the HIP back end" "it needs hipcc and hip/hip_runtime_api.h")
      set(KEENPOINT_HIP OFF)
    endif()
  endif()
  set(keenpoint_has_hip ${KEENPOINT_HIP} CACHE INTERNAL "")
  if(NOT KEENPOINT_HIP)
    target_sources(${target} PRIVATE gpu/runtime/no_hip.cpp)
    return()
  endif()

  message(STATUS "Keenpoint: HIP for ${KEENPOINT_HIP_ARCHITECTURES}")
  list(TRANSFORM KEENPOINT_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE flags)
  list(APPEND flags -std=c++17 -O3 -ffp-contract=off -fno-gpu-flush-denormals-to-zero
    -fno-strict-aliasing -Wall $<$<BOOL:${KEENPOINT_STRICT}>:-Werror>)
  set(files "")
  foreach(name IN LISTS ARGN)
    set(source "${keenpoint_kernel_folder}/${name}.cu")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.hipfb")
    # Without the variable, hipcc turns to nvcc on a machine that has both.
    add_custom_command(OUTPUT "${output}" DEPENDS "${source}" DEPFILE "${output}.d"
      COMMAND "${CMAKE_COMMAND}" -E env HIP_PLATFORM=amd "${KEENPOINT_HIPCC}" --genco ${flags}
        ${keenpoint_kernel_includes} -MD -MF "${output}.d" -MT "${output}" "${source}" -o "${output}"
      COMMENT "Building HIP kernels ${name}" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND files "${output}")
  endforeach()
  keenpoint_embed(${target} hip ${files})
  keenpoint_add_runtime(${target} "${KEENPOINT_HIP_INCLUDE}" gpu/runtime/hip.cpp)
endfunction()

# Compiles a kernel file to SPIR-V. Any further arguments are flags.
function(keenpoint_compile_for_opencl name output)
  set(source "${keenpoint_kernel_folder}/${name}.cu")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/spirv.sh")
  set(flags "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/opencl_flags.txt")
  add_custom_command(OUTPUT "${output}" DEPENDS "${source}" "${script}" "${flags}" DEPFILE "${output}.d"
    COMMAND "${script}" "${KEENPOINT_CLANG}" "${KEENPOINT_LLVM_SPIRV}" "${source}" "${output}" "@${flags}"
      $<$<BOOL:${KEENPOINT_STRICT}>:-Werror> ${keenpoint_kernel_includes} ${ARGN}
    COMMENT "Building OpenCL kernels ${name} ${ARGN}" COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

function(keenpoint_add_opencl target)
  if(KEENPOINT_OPENCL)
    find_path(KEENPOINT_OPENCL_INCLUDE CL/cl.h)
    # The translator reads only the bitcode of its own version of LLVM.
    find_program(KEENPOINT_CLANG clang-19)
    find_program(KEENPOINT_LLVM_SPIRV llvm-spirv-19)
    if(NOT KEENPOINT_OPENCL_INCLUDE OR NOT KEENPOINT_CLANG OR NOT KEENPOINT_LLVM_SPIRV)
      keenpoint_leave_out("the OpenCL back end" "it needs clang-19, llvm-spirv-19 and CL/cl.h")
      set(KEENPOINT_OPENCL OFF)
    endif()
  endif()
  set(keenpoint_has_opencl ${KEENPOINT_OPENCL} CACHE INTERNAL "")
  if(NOT KEENPOINT_OPENCL)
    target_sources(${target} PRIVATE gpu/runtime/no_opencl.cpp)
    return()
  endif()

  set(files "")
  foreach(name IN LISTS ARGN)
    keenpoint_compile_for_opencl(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.spv")
    list(APPEND files "${CMAKE_CURRENT_BINARY_DIR}/${name}.spv")
  endforeach()
  keenpoint_embed(${target} opencl ${files})
  set_target_properties(${target} PROPERTIES KEENPOINT_OPENCL_FILES "${files}")
  keenpoint_add_runtime(${target} "${KEENPOINT_OPENCL_INCLUDE}" gpu/runtime/opencl.cpp
    gpu/runtime/opencl_device.cpp gpu/runtime/program_cache.cpp gpu/runtime/spirv.cpp)
endfunction()
