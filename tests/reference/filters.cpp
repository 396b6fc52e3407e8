#include <cstdlib>
#include <utility>
#include <vector>

#include "reference/reference.h"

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

template <typename T>
std::int64_t read(const Grid<T>& grid, int x, int y, Border border) {
  x = source_index(x, grid.width, border);
  y = source_index(y, grid.height, border);
  return grid.contains(x, y) ? grid.at(x, y) : 0;
}

Grid<std::int32_t> correlate(const Grey& image, const std::vector<int>& across,
                             const std::vector<int>& down, Border border) {
  const int size = static_cast<int>(across.size());
  return test::generate<std::int32_t>(image.width, image.height, [&](int x, int y) {
    std::int64_t sum = 0;
    for (int j = 0; j < size; ++j) {
      for (int i = 0; i < size; ++i) {
        sum += read(image, x + i - size / 2, y + j - size / 2, border) * across[i] * down[j];
      }
    }
    return sum;
  });
}

bool is_ridge(const Grid<std::int64_t>& magnitude, int x, int y, std::int64_t gx, std::int64_t gy) {
  const auto m = [&](int dx, int dy) { return read(magnitude, x + dx, y + dy, Border::zeros); };
  if (32768 * std::abs(gy) < 13573 * std::abs(gx)) return m(0, 0) > m(-1, 0) && m(0, 0) >= m(1, 0);
  if (32768 * std::abs(gy) > 79109 * std::abs(gx)) return m(0, 0) > m(0, -1) && m(0, 0) >= m(0, 1);
  if ((gx < 0) == (gy < 0)) return m(0, 0) > m(-1, -1) && m(0, 0) > m(1, 1);
  return m(0, 0) > m(1, -1) && m(0, 0) > m(-1, 1);
}

}  // namespace

Gradients sobel(const Grey& image, const SobelOptions& options) {
  const std::vector<std::vector<int>> smooth{{1, 2, 1}, {1, 4, 6, 4, 1}, {1, 6, 15, 20, 15, 6, 1}};
  const std::vector<std::vector<int>> derive{
      {-1, 0, 1}, {-1, -2, 0, 2, 1}, {-1, -4, -5, 0, 5, 4, 1}};
  const int row = (options.size - 3) / 2;
  return {correlate(image, derive[row], smooth[row], options.border),
          correlate(image, smooth[row], derive[row], options.border)};
}

Grey canny(const Grey& image, const CannyOptions& options) {
  Gradients g = sobel(image, {options.size, Border::replicate});
  const double divisor = options.size == 7 ? 16 : 1;
  for (auto* gradient : {&g.gx, &g.gy}) {
    for (auto& value : gradient->values) value = static_cast<int>(std::nearbyint(value / divisor));
  }
  const auto scaled = [&](double threshold) {
    threshold /= divisor;
    return options.norm == Norm::l2 && threshold > 0 ? threshold * threshold : threshold;
  };
  const double low = scaled(std::min(options.low, options.high));
  const double high = scaled(std::max(options.low, options.high));
  const auto magnitude = test::generate<std::int64_t>(image.width, image.height, [&](int x, int y) {
    const std::int64_t gx = g.gx.at(x, y);
    const std::int64_t gy = g.gy.at(x, y);
    return options.norm == Norm::l1 ? std::abs(gx) + std::abs(gy) : gx * gx + gy * gy;
  });

  Grey edges(image.width, image.height);
  std::vector<std::pair<int, int>> stack;
  const auto visit = [&](int x, int y, double threshold) {
    if (image.contains(x, y) && edges.at(x, y) == 0 &&
        static_cast<double>(magnitude.at(x, y)) > threshold &&
        is_ridge(magnitude, x, y, g.gx.at(x, y), g.gy.at(x, y))) {
      edges.at(x, y) = 255;
      stack.emplace_back(x, y);
    }
  };
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) visit(x, y, high);
  }
  while (!stack.empty()) {
    const auto [x, y] = stack.back();
    stack.pop_back();
    for (int i = 0; i < 9; ++i) visit(x + i % 3 - 1, y + i / 3 - 1, low);
  }
  return edges;
}

Grid<float> corner_response(const Grey& image, const ResponseOptions& options) {
  const Gradients g = sobel(image, {options.size, Border::reflect101});
  const int b = options.block;
  const double s = 1 / (255 * b * std::pow(2.0, options.size - 1));
  return test::generate<float>(image.width, image.height, [&](int x, int y) {
    std::int64_t xx = 0;
    std::int64_t xy = 0;
    std::int64_t yy = 0;
    for (int dy = -(b / 2); dy <= (b - 1) / 2; ++dy) {
      for (int dx = -(b / 2); dx <= (b - 1) / 2; ++dx) {
        const std::int64_t gx = read(g.gx, x + dx, y + dy, Border::reflect101);
        const std::int64_t gy = read(g.gy, x + dx, y + dy, Border::reflect101);
        xx += gx * gx;
        xy += gx * gy;
        yy += gy * gy;
      }
    }
    const auto a = static_cast<float>(xx);
    const auto m = static_cast<float>(xy);
    const auto c = static_cast<float>(yy);
    const float response =
        options.method == CornerMethod::harris
            ? ((a * c - m * m) - static_cast<float>(options.k) * ((a + c) * (a + c))) *
                  static_cast<float>((s * s) * (s * s))
            : ((a + c) - std::sqrt((a - c) * (a - c) + 4 * (m * m))) *
                  static_cast<float>(s * s / 2);
    return options.threshold && response <= static_cast<float>(*options.threshold) ? 0 : response;
  });
}

}  // namespace keenpoint::reference
