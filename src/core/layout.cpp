#include "core/layout.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "rules/base.h"

namespace keenpoint {
namespace {

using Axis = Footprint::Axis;

std::array<Axis, 4> axes_of(const ImageView& view) {
  const auto axis = [](int count, s64 stride) { return Axis{count, count > 1 ? stride : 0}; };
  return {axis(view.shape.channels, view.strides.channel),
          axis(view.shape.width, view.strides.pixel), axis(view.shape.height, view.strides.row),
          axis(view.shape.batch, view.strides.image)};
}

bool has_pointers(Device device) { return device.kind != Device::Kind::opencl; }

s64 position_of(Address data) {
  return data.offset + (has_pointers(data.device) ? reinterpret_cast<std::intptr_t>(data.base) : 0);
}

bool share_a_space(Address a, Address b) {
  return a.device == b.device && (has_pointers(a.device) || a.base == b.base);
}

// Whether the first `count` axes step as they would without gaps.
bool is_packed(const ImageView& view, int count) {
  const auto axes = axes_of(view);
  s64 step = size_of(view.type);
  for (int i = 0; i < count; ++i) {
    if (axes[i].count > 1 && axes[i].stride != step) return false;
    step *= axes[i].count;
  }
  return true;
}

template <int ValueSize>
void copy_values(const ImageView& from, const MutableImageView& to, int image) {
  // Squares keep a transposed view's cache lines in use.
  constexpr int kSide = 64;
  const Shape shape = from.shape;
  const Strides in = from.strides;
  const Strides out = to.strides;
  for (int top = 0; top < shape.height; top += kSide) {
    for (int left = 0; left < shape.width; left += kSide) {
      const int right = std::min(left + kSide, shape.width);
      for (int y = top; y < std::min(top + kSide, shape.height); ++y) {
        for (int channel = 0; channel < shape.channels; ++channel) {
          const u8* source = from.row<u8>(y, image) + channel * in.channel;
          u8* target = to.row<u8>(y, image) + channel * out.channel;
          for (int x = left; x < right; ++x) {
            std::memcpy(target + x * out.pixel, source + x * in.pixel, ValueSize);
          }
        }
      }
    }
  }
}

}  // namespace

bool has_packed_rows(const ImageView& view) { return is_packed(view, 2); }
bool has_packed_images(const ImageView& view) { return is_packed(view, 3); }
bool is_dense(const ImageView& view) { return is_packed(view, 4); }

bool is_aligned(const ImageView& view) {
  s64 bits = position_of(view.data);
  for (const Axis& axis : axes_of(view)) bits |= axis.stride;
  return (bits & (size_of(view.type) - 1)) == 0;
}

bool is_same_view(const ImageView& a, const ImageView& b) {
  const auto same_step = [](Axis first, Axis second) { return first.stride == second.stride; };
  return position_of(a.data) == position_of(b.data) && share_a_space(a.data, b.data) &&
         a.type == b.type && a.shape == b.shape &&
         std::ranges::equal(axes_of(a), axes_of(b), same_step);
}

bool has_sane_strides(const ImageView& view) {
  // No count reaches 2^31, so the usual strides need no closer look.
  const Strides strides = view.strides;
  if ((strides.channel | strides.pixel | strides.row | strides.image) >> 25 == 0) return true;
  return std::ranges::all_of(axes_of(view), [](Axis axis) {
    return std::abs(static_cast<double>(axis.stride)) * static_cast<double>(axis.count) < 0x1p56;
  });
}

Footprint::Footprint(Address data, std::size_t bytes)
    : data_(data), first_(position_of(data)), run_(static_cast<s64>(bytes)) {}

Footprint::Footprint(const ImageView& view)
    : data_(view.data),
      first_(position_of(view.data)),
      run_(size_of(view.type)),
      axes_(axes_of(view)) {
  for (Axis& axis : axes_) {
    first_ += std::min<s64>(0, (axis.count - 1) * axis.stride);
    axis.stride = std::abs(axis.stride);
  }
}

s64 Footprint::span(s64 period) const {
  s64 bytes = run_;
  for (const Axis& axis : axes_) {
    if (period == 0 || axis.stride % period != 0) bytes += (axis.count - 1) * axis.stride;
  }
  return bytes;
}

bool Footprint::may_overlap(const Footprint& other) const {
  if (!share_a_space(data_, other.data_)) return false;
  if (end() <= other.begin() || other.end() <= begin()) return false;
  // Two crops of one image, or two of its channels, never meet within a period of some stride.
  const auto separates = [&](Axis axis) {
    const s64 period = axis.stride;
    if (period == 0) return false;
    const s64 other_begins = ((other.first_ - first_) % period + period) % period;
    return span(period) <= other_begins && other_begins + other.span(period) <= period;
  };
  return std::ranges::none_of(axes_, separates) && std::ranges::none_of(other.axes_, separates);
}

bool Footprint::may_overlap_itself() const {
  const auto nest = [&](const std::array<Axis, 4>& axes) {
    s64 bytes = run_;
    for (const Axis& axis : axes) {
      if (axis.count > 1 && axis.stride < bytes) return false;
      bytes += (axis.count - 1) * axis.stride;
    }
    return true;
  };
  if (nest(axes_)) return false;
  auto sorted = axes_;
  std::ranges::sort(sorted, {}, &Axis::stride);
  return !nest(sorted);
}

void copy_on_host(const ImageView& from, const MutableImageView& to) {
  const Shape shape = from.shape;
  const bool by_rows = has_packed_rows(from) && has_packed_rows(to);
  const std::size_t row_bytes = dense_bytes(from.type, {shape.width, 1, shape.channels});
  for (int image = 0; image < shape.batch; ++image) {
    if (by_rows) {
      for (int y = 0; y < shape.height; ++y) {
        std::memcpy(to.row<u8>(y, image), from.row<u8>(y, image), row_bytes);
      }
    } else {
      visit_type(from.type, [&](auto zero) { copy_values<sizeof zero>(from, to, image); });
    }
  }
}

}  // namespace keenpoint
