// Two records of the points that `min_distance` has kept. Each one's `claim` keeps a point, unless
// it is too near one of them.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/workspace.h"
#include "rules/selection.h"

namespace keenpoint::cpu {

// For whole coordinates: one bit for each pixel that is too near a kept point. Kept points are
// spaced, so painting all their discs costs no more than a few passes over the plane.
class TakenGround {
 public:
  TakenGround(Workspace& scratch, Shape shape, Spacing spacing)
      : shape_(shape),
        pitch_(divide_up(shape.width, 64)),
        bits_(scratch.take<u64>(pitch_ * shape.height)),
        half_widths_(scratch.take<int>(shape.height)) {
    std::fill_n(bits_, pitch_ * shape.height, 0);
    const auto is_too_near = [=](int dx, int dy) {
      return rules::is_too_near(static_cast<float>(dx), static_cast<float>(dy), spacing);
    };
    int dx = 0;
    while (dx < shape.width && is_too_near(dx + 1, 0)) ++dx;
    for (int dy = 0; dy < shape.height && is_too_near(0, dy); ++dy) {
      while (!is_too_near(dx, dy)) --dx;
      half_widths_[dy] = dx;
      reach_ = dy;
    }
  }

  bool claim(Place place) {
    const auto x = static_cast<int>(place.x);
    const auto y = static_cast<int>(place.y);
    if ((bits_[y * pitch_ + x / 64] >> (x % 64) & 1) != 0) return false;
    const int last_row = std::min(y + reach_, shape_.height - 1);
    for (int row = std::max(y - reach_, 0); row <= last_row; ++row) {
      const int half_width = half_widths_[std::abs(row - y)];
      paint(bits_ + row * pitch_, std::max(x - half_width, 0),
            std::min(x + half_width, shape_.width - 1));
    }
    return true;
  }

 private:
  static void paint(u64* row, unsigned first, unsigned last) {
    const u64 from_first = ~u64{0} << (first % 64);
    const u64 to_last = ~u64{0} >> (63 - last % 64);
    const u64 if_two_words = first / 64 == last / 64 ? 0 : ~u64{0};
    row[first / 64] |= from_first & (to_last | if_two_words);
    row[last / 64] |= to_last & if_two_words;
    for (unsigned word = first / 64 + 1; word < last / 64; ++word) row[word] = ~u64{0};
  }

  Shape shape_;
  std::size_t pitch_;
  u64* bits_;
  int* half_widths_;
  int reach_ = 0;
};

// For any coordinates: linked lists of the points themselves.
class KeptPoints {
 public:
  KeptPoints(Workspace& scratch, u32 most, Spacing spacing)
      : spacing_(spacing),
        buckets_(spacing, most),
        heads_(scratch.take<u32>(most)),
        nodes_(scratch.take<PointNode>(most)) {
    std::fill_n(heads_, most, rules::kNoNode);
  }

  bool claim(Place place) {
    for (int which = 0; which < 4; ++which) {
      for (u32 i = heads_[buckets_.near(place, which)]; i != rules::kNoNode; i = nodes_[i].next) {
        const Place other = nodes_[i].place;
        if (rules::is_too_near(other.x - place.x, other.y - place.y, spacing_)) return false;
      }
    }
    u32& head = heads_[buckets_.own(place)];
    nodes_[size_] = {place, head};
    head = size_++;
    return true;
  }

 private:
  Spacing spacing_;
  rules::NearBuckets buckets_;
  u32* heads_;
  PointNode* nodes_;
  u32 size_ = 0;
};

}  // namespace keenpoint::cpu
