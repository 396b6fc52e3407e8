// Lanes are neighbouring cells. Their logits are gathered by channel, whatever their layout, and
// their scores scattered to pixels.

#include "cpu/superpoint/decode.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/superpoint/scores.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

constexpr int kRun = kVectorBytes / sizeof(float);
using Run = float[kLogits][kRun];

template <typename T>
void gather(const u8* first, Strides strides, int count, Run& run) {
  for (int channel = 0; channel < kLogits; ++channel) {
    const u8* const values = first + channel * strides.channel;
    if (strides.pixel == sizeof(T) && count == kRun) {
      for (int i = 0; i < kRun; ++i) run[channel][i] = rules::read_as<T>(values + i * sizeof(T));
    } else {
      for (int i = 0; i < count; ++i)
        run[channel][i] = rules::read_as<T>(values + i * strides.pixel);
    }
  }
}

void softmax(Run& run) {
  const Tag<float> d;
  for (int i = 0; i < kRun; i += lanes_of(d)) {
    const auto value = [&](int channel) KP_LAMBDA { return hn::Load(d, run[channel] + i); };
    auto greatest = value(0);
    for (int channel = 1; channel < kLogits; ++channel)
      greatest = hn::Max(greatest, value(channel));
    for (int channel = 0; channel < kLogits; ++channel) {
      hn::Store(lane_rules::exp_of_negative(hn::Sub(value(channel), greatest)), d,
                run[channel] + i);
    }
    const auto pixels = lane_rules::sum_of_eight([&](int y) KP_LAMBDA {
      return lane_rules::sum_of_eight([&](int x) KP_LAMBDA { return value(y * kCellSide + x); });
    });
    const auto share = hn::Div(hn::Set(d, 1), hn::Add(pixels, value(kLogits - 1)));
    const auto nan = hn::Set(d, bits_as<float>(rules::kNaN));
    for (int channel = 0; channel < kLogits - 1; ++channel) {
      hn::Store(hn::IfThenElse(hn::IsNaN(share), nan, hn::Mul(value(channel), share)), d,
                run[channel] + i);
    }
  }
}

void score_rows(Range rows, const ImageView& logits, const MutableImageView& scores) {
  const auto gather_run = logits.type == PixelType::f32
                              ? gather<float>
                              : (logits.type == PixelType::f16 ? gather<Half> : gather<BFloat16>);
  HWY_ALIGN_MAX Run run = {};
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < logits.shape.width; x += kRun) {
      const int count = std::min(kRun, logits.shape.width - x);
      gather_run(logits.row<u8>(y) + x * logits.strides.pixel, logits.strides, count, run);
      softmax(run);
      for (int row = 0; row < kCellSide; ++row) {
        float* const to = scores.row<float>(y * kCellSide + row) + x * kCellSide;
        for (int cell = 0; cell < count; ++cell) {
          for (int i = 0; i < kCellSide; ++i)
            to[cell * kCellSide + i] = run[row * kCellSide + i][cell];
        }
      }
    }
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(score_rows);

void score_cells(const Team& team, const ImageView& logits, const MutableImageView& scores) {
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(score_rows)(
        Range{0, logits.shape.height}.part(band.index, team.band_count()), logits, scores);
  });
}

}  // namespace keenpoint::cpu
#endif
