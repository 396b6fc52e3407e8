// The pictures that are timed.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "support/photos.h"
#include "support/pictures.h"

namespace keenpoint::bench {

using test::Grey;
using test::Grid;

struct Input {
  std::string name;
  std::function<Grey()> make;
};

inline Input tiled(const test::Photo& photo, int width, int height) {
  return {photo.name + "_" + std::to_string(width) + "x" + std::to_string(height),
          [&photo, width, height] { return test::mirror_tiled(photo.grey, width, height); }};
}

inline std::vector<Input> tiled_photos(int width, int height) {
  std::vector<Input> inputs;
  for (const test::Photo& photo : test::photos()) inputs.push_back(tiled(photo, width, height));
  return inputs;
}

// The four that the figures are a mean over, as far as they are at hand.
inline std::vector<const test::Photo*> chosen_photos() {
  const std::set<std::string> names{"astronaut", "camera", "coffee", "rocket"};
  std::vector<const test::Photo*> chosen;
  for (const test::Photo& photo : test::photos()) {
    if (names.contains(photo.name)) chosen.push_back(&photo);
  }
  return chosen;
}

// Sizes and pictures that nothing is tuned on.
inline std::vector<Input> unusual_inputs() {
  const test::Photo& photo = test::photos().front();
  return {{"64x64", tiled(photo, 64, 64).make},
          {"1001x751", tiled(photo, 1001, 751).make},
          {"8K", tiled(photo, 7680, 4320).make},
          {"noise", [] { return test::noise(1920, 1080); }},
          {"blank", [] { return Grey(1920, 1080); }},
          {"spiral", [] { return test::spiral(1920, 1080); }}};
}

}  // namespace keenpoint::bench
