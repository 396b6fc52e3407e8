#include "destination.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <system_error>

#include "pictures/write.h"
#include "text.h"

namespace keenpoint::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUnfinished = ".unfinished";

[[noreturn]] void refuse(const fs::path& path, const std::string& reason) {
  throw std::runtime_error("cannot write " + path.string() + ": " + reason);
}

void check_has_folder(const fs::path& path) {
  if (!fs::is_directory(real_path(path).parent_path())) refuse(path, "its folder is missing");
}

}  // namespace

Destination::Destination(const Request& request, const Inputs& inputs)
    : request_(request), inputs_(inputs) {
  if (has_point_file()) {
    check_has_folder(request.points);
  } else if (request.format != nullptr && request.format->to_text == nullptr) {
    throw std::runtime_error("--format " + std::string(request.format->name) +
                             " needs -o with the name of a file");
  }
  if (has_pictures()) check_pictures();
}

void Destination::check_pictures() {
  const fs::path& path = request_.pictures;
  const bool names_folder = fs::is_directory(path) || !path.has_filename();
  has_picture_tree_ = names_folder || !inputs_.is_single;
  picture_ending_ = has_picture_tree_ ? request_.ending : ending_of(path.native());

  if (has_picture_tree_ && !names_folder && (fs::exists(path) || is_named_as_image(path))) {
    refuse(path, "several images need a folder, not a file");
  }
  if (!has_picture_tree_) check_has_folder(path);
  if (!can_encode(picture_ending_)) {
    refuse(picture_of("NAME"), "its ending names no format, as .png does");
  }
  if (has_point_file() && real_path(request_.points) == real_path(path)) {
    throw std::runtime_error("--output and --draw are both " + request_.points.string());
  }
}

bool Destination::has_point_file() const {
  return !request_.points.empty() && !is_stream(request_.points);
}

fs::path Destination::picture_of(const std::string& name) const {
  return has_picture_tree_ ? request_.pictures / (name + "." + picture_ending_) : request_.pictures;
}

fs::path Destination::journal_folder() const {
  if (has_point_file()) return real_path(request_.points) += kUnfinished;
  if (!has_pictures() || is_stream(request_.pictures)) return {};
  if (!has_picture_tree_) return real_path(request_.pictures) += kUnfinished;
  // Shards may share a tree.
  const auto [index, count] = request_.shard;
  const std::string shard = std::to_string(index) + "-of-" + std::to_string(count);
  return request_.pictures / (count > 1 ? ".shard-" + shard + kUnfinished : kUnfinished);
}

void Destination::check_replaceable(const fs::path& path, const Journal& journal) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_directory(status)) refuse(path, "it is a folder");
  if (!fs::is_regular_file(status)) return;
  if (is_input(path)) refuse(path, "it is an input");
  if (!request_.overwrite && !journal.has_written(stamp_of(path))) {
    refuse(path, "it exists; --overwrite replaces it");
  }
}

bool Destination::is_input(const fs::path& path) {
  // An empty path is standard input.
  const auto identity_of = [](const fs::path& file) {
    struct stat status{};
    const int result = file.empty() ? fstat(STDIN_FILENO, &status) : stat(file.c_str(), &status);
    return result == 0 ? Identity{status.st_dev, status.st_ino} : Identity{};
  };
  if (!input_identities_) {
    std::vector<Identity>& all = input_identities_.emplace();
    const auto add = [&](const fs::path& file) { all.push_back(identity_of(file)); };
    add({});
    add(request_.list);
    for (const fs::path& input : request_.inputs) add(input);
    for (const auto& [name, setting] : request_.settings) {
      if (const auto* file = std::get_if<fs::path>(&setting)) add(*file);
    }
    for (const std::string& name : inputs_.names) {
      add(inputs_.path_of(name));
      if (!request_.mask_folder.empty()) add(mask_path_of(request_.mask_folder, name));
    }
    std::ranges::sort(all);
  }
  return std::ranges::binary_search(*input_identities_, identity_of(path));
}

}  // namespace keenpoint::cli
