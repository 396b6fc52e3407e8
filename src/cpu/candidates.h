// Collects the candidates of one level from its bands.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/backend.h"
#include "cpu/plane.h"
#include "cpu/team.h"
#include "rules/selection.h"

namespace keenpoint::cpu {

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

inline rules::Located locate(rules::Key key, std::span<const Level> levels) {
  const int level = rules::level_of(key, levels.data(), static_cast<int>(levels.size()));
  return rules::locate(key, levels[level], level);
}

// Of keys that come level by level.
std::span<rules::Key> keys_on_level(std::span<rules::Key> keys, std::span<const Level> levels,
                                    int level);

// One band's list. It admits only what passes the border and the mask.
class BandCandidates {
 public:
  // `first` is the position of the level's first pixel.
  BandCandidates(Keys& keys, Shape shape, u32 first, int border,
                 const std::optional<Plane<const u8>>& mask)
      : keys_(keys), shape_(shape), first_(first), border_(border), mask_(mask) {}

  [[nodiscard]] int border() const { return border_; }

  // Adds the admitted ones of a row's rising columns. `order(x)` is the order of the score there.
  template <typename Order>
  KP_INLINE void add_row(int y, std::span<int> columns, const Order& order) const {
    columns = admit(y, columns);
    const u32 row_start = first_ + static_cast<u32>(y) * shape_.width;
    keys_.resize(keys_.size() + columns.size());
    rules::Key* key = keys_.data() + keys_.size() - columns.size();
    for (const int x : columns) *key++ = rules::make_key(order(x), row_start + x);
  }

 private:
  [[nodiscard]] std::span<int> admit(int y, std::span<int> columns) const;

  Keys& keys_;
  Shape shape_;
  u32 first_;
  int border_;
  std::optional<Plane<const u8>> mask_;
};

// A float that is not negative is its own order.
inline s32 order_of_whole(int score) { return bits_as<s32>(static_cast<float>(score)); }

// Levels come in order, and each adds to the list that those before it left.
class Candidates {
 public:
  Candidates(const Team& team, const Level& level, int border,
             const std::optional<Plane<const u8>>& mask);

  [[nodiscard]] const std::optional<Plane<const u8>>& mask() const { return mask_; }

  [[nodiscard]] BandCandidates of(const Band& band) const {
    return {lists_[band.index].keys, shape_, first_, border_, mask_};
  }

  // Drops the candidates that are not above the floor, now that the greatest response is known.
  void apply_quality(const CornerPlan& plan, s32 greatest);
  [[nodiscard]] std::optional<s32> quality_floor() const { return quality_floor_; }

  // All so far: level after level, and band after band.
  std::span<rules::Key> gather();

 private:
  // Calls `task(band)` for each band's list, on as many threads as their keys are worth.
  void for_each_list(Task<int> task) const;

  const Team& team_;
  std::span<KeyList> lists_;
  std::size_t earlier_;  // The keys of other levels, which lead the first list.
  std::optional<s32> quality_floor_;
  Shape shape_;
  u32 first_;
  int border_;
  std::optional<Plane<const u8>> mask_;
};

}  // namespace keenpoint::cpu
