#include "cpu/candidates.h"

#include <algorithm>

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

Candidates::Candidates(const Team& team, Shape shape, int border,
                       const std::optional<Plane<const u8>>& mask)
    : shape_(shape), border_(border), mask_(mask) {
  std::vector<KeyList>& lists = team.lead().band_keys;
  lists.resize(std::max<std::size_t>(lists.size(), team.band_count()));
  lists_ = std::span(lists).first(team.band_count());
  for (KeyList& list : lists_) list.keys.clear();
}

void Candidates::apply_quality(const CornerPlan& plan, s32 greatest) {
  quality_floor_ = rules::quality_floor(plan.quality, greatest);
  const rules::Key highest_dropped =
      rules::last_key_of(rules::corner_floor(plan.peaks.floor, plan.quality, greatest));
  for (KeyList& list : lists_) {
    list.keys.resize(compact(std::span(list.keys), [=](rules::Key key) {
                       return key > highest_dropped;
                     }).size());
  }
}

std::span<rules::Key> Candidates::gather() {
  std::vector<rules::Key>& all = lists_.front().keys;
  for (const KeyList& list : lists_.subspan(1)) {
    all.insert(all.end(), list.keys.begin(), list.keys.end());
  }
  return all;
}

}  // namespace keenpoint::cpu
