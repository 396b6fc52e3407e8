// Every operation as docs/operations.md states it, in the plainest code. It shares nothing with the
// library but the option structs and ORB's pattern.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "keenpoint/keenpoint.h"
#include "support/grid.h"

namespace keenpoint::reference {

using test::Grey;
using test::Grid;

template <typename T>
Grid<T> threshold(Grid<T> image, ThresholdMode mode, double level, double max_value) {
  const auto stored = [](double value) {
    using Limits = std::numeric_limits<T>;
    const auto most = static_cast<double>(Limits::max());
    return static_cast<T>(Limits::is_integer ? std::clamp<double>(value, Limits::lowest(), most)
                                             : value);
  };
  const bool is_integer = std::numeric_limits<T>::is_integer;
  const double t = is_integer ? std::floor(level) : stored(level);
  const T m = stored(is_integer ? std::nearbyint(max_value) : max_value);
  for (T& v : image.values) {
    switch (mode) {
      case ThresholdMode::binary: v = v > t ? m : 0; break;
      case ThresholdMode::binary_inv: v = v <= t ? m : 0; break;
      case ThresholdMode::trunc: v = v > t ? stored(t) : v; break;
      case ThresholdMode::to_zero: v = v > t ? v : 0; break;
      case ThresholdMode::to_zero_inv: v = v <= t ? v : 0; break;
    }
  }
  return image;
}

template <typename T>
Grid<T> to_grey(const Grid<T>& image, ColorOrder order) {
  if (image.channels == 1) return image;
  const int red = order == ColorOrder::rgb ? 0 : 2;
  return test::generate<T>(image.width, image.height, [&](int x, int y) {
    return (9798LL * image.at(x, y, red) + 19235LL * image.at(x, y, 1) +
            3735LL * image.at(x, y, 2 - red) + 16384) >>
           15;
  });
}

using Histogram = std::vector<std::int64_t>;

template <typename T>
Histogram histogram(const Grid<T>& image) {
  Histogram bins(std::numeric_limits<T>::max() + 1);
  for (const T value : image.values) ++bins[value];
  return bins;
}

int otsu(const Histogram& bins);
int triangle(Histogram bins);

struct Gradients {
  Grid<std::int32_t> gx;
  Grid<std::int32_t> gy;
};

Gradients sobel(const Grey& image, const SobelOptions& options);
Grey canny(const Grey& image, const CannyOptions& options);
Grid<float> corner_response(const Grey& image, const ResponseOptions& options);

// 1 where a pixel is kept.
Grey survivors(const Grid<float>& scores, int radius, Ties ties, int rounds = 1);
Grid<float> nms(const Grid<float>& scores, const NmsOptions& options);

// What a list depends on beyond the options, whose own mask and avoid are not read.
struct Surroundings {
  std::optional<Grey> mask{};
  std::size_t capacity = SIZE_MAX;
  std::vector<Point> avoid{};
};

Keypoints fast(const Grey& image, const FastOptions& options, const Surroundings& around = {});
Keypoints peaks(const Grid<float>& scores, const PeakOptions& options,
                const Surroundings& around = {});
Keypoints corners(const Grey& image, CornerMethod method, const CornerOptions& options,
                  const Surroundings& around = {});

}  // namespace keenpoint::reference
