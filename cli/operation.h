// What a command does to one image.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "formats/format.h"
#include "keenpoint/context.h"
#include "request.h"

namespace keenpoint::cli {

struct Scene {
  Image pixels;
  std::optional<Image> mask{};       // Of the same size, and 0 or 255.
  const Keypoints* given = nullptr;  // The user's points, if the request has a file of them.
};

struct Outcome {
  std::string summary;
  Features features{};
  std::optional<Image> picture{};
  bool is_bilevel = false;  // The picture is u8, and 0 or 255.
};

struct Operation {
  // Several threads may call it at once, each with its own context.
  std::function<Outcome(Context&, const Scene&)> apply;
  Extras extras{};
  // Whether it takes so much longer than decoding that a GPU pays.
  bool is_heavy = false;
};

// The request outlives the result.
Operation operation_of(const Request& request);

}  // namespace keenpoint::cli
