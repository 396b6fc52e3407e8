// Collects the candidates of one image from its bands.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/backend.h"
#include "cpu/plane.h"
#include "cpu/team.h"
#include "rules/selection.h"

namespace keenpoint::cpu {

// One band's list. It admits only what passes the border and the mask.
class BandCandidates {
 public:
  BandCandidates(std::vector<rules::Key>& keys, Shape shape, int border,
                 const std::optional<Plane<const u8>>& mask)
      : keys_(keys), shape_(shape), border_(border), mask_(mask) {}

  void add(int x, int y, s32 order) const {
    if (!rules::is_within_border(x, y, shape_.width, shape_.height, border_)) return;
    if (mask_ && mask_->row(y)[x] == 0) return;
    keys_.push_back(rules::make_key(order, static_cast<u32>(y) * shape_.width + x));
  }

  void add_whole_score(int x, int y, int score) const {
    add(x, y, bits_as<s32>(static_cast<float>(score)));
  }

 private:
  std::vector<rules::Key>& keys_;
  Shape shape_;
  int border_;
  std::optional<Plane<const u8>> mask_;
};

class Candidates {
 public:
  Candidates(const Team& team, Shape shape, const SelectionPlan& selection, int image);

  [[nodiscard]] const std::optional<Plane<const u8>>& mask() const { return mask_; }

  [[nodiscard]] BandCandidates of(const Band& band) const {
    return {lists_[band.index].keys, shape_, border_, mask_};
  }

  // Drops the candidates whose score's order is not above `floor`.
  void raise_floor(s32 floor);

  // All of them, band after band.
  std::span<rules::Key> gather();

 private:
  std::span<KeyList> lists_;
  Shape shape_;
  int border_;
  std::optional<Plane<const u8>> mask_;
};

}  // namespace keenpoint::cpu
