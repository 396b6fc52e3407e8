#include "cpu/candidates.h"

#include <algorithm>

namespace keenpoint::cpu {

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
    // Without a branch, which could not be predicted.
    std::size_t kept = 0;
    for (const rules::Key key : list.keys) {
      list.keys[kept] = key;
      kept += key > highest_dropped ? 1 : 0;
    }
    list.keys.resize(kept);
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
