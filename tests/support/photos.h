// Pictures from files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "support/grid.h"

namespace keenpoint::test {

// With one channel or three, as the file has.
Grey read_png(const std::filesystem::path& path);

// The folder that KEENPOINT_TEST_DATA names, if it is set.
std::optional<std::filesystem::path> data_folder();

struct Photo {
  std::string name;
  Grey pixels;
  Grey grey;
};

// Those in the data folder's `photos` or, without it, the project's samples.
const std::vector<Photo>& photos();

}  // namespace keenpoint::test
