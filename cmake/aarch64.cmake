# Cross-compiles for aarch64 with the compiler of scripts/conda-tools, against the libraries of
# scripts/arm-libraries.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)

cmake_path(SET tools NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../build/tools")
set(CMAKE_CXX_COMPILER "${tools}/arm/bin/aarch64-conda-linux-gnu-g++")
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH "${tools}/aarch64")
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_CROSSCOMPILING_EMULATOR "${CMAKE_CURRENT_LIST_DIR}/../scripts/arm-run")
