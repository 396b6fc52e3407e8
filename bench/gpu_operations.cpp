#include "gpu_operations.h"

#include <memory>

namespace keenpoint::bench {
namespace {

void append(Context& context, Address from, std::size_t size, std::vector<std::byte>& bytes) {
  bytes.resize(bytes.size() + size);
  copy(context, from, {bytes.data() + bytes.size() - size}, size);
}

// `call(context, image, outs)` fills `count` maps.
template <typename Call>
auto maps(PixelType type, int count, Call call) {
  return [=](Context& context, const ImageView& image) -> Prepared {
    std::vector<Image> outs(count);
    for (Image& out : outs) out = Image(type, image.shape, context.device());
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

// Gives an operation Harris responses for its input.
template <typename Prepare>
auto on_responses(Prepare prepare) {
  return [=](Context& context, const ImageView& image) {
    const Image responses = corner_response(image);
    Prepared prepared = prepare(context, responses);
    prepared.result = [responses, result = prepared.result] { return result(); };
    return prepared;
  };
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
      {"nms_3x3_f32", on_responses(maps(PixelType::f32, 1,
                                        [](Context& context, auto scores, const auto& outs) {
                                          nms(context, scores, outs[0]);
                                        }))},
      {"nms_9x9_f32", on_responses(maps(PixelType::f32, 1,
                                        [](Context& context, auto scores, const auto& outs) {
                                          nms(context, scores, outs[0], {.radius = 4});
                                        }))},
      {"sobel", maps(PixelType::s16, 2,
                     [](Context& context, auto image, const auto& outs) {
                       sobel(context, image, outs[0], outs[1]);
                     })},
      {"threshold", maps(PixelType::u8, 1,
                         [](Context& context, auto image, const auto& outs) {
                           threshold(context, image, outs[0], {});
                         })},
      {"otsu", maps(PixelType::u8, 1,
                    [](Context& context, auto image, const auto& outs) {
                      threshold(context, image, outs[0], {LevelMethod::otsu});
                    })},
  };
  return all;
}

}  // namespace keenpoint::bench
