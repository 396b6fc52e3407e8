#include "cpu/candidates.h"

#include <algorithm>

namespace keenpoint::cpu {

namespace {

// Moves the values that `keep` accepts to the front, without a branch: none could be predicted.
template <typename T, typename Keep>
std::span<T> compact(std::span<T> values, const Keep& keep) {
  std::size_t kept = 0;
  for (const T value : values) {
    values[kept] = value;
    kept += keep(value) ? 1 : 0;
  }
  return values.first(kept);
}

}  // namespace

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

Candidates::Candidates(const Team& team, Shape shape, const SelectionPlan& selection, int image)
    : shape_(shape), border_(selection.border) {
  std::vector<KeyList>& lists = team.lead().band_keys;
  lists.resize(std::max<std::size_t>(lists.size(), team.band_count()));
  lists_ = std::span(lists).first(team.band_count());
  for (KeyList& list : lists_) list.keys.clear();
  if (selection.mask) mask_.emplace(selection.mask->image(image));
}

void Candidates::raise_floor(s32 floor) {
  const rules::Key highest_dropped = rules::last_key_of(floor);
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
