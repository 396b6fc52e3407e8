#include <cstdlib>
#include <utility>
#include <vector>

#include "reference/stages.h"

namespace keenpoint::reference {
namespace {

int source_index(int index, int size, Border border) {
  if (index >= 0 && index < size) return index;
  const auto wrapped = [&](int period) { return (index % period + period) % period; };
  switch (border) {
    case Border::replicate: return std::clamp(index, 0, size - 1);
    case Border::reflect: return std::min(wrapped(2 * size), 2 * size - 1 - wrapped(2 * size));
    case Border::reflect101:
      return size == 1 ? 0 : std::min(wrapped(2 * size - 2), 2 * size - 2 - wrapped(2 * size - 2));
    default: return -1;
  }
}

template <typename W>
W read(const Grid<W>& grid, int x, int y, Border border, int channel = 0) {
  x = source_index(x, grid.width, border);
  y = source_index(y, grid.height, border);
  return grid.contains(x, y) ? grid.at(x, y, channel) : 0;
}

template <typename W>
W with_one_nan(W value) {
  return std::isnan(static_cast<double>(value)) ? std::numeric_limits<W>::quiet_NaN() : value;
}

// One factor of the Sobel filter along (dx, dy). Opposite taps go together, from the outside in.
template <typename W>
Grid<W> filter(const Grid<W>& image, int channel, int size, bool derives, int dx, int dy,
               Border border) {
  constexpr int kSmooth[3][4] = {{2, 1}, {6, 4, 1}, {20, 15, 6, 1}};
  constexpr int kDerive[3][4] = {{0, 1}, {0, 2, 1}, {0, 5, 4, 1}};
  const int* const weights = (derives ? kDerive : kSmooth)[size / 2 - 1];
  return test::generate<W>(image.width, image.height, [&](int x, int y) {
    const auto tap = [&](int step) {
      return read(image, x + step * dx, y + step * dy, border, channel);
    };
    const auto pair = [&](int step) {
      return derives ? tap(step) - tap(-step) : tap(step) + tap(-step);
    };
    W sum = pair(size / 2);
    for (int step = size / 2 - 1; step > 0; --step) sum += weights[step] * pair(step);
    return with_one_nan<W>(derives ? sum : sum + weights[0] * tap(0));
  });
}

template <typename W>
int sector_of(W gx, W gy) {
  if constexpr (std::is_integral_v<W>) {
    if (32768 * std::abs(gy) < 13573 * std::abs(gx)) return 0;
    if (32768 * std::abs(gy) > 79109 * std::abs(gx)) return 1;
  } else {
    if (std::abs(gy) < 13573.F / 32768 * std::abs(gx)) return 0;
    if (std::abs(gy) > 79109.F / 32768 * std::abs(gx)) return 1;
  }
  return (gx < 0) == (gy < 0) ? 2 : 3;
}

template <typename W>
bool is_above(W value, double threshold) {
  if constexpr (std::is_integral_v<W>) {
    return static_cast<long double>(value) > threshold;
  } else {
    return value > static_cast<float>(threshold);
  }
}

template <typename W>
Grid<W> product(Grid<W> a, const Grid<W>& b) {
  for (std::size_t i = 0; i < a.values.size(); ++i) a.values[i] *= b.values[i];
  return a;
}

// The greatest of the arcs' least differences, or 0 if the ring holds a NaN.
template <typename W>
W fast_contrast(const Grid<W>& image, int x, int y) {
  constexpr std::array<std::array<int, 2>, 8> kHalfRing{
      {{0, 3}, {1, 3}, {2, 2}, {3, 1}, {3, 0}, {3, -1}, {2, -2}, {1, -3}}};
  std::array<W, 16> differences{};
  for (int i = 0; i < 16; ++i) {
    const int sign = i < 8 ? 1 : -1;
    const W pixel = image.at(x + sign * kHalfRing[i % 8][0], y + sign * kHalfRing[i % 8][1]);
    differences[i] = pixel == image.at(x, y) ? 0 : pixel - image.at(x, y);
    if (std::isnan(static_cast<double>(differences[i]))) return 0;
  }
  W best = 0;
  for (const int sense : {1, -1}) {
    for (int start = 0; start < 16; ++start) {
      W least = sense * differences[start];
      for (int i = 1; i < 9; ++i) least = std::min<W>(least, sense * differences[(start + i) % 16]);
      best = std::max(best, least);
    }
  }
  return best;
}

}  // namespace

template <typename W>
Grid<W> Stages<W>::to_grey(const Map& image, ColorOrder order) {
  if constexpr (std::is_integral_v<W>) {
    return reference::to_grey(image, order);
  } else {
    const int red = order == ColorOrder::rgb ? 0 : 2;
    return test::generate<W>(image.width, image.height, [&](int x, int y) {
      if (image.channels == 1) return with_one_nan(image.at(x, y));
      return with_one_nan(0.299F * image.at(x, y, red) + 0.587F * image.at(x, y, 1) +
                          0.114F * image.at(x, y, 2 - red));
    });
  }
}

template <typename W>
std::array<Grid<W>, 2> Stages<W>::sobel(const Map& image, int size, Border border, int channel) {
  const auto along = [&](bool is_x) {
    return filter(filter(image, channel, size, is_x, 1, 0, border), 0, size, !is_x, 0, 1, border);
  };
  return {along(true), along(false)};
}

template <typename W>
Polar<W> Stages<W>::gradient(const Map& image, GradientOptions options, double white) {
  Polar<W> best{Map(image.width, image.height), Grey(image.width, image.height)};
  const auto scaled = [&](W g) {
    return white == 255 && options.size == 7
               ? static_cast<W>(std::nearbyint(static_cast<double>(g) / 16))
               : g;
  };
  for (int channel = 0; channel < image.channels; ++channel) {
    const auto g = sobel(image, options.size, Border::replicate, channel);
    for (std::size_t i = 0; i < best.sector.values.size(); ++i) {
      const W gx = scaled(g[0].values[i]);
      const W gy = scaled(g[1].values[i]);
      const W m = options.norm == Norm::l1 ? std::abs(gx) + std::abs(gy) : gx * gx + gy * gy;
      if (channel == 0 || m > best.magnitude.values[i] || std::isnan(static_cast<double>(m))) {
        best.magnitude.values[i] = with_one_nan(m);
        best.sector.values[i] = sector_of(gx, gy);
      }
    }
  }
  return best;
}

template <typename W>
Grey Stages<W>::edge_classes(const Polar<W>& gradient, EdgeClassOptions options) {
  return test::generate<std::uint8_t>(
      gradient.sector.width, gradient.sector.height, [&](int x, int y) {
        const auto m = [&](int dx, int dy) {
          return read(gradient.magnitude, x + dx, y + dy, Border::zeros);
        };
        const W own = m(0, 0);
        bool is_ridge = false;
        switch (gradient.sector.at(x, y)) {
          case 0: is_ridge = own > m(-1, 0) && own >= m(1, 0); break;
          case 1: is_ridge = own > m(0, -1) && own >= m(0, 1); break;
          case 2: is_ridge = own > m(-1, -1) && own > m(1, 1); break;
          default: is_ridge = own > m(1, -1) && own > m(-1, 1);
        }
        if (!is_ridge || !is_above(own, std::min(options.low, options.high))) return 0;
        return is_above(own, std::max(options.low, options.high)) ? 255 : 127;
      });
}

Grey hysteresis(const Grey& classes) {
  Grey edges(classes.width, classes.height);
  std::vector<std::pair<int, int>> stack;
  const auto visit = [&](int x, int y, int least) {
    if (classes.contains(x, y) && edges.at(x, y) == 0 && classes.at(x, y) >= least) {
      edges.at(x, y) = 255;
      stack.emplace_back(x, y);
    }
  };
  for (int y = 0; y < classes.height; ++y) {
    for (int x = 0; x < classes.width; ++x) visit(x, y, 255);
  }
  while (!stack.empty()) {
    const auto [x, y] = stack.back();
    stack.pop_back();
    for (int i = 0; i < 9; ++i) visit(x + i % 3 - 1, y + i / 3 - 1, 1);
  }
  return edges;
}

template <typename W>
Grey Stages<W>::canny(const Map& image, const CannyOptions& options, double white) {
  const auto scaled = [&](double threshold) {
    if (white == 255 && options.size == 7) threshold /= 16;
    return options.norm == Norm::l2 && threshold > 0 ? threshold * threshold : threshold;
  };
  return hysteresis(edge_classes(gradient(image, {options.size, options.norm}, white),
                                 {scaled(options.low), scaled(options.high)}));
}

template <typename W>
Grid<W> Stages<W>::block_sums(const Map& terms, int block) {
  const auto along = [&](const Map& map, int dx, int dy) {
    return test::generate<W>(map.width, map.height, [&](int x, int y) {
      const auto term = [&](int i) {
        return read(map, x + i * dx, y + i * dy, Border::reflect101);
      };
      W sum = term(-(block / 2));
      for (int i = 1 - block / 2; i <= (block - 1) / 2; ++i) sum += term(i);
      return with_one_nan(sum);
    });
  };
  return along(along(terms, 0, 1), 1, 0);
}

template <typename W>
std::array<Grid<W>, 3> Stages<W>::structure_tensor(const std::array<Map, 2>& gradients, int block) {
  const auto& [gx, gy] = gradients;
  return {block_sums(product(gx, gx), block), block_sums(product(gx, gy), block),
          block_sums(product(gy, gy), block)};
}

template <typename W>
Grid<float> Stages<W>::response(const std::array<Map, 3>& sums,
                                const TensorResponseOptions& options) {
  return test::generate<float>(sums[0].width, sums[0].height, [&](int x, int y) {
    const auto a = static_cast<float>(sums[0].at(x, y));
    const auto b = static_cast<float>(sums[1].at(x, y));
    const auto c = static_cast<float>(sums[2].at(x, y));
    const float value =
        options.method == CornerMethod::harris
            ? ((a * c - b * b) - static_cast<float>(options.k) * ((a + c) * (a + c))) *
                  static_cast<float>(options.scale)
            : ((a + c) - std::sqrt((a - c) * (a - c) + 4 * (b * b))) *
                  static_cast<float>(options.scale / 2);
    return !options.threshold || is_above(value, *options.threshold) ? with_one_nan(value) : 0;
  });
}

template <typename W>
Grid<float> Stages<W>::corner_response(const Map& image, const ResponseOptions& options,
                                       double white) {
  const double s = 1 / (white * options.block * std::pow(2.0, options.size - 1));
  const double scale = options.method == CornerMethod::harris ? (s * s) * (s * s) : s * s;
  return response(structure_tensor(sobel(image, options.size, Border::reflect101), options.block),
                  {options.method, {}, options.k, scale, options.threshold});
}

template <typename W>
Grid<float> Stages<W>::fast_scores(const Map& image, double threshold) {
  return test::generate<float>(image.width, image.height, [&](int x, int y) -> W {
    if (!image.contains(x - 3, y - 3) || !image.contains(x + 3, y + 3)) return -1;
    const W contrast = fast_contrast(image, x, y);
    if (!is_above(contrast, threshold)) return -1;
    return std::is_integral_v<W> ? contrast - 1 : contrast;
  });
}

template struct Stages<std::int64_t>;
template struct Stages<float>;

Gradients sobel(const Grey& image, const SobelOptions& options) {
  const auto g = Stages<std::int64_t>::sobel(widened(image), options.size, options.border);
  const auto narrowed = [&](int axis) {
    return test::generate<std::int32_t>(image.width, image.height,
                                        [&](int x, int y) { return g[axis].at(x, y); });
  };
  return {narrowed(0), narrowed(1)};
}

Grey canny(const Grey& image, const CannyOptions& options) {
  return Stages<std::int64_t>::canny(widened(image), options, 255);
}

Grid<float> corner_response(const Grey& image, const ResponseOptions& options) {
  return Stages<std::int64_t>::corner_response(widened(image), options, 255);
}

}  // namespace keenpoint::reference
