// Which pixel stands in for one outside the image.
#pragma once

#include "rules/base.h"

namespace keenpoint::rules {

// The index in 0..size-1 that `index` reads, or -1 for the constant border's zero.
KP_INLINE int fold(int index, int size, Border border) {
  if (index >= 0 && index < size) return index;
  if (border == Border::zeros) return -1;
  if (border == Border::replicate || size == 1) return index < 0 ? 0 : size - 1;
  const int repeats_edge = border == Border::reflect ? 1 : 0;
  while (index < 0 || index >= size) {
    index = index < 0 ? -index - repeats_edge : 2 * size - 2 + repeats_edge - index;
  }
  return index;
}

// Whether reflect101 shows the image mirrored at `index`. A gradient taken there has the opposite
// sign, along this axis, to the one at the pixel that it stands for.
KP_INLINE bool is_mirrored(int index, int size) {
  bool mirrored = false;
  while (size > 1 && (index < 0 || index >= size)) {
    index = index < 0 ? -index : 2 * size - 2 - index;
    mirrored = !mirrored;
  }
  return mirrored;
}

}  // namespace keenpoint::rules
