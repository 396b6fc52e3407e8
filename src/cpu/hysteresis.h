// Canny's edge linking, on two bit planes.
#pragma once

#include <cstddef>

#include "core/workspace.h"
#include "cpu/plane.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

// Bit x % 64 of word x / 64 is column x. A word of zeros lies between rows and a row of them above
// and below the image, so neighbours are read without a test.
class EdgePlanes {
 public:
  EdgePlanes(Workspace& scratch, int width, int height);

  // Must come before a row's bits are set.
  void clear_row(int y) const;

  // Ridges above the low threshold that no edge has reached yet.
  [[nodiscard]] u64* pending(int y) const { return pending_ + start_of(y); }
  [[nodiscard]] u64* edges(int y) const { return edges_ + start_of(y); }

  // Turns into edges all pending pixels that the edges in and next to the rows `from` reach. It
  // neither reads nor writes outside the rows `within`.
  void link(Range from, Range within, Worker& worker) const;

 private:
  [[nodiscard]] std::size_t start_of(int y) const { return 1 + (y + 1) * pitch_; }
  std::size_t find_seeds(int y, Range within, Seed* seeds) const;
  std::size_t grow(const Seed* seeds, std::size_t count, Range within, Seed* next) const;

  std::size_t pitch_;
  u64* pending_;
  u64* edges_;
};

}  // namespace keenpoint::cpu
