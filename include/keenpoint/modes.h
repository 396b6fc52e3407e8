// The enumerations of the interface. GPU kernels share this header, so it includes nothing.
#pragma once

namespace keenpoint {

enum class PixelType { u8, u16, s16, u32, s32, f32, f64, f16, bf16, s64 };
constexpr int kPixelTypeCount = 10;

/// The bits of an f16 and of a bf16 value.
struct Half {
  unsigned short bits;
};
struct BFloat16 {
  unsigned short bits;
};

/// What stands beyond the edge of a row `abc`.
enum class Border {
  reflect101,  ///< cb|abc
  reflect,     ///< ba|abc
  replicate,   ///< aa|abc
  zeros,       ///< 00|abc: the constant border
};

/// Which of several equal scores in a window survives suppression.
enum class Ties {
  last,    ///< The last in raster order.
  strict,  ///< None, as in OpenCV's FAST.
  all,     ///< Every one, as in OpenCV's goodFeaturesToTrack.
};

/// The result for a pixel v, a level t and a maximum m.
enum class ThresholdMode {
  binary,       ///< v > t ? m : 0
  binary_inv,   ///< v <= t ? m : 0
  trunc,        ///< v > t ? t : v
  to_zero,      ///< v > t ? v : 0
  to_zero_inv,  ///< v <= t ? v : 0
};

/// A way to find a threshold level from an image's histogram.
enum class LevelMethod { otsu, triangle };

/// The order of the first three channels of a colour image.
enum class ColorOrder { rgb, bgr };

/// The gradient's length: |gx| + |gy|, or the Euclidean one.
enum class Norm { l1, l2 };

enum class CornerMethod { harris, shi_tomasi };

/// The values in one of SuperPoint's descriptors.
constexpr int kDescriptorSize = 256;
/// The bytes in one of ORB's.
constexpr int kBinaryDescriptorSize = 32;

/// Where pixel v lies among the c descriptor cells of its axis.
enum class Sampling {
  legacy,   ///< (2v - 7)(c - 1) / (16c - 9), which matchers for Magic Leap's weights expect.
  centred,  ///< (2v - 7) / 16
};

}  // namespace keenpoint
