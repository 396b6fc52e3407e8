// Whole rows are summed down on vectors, which leaves far fewer values to sum across.

#include "rules/shrink.h"

#include "cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/shrink.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

template <typename T>
void add_values(const T* row, std::ptrdiff_t count, float weight, float* sums) {
  const Tag<float> d;
  for (std::ptrdiff_t i = 0; i < count; i += lanes_of(d)) {
    const auto values = load_up_to(d, row + i, count - i);
    hn::Store(hn::Add(hn::Load(d, sums + i), hn::Mul(values, hn::Set(d, weight))), d, sums + i);
  }
}

void add_row(const ImageView& image, int y, float weight, float* sums) {
  const std::ptrdiff_t count = std::ptrdiff_t{image.shape.width} * image.shape.channels;
  switch (image.type) {
    case PixelType::u8: return add_values(image.row<u8>(y), count, weight, sums);
    case PixelType::u16: return add_values(image.row<u16>(y), count, weight, sums);
    case PixelType::f32: return add_values(image.row<float>(y), count, weight, sums);
    default:
      for (std::ptrdiff_t i = 0; i < count; ++i) {
        sums[i] +=
            weight * rules::read_value(image.row<u8>(y) + i * size_of(image.type), image.type);
      }
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {
namespace {

HWY_EXPORT(add_row);

// The columns that each output column covers, with their weights one after another.
struct Columns {
  Columns(Workspace& scratch, int from, int to)
      : ranges(scratch.take<Range>(to)), weights(scratch.take<float>(from + to)) {
    float* weight = weights;
    for (int x = 0; x < to; ++x) {
      const rules::Cover cover(x, from, to);
      ranges[x] = {cover.first(), cover.last() + 1};
      for (int i = ranges[x].begin; i < ranges[x].end; ++i) *weight++ = cover.weight(i);
    }
  }

  Range* ranges;
  float* weights;
};

void sum_across(const float* sums, const Columns& columns, const MutableImageView& out, int y) {
  const int channels = out.shape.channels;
  const PixelType type = out.type;
  const int size = size_of(type);
  const float* weights = columns.weights;
  u8* place = out.row<u8>(y);
  for (const Range range : std::span(columns.ranges, out.shape.width)) {
    for (int channel = 0; channel < channels; ++channel, place += size) {
      float mean = 0;
      for (int i = 0; i < range.size(); ++i)
        mean += weights[i] * sums[(range.begin + i) * channels + channel];
      rules::write_mean(place, type, mean);
    }
    weights += range.size();
  }
}

void take_middles(const Team& team, Plane<const u8> image, Plane<u8> out) {
  const std::span columns(team.lead().scratch.take<int>(out.width), out.width);
  for (int x = 0; x < out.width; ++x) columns[x] = rules::Cover(x, image.width, out.width).middle();
  team.for_each_share(out.height, [&](std::size_t begin, std::size_t end, Worker& /*worker*/) {
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      const u8* const row = image.row(rules::Cover(y, image.height, out.height).middle());
      if (image.width == out.width) {
        std::copy_n(row, out.width, out.row(y));
      } else {
        std::ranges::transform(columns, out.row(y), [row](int x) { return row[x]; });
      }
    }
  });
}

}  // namespace

void shrink(const Team& team, const ImageView& image, const MutableImageView& out,
            ShrinkMode mode) {
  if (mode == ShrinkMode::middle) return take_middles(team, Plane<const u8>(image), Plane<u8>(out));
  const Columns columns(team.lead().scratch, image.shape.width, out.shape.width);
  const int count = round_up(image.shape.width * image.shape.channels, 16);
  team.for_each_band([&](const Band& band) {
    auto* const sums = band.worker.scratch.take<float>(count);
    const Range rows = Range{0, out.shape.height}.part(band.index, team.band_count());
    for (int y = rows.begin; y < rows.end; ++y) {
      const rules::Cover cover(y, image.shape.height, out.shape.height);
      std::fill_n(sums, count, 0);
      for (int i = cover.first(); i <= cover.last(); ++i)
        HWY_DYNAMIC_DISPATCH(add_row)(image, i, cover.weight(i), sums);
      sum_across(sums, columns, out, y);
    }
  });
}

}  // namespace keenpoint::cpu
#endif
