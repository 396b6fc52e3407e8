// The images that files, folders and lists amount to, and their names.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "request.h"

namespace keenpoint::cli {

struct Inputs {
  // In order, each once, and of every shard. None leads out of `root`. Raw frames are not listed.
  std::vector<std::string> names;
  std::filesystem::path root;
  bool is_standard_input = false;
  // One image was asked for by name, and not a folder or a list that happens to hold one.
  bool is_single = false;
  std::size_t passed_over = 0;
  std::vector<std::string> unreadable_folders;  // Each with the cause.

  // Empty for standard input.
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const {
    return is_standard_input ? "" : root / name;
  }
};

Inputs list_inputs(const Request& request);

// Folders are searched by name and not by contents, so that a damaged image is reported.
bool is_named_as_image(const std::filesystem::path& path);

// The file in `folder` that is meant to mask the named image. It may be missing.
std::filesystem::path mask_path_of(const std::filesystem::path& folder, const std::string& name);

}  // namespace keenpoint::cli
