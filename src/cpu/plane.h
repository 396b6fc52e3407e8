// One image of a batch, as the CPU drivers see it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "keenpoint/image.h"
#include "rules/base.h"

namespace keenpoint::cpu {

struct Range {
  int begin;
  int end;

  [[nodiscard]] int size() const { return end - begin; }

  // With `reach` more on either side, as far as 0..limit has them.
  [[nodiscard]] Range widened(int reach, int limit) const {
    return {std::max(begin - reach, 0), std::min(end + reach, limit)};
  }

  // The nth of `count` nearly equal parts.
  [[nodiscard]] Range part(int index, int count) const {
    const auto edge = [&](s64 i) { return begin + static_cast<int>(i * size() / count); };
    return {edge(index), edge(index + 1)};
  }
};

template <typename T>
struct Plane {
  using Value = std::remove_const_t<T>;
  using Byte = std::conditional_t<std::is_const_v<T>, const u8, u8>;

  Byte* bytes;
  std::ptrdiff_t stride;
  int width;
  int height;

  template <typename Void>
  explicit Plane(const BasicImageView<Void>& view)
      : bytes(view.template row<u8>(0)),
        stride(view.strides.row),
        width(view.shape.width),
        height(view.shape.height) {}

  [[nodiscard]] T* row(int y) const { return reinterpret_cast<T*>(bytes + y * stride); }
};

}  // namespace keenpoint::cpu
