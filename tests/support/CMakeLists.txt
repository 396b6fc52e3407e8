keenpoint_require(PNG libpng-dev)

add_library(keenpoint_pictures STATIC pictures.cpp photos.cpp weights.cpp)
target_include_directories(keenpoint_pictures PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(keenpoint_pictures PUBLIC
  KEENPOINT_SAMPLES="${PROJECT_SOURCE_DIR}/samples")
target_link_libraries(keenpoint_pictures PUBLIC keenpoint PRIVATE PNG::PNG)

# Only three of OpenCV's modules are needed, and Debian's CMake package would ask for all of them.
find_path(KEENPOINT_OPENCV_INCLUDE opencv2/features2d.hpp PATH_SUFFIXES opencv4
  HINTS "${KEENPOINT_OPENCV}/include")
if(KEENPOINT_OPENCV_INCLUDE)
  add_library(keenpoint_opencv INTERFACE)
  target_include_directories(keenpoint_opencv SYSTEM INTERFACE "${KEENPOINT_OPENCV_INCLUDE}")
  foreach(module features2d imgproc core)
    find_library(KEENPOINT_OPENCV_${module} opencv_${module} HINTS "${KEENPOINT_OPENCV}/lib" REQUIRED)
    target_link_libraries(keenpoint_opencv INTERFACE "${KEENPOINT_OPENCV_${module}}")
  endforeach()
  # conda-forge's build needs its own, newer C++ library, which it finds when it is loaded.
  target_link_options(keenpoint_opencv INTERFACE LINKER:--allow-shlib-undefined)
else()
  keenpoint_leave_out("the comparisons with OpenCV" "its features2d module was not found")
endif()
