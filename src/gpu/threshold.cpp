#include "gpu/kernels/threshold.h"

#include <array>
#include <utility>

#include "gpu/backend.h"
#include "gpu/kernels/level.h"

namespace keenpoint::gpu {

void GpuBackend::threshold(const ImageView& image, const MutableImageView& out,
                           const ThresholdPlan& plan) {
  constexpr std::array kKernels{"threshold_u8",  "threshold_u16", "threshold_s16",
                                "threshold_u32", "threshold_s32", "threshold_f32",
                                "threshold_f64", "threshold_f16", "threshold_bf16"};
  const auto argument = [&](const BatchValue& value) {
    return BatchValueArg{bits_as<u64>(value.all), value.each.size > 0
                                                      ? gpu_.array<const u64>(value.each.data, 1)
                                                      : ArrayArg<const u64>{}};
  };
  visit_type(image.type, [&]<typename T>(T) {
    if constexpr (!std::is_same_v<T, s64>) {
      gpu_.launch_on_rows(
          kKernels[std::to_underlying(image.type)], image, out,
          ThresholdArgs<T>{.image = gpu_.plane<const T>(image),
                           .out = gpu_.plane<T>(out),
                           .row_length = s64{image.shape.width} * image.shape.channels,
                           .mode = plan.mode,
                           .values = rules::threshold_values<T>(plan.level.all, plan.max_value.all),
                           .level = argument(plan.level),
                           .max_value = argument(plan.max_value)});
    }
  });
}

void GpuBackend::threshold_level(const ImageView& image, ArrayView<double> levels,
                                 LevelMethod method) {
  const int bins = 1 << (8 * size_of(image.type));
  const Grid tiles = tiles_of(image.shape);
  const ArrayArg<u32> histogram = gpu_.zeros(bins, image.shape.batch);
  gpu_.launch(image.type == PixelType::u8 ? "level_count_u8" : "level_count_u16", tiles,
              HistogramArgs{gpu_.plane<const u8>(image), histogram});
  LevelArgs args{histogram, gpu_.array<double>(levels.data, 1), {}, {}};
  const Grid one{1, 1, tiles.images};
  if (image.type == PixelType::u8) {
    gpu_.launch(method == LevelMethod::otsu ? "level_otsu" : "level_triangle", one, args);
    return;
  }
  const Grid segments{static_cast<u32>(bins / LevelArgs::kThreads), 1, tiles.images};
  args.masses = gpu_.scratch<rules::Mass>(segments.x, image.shape.batch);
  args.splits = gpu_.scratch<rules::Split<u64>>(segments.x, image.shape.batch);
  gpu_.launch("level_weigh", segments, args);
  gpu_.launch("level_otsu", segments, args);
  gpu_.launch("level_choose", one, args);
}

}  // namespace keenpoint::gpu
