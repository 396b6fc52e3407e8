// The levels of one image.
#pragma once

#include <array>
#include <span>

#include "core/levels.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

class Pyramid {
 public:
  // The first level is the image itself. The others take the scratch memory of the team's lead.
  Pyramid(const Team& team, const ImageView& image, std::span<const Level> levels);

  // Makes a level from the one before it.
  void build(const Team& team, int index) const;

  [[nodiscard]] std::span<const Level> levels() const { return levels_; }
  [[nodiscard]] ImageView pixels(int index) const { return index == 0 ? image_ : room(index); }

 private:
  [[nodiscard]] std::ptrdiff_t pitch(int index) const;
  [[nodiscard]] MutableImageView room(int index) const;

  ImageView image_;
  std::span<const Level> levels_;
  MutableAddress memory_;
  std::array<std::ptrdiff_t, kMaxLevels> offsets_;
};

}  // namespace keenpoint::cpu
