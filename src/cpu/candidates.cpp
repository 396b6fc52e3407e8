#include "cpu/candidates.h"

#include <algorithm>

#include "core/levels.h"

namespace keenpoint::cpu {

std::span<rules::Key> keys_on_level(std::span<rules::Key> keys, std::span<const Level> levels,
                                    int level) {
  const auto first_on = [&](int index) {
    if (index == std::ssize(levels)) return keys.end();
    return std::ranges::partition_point(
        keys, [&](rules::Key key) { return static_cast<u32>(key) < levels[index].first; });
  };
  return {first_on(level), first_on(level + 1)};
}

std::span<int> BandCandidates::admit(int y, std::span<int> columns) const {
  const auto is_outside = [&](int x) {
    return !rules::is_within_border(x, y, shape_.width, shape_.height, border_);
  };
  while (!columns.empty() && is_outside(columns.front())) columns = columns.subspan(1);
  while (!columns.empty() && is_outside(columns.back()))
    columns = columns.first(columns.size() - 1);
  if (!mask_) return columns;
  return compact(columns, [mask = mask_->row(y)](int x) { return mask[x] != 0; });
}

Candidates::Candidates(const Team& team, const Level& level, int border,
                       const std::optional<Plane<const u8>>& mask)
    : team_(team), shape_(shape_of(level)), first_(level.first), border_(border), mask_(mask) {
  std::vector<KeyList>& lists = team.lead().band_keys;
  lists.resize(std::max<std::size_t>(lists.size(), team.band_count()));
  lists_ = std::span(lists).first(team.band_count());
  for (KeyList& list : lists_.subspan(level.first == 0 ? 0 : 1)) list.keys.clear();
  earlier_ = lists_.front().keys.size();
}

void Candidates::for_each_list(Task<int> task) const {
  constexpr double kNanosecondsEach = 2;  // Most keys are in another core's cache.
  std::size_t size = 0;
  for (const KeyList& list : lists_.subspan(1)) size += list.keys.size();
  team_.for_list(size, kNanosecondsEach)
      .for_each_part(team_.band_count(), [&](int band, Worker& /*worker*/) { task(band); });
}

void Candidates::apply_quality(const CornerPlan& plan, s32 greatest) {
  quality_floor_ = rules::quality_floor(plan.quality, greatest);
  const rules::Key highest_dropped =
      rules::last_key_of(rules::corner_floor(plan.peaks.floor, plan.quality, greatest));
  for_each_list([&](int band) {
    Keys& keys = lists_[band].keys;
    const std::size_t others = band == 0 ? earlier_ : 0;
    const auto is_above = [=](rules::Key key) { return key > highest_dropped; };
    keys.resize(others + compact(std::span(keys).subspan(others), is_above).size());
  });
}

std::span<rules::Key> Candidates::gather() {
  Keys& all = lists_.front().keys;
  if (lists_.size() == 1) return all;
  auto* const starts = team_.lead().scratch.take<std::size_t>(lists_.size());
  std::size_t size = 0;
  for (std::size_t band = 0; band < lists_.size(); ++band) {
    starts[band] = size;
    size += lists_[band].keys.size();
  }
  all.resize(size);
  for_each_list([&](int band) {
    if (band > 0) std::ranges::copy(lists_[band].keys, all.data() + starts[band]);
  });
  return all;
}

}  // namespace keenpoint::cpu
