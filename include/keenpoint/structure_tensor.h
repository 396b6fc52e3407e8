// The stages of a corner response that follow `sobel`.
//
// Sums are over a block of 1 to 15 pixels a side, with the reflect101 border. Integers are summed
// exactly in s64, which the gradients from `sobel` never overflow; other sums wrap. The inputs of a
// call have one type and shape, and no output may overlap an input or another output.
#pragma once

#include <optional>

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/modes.h"

namespace keenpoint {

struct StructureTensor {
  Image xx;
  Image xy;
  Image yy;
};

constexpr PixelType tensor_type(PixelType gradients) {
  return gradients == PixelType::f32 ? PixelType::f32 : PixelType::s64;
}

/// Writes the sums of gx gx, gx gy and gy gy for s16, s32 or f32 gradients. A block of 1 gives the
/// bare products.
void structure_tensor(Context& context, const ImageView& gx, const ImageView& gy,
                      const MutableImageView& xx, const MutableImageView& xy,
                      const MutableImageView& yy, int block = 3);
StructureTensor structure_tensor(const ImageView& gx, const ImageView& gy, int block = 3);

struct TensorResponseOptions {
  CornerMethod method = CornerMethod::harris;
  /// The side of the summing window: by default 3 for gradients and 1 for a tensor.
  std::optional<int> block{};
  double k = 0.04;  ///< Harris's weight on the trace, 0 to 1.
  /// Multiplies the response. With s = 1 / (white block 2^(size - 1)), s^4 for Harris and s^2 for
  /// Shi-Tomasi give what `corner_response` gives. White is 255, 65535 or, for floats, 1.
  double scale = 1;
  /// Writes 0 where the response is not above this.
  std::optional<double> threshold{};
};

/// Writes the f32 response of an s64 or f32 tensor.
void response_from_tensor(Context& context, const ImageView& xx, const ImageView& xy,
                          const ImageView& yy, const MutableImageView& out,
                          const TensorResponseOptions& options = {});
Image response_from_tensor(const ImageView& xx, const ImageView& xy, const ImageView& yy,
                           const TensorResponseOptions& options = {});

/// `structure_tensor` and `response_from_tensor` in one pass.
void response_from_gradients(Context& context, const ImageView& gx, const ImageView& gy,
                             const MutableImageView& out,
                             const TensorResponseOptions& options = {});
Image response_from_gradients(const ImageView& gx, const ImageView& gy,
                              const TensorResponseOptions& options = {});

}  // namespace keenpoint
