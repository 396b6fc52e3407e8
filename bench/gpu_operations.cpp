#include "gpu_operations.h"

#include <cstdint>
#include <memory>

namespace keenpoint::bench {
namespace {

void append(Context& context, Address from, std::size_t size, std::vector<std::byte>& bytes) {
  bytes.resize(bytes.size() + size);
  copy(context, from, {bytes.data() + bytes.size() - size}, size);
}

Shape grey_shape_of(const ImageView& image) {
  return {image.shape.width, image.shape.height, 1, image.shape.batch};
}

// `call(context, image, outs)` fills `count` maps.
template <typename Call>
auto maps(PixelType type, int count, const Call& call) {
  return [=](Context& context, const ImageView& image) -> Prepared {
    std::vector<Image> outs(count);
    for (Image& out : outs) out = Image(type, grey_shape_of(image), context.device());
    return {[=, &context] { call(context, image, outs); },
            [=, &context] {
              std::vector<std::byte> bytes;
              for (const Image& out : outs)
                append(context, out.data, out.strides.image * out.shape.batch, bytes);
              return bytes;
            }};
  };
}

// The points stay on the device, and their counts come to the host.
template <typename Options>
auto list(void (*detect)(Context&, const ImageView&, const PointsOutput&, const Options&),
          Options options) {
  return [=](Context& context, const ImageView& image) -> Prepared {
    const std::ptrdiff_t capacity = std::ptrdiff_t{image.shape.width} * image.shape.height / 4;
    const Array<Point> xy(capacity * image.shape.batch, context.device());
    const Array<float> score(capacity * image.shape.batch, context.device());
    const auto counts = std::make_shared<std::vector<PointCount>>(image.shape.batch);
    return {[=, &context] { detect(context, image, PointsView{xy, score, *counts}, options); },
            [=, &context] {
              std::vector<std::byte> bytes;
              for (int i = 0; i < image.shape.batch; ++i) {
                const std::size_t size = (*counts)[i].size;
                append(context, xy.view().data + i * capacity * 8, size * 8, bytes);
                append(context, score.view().data + i * capacity * 4, size * 4, bytes);
              }
              return bytes;
            }};
  };
}

// Gives an operation `make(image)` for its input.
template <typename Prepare>
auto on(Image (*make)(const ImageView&), Prepare prepare) {
  return [=](Context& context, const ImageView& image) {
    const Image input = make(image);
    Prepared prepared = prepare(context, input);
    prepared.result = [input, result = prepared.result] { return result(); };
    return prepared;
  };
}

Image responses(const ImageView& image) { return corner_response(image); }

// The same values in another type. Further channels are the negative and the half.
template <typename T, int Channels = 1>
Image as(const ImageView& image) {
  const Image grey = copy_to(image, Device::cpu());
  const Shape shape = image.shape;
  const Image wide(pixel_type_of<T>(), {shape.width, shape.height, Channels, shape.batch});
  const std::uint8_t* const from = grey.row<std::uint8_t>(0);
  T* to = wide.row<T>(0);
  for (std::ptrdiff_t i = 0; i < grey.strides.image * shape.batch; ++i) {
    const int values[] = {from[i], 255 - from[i], from[i] / 2};
    for (int channel = 0; channel < Channels; ++channel) *to++ = static_cast<T>(values[channel]);
  }
  return copy_to(wide, image.device());
}

auto sobel_giving(PixelType type) {
  return maps(type, 2, [](Context& context, auto image, const auto& outs) {
    sobel(context, image, outs[0], outs[1]);
  });
}

Prepared canny_stages(Context& context, const ImageView& image) {
  const Image magnitude(PixelType::s32, image.shape, context.device());
  return maps(PixelType::u8, 3, [=](Context& own, auto in, const auto& outs) {
    gradient(own, in, magnitude, outs[0]);
    edge_classes(own, magnitude, outs[0], outs[1]);
    hysteresis(own, outs[1], outs[2]);
  })(context, image);
}

Prepared harris_stages(Context& context, const ImageView& image) {
  const Image gx(PixelType::s16, image.shape, context.device());
  const Image gy(PixelType::s16, image.shape, context.device());
  return maps(PixelType::f32, 1, [=](Context& own, auto in, const auto& outs) {
    sobel(own, in, gx, gy);
    response_from_gradients(own, gx, gy, outs[0]);
  })(context, image);
}

auto canny_of_size(int size) {
  return maps(PixelType::u8, 1, [=](Context& context, auto image, const auto& outs) {
    canny(context, image, outs[0], {.size = size});
  });
}

auto response_of(int block, int size) {
  return maps(PixelType::f32, 1, [=](Context& context, auto image, const auto& outs) {
    corner_response(context, image, outs[0], {.block = block, .size = size});
  });
}

}  // namespace

const std::vector<GpuOperation>& gpu_operations() {
  // On the photos this is about where a quality of 0.01 lies.
  constexpr double kHarrisThreshold = 1e-4;
  static const std::vector<GpuOperation> all{
      {"fast", list(fast, FastOptions{})},
      {"canny_3", canny_of_size(3)},
      {"canny_7", canny_of_size(7)},
      {"harris_response", response_of(3, 3)},
      {"harris_block_7", response_of(7, 3)},
      {"harris_list", list(harris, CornerOptions{.threshold = kHarrisThreshold})},
      {"good_features",
       list(shi_tomasi, CornerOptions{.selection = {.max_points = 1000, .min_distance = 10}})},
      {"nms_3x3_f32", on(responses, maps(PixelType::f32, 1,
                                         [](Context& context, auto scores, const auto& outs) {
                                           nms(context, scores, outs[0]);
                                         }))},
      {"nms_9x9_f32", on(responses, maps(PixelType::f32, 1,
                                         [](Context& context, auto scores, const auto& outs) {
                                           nms(context, scores, outs[0], {.radius = 4});
                                         }))},
      {"sobel", sobel_giving(PixelType::s16)},
      {"threshold", maps(PixelType::u8, 1,
                         [](Context& context, auto image, const auto& outs) {
                           threshold(context, image, outs[0], {});
                         })},
      {"otsu", maps(PixelType::u8, 1,
                    [](Context& context, auto image, const auto& outs) {
                      threshold(context, image, outs[0], {LevelMethod::otsu});
                    })},
      {"fast_u16", on(as<std::uint16_t>, list(fast, FastOptions{}))},
      {"canny_u16", on(as<std::uint16_t>, canny_of_size(3))},
      {"harris_u16", on(as<std::uint16_t>, response_of(3, 3))},
      {"sobel_u16", on(as<std::uint16_t>, sobel_giving(PixelType::s32))},
      {"fast_f32", on(as<float>, list(fast, FastOptions{}))},
      {"canny_f32", on(as<float>, canny_of_size(3))},
      {"harris_f32", on(as<float>, response_of(3, 3))},
      {"sobel_f32", on(as<float>, sobel_giving(PixelType::f32))},
      {"canny_colour", on(as<std::uint8_t, 3>, canny_of_size(3))},
      {"canny_colour_f32", on(as<float, 3>, canny_of_size(3))},
      {"canny_stages", canny_stages},
      {"harris_stages", harris_stages},
  };
  return all;
}

}  // namespace keenpoint::bench
