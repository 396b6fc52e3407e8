// Where a run's results go, and what they must not replace.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "inputs.h"
#include "journal.h"
#include "request.h"

namespace keenpoint::cli {

class Destination {
 public:
  // Throws if the outputs that were named do not suit the inputs.
  Destination(const Request& request, const Inputs& inputs);

  // Whether points go to a file that can be replaced whole, and not to a stream.
  [[nodiscard]] bool has_point_file() const;
  [[nodiscard]] bool has_pictures() const { return !request_.pictures.empty(); }
  [[nodiscard]] bool has_picture_tree() const { return has_picture_tree_; }
  [[nodiscard]] const std::string& picture_ending() const { return picture_ending_; }
  // In a tree the ending is added to the whole name, so a.jpg and a.png stay apart.
  [[nodiscard]] std::filesystem::path picture_of(const std::string& name) const;
  // Empty if nothing goes to a file.
  [[nodiscard]] std::filesystem::path journal_folder() const;

  // Throws if the path holds an input, a folder or, without leave, a file of someone else's.
  void check_replaceable(const std::filesystem::path& path, const Journal& journal);

 private:
  using Identity = std::pair<std::uint64_t, std::uint64_t>;

  void check_pictures();
  bool is_input(const std::filesystem::path& path);

  const Request& request_;
  const Inputs& inputs_;
  bool has_picture_tree_ = false;
  std::string picture_ending_;
  std::optional<std::vector<Identity>> input_identities_;  // Sorted, when first needed.
};

}  // namespace keenpoint::cli
