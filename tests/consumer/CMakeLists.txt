# A project that uses Keenpoint: an installed one or, if KEENPOINT_URL is given, one from git.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(KEENPOINT_URL)
  include(FetchContent)
  FetchContent_Declare(keenpoint GIT_REPOSITORY "${KEENPOINT_URL}" GIT_TAG "${KEENPOINT_COMMIT}")
  FetchContent_MakeAvailable(keenpoint)
else()
  find_package(keenpoint 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE keenpoint::keenpoint)
