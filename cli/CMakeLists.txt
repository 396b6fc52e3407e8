keenpoint_require(CLI11 libcli11-dev CONFIG)
keenpoint_require(JPEG libjpeg-dev)
keenpoint_require(SQLite3 libsqlite3-dev)
keenpoint_require(PkgConfig pkg-config)

function(keenpoint_require_module target module debian_package)
  pkg_check_modules(${target} IMPORTED_TARGET GLOBAL QUIET ${module})
  if(NOT ${target}_FOUND)
    message(FATAL_ERROR "The tool needs ${module}. On Debian or Ubuntu: apt-get install ${debian_package}")
  endif()
endfunction()
keenpoint_require_module(VIPS vips-cpp>=8.12 libvips-dev)
keenpoint_require_module(HDF5 hdf5>=1.10.2 libhdf5-dev)
keenpoint_require_module(DEFLATE libdeflate libdeflate-dev)

add_executable(keenpoint_cli
  allocator.cpp arguments.cpp contexts.cpp destination.cpp file.cpp given_points.cpp inputs.cpp
  journal.cpp json.cpp main.cpp operation.cpp pipeline.cpp progress.cpp source.cpp store.cpp
  table.cpp text.cpp worker.cpp

  formats/colmap.cpp formats/csv.cpp formats/hloc.cpp formats/jsonl.cpp formats/text_builder.cpp
  formats/text_file.cpp

  pictures/bilevel_png.cpp pictures/draw.cpp pictures/jpeg_luma.cpp pictures/libvips.cpp
  pictures/read.cpp pictures/write.cpp)
set_target_properties(keenpoint_cli PROPERTIES OUTPUT_NAME keenpoint)
# They run once, so optimising them further would only slow the build.
set_source_files_properties(arguments.cpp json.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1> SKIP_PRECOMPILE_HEADERS ON)
target_include_directories(keenpoint_cli PRIVATE .)
target_compile_definitions(keenpoint_cli PRIVATE KEENPOINT_VERSION="${PROJECT_VERSION}")
target_link_libraries(keenpoint_cli PRIVATE keenpoint CLI11::CLI11 JPEG::JPEG
  nlohmann_json::nlohmann_json PkgConfig::DEFLATE PkgConfig::HDF5 PkgConfig::VIPS SQLite3::SQLite3
  TBB::tbb)
keenpoint_precompile(keenpoint_cli <chrono> <fstream>)
