// Thresholds at a given level, or at one found from the histogram.
#pragma once

#include <optional>
#include <variant>

#include "keenpoint/array.h"
#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/modes.h"

namespace keenpoint {

/// One value for each image of a batch. Values on a GPU are not checked: there a NaN level matches
/// no comparison and a NaN maximum stores 0.
using PerImage = ArrayView<const double>;

struct ThresholdOptions {
  /// Integer pixels are compared with its floor, float pixels with it rounded to their type.
  std::variant<double, PerImage, LevelMethod> level = 127.0;
  /// Rounded and clamped to the pixel type. The default is the type's maximum, or 1 for floats.
  std::optional<std::variant<double, PerImage>> max_value{};
  ThresholdMode mode = ThresholdMode::binary;
};

/// Thresholds each value of an image of any type but s64 with 1 to 4 channels. A NaN pixel gives 0,
/// or itself under `trunc`. `out` has the image's type and shape, and may be the very same view.
void threshold(Context& context, const ImageView& image, const MutableImageView& out,
               const ThresholdOptions& options);
Image threshold(const ImageView& image, const ThresholdOptions& options);

/// Finds a level for each one-channel image: Otsu's for u8 and u16, where the lowest level wins a
/// tie and a flat image gives 0, or the triangle method's for u8, which ranges from -1 to 256.
void threshold_level(Context& context, const ImageView& image, ArrayView<double> levels,
                     LevelMethod method = LevelMethod::otsu);
double threshold_level(const ImageView& image, LevelMethod method = LevelMethod::otsu);

}  // namespace keenpoint
