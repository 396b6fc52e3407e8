#include "cpu/selection.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>

#include "cpu/candidates.h"
#include "cpu/spacing.h"

namespace keenpoint::cpu {
namespace {

using rules::Key;

template <typename Order>
void sort(std::span<Key> keys, Order order) {
  thread_local const hwy::Sorter sorter;
  sorter(keys.data(), keys.size(), order);
}

// Moves roughly the best `wanted` keys to the front, in rank order, and returns them.
std::span<Key> sort_best(std::span<Key> keys, std::size_t wanted) {
  constexpr std::size_t kSamples = 128;
  constexpr std::size_t kMargin = 3;
  if (keys.size() > 2 * wanted + 4 * kSamples) {
    std::array<Key, kSamples> samples;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t i = 0; i < kSamples; ++i) samples[i] = keys[i * keys.size() / kSamples];
    sort(samples, hwy::SortDescending());
    const Key pivot = samples[wanted * kSamples / keys.size() + kMargin];
    const auto rest = std::ranges::partition(keys, [pivot](Key key) { return key >= pivot; });
    keys = keys.first(keys.size() - rest.size());
  }
  sort(keys, hwy::SortDescending());
  return keys;
}

// Walks the keys in rank order, sorting no further than it gets, and moves to the front those that
// `keep` accepts, until `is_done(kept)`.
template <typename Keep, typename IsDone>
std::span<Key> walk(std::span<Key> keys, std::size_t wanted, Keep keep, IsDone is_done) {
  std::size_t kept = 0;
  for (auto rest = keys; !rest.empty() && !is_done(kept); wanted *= 2) {
    const std::span<Key> best = sort_best(rest, wanted);
    for (const Key key : best) {
      if (keep(key)) keys[kept++] = key;
      if (is_done(kept)) break;
    }
    rest = rest.subspan(best.size());
  }
  return keys.first(kept);
}

std::span<Key> take_best(std::span<Key> keys, std::size_t limit) {
  return walk(
      keys, limit, [](Key) { return true; }, [=](std::size_t kept) { return kept == limit; });
}

using LevelCounts = std::array<u32, kMaxLevels>;

LevelCounts count_by_level(std::span<Key> keys, const SelectionPlan& plan) {
  LevelCounts counts{};
  for (int i = 0; i < plan.level_count(); ++i)
    counts[i] = keys_on_level(keys, plan.levels, i).size();
  return counts;
}

u32 spare_places(const LevelCounts& counts, const SelectionPlan& plan) {
  return rules::spare_places([&](int level) { return counts[level]; }, plan.levels.data(),
                             plan.level_count());
}

// Of ranked keys, keeps each level's quota, and the best others in the spare places.
std::span<Key> apply_quotas(std::span<Key> keys, u32 spare, const SelectionPlan& plan) {
  LevelCounts seen{};
  return compact(keys, [&](Key key) {
    const int level = rules::level_of(key, plan.levels.data(), plan.level_count());
    if (seen[level]++ < plan.levels[level].quota) return true;
    if (spare == 0) return false;
    --spare;
    return true;
  });
}

// Where no point depends on another, each level can be ranked alone first.
std::span<Key> share_among_levels(const Team& team, std::span<Key> keys,
                                  const SelectionPlan& plan) {
  constexpr double kNanosecondsEach = 2;
  const LevelCounts counts = count_by_level(keys, plan);
  const u32 spare = spare_places(counts, plan);
  std::array<std::span<Key>, kMaxLevels> best;
  for (int i = 0; i < plan.level_count(); ++i) best[i] = keys_on_level(keys, plan.levels, i);
  team.for_list(keys.size(), kNanosecondsEach)
      .for_each_part(plan.level_count(), [&](int i, Worker& /*worker*/) {
        best[i] = take_best(best[i], std::size_t{plan.levels[i].quota} + spare);
      });
  std::size_t kept = 0;
  for (int i = 0; i < plan.level_count(); ++i) {
    for (const Key key : best[i]) keys[kept++] = key;
  }
  sort(keys.first(kept), hwy::SortDescending());
  return apply_quotas(keys.first(kept), spare, plan);
}

// Applies `min_distance` through `claim(place)`, then `per_cell`, and then any quotas.
template <typename Claim>
std::span<Key> thin_out(std::span<Key> keys, const SelectionPlan& plan, Workspace& scratch,
                        Claim claim) {
  // On photos, spacing drops up to two of every three.
  constexpr std::size_t kSurplus = 3;
  const std::size_t cells = plan.per_cell > 0 ? plan.cell_count() : 0;
  u32* const in_cell = scratch.take<u32>(cells);
  std::fill_n(in_cell, cells, 0);
  LevelCounts kept{};
  // The places within the quotas that a candidate may yet fill.
  u32 unfilled = plan.quotas > 0 ? plan.quotas - spare_places(count_by_level(keys, plan), plan) : 0;
  const std::size_t wanted = plan.quotas > 0 ? plan.quotas : plan.limit;

  const auto keep = [&](Key key) {
    const rules::Located point = locate(key, plan.levels);
    if (!claim(point.place)) return false;
    if (cells > 0 && in_cell[rules::cell_of(point.place, plan.cells)]++ >= plan.per_cell)
      return false;
    if (kept[point.level]++ < plan.levels[point.level].quota) --unfilled;
    return true;
  };
  keys = walk(keys, kSurplus * wanted, keep,
              [&](std::size_t size) { return size >= wanted && unfilled == 0; });
  return plan.quotas > 0 ? apply_quotas(keys, spare_places(kept, plan), plan) : keys;
}

bool has_whole_points(std::span<const Level> levels) {
  return levels.size() == 1 && levels[0].scale.is_one();
}

std::span<Key> choose(const Team& team, std::span<Key> keys, const SelectionPlan& plan) {
  Workspace& scratch = team.lead().scratch;
  if (plan.is_spaced() && has_whole_points(plan.levels)) {
    TakenGround ground(scratch, plan.frame, plan.spacing);
    return thin_out(keys, plan, scratch, [&](Place place) { return ground.claim(place); });
  }
  if (plan.is_spaced()) {
    KeptPoints points(scratch, std::max<u32>(keys.size(), 1), plan.spacing);
    return thin_out(keys, plan, scratch, [&](Place place) { return points.claim(place); });
  }
  if (plan.per_cell > 0) return thin_out(keys, plan, scratch, [](Place) { return true; });
  return plan.quotas > 0 ? share_among_levels(team, keys, plan) : take_best(keys, plan.limit);
}

void sort_by_position(std::span<Key> keys) {
  const auto swap_halves = [&] {
    for (Key& key : keys) key = std::rotl(key, 32);
  };
  swap_halves();
  sort(keys, hwy::SortAscending());
  swap_halves();
}

void write_share(std::span<const Key> keys, std::size_t begin, std::span<const Level> levels,
                 const HostPoints& out) {
  auto* const xy = out.at<Point>(kXy);
  auto* const score = out.at<float>(kScore);
  auto* const level = out.at<s32>(kLevel);
  if (has_whole_points(levels) && level == nullptr) {
    const RowLength row = levels[0].row;
    for (std::size_t i = begin; i < keys.size(); ++i) {
      const rules::Candidate point = rules::read_key(keys[i], row);
      xy[i] = {static_cast<float>(point.x), static_cast<float>(point.y)};
      score[i] = point.score;
    }
    return;
  }
  for (std::size_t i = begin; i < keys.size(); ++i) {
    const rules::Located point = locate(keys[i], levels);
    xy[i] = {point.place.x, point.place.y};
    score[i] = point.score;
    if (level != nullptr) level[i] = point.level;
  }
}

}  // namespace

std::span<const Key> select(const Team& team, std::span<Key> keys, const SelectionPlan& plan) {
  if (!plan.ranked && keys.size() <= plan.limit) return keys;
  keys = choose(team, keys, plan);
  if (!plan.ranked) sort_by_position(keys);
  return keys.first(std::min<std::size_t>(keys.size(), plan.limit));
}

void write_points(const Team& team, std::span<const Key> keys, std::span<const Level> levels,
                  const HostPoints& out) {
  constexpr double kNanosecondsEach = 2;
  team.for_each_share(keys.size(), kNanosecondsEach,
                      [&](std::size_t begin, std::size_t end, Worker& /*worker*/) {
                        write_share(keys.first(end), begin, levels, out);
                      });
}

}  // namespace keenpoint::cpu
