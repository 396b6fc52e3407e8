// The steps by which a point moves to where the edges in its window meet.
#pragma once

#include "rules/base.h"
#include "rules/scalar.h"

namespace keenpoint::rules {

constexpr int kRefineSums = 5;

class Refinement {
 public:
  KP_INLINE Refinement(float x, float y, int width, int height)
      : start_{x, y}, at_{x, y}, size_{static_cast<float>(width), static_cast<float>(height)} {
    steps_left_ = contains(x, y) ? kMostSteps : 0;
  }

  [[nodiscard]] KP_INLINE bool is_moving() const { return steps_left_ > 0; }

  // The pixel at or before the point, and how far beyond that it lies.
  [[nodiscard]] KP_INLINE int column() const { return static_cast<int>(at_.x); }
  [[nodiscard]] KP_INLINE int row() const { return static_cast<int>(at_.y); }
  [[nodiscard]] KP_INLINE Place fraction() const {
    return {at_.x - static_cast<float>(column()), at_.y - static_cast<float>(row())};
  }

  // `sum(i, column)` is the ith of what refine_column gave. The columns are added from the left.
  template <typename Sum>
  KP_INLINE void step(int columns, const Sum& sum) {
    float totals[kRefineSums] = {};
    for (int column = 0; column < columns; ++column) {
      KP_UNROLL
      for (int i = 0; i < kRefineSums; ++i) totals[i] += sum(i, column);
    }
    // Taken relative to the trace, no product depends on the pixels' units.
    const float unit = Div(1, totals[0] + totals[2]);
    KP_UNROLL
    for (float& total : totals) total *= unit;
    const float determinant = totals[0] * totals[2] - totals[1] * totals[1];
    const float x = at_.x + Div(totals[2] * totals[3] - totals[1] * totals[4], determinant);
    const float y = at_.y + Div(totals[0] * totals[4] - totals[1] * totals[3], determinant);
    // A flat window or a straight edge gives no finite step.
    if (!contains(x, y)) {
      steps_left_ = 0;
      return;
    }
    const float squared = (x - at_.x) * (x - at_.x) + (y - at_.y) * (y - at_.y);
    steps_left_ = squared > kLeastStep * kLeastStep ? steps_left_ - 1 : 0;
    at_ = {x, y};
  }

  [[nodiscard]] KP_INLINE Place result(int radius) const {
    const auto most = static_cast<float>(radius);
    const bool is_near =
        Abs<float>(at_.x - start_.x) <= most && Abs<float>(at_.y - start_.y) <= most;
    return {is_near ? at_.x : start_.x, is_near ? at_.y : start_.y};
  }

 private:
  static constexpr int kMostSteps = 30;
  static constexpr float kLeastStep = 0.01F;

  [[nodiscard]] KP_INLINE bool contains(float x, float y) const {
    return x >= 0 && y >= 0 && x < size_.x && y < size_.y;
  }

  Place start_;
  Place at_;
  Place size_;
  int steps_left_;
};

#include "rules/refine.inc"

}  // namespace keenpoint::rules
