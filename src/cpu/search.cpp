#include "cpu/search.h"

#include <algorithm>
#include <array>

#include "cpu/level_mask.h"

namespace keenpoint::cpu {
namespace {

using rules::Key;

// Drops the weak candidates of each cell that has a strong one.
std::span<Key> fall_back(std::span<Key> keys, const SelectionPlan& plan,
                         std::span<const s32> strong_floors, Workspace& scratch) {
  const std::span has_strong(scratch.take<bool>(plan.cell_count()), plan.cell_count());
  std::ranges::fill(has_strong, false);
  const auto is_strong = [&](Key key) {
    return key > rules::last_key_of(
                     strong_floors[rules::level_of(key, plan.levels.data(), plan.level_count())]);
  };
  const auto cell_of = [&](Key key) {
    return rules::cell_of(locate(key, plan.levels).place, plan.cells);
  };
  for (const Key key : keys) has_strong[cell_of(key)] |= is_strong(key);
  return compact(keys, [&](Key key) { return is_strong(key) || !has_strong[cell_of(key)]; });
}

}  // namespace

std::span<Key> search(const Team& team, const Pyramid& pyramid, const SelectionPlan& plan,
                      int image, Detector detector) {
  std::span<Key> keys;
  std::array<s32, kMaxLevels> strong_floors;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (int level = 0; level < plan.level_count(); ++level) {
    const ScratchScope scope(team.lead());
    pyramid.build(team, level);
    const ImageView pixels = pyramid.pixels(level);
    const Team own = team.for_shape(pixels.shape);
    Candidates candidates(own, plan.levels[level], plan.border,
                          level_mask(own, plan, image, level));
    detector(own, pixels, candidates);
    strong_floors[level] = candidates.quality_floor().value_or(plan.strong_floor.value_or(0));
    keys = candidates.gather();
  }
  return plan.strong_floor ? fall_back(keys, plan, strong_floors, team.lead().scratch) : keys;
}

}  // namespace keenpoint::cpu
