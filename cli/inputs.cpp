#include "inputs.h"

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <unordered_set>
#include <utility>

#include "file.h"
#include "image_endings.h"
#include "text.h"

namespace keenpoint::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStandardInput = "-";

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

// Links keep their names, except where ".." makes it necessary to follow them.
fs::path absolute_path(const fs::path& path) {
  fs::path whole = "/";
  for (const fs::path& step : fs::absolute(path).relative_path()) {
    if (step == "..") {
      whole = real_path(whole).parent_path();
    } else if (!step.empty() && step != ".") {
      whole /= step;
    }
  }
  return whole;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

template <typename Visit>
void for_each_line(const fs::path& list, const Visit& visit) {
  const std::string all = read_text(list == kStandardInput ? "" : list);
  for (std::string_view rest = all; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (!trimmed(line).empty()) visit(trimmed(line));
  }
}

class Lister {
 public:
  explicit Lister(const Request& request) : request_(request) {
    for (const fs::path& folder : {request.pictures, request.mask_folder}) {
      if (!folder.empty() && is_folder(folder)) not_entered_.push_back(real_path(folder));
    }
  }

  Inputs list() {
    std::vector<std::string> given;
    for (const fs::path& input : request_.inputs) given.push_back(absolute_path(input));
    if (!request_.list.empty()) {
      for_each_line(request_.list, [&](std::string_view line) {
        given.push_back(absolute_path(request_.root / line));
      });
    }
    const bool is_one = request_.inputs.size() == 1 && request_.list.empty();
    inputs_.is_single = is_one && !is_folder(given[0]);
    inputs_.root = !request_.root.empty()         ? request_.root
                   : is_one && !inputs_.is_single ? request_.inputs[0]
                                                  : common_folder(given);

    const fs::path root = absolute_path(inputs_.root / ".");
    for (std::string& path : given) {
      if (!is_within(path, root)) {
        throw std::runtime_error(path + " is outside --root, which is " + root.string());
      }
      add(fs::path(std::exchange(path, {})).lexically_relative(root));
    }
    drop_repeats();
    return std::move(inputs_);
  }

 private:
  // Empty for the working folder, so that names inside it stay as they were typed.
  static fs::path common_folder(const std::vector<std::string>& paths) {
    const auto holds_all = [&](const fs::path& folder) {
      return std::ranges::all_of(paths, [&](const auto& path) { return is_within(path, folder); });
    };
    if (holds_all(fs::current_path())) return {};
    fs::path folder = is_folder(paths[0]) ? fs::path(paths[0]) : fs::path(paths[0]).parent_path();
    while (!holds_all(folder)) folder = folder.parent_path();
    return folder;
  }

  void add(const std::string& name) {
    const fs::path path = inputs_.root / name;
    if (!is_folder(path)) {
      inputs_.names.push_back(name);
      return;
    }
    if (std::ranges::contains(not_entered_, real_path(path))) {
      throw std::runtime_error(real_path(path).string() +
                               " is a folder of inputs; pictures and masks need another");
    }
    const auto first = std::ssize(inputs_.names);
    walk(path, name == "." ? "" : name + "/");
    std::sort(inputs_.names.begin() + first, inputs_.names.end());
  }

  void walk(const fs::path& folder, const std::string& prefix) {
    const fs::path real = real_path(folder);
    if (std::ranges::contains(not_entered_, real)) return;
    not_entered_.push_back(real);  // A link may lead back here.
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      const std::string name = entry->path().filename();
      std::error_code ignored;
      const bool is_subfolder = entry->is_directory(ignored);
      if (is_subfolder && !name.starts_with('.')) {
        walk(entry->path(), prefix + name + "/");
      } else if (!is_subfolder && is_named_as_image(name) && !entry->is_other(ignored)) {
        inputs_.names.push_back(prefix + name);
      } else {
        ++inputs_.passed_over;
      }
    }
    if (error) inputs_.unreadable_folders.push_back(folder.string() + ": " + error.message());
    not_entered_.pop_back();
  }

  void drop_repeats() {
    std::unordered_set<std::string_view> seen(inputs_.names.size());
    for (std::string& name : inputs_.names) {
      if (!seen.insert(name).second) name.clear();
    }
    for (const std::string_view name : seen) {
      const std::string text = as_utf8(name);
      if (text != name && seen.contains(text)) {
        throw std::runtime_error("two inputs would be named " + text + "; rename one of them");
      }
    }
    std::erase(inputs_.names, "");
  }

  const Request& request_;
  Inputs inputs_;
  std::vector<fs::path> not_entered_;
};

}  // namespace

Inputs list_inputs(const Request& request) {
  const bool reads_standard_input = std::ranges::contains(request.inputs, kStandardInput);
  if ((reads_standard_input || request.raw) &&
      (request.inputs.size() != 1 || !request.list.empty())) {
    throw std::runtime_error(request.raw ? "--raw reads one input"
                                         : "standard input, -, must be the only input");
  }
  Inputs inputs;
  if (reads_standard_input || request.raw) {
    inputs.is_standard_input = reads_standard_input;
    inputs.is_single = !request.raw;
    if (!request.raw) inputs.names = {"stdin"};
    return inputs;
  }
  inputs = Lister(request).list();
  if (inputs.names.empty() && inputs.unreadable_folders.empty()) {
    const std::string others = " among " + count_of(inputs.passed_over, "file");
    throw std::runtime_error("found no image" + (inputs.passed_over > 0 ? others : ""));
  }
  return inputs;
}

bool is_named_as_image(const fs::path& path) {
  const std::string name = path.filename();
  // macOS keeps a file's attributes in ._NAME.
  return !name.starts_with("._") && std::find(kImageEndings.begin(), kImageEndings.end(),
                                              ending_of(name)) != kImageEndings.end();
}

fs::path mask_path_of(const fs::path& folder, const std::string& name) {
  const fs::path appended = folder / (name + ".png");
  const fs::path replaced = (folder / name).replace_extension(".png");
  return stamp_of(appended) == kNoStamp && stamp_of(replaced) != kNoStamp ? replaced : appended;
}

}  // namespace keenpoint::cli
