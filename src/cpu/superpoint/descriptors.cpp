// The tapped cells' descriptors are first put in a table, in raster order: by the network's head,
// or from the caller's array. Each point then blends four of its rows.

#include <algorithm>
#include <array>

#include "core/layout.h"
#include "cpu/superpoint/decode.h"
#include "cpu/superpoint/network.h"
#include "superpoint/layers.h"

namespace keenpoint::cpu {
namespace {

using rules::Taps;

float sum_of_squares(const float* values) {
  std::array<float, rules::kNormParts> parts{};
  for (int first = 0; first < kDescriptorSize; first += rules::kNormParts) {
    for (int i = 0; i < rules::kNormParts; ++i) parts[i] += values[first + i] * values[first + i];
  }
  KP_UNROLL
  for (int distance = rules::kNormParts / 2; distance > 0; distance /= 2) {
    for (int i = 0; i < distance; ++i) parts[i] += parts[i + distance];
  }
  return parts[0];
}

// A few channels of all tapped cells at a time, so that channels which lie far apart are each read
// in order.
template <typename T>
void gather(const ImageView& cells, std::span<const std::ptrdiff_t> offsets, int first, int count,
            float* table) {
  const std::ptrdiff_t step = cells.strides.channel;
  for (const std::ptrdiff_t offset : offsets) {
    const u8* const values = cells.row<u8>(0) + offset + first * step;
    for (int i = 0; i < count; ++i) table[first + i] = rules::read_as<T>(values + i * step);
    table += kDescriptorSize;
  }
}

void gather_tapped(const Team& team, const ImageView& cells, const u32* slots, u32 tapped,
                   float* table) {
  auto* const offsets = team.lead().scratch.take<std::ptrdiff_t>(tapped);
  for (int y = 0; y < cells.shape.height; ++y) {
    for (int x = 0; x < cells.shape.width; ++x, ++slots) {
      if (*slots != kNoSlot) offsets[*slots] = y * cells.strides.row + x * cells.strides.pixel;
    }
  }
  const auto gather_channels =
      cells.type == PixelType::f32
          ? gather<float>
          : (cells.type == PixelType::f16 ? gather<Half> : gather<BFloat16>);
  const int count = cells.strides.channel == size_of(cells.type) ? 128 : 16;
  team.for_each_part(kDescriptorSize / count, [&](int part, Worker&) {
    gather_channels(cells, {offsets, tapped}, part * count, count, table);
  });
}

}  // namespace

void describe_points(const Team& team, const ImageView& cells, const Model* model,
                     const TapPlan& plan, std::span<const Point> points, float* out) {
  const Shape shape = cells.shape;
  const auto taps_of = [&](Point point) {
    return Taps(point.x, point.y, shape.width, shape.height, plan);
  };
  const std::span slots(team.lead().scratch.take<u32>(pixel_count(shape)), pixel_count(shape));
  const auto slot_of = [&](const Taps& taps, int tap) -> u32& {
    return slots[taps.y(tap) * shape.width + taps.x(tap)];
  };
  std::ranges::fill(slots, kNoSlot);
  for (const Point point : points) {
    const Taps taps = taps_of(point);
    for (int tap = 0; tap < Taps::kCount; ++tap) slot_of(taps, tap) = 0;
  }
  u32 tapped = 0;
  for (u32& slot : slots) {
    if (slot != kNoSlot) slot = tapped++;
  }

  // As much as any list this long can need, so that a later frame allocates nothing.
  const std::size_t room = std::min(points.size() * Taps::kCount, slots.size());
  auto* const table = team.lead().scratch.take<float>(room * kDescriptorSize);
  if (model != nullptr) {
    run_head(team, *model, kDescriptorHead, cells, slots.data(), table);
  } else {
    gather_tapped(team, cells, slots.data(), tapped, table);
  }

  team.for_each_share(points.size(), [&](std::size_t begin, std::size_t end, Worker& /*worker*/) {
    for (std::size_t i = begin; i < end; ++i) {
      const Taps taps = taps_of(points[i]);
      std::array<float, kDescriptorSize> blend{};
      for (int tap = 0; tap < Taps::kCount; ++tap) {
        const float* const cell = table + std::size_t{slot_of(taps, tap)} * kDescriptorSize;
        const float weight = rules::over_length(taps.weight(tap), sum_of_squares(cell));
        for (int j = 0; j < kDescriptorSize; ++j) blend[j] += weight * cell[j];
      }
      const float scale = rules::over_length(1, sum_of_squares(blend.data()));
      for (int j = 0; j < kDescriptorSize; ++j)
        out[i * kDescriptorSize + j] = rules::canonical(blend[j] * scale);
    }
  });
}

}  // namespace keenpoint::cpu
