# Finds a package or stops with the name of the Debian or Ubuntu package that has it.
macro(keenpoint_require name debian_package)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "Keenpoint needs ${name}. On Debian or Ubuntu: apt-get install ${debian_package}")
  endif()
endmacro()

# Says that an optional part is not built, which a strict build does not allow.
function(keenpoint_leave_out part reason)
  if(KEENPOINT_STRICT)
    message(FATAL_ERROR "Keenpoint: cannot build ${part}: ${reason}")
  endif()
  message(STATUS "Keenpoint: leaving out ${part}: ${reason}")
endfunction()

# Only the instruction sets that differ in speed, to keep the build short. Those beyond plain AVX-512
# have the bits below its own. Arm keeps NEON and SVE of any length, which are what the tests run.
set(keenpoint_highway_targets
  "HWY_DISABLED_TARGETS=(HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_SSSE3|(HWY_AVX3-1))")

# Builds a dependency that the system lacks, as a static library, from a fixed commit.
function(keenpoint_fetch name debian_package repository commit)
  message(STATUS "Keenpoint: fetching ${name}, which was not found. To use the system's instead, "
    "on Debian or Ubuntu: apt-get install ${debian_package}")
  include(FetchContent)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(BUILD_SHARED_LIBS OFF)
  foreach(option IN LISTS ARGN)
    set(${option} OFF CACHE BOOL "")
  endforeach()
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${commit} EXCLUDE_FROM_ALL SYSTEM)
  FetchContent_MakeAvailable(${name})
endfunction()

macro(keenpoint_find_highway_and_tbb)
  set(keenpoint_fetched OFF)
  find_package(nlohmann_json 3.10 CONFIG QUIET)
  if(NOT TARGET nlohmann_json::nlohmann_json)
    keenpoint_fetch(json nlohmann-json3-dev https://github.com/nlohmann/json.git
      55f93686c01528224f448c19128836e7df245f72  # 3.12.0
      JSON_BuildTests JSON_Install)
  endif()
  find_package(hwy 1.0.3 CONFIG QUIET)
  if(NOT TARGET hwy::hwy)
    keenpoint_fetch(highway libhwy-dev https://github.com/google/highway.git
      2607d3b5b0113992fe84d3848859eae13b3b52c1  # 1.4.0
      HWY_ENABLE_EXAMPLES HWY_ENABLE_INSTALL HWY_ENABLE_TESTS)
    target_compile_definitions(hwy_contrib PRIVATE "${keenpoint_highway_targets}")
    add_library(hwy::hwy ALIAS hwy)
    add_library(hwy::hwy_contrib ALIAS hwy_contrib)
    set(keenpoint_fetched ON)
  endif()
  find_package(TBB CONFIG QUIET)
  if(NOT TARGET TBB::tbb)
    keenpoint_fetch(onetbb libtbb-dev https://github.com/uxlfoundation/oneTBB.git
      ffcea93a2c43897055bc98b8df296ced0a5faa45  # 2023.3.0
      TBB_INSTALL TBB_STRICT TBB_TEST TBBMALLOC_BUILD)
    set(keenpoint_fetched ON)
  endif()
endmacro()
