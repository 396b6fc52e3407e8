// Output that appears whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "request.h"

namespace keenpoint::cli {

// Throws if an output would replace an input, another output or, without leave, any file.
void check_outputs(const Request& request);

// Each file is written under a temporary name beside its place. Those that are not committed are
// removed.
class OutputFiles {
 public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  ~OutputFiles();

  // An empty path is standard output.
  void write(const std::filesystem::path& path, std::string_view bytes);
  void commit();

 private:
  struct Pending {
    std::filesystem::path temporary;
    std::filesystem::path place;
  };
  std::vector<Pending> pending_;
};

}  // namespace keenpoint::cli
