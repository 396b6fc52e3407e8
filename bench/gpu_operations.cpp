#include "gpu_operations.h"

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

namespace keenpoint::bench {
namespace {

using enum PixelType;
using Images = std::vector<Image>;
using Views = std::vector<MutableImageView>;

void append(Context& context, Address from, std::size_t size, std::vector<std::byte>& bytes) {
  bytes.resize(bytes.size() + size);
  copy(context, from, {bytes.data() + bytes.size() - size}, size);
}

std::size_t bytes_of(const ImageView& image) { return image.strides.image * image.shape.batch; }

// Sources turn the grey u8 picture into an operation's inputs, on the same device.
using Source = Images (*)(const ImageView&);

Images grey(const ImageView& image) { return {copy_to(image, image.device())}; }

// The same values in another type. Further channels are the negative and the half.
template <typename T, int Channels = 1>
Images as(const ImageView& image) {
  const Image pixels = copy_to(image, Device::cpu());
  const Shape shape = image.shape;
  const Image wide(pixel_type_of<T>(), {shape.width, shape.height, Channels, shape.batch});
  T* to = wide.row<T>(0);
  for (const int value : std::span(pixels.row<std::uint8_t>(0), bytes_of(pixels))) {
    const int values[] = {value, 255 - value, value / 2, 255};
    for (int channel = 0; channel < Channels; ++channel) {
      if constexpr (std::is_same_v<T, BFloat16>) {
        *to++ = {static_cast<std::uint16_t>(
            std::bit_cast<std::uint32_t>(static_cast<float>(values[channel])) >> 16)};
      } else {
        *to++ = static_cast<T>(values[channel]);
      }
    }
  }
  return {copy_to(wide, image.device())};
}
constexpr Source kU16 = as<std::uint16_t>;
constexpr Source kF32 = as<float>;
constexpr Source kColour = as<std::uint8_t, 3>;

Images responses(const ImageView& image) { return {corner_response(image)}; }

Images gradients(const ImageView& image) {
  const Gradients both = sobel(image);
  return {both.gx, both.gy};
}

Images tensor(const ImageView& image) {
  const Gradients both = sobel(image);
  const StructureTensor sums = structure_tensor(both.gx, both.gy);
  return {sums.xx, sums.xy, sums.yy};
}

Images polar(const ImageView& image) {
  const PolarGradient both = gradient(image);
  return {both.magnitude, both.sector};
}

Images classes(const ImageView& image) {
  const PolarGradient both = gradient(image);
  return {edge_classes(both.magnitude, both.sector)};
}

// The picture, and a mask of its brighter parts.
Images masked(const ImageView& image) { return {grey(image)[0], threshold(image, {})}; }

using Prepare = decltype(GpuOperation::prepare);

// `call(context, views)` has the inputs and then a map of each type, whose sides are the picture's
// over `divisor`.
Prepare maps(Source source, const std::vector<PixelType>& types,
             const std::function<void(Context&, const Views&)>& call, int divisor = 1) {
  return [=](Context& context, const ImageView& image) -> Prepared {
    Images images = source(image);
    const Shape shape{image.shape.width / divisor, image.shape.height / divisor, 1,
                      image.shape.batch};
    for (const PixelType type : types) images.emplace_back(type, shape, context.device());
    std::size_t moved = 0;
    for (const Image& one : images) moved += bytes_of(one);
    return {[call, views = Views(images.begin(), images.end()), &context] { call(context, views); },
            [images, count = types.size(), &context] {
              std::vector<std::byte> bytes;
              for (const Image& out : std::span(images).last(count))
                append(context, out.data, bytes_of(out), bytes);
              return bytes;
            },
            moved, images[0]};
  };
}

// One input and one map.
template <typename Options>
Prepare map(Source source, PixelType type,
            void (*call)(Context&, const ImageView&, const MutableImageView&, const Options&),
            Options options = {}) {
  return maps(source, {type},
              [=](Context& context, const Views& v) { call(context, v[0], v[1], options); });
}

// The points stay on the device, and their counts come to the host. A second input is a mask.
template <typename Options>
Prepare list(Source source,
             void (*detect)(Context&, const ImageView&, const PointsOutput&, const Options&),
             Options options = {}) {
  return [=](Context& context, const ImageView& image) -> Prepared {
    const Images inputs = source(image);
    Options own = options;
    if (inputs.size() > 1) own.selection.mask = inputs[1];
    const std::ptrdiff_t capacity = std::ptrdiff_t{image.shape.width} * image.shape.height / 4;
    const Array<Point> xy(capacity * image.shape.batch, context.device());
    const Array<float> score(capacity * image.shape.batch, context.device());
    const auto counts = std::make_shared<std::vector<PointCount>>(image.shape.batch);
    return {[=, &context] { detect(context, inputs[0], PointsView{xy, score, *counts}, own); },
            [=, &context] {
              std::vector<std::byte> bytes;
              for (int i = 0; i < image.shape.batch; ++i) {
                const std::size_t size = (*counts)[i].size;
                append(context, xy.view().data + i * capacity * 8, size * 8, bytes);
                append(context, score.view().data + i * capacity * 4, size * 4, bytes);
              }
              return bytes;
            },
            bytes_of(inputs[0])};
  };
}

Prepare sobel_of(Source source, PixelType pixels, int size = 3) {
  const PixelType type = sobel_type(size, pixels);
  return maps(source, {type, type}, [=](Context& context, const Views& v) {
    sobel(context, v[0], v[1], v[2], {.size = size});
  });
}

Prepare grey_of(Source source, PixelType type) {
  return maps(source, {type},
              [](Context& context, const Views& v) { to_grey(context, v[0], v[1]); });
}

Prepare shrunk(Source source, PixelType type) {
  return maps(
      source, {type}, [](Context& context, const Views& v) { shrink(context, v[0], v[1]); }, 3);
}

Prepared levels(Context& context, const ImageView& image) {
  const Array<double> found(image.shape.batch, context.device());
  return {[=, &context] { threshold_level(context, image, found); },
          [=, &context] {
            std::vector<std::byte> bytes;
            append(context, found.view().data, image.shape.batch * sizeof(double), bytes);
            return bytes;
          },
          bytes_of(image)};
}

}  // namespace

const std::vector<GpuOperation>& gpu_operations() {
  constexpr bool kHeadline = true;
  // On the photos this is about where a quality of 0.01 lies.
  constexpr double kHarrisThreshold = 1e-4;
  static const CornerOptions good_features{.selection = {.max_points = 1000, .min_distance = 10}};
  static const std::vector<GpuOperation> all{
      {"fast", list(grey, fast), kHeadline},
      {"fast_no_nms", list(grey, fast, {.nms = false})},
      {"fast_best_1000", list(grey, fast, {.selection = {.max_points = 1000}})},
      {"fast_cells", list(grey, fast, {.selection = {.cell = 50, .per_cell = 1}})},
      {"fast_masked", list(masked, fast)},
      {"fast_u16", list(kU16, fast)},
      {"fast_f32", list(kF32, fast)},
      {"fast_colour", list(kColour, fast)},

      {"canny_3", map(grey, u8, canny), kHeadline},
      {"canny_3_l2", map(grey, u8, canny, {.norm = Norm::l2})},
      {"canny_5", map(grey, u8, canny, {.size = 5})},
      {"canny_7", map(grey, u8, canny, {.size = 7}), kHeadline},
      {"canny_u16", map(kU16, u8, canny)},
      {"canny_f32", map(kF32, u8, canny)},
      {"canny_colour", map(kColour, u8, canny)},
      {"canny_colour_f32", map(as<float, 3>, u8, canny)},
      {"gradient",
       maps(grey, {s32, u8},
            [](Context& context, const Views& v) { gradient(context, v[0], v[1], v[2]); })},
      {"edge_classes",
       maps(polar, {u8},
            [](Context& context, const Views& v) { edge_classes(context, v[0], v[1], v[2]); })},
      {"hysteresis",
       maps(classes, {u8},
            [](Context& context, const Views& v) { hysteresis(context, v[0], v[1]); })},

      {"harris_response", map(grey, f32, corner_response), kHeadline},
      {"shi_tomasi_response",
       map(grey, f32, corner_response, {.method = CornerMethod::shi_tomasi})},
      {"harris_block_7", map(grey, f32, corner_response, {.block = 7}), kHeadline},
      {"harris_size_5_block_5", map(grey, f32, corner_response, {.block = 5, .size = 5})},
      {"harris_u16", map(kU16, f32, corner_response)},
      {"harris_f32", map(kF32, f32, corner_response)},
      {"harris_block_7_u16", map(kU16, f32, corner_response, {.block = 7})},
      {"structure_tensor", maps(gradients, {s64, s64, s64},
                                [](Context& context, const Views& v) {
                                  structure_tensor(context, v[0], v[1], v[2], v[3], v[4]);
                                })},
      {"response_from_tensor", maps(tensor, {f32},
                                    [](Context& context, const Views& v) {
                                      response_from_tensor(context, v[0], v[1], v[2], v[3]);
                                    })},
      {"response_from_gradients", maps(gradients, {f32},
                                       [](Context& context, const Views& v) {
                                         response_from_gradients(context, v[0], v[1], v[2]);
                                       })},

      {"harris_list", list(grey, harris, {.threshold = kHarrisThreshold}), kHeadline},
      {"harris_quality", list(grey, harris)},
      {"good_features", list(grey, shi_tomasi, good_features), kHeadline},
      {"good_features_masked", list(masked, shi_tomasi, good_features)},
      {"good_features_u16", list(kU16, shi_tomasi, good_features)},
      {"good_features_f32", list(kF32, shi_tomasi, good_features)},

      {"orb_points", list(grey, orb)},

      {"peaks_3x3_f32", list(responses, peaks, {.threshold = kHarrisThreshold}), kHeadline},
      {"peaks_9x9_f32", list(responses, peaks, {.radius = 4})},
      {"nms_3x3_f32", map(responses, f32, nms), kHeadline},
      {"nms_9x9_f32", map(responses, f32, nms, {.radius = 4}), kHeadline},
      {"nms_9x9_3_rounds", map(responses, f32, nms, {.radius = 4, .rounds = 3})},
      {"nms_31x31_f32", map(responses, f32, nms, {.radius = 15})},
      {"nms_3x3_u8", map(grey, u8, nms)},
      {"nms_3x3_bf16", map(as<BFloat16>, bf16, nms)},

      {"sobel", sobel_of(grey, u8), kHeadline},
      {"sobel_5", sobel_of(grey, u8, 5)},
      {"sobel_7", sobel_of(grey, u8, 7)},
      {"sobel_u16", sobel_of(kU16, u16)},
      {"sobel_f32", sobel_of(kF32, f32)},
      {"sobel_5_u16", sobel_of(kU16, u16, 5)},
      {"sobel_5_f32", sobel_of(kF32, f32, 5)},

      {"threshold", map(grey, u8, threshold), kHeadline},
      {"threshold_trunc", map(grey, u8, threshold, {.mode = ThresholdMode::trunc})},
      {"threshold_u16", map(kU16, u16, threshold)},
      {"threshold_bf16", map(as<BFloat16>, bf16, threshold)},
      {"threshold_f32", map(kF32, f32, threshold)},
      {"threshold_f64", map(as<double>, f64, threshold)},
      {"otsu", map(grey, u8, threshold, {LevelMethod::otsu}), kHeadline},
      {"otsu_u16", map(kU16, u16, threshold, {LevelMethod::otsu})},
      {"triangle", map(grey, u8, threshold, {LevelMethod::triangle})},
      {"threshold_level", levels},

      {"to_grey", grey_of(kColour, u8)},
      {"to_grey_rgba", grey_of(as<std::uint8_t, 4>, u8)},
      {"to_grey_u16", grey_of(as<std::uint16_t, 3>, u16)},
      {"to_grey_f32", grey_of(as<float, 3>, f32)},
      {"to_f32_bf16", grey_of(as<BFloat16>, f32)},
      {"shrink_by_3", shrunk(grey, u8)},
      {"shrink_by_3_f32", shrunk(kF32, f32)},
  };
  return all;
}

}  // namespace keenpoint::bench
