// The stages of the filters, for every pixel type. `W` is the arithmetic: std::int64_t for integer
// pixels, and float for the rest.
#pragma once

#include <array>
#include <type_traits>

#include "reference/reference.h"
#include "support/halves.h"

namespace keenpoint::reference {

template <typename T>
using Wide = std::conditional_t<std::is_integral_v<T>, std::int64_t, float>;

template <typename T>
Grid<Wide<T>> widened(const Grid<T>& image) {
  Grid<Wide<T>> wide(image.width, image.height, image.channels);
  std::ranges::transform(image.values, wide.values.begin(),
                         [](T value) { return static_cast<Wide<T>>(test::value_of(value)); });
  return wide;
}

// The value of white.
template <typename T>
constexpr double kWhite = std::is_integral_v<T> ? (sizeof(T) == 1 ? 255 : 65535) : 1;

template <typename W>
struct Polar {
  Grid<W> magnitude;
  Grey sector;
};

template <typename W>
struct Stages {
  using Map = Grid<W>;

  static Map to_grey(const Map& image, ColorOrder order);
  static std::array<Map, 2> sobel(const Map& image, int size, Border border, int channel = 0);
  static Polar<W> gradient(const Map& image, GradientOptions options, double white);
  static Grey edge_classes(const Polar<W>& gradient, EdgeClassOptions options);
  static Grey canny(const Map& image, const CannyOptions& options, double white);

  static Map block_sums(const Map& terms, int block);
  static std::array<Map, 3> structure_tensor(const std::array<Map, 2>& gradients, int block);
  // From the finished sums: the options' block is not read.
  static Grid<float> response(const std::array<Map, 3>& sums, const TensorResponseOptions& options);
  static Grid<float> corner_response(const Map& image, const ResponseOptions& options,
                                     double white);

  // -1 where there is no corner.
  static Grid<float> fast_scores(const Map& image, double threshold);
};

Grey hysteresis(const Grey& classes);

// For grey images.
template <typename W>
struct Detectors {
  static Keypoints fast(const Grid<W>& image, const FastOptions& options,
                        const Surroundings& around);
  static Keypoints corners(const Grid<W>& image, double white, CornerMethod method,
                           const CornerOptions& options, const Surroundings& around);
};

}  // namespace keenpoint::reference
