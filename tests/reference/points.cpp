#include <tuple>
#include <vector>

#include "reference/stages.h"

namespace keenpoint::reference {
namespace {

struct Candidate {
  int x;
  int y;
  float score;
};

bool outranks(const Candidate& a, const Candidate& b) {
  return std::tie(a.score, a.y, a.x) > std::tie(b.score, b.y, b.x);
}

std::vector<Candidate> walk_greedily(const std::vector<Candidate>& ranked, const Selection& options,
                                     std::size_t most) {
  std::vector<Candidate> kept;
  for (const Candidate& point : ranked) {
    const auto is_near = [&](const Candidate& other) {
      const double dx = point.x - other.x;
      const double dy = point.y - other.y;
      return dx * dx + dy * dy < options.min_distance * options.min_distance;
    };
    if (kept.size() == most) break;
    if (options.min_distance == 0 || std::ranges::none_of(kept, is_near)) kept.push_back(point);
  }
  return kept;
}

template <typename IsCandidate>
Keypoints select(const Grid<float>& scores, const IsCandidate& is_candidate,
                 const Selection& options, bool always_ranked, const Surroundings& around) {
  std::vector<Candidate> found;
  const int border = options.border.value_or(0);
  for (int y = border; y < scores.height - border; ++y) {
    for (int x = border; x < scores.width - border; ++x) {
      if (is_candidate(x, y) && (!around.mask || around.mask->at(x, y) != 0)) {
        found.push_back({x, y, scores.at(x, y) + 0.0F});
      }
    }
  }
  std::ranges::sort(found, outranks);
  std::vector<Candidate> kept =
      walk_greedily(found, options,
                    std::min<std::size_t>(around.capacity, options.max_points.value_or(INT64_MAX)));
  if (!always_ranked && !options.max_points && options.min_distance == 0) {
    std::ranges::sort(kept, {}, [](const Candidate& point) { return std::pair(point.y, point.x); });
  }

  Keypoints points;
  points.found = found.size();
  for (const Candidate& point : kept) {
    points.xy.push_back({static_cast<float>(point.x), static_cast<float>(point.y)});
    points.score.push_back(point.score);
  }
  return points;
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

Keypoints fast(const Grey& image, const FastOptions& options, const Surroundings& around) {
  return fast_from_scores(Stages<std::int64_t>::fast_scores(widened(image), options.threshold),
                          options, around);
}

Keypoints fast_from_scores(const Grid<float>& scores, const FastOptions& options,
                           const Surroundings& around) {
  const Grey kept = survivors(scores, 1, options.ties);
  const auto is_corner = [&](int x, int y) {
    return options.nms ? scores.at(x, y) > 0 && kept.at(x, y) != 0 : scores.at(x, y) >= 0;
  };
  return select(scores, is_corner, options.selection, false, around);
}

Keypoints peaks(const Grid<float>& scores, const PeakOptions& options, const Surroundings& around) {
  const Grey kept = survivors(scores, options.radius, options.ties, options.rounds);
  const auto is_peak = [&](int x, int y) {
    return kept.at(x, y) != 0 && scores.at(x, y) > static_cast<float>(options.threshold);
  };
  return select(scores, is_peak, options.selection, false, around);
}

Keypoints corners(const Grey& image, CornerMethod method, const CornerOptions& options,
                  const Surroundings& around) {
  return corners_from_response(
      corner_response(image, {method, options.block, options.size, options.k}), options, around);
}

Keypoints corners_from_response(const Grid<float>& response, const CornerOptions& options,
                                const Surroundings& around) {
  float greatest = -std::numeric_limits<float>::max();
  for (std::size_t i = 0; i < response.values.size(); ++i) {
    if (!around.mask || around.mask->values[i] != 0)
      greatest = std::max(greatest, response.values[i]);
  }
  const float threshold = options.threshold ? static_cast<float>(*options.threshold)
                                            : static_cast<float>(options.quality) * greatest;
  const Grey kept = survivors(response, 1, options.ties);
  const auto is_corner = [&](int x, int y) {
    return response.at(x, y) > threshold && kept.at(x, y) != 0 && response.contains(x - 1, y - 1) &&
           response.contains(x + 1, y + 1);
  };
  return select(response, is_corner, options.selection, true, around);
}

}  // namespace keenpoint::reference
