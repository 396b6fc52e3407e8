// Canny's edge linking, on two bit planes.
#pragma once

#include <cstddef>

#include "core/workspace.h"
#include "cpu/plane.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

// Bit x % 64 of word x / 64 is column x. Each row is whole vectors between two words of zeros, and
// rows of zeros lie above and below the image, so neighbours are read without a test.
class EdgePlanes {
 public:
  EdgePlanes(Workspace& scratch, int width, int height);

  // Must come before a row's bits are set.
  void clear_row(int y) const;

  // Ridges above the low threshold that no edge has reached yet.
  [[nodiscard]] u64* pending(int y) const { return pending_ + start_of(y); }
  [[nodiscard]] u64* edges(int y) const { return edges_ + start_of(y); }
  [[nodiscard]] std::ptrdiff_t words() const { return words_; }
  [[nodiscard]] std::ptrdiff_t pitch() const { return pitch_; }

 private:
  [[nodiscard]] std::ptrdiff_t start_of(int y) const { return 1 + (y + 1) * pitch_; }

  std::ptrdiff_t words_;
  std::ptrdiff_t pitch_;
  u64* pending_;
  u64* edges_;
};

// `classify` fills a band's rows of the planes. Pending pixels that an edge reaches then become
// edges, and `out` gets 255 on them all.
void trace_edges(const Team& team, const MutableImageView& out,
                 Task<const Band&, const EdgePlanes&> classify);

// Writes kStrongEdge on edges and `pending_value` on pending pixels.
void write_classes(Range rows, const EdgePlanes& planes, const MutableImageView& out,
                   u8 pending_value);

}  // namespace keenpoint::cpu
