# Compiles each kernel file to a fat binary for CUDA and to SPIR-V for OpenCL, and embeds the results.

set(KEENPOINT_CUDA_ARCHITECTURES "" CACHE STRING
  "Such as 90, 75;80;90 or all. Empty means this machine's GPUs or, without any, 75. The last is also kept as PTX, for newer GPUs")

set(keenpoint_kernel_includes "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/src")

# Adds to `target` the function <platform>_modules(), which lists the compiled files.
function(keenpoint_embed target platform extension)
  set(definitions "")
  set(entries "")
  set(files "")
  foreach(name IN LISTS ARGN)
    set(file "${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension}")
    string(APPEND definitions "KP_EMBED(keenpoint_${platform}_${name}, \"${file}\");\n")
    string(APPEND entries "      KP_MODULE(\"${name}\", keenpoint_${platform}_${name}),\n")
    list(APPEND files "${file}")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${platform}_modules.cpp")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/modules.cpp.in" "${source}" @ONLY)
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${files}")
  target_sources(${target} PRIVATE "${source}" gpu/runtime/${platform}.cpp)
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
    find_package(CUDAToolkit 12 QUIET)
    if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
      keenpoint_leave_out("the CUDA back end" "nvcc 12 or later was not found")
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
  foreach(architecture IN LISTS architectures)
    list(APPEND targets -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  list(GET architectures -1 newest)
  list(APPEND flags -gencode=arch=compute_${newest},code=compute_${newest})

  foreach(name IN LISTS ARGN)
    set(own_targets ${targets})
    if(name STREQUAL "hopper")
      # Only this target has the instructions. For any other the file is empty.
      list(TRANSFORM own_targets REPLACE "_90" "_90a")
    endif()
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/gpu/kernels/${name}.cu")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin")
    add_custom_command(OUTPUT "${output}" DEPENDS "${source}" DEPFILE "${output}.d"
      COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -fatbin ${flags} ${own_targets} ${keenpoint_kernel_includes}
        -MD -MF "${output}.d" "${source}" -o "${output}"
      COMMENT "Building CUDA kernels ${name}" COMMAND_EXPAND_LISTS VERBATIM)
  endforeach()
  keenpoint_embed(${target} cuda fatbin ${ARGN})
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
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
  if(NOT KEENPOINT_OPENCL)
    target_sources(${target} PRIVATE gpu/runtime/no_opencl.cpp)
    return()
  endif()

  set(flags "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/opencl_flags.txt")
  # Two kinds of metadata are taken out on the way. Told that the source is C++, the translator
  # leaves barriers and atomics as calls to unknown functions. And it turns hints on loops into merge
  # instructions that are not valid.
  foreach(name IN LISTS ARGN)
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/gpu/kernels/${name}.cu")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.spv")
    add_custom_command(OUTPUT "${output}" DEPENDS "${source}" "${flags}" DEPFILE "${output}.d"
      COMMAND "${KEENPOINT_CLANG}" "@${flags}"
        $<$<BOOL:${KEENPOINT_STRICT}>:-Werror> ${keenpoint_kernel_includes} -emit-llvm -S
        -MD -MF "${output}.d" -MT "${output}" "${source}" -o "${output}.ll"
      COMMAND sed -i -E -e "/^!opencl.cxx.version/d" -e "s/, !llvm.loop ![0-9]+//" "${output}.ll"
      COMMAND "${KEENPOINT_CLANG}" --target=spir64 -Xclang -disable-llvm-passes -emit-llvm -c "${output}.ll" -o "${output}.bc"
      COMMAND "${KEENPOINT_LLVM_SPIRV}" --spirv-max-version=1.0 "${output}.bc" -o "${output}"
      COMMENT "Building OpenCL kernels ${name}" COMMAND_EXPAND_LISTS VERBATIM)
  endforeach()
  keenpoint_embed(${target} opencl spv ${ARGN})
  target_include_directories(${target} SYSTEM PRIVATE "${KEENPOINT_OPENCL_INCLUDE}")
endfunction()
