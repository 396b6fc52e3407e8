#include "reference/selection.h"

#include <map>
#include <set>
#include <tuple>

namespace keenpoint::reference {
namespace {

// The source pixel at or before a pixel's centre, and the 256ths by which the centre is beyond it.
std::pair<int, int> tap_of(std::int64_t index, std::int64_t from, std::int64_t to) {
  const std::int64_t place = (((2 * index + 1) * from - to) * 256 + to) / (2 * to);
  return {place / 256, place % 256};
}

template <typename W>
Grid<W> resample(const Grid<W>& image, int width, int height) {
  const W whole = std::is_integral_v<W> ? 256 : 1;
  const auto blend = [=](W first, W second, int weight) {
    const W share = static_cast<W>(weight) * whole / 256;
    return first * (whole - share) + second * share;
  };
  return test::generate<W>(width, height, [&](int x, int y) -> W {
    const auto across = tap_of(x, image.width, width);
    const auto [top, weight] = tap_of(y, image.height, height);
    const auto in_row = [&](int row) {
      return blend(image.at(across.first, row),
                   image.at(std::min(across.first + 1, image.width - 1), row), across.second);
    };
    const W sum = blend(in_row(top), in_row(std::min(top + 1, image.height - 1)), weight);
    return std::is_integral_v<W> ? (sum + 32768) / 65536 : sum;
  });
}

struct Found {
  Point xy;
  float score;
  int level;
};

Point in_full_size(int x, int y, Shape level, Shape full) {
  const auto back = [](int at, int size, int full_size) {
    return (static_cast<float>(at) + 0.5F) *
               (static_cast<float>(full_size) / static_cast<float>(size)) -
           0.5F;
  };
  return {back(x, level.width, full.width), back(y, level.height, full.height)};
}

bool are_near(Point a, Point b, double distance) {
  const float dx = a.x - b.x;
  const float dy = a.y - b.y;
  return dx * dx + dy * dy < distance * distance;
}

Grey allowed_on(Shape level, Shape full, const Selection& options, const Surroundings& around) {
  return test::generate<std::uint8_t>(level.width, level.height, [&](int x, int y) {
    const auto under = [](std::int64_t at, int size, int full_size) {
      return static_cast<int>((2 * at + 1) * full_size / (2 * std::int64_t{size}));
    };
    const Point own = in_full_size(x, y, level, full);
    const bool is_masked = around.mask && around.mask->at(under(x, level.width, full.width),
                                                          under(y, level.height, full.height)) == 0;
    return !is_masked && std::ranges::none_of(around.avoid, [&](Point other) {
      return are_near(own, other, options.min_distance);
    });
  });
}

std::vector<Found> find_all(const Detector& detector, std::optional<double> fallback,
                            const Selection& options, const Surroundings& around) {
  std::vector<Found> found;
  const int border = std::max(options.border.value_or(0), detector.margin);
  for (int level = 0; level < std::ssize(detector.levels); ++level) {
    const Shape shape = detector.levels[level];
    const Grey allowed = allowed_on(shape, detector.levels[0], options, around);
    for (const auto [x, y, score] : detector.find(level, fallback, allowed)) {
      if (allowed.contains(x - border, y - border) && allowed.contains(x + border, y + border) &&
          allowed.at(x, y) != 0) {
        found.push_back({in_full_size(x, y, shape, detector.levels[0]), score + 0.0F, level});
      }
    }
  }
  return found;
}

std::pair<int, int> cell_of(const Found& point, const Selection& options) {
  const double side = options.cell.value_or(1);
  return {static_cast<int>(point.xy.x / side), static_cast<int>(point.xy.y / side)};
}

// Keeps those that `keep` accepts, asking in order.
template <typename Keep>
std::vector<Found> filter(const std::vector<Found>& points, Keep keep) {
  std::vector<Found> kept;
  for (const Found& point : points) {
    if (keep(point, kept)) kept.push_back(point);
  }
  return kept;
}

std::vector<Found> apply_quotas(const std::vector<Found>& ranked, const Detector& detector,
                                std::int64_t total) {
  std::vector<double> before{0};
  for (double weight = 1; before.size() <= detector.levels.size(); weight /= detector.scale) {
    before.push_back(before.back() + weight);
  }
  const auto places_before = [&](int level) {
    return std::nearbyint(static_cast<double>(total) * (before[level] / before.back()));
  };
  std::map<int, double> seen;
  std::vector<bool> fits;
  for (const Found& point : ranked) {
    fits.push_back(++seen[point.level] <=
                   places_before(point.level + 1) - places_before(point.level));
  }
  std::int64_t spare = total - std::ranges::count(fits, true);
  return filter(ranked,
                [&, i = 0](const Found&, const auto&) mutable { return fits[i++] || spare-- > 0; });
}

}  // namespace

template <typename W>
std::vector<Grid<W>> pyramid(const Grid<W>& image, int levels, double scale, int least_side) {
  std::vector<Grid<W>> all{image};
  for (double factor = scale; std::ssize(all) < levels; factor *= scale) {
    const int width = std::max(static_cast<int>(std::nearbyint(image.width / factor)), 1);
    const int height = std::max(static_cast<int>(std::nearbyint(image.height / factor)), 1);
    if (width < least_side || height < least_side) break;
    all.push_back(resample(all.back(), width, height));
  }
  return all;
}

template std::vector<Grid<std::int64_t>> pyramid(const Grid<std::int64_t>&, int, double, int);
template std::vector<Grid<float>> pyramid(const Grid<float>&, int, double, int);

Keypoints select(const Detector& detector, const Selection& options, const Surroundings& around) {
  std::vector<Found> points = find_all(detector, std::nullopt, options, around);
  if (options.fallback_threshold) {
    std::set<std::pair<int, int>> filled;
    for (const Found& point : points) filled.insert(cell_of(point, options));
    for (const Found& point : find_all(detector, options.fallback_threshold, options, around)) {
      if (!filled.contains(cell_of(point, options))) points.push_back(point);
    }
  }
  Keypoints list;
  list.found = points.size();

  const auto position = [](const Found& point) {
    return std::tuple(point.level, point.xy.y, point.xy.x);
  };
  std::ranges::sort(points, std::greater(),
                    [&](const Found& point) { return std::pair(point.score, position(point)); });
  const std::size_t most =
      std::min<std::size_t>(around.capacity, options.max_points.value_or(INT64_MAX));
  // This only saves time.
  const std::size_t enough = options.per_cell || detector.levels.size() > 1 ? SIZE_MAX : most;
  if (options.min_distance > 0) {
    points = filter(points, [&](const Found& point, const std::vector<Found>& kept) {
      return kept.size() < enough &&
             std::ranges::none_of(
                 kept,
                 [&](const Found& other) {
                   return are_near(point.xy, other.xy, options.min_distance);
                 });
    });
  }
  if (options.per_cell) {
    std::map<std::pair<int, int>, int> seen;
    points = filter(points, [&](const Found& point, const auto&) {
      return ++seen[cell_of(point, options)] <= *options.per_cell;
    });
  }
  if (options.max_points) points = apply_quotas(points, detector, *options.max_points);
  points.resize(std::min(points.size(), most));
  if (!detector.always_ranks && !options.max_points && options.min_distance == 0 &&
      !options.per_cell) {
    std::ranges::sort(points, {}, position);
  }

  for (const Found& point : points) {
    list.xy.push_back(point.xy);
    list.score.push_back(point.score);
    if (detector.gives_levels) list.level.push_back(point.level);
  }
  return list;
}

}  // namespace keenpoint::reference
