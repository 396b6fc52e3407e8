#include <vector>

#include "reference/selection.h"
#include "reference/stages.h"

namespace keenpoint::reference {
namespace {

template <typename IsCandidate>
std::vector<Candidate> candidates_of(const Grid<float>& scores, const IsCandidate& is_candidate) {
  std::vector<Candidate> found;
  for (int y = 0; y < scores.height; ++y) {
    for (int x = 0; x < scores.width; ++x) {
      if (is_candidate(x, y)) found.push_back({x, y, scores.at(x, y)});
    }
  }
  return found;
}

// `find(level, fallback, allowed)` is as Find, but takes the level's pixels.
template <typename W, typename Options, typename FindIn>
Keypoints select_on_pyramid(const Grid<W>& image, const Options& options, int margin,
                            bool always_ranks, const Surroundings& around, const FindIn& find) {
  const int border = std::max(options.selection.border.value_or(0), margin);
  const std::vector<Grid<W>> levels = pyramid(image, options.levels, options.scale, 2 * border + 1);
  Detector detector{{},
                    [&](int level, std::optional<double> fallback, const Grey& allowed) {
                      return find(levels[level], fallback, allowed);
                    },
                    margin,
                    always_ranks,
                    options.scale,
                    options.levels > 1};
  for (const Grid<W>& level : levels) detector.levels.push_back(level.shape());
  return select(detector, options.selection, around);
}

Grey survivors_of_a_round(const Grid<float>& scores, int radius, Ties ties) {
  return test::generate<std::uint8_t>(scores.width, scores.height, [&](int x, int y) {
    const float own = scores.at(x, y);
    if (std::isnan(own)) return false;
    for (int v = std::max(y - radius, 0); v <= std::min(y + radius, scores.height - 1); ++v) {
      for (int u = std::max(x - radius, 0); u <= std::min(x + radius, scores.width - 1); ++u) {
        if (u == x && v == y) continue;
        const bool is_later = std::pair(v, u) > std::pair(y, x);
        const bool tie_loses = ties == Ties::strict || (ties == Ties::last && is_later);
        if (scores.at(u, v) > own || (tie_loses && scores.at(u, v) == own)) return false;
      }
    }
    return true;
  });
}

}  // namespace

Grey survivors(const Grid<float>& scores, int radius, Ties ties, int rounds) {
  Grid<float> live = scores;
  Grey kept(scores.width, scores.height);
  for (int round = 1;; ++round) {
    const Grey fresh = survivors_of_a_round(live, radius, ties);
    const Grey before = kept;
    for (int y = 0; y < scores.height; ++y) {
      for (int x = 0; x < scores.width; ++x) {
        if (fresh.at(x, y) == 0) continue;
        kept.at(x, y) = 1;
        if (round == rounds) continue;
        live.fill(std::max(x - radius, 0), std::max(y - radius, 0),
                  std::min(x + radius + 1, scores.width), std::min(y + radius + 1, scores.height),
                  NAN);
      }
    }
    if (round == rounds || kept == before) return kept;
  }
}

Grid<float> nms(const Grid<float>& scores, const NmsOptions& options) {
  const Grey kept = survivors(scores, options.radius, options.ties, options.rounds);
  return test::generate<float>(scores.width, scores.height, [&](int x, int y) {
    return kept.at(x, y) != 0 ? scores.at(x, y) : 0;
  });
}

template <typename W>
Keypoints Detectors<W>::fast(const Grid<W>& image, const FastOptions& options,
                             const Surroundings& around) {
  const auto find = [&](const Grid<W>& level, std::optional<double> fallback,
                        const Grey& /*allowed*/) {
    const Grid<float> scores = Stages<W>::fast_scores(level, fallback.value_or(options.threshold));
    const Grey kept = survivors(scores, 1, options.ties);
    return candidates_of(scores, [&](int x, int y) {
      return options.nms ? scores.at(x, y) > 0 && kept.at(x, y) != 0 : scores.at(x, y) >= 0;
    });
  };
  return select_on_pyramid(image, options, 3, false, around, find);
}

template <typename W>
Keypoints Detectors<W>::corners(const Grid<W>& image, double white, CornerMethod method,
                                const CornerOptions& options, const Surroundings& around) {
  const auto find = [&](const Grid<W>& level, std::optional<double> fallback, const Grey& allowed) {
    const Grid<float> response =
        Stages<W>::corner_response(level, {method, options.block, options.size, options.k}, white);
    float greatest = 0;
    for (std::size_t i = 0; i < response.values.size(); ++i) {
      if (allowed.values[i] != 0) greatest = std::max(greatest, response.values[i]);
    }
    const float relative = options.quality > 0 ? static_cast<float>(options.quality) * greatest : 0;
    const auto threshold =
        static_cast<float>(fallback.value_or(options.threshold.value_or(relative)));
    const Grey kept = survivors(response, 1, options.ties);
    return candidates_of(response, [&](int x, int y) {
      return response.at(x, y) > threshold && kept.at(x, y) != 0;
    });
  };
  return select_on_pyramid(image, options, 1, true, around, find);
}

template struct Detectors<std::int64_t>;
template struct Detectors<float>;

Keypoints fast(const Grey& image, const FastOptions& options, const Surroundings& around) {
  return Detectors<std::int64_t>::fast(widened(image), options, around);
}

Keypoints corners(const Grey& image, CornerMethod method, const CornerOptions& options,
                  const Surroundings& around) {
  return Detectors<std::int64_t>::corners(widened(image), 255, method, options, around);
}

Keypoints peaks(const Grid<float>& scores, const PeakOptions& options, const Surroundings& around) {
  const Grey kept = survivors(scores, options.radius, options.ties, options.rounds);
  const auto find = [&](int /*level*/, std::optional<double> fallback, const Grey& /*allowed*/) {
    const auto threshold = static_cast<float>(fallback.value_or(options.threshold));
    return candidates_of(
        scores, [&](int x, int y) { return kept.at(x, y) != 0 && scores.at(x, y) > threshold; });
  };
  return select({{scores.shape()}, find}, options.selection, around);
}

}  // namespace keenpoint::reference
