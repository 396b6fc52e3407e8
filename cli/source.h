// Hands out one shard's images in order: listed files, or the frames of a raw stream.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "file.h"
#include "inputs.h"
#include "keenpoint/image.h"
#include "request.h"

namespace keenpoint::cli {

struct Item {
  std::string name;
  std::filesystem::path path{};
  std::optional<Image> frame{};  // A raw frame's pixels, in place of a path.
  std::string failure{};         // Why the image is skipped, if it is.

  // What a message calls it.
  [[nodiscard]] std::string label() const { return path.empty() ? name : path.string(); }
  // Changes when the image does.
  [[nodiscard]] Stamp stamp() const;
};

class Source {
 public:
  Source(const Request& request, const Inputs& inputs);

  // A stream's is not known.
  [[nodiscard]] std::optional<std::size_t> size() const;
  std::optional<Item> next();

 private:
  std::optional<Item> next_frame();

  const Request& request_;
  const Inputs& inputs_;
  std::optional<File> stream_;
  std::size_t position_ = 0;  // Among the images of all shards.
};

}  // namespace keenpoint::cli
