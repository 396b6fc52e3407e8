// 64 images of mixed sizes on a CUDA GPU: through run_batch, in a plain loop, and beside a uniform
// batch of as many pixels.

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/check.h"
#include "gpu.h"
#include "inputs.h"
#include "keenpoint/keenpoint.h"
#include "timing.h"

namespace keenpoint::bench {
namespace {

constexpr int kImages = 64;

// A batch, with room for any operation's results.
struct Work {
  Work(Shape shape, std::size_t points, Device device)
      : image(PixelType::u8, shape, device),
        bytes(PixelType::u8, shape, device),
        floats(PixelType::f32, shape, device),
        xy(points * shape.batch, device),
        score(points * shape.batch, device),
        descriptors(points * shape.batch * kBinaryDescriptorSize, device),
        counts(shape.batch) {}

  PointsView points() {
    return {.xy = xy, .score = score, .counts = counts, .binary_descriptors = descriptors};
  }

  Image image;
  Image bytes;
  Image floats;
  Array<Point> xy;
  Array<float> score;
  Array<std::uint8_t> descriptors;
  std::vector<PointCount> counts;
};

enum class Result { bytes, floats, points };

struct Row {
  const char* name;
  Result result;
  void (*run)(Context&, Work&);
  std::size_t points = 1000;
};

constexpr std::array kRows{
    Row{"fast", Result::points,
        [](Context& on, Work& work) { fast(on, work.image, work.points()); }, 100'000},
    Row{"canny", Result::bytes, [](Context& on, Work& work) { canny(on, work.image, work.bytes); }},
    Row{"harris_response", Result::floats,
        [](Context& on, Work& work) { corner_response(on, work.image, work.floats); }},
    Row{"good_features", Result::points,
        [](Context& on, Work& work) {
          shi_tomasi(on, work.image, work.points(),
                     {.selection = {.max_points = 1000, .min_distance = 10}});
        }},
    Row{"orb", Result::points, [](Context& on, Work& work) { orb(on, work.image, work.points()); }},
    Row{"threshold", Result::bytes,
        [](Context& on, Work& work) { threshold(on, work.image, work.bytes, {.level = 127.0}); }}};

// Of the first image.
std::vector<char> result_of(Context& context, Work& work, Result result) {
  const Image& map = result == Result::bytes ? work.bytes : work.floats;
  const bool is_list = result == Result::points;
  std::vector<char> bytes(is_list ? work.counts[0].size * sizeof(Point) : map.strides.image);
  copy(context, is_list ? work.xy.view().data : map.data, {bytes.data()}, bytes.size());
  return bytes;
}

enum class Way { uniform, mixed, loop };
constexpr std::array kWays{"uniform", "mixed", "loop"};

// Sides from half to one and a half times those of `mean`. Widths are multiples of 16, as in the
// uniform batch, so that both have aligned rows.
std::vector<Shape> mixed_shapes(Shape mean) {
  test::Random random(1);
  std::vector<Shape> shapes;
  while (shapes.size() < kImages) {
    // Four at a time, whose pixels add up to those of four means.
    const int wider = 16 * random.between(0, mean.width / 32);
    const int taller = random.between(0, mean.height / 2);
    for (const int across : {wider, -wider}) {
      for (const int down : {taller, -taller})
        shapes.push_back({mean.width + across, mean.height + down});
    }
  }
  return shapes;
}

ImageView picture(std::size_t index, Shape shape) {
  static const std::vector<Grey> tiled = [] {
    std::vector<Grey> all;
    for (const test::Photo* photo : chosen_photos())
      all.push_back(test::mirror_tiled(photo->grey, 2880, 1620));
    return all;
  }();
  return tiled[index / 4 % tiled.size()].view().crop(0, 0, shape.width, shape.height);
}

Job prepare(const Row& row, Shape mean, Way way) {
  const std::vector<Shape> shapes =
      way == Way::uniform ? std::vector(kImages, mean) : mixed_shapes(mean);
  const auto works = std::make_shared<std::vector<Work>>();
  const auto context = std::make_shared<Context>(Device::cuda());
  if (way == Way::uniform)
    works->emplace_back(Shape{mean.width, mean.height, 1, kImages}, row.points, Device::cuda());
  for (int i = 0; i < kImages; ++i) {
    if (way != Way::uniform) works->emplace_back(shapes[i], row.points, Device::cuda());
    copy(*context, picture(i, shapes[i]), works->back().image.image(way == Way::uniform ? i : 0));
  }
  const BatchTask task = [=](Context& on, std::size_t i) { row.run(on, (*works)[i]); };
  return {[=] {
            if (way == Way::mixed) {
              run_batch(*context, works->size(), task);
            } else {
              for (std::size_t i = 0; i < works->size(); ++i) task(*context, i);
            }
            context->wait();
          },
          [=] {
            const std::size_t last = works->size() - 1;
            Work on_cpu(shapes[last], row.points, Device::cpu());
            copy(default_context(), picture(last, shapes[last]), on_cpu.image);
            row.run(default_context(), on_cpu);
            return result_of(*context, works->back(), row.result) ==
                   result_of(default_context(), on_cpu, row.result);
          }};
}

}  // namespace
}  // namespace keenpoint::bench

int main(int argc, char** argv) {
  using namespace keenpoint;         // NOLINT
  using namespace keenpoint::bench;  // NOLINT
  if (lacks_gpu()) return 0;
  const std::array means{Shape{1920, 1080}, Shape{640, 480}};
  const auto label = [](const Row& row, Shape mean) {
    return concat(row.name, "/", mean.width, "x", mean.height);
  };
  const auto name = [&](const Row& row, Shape mean, std::size_t way) {
    return concat("gpu/mixed_batch/", label(row, mean), "/", kWays[way]);
  };
  for (const Shape mean : means) {
    for (const Row& row : kRows) {
      for (std::size_t way = 0; way < kWays.size(); ++way) {
        add_measurement(name(row, mean, way),
                        [=] { return prepare(row, mean, static_cast<Way>(way)); });
      }
    }
  }
  const bool right = run_measurements(argc, argv);

  std::vector<std::vector<std::string>> table{
      {"operation/mean size", "uniform", "run_batch", "loop", "run_batch over uniform"}};
  for (const Shape mean : means) {
    for (const Row& row : kRows) {
      const auto time = [&](std::size_t way) {
        return microseconds(name(row, mean, way)).value_or(NAN);
      };
      table.push_back({label(row, mean), figure(time(0), 0), figure(time(1), 0), figure(time(2), 0),
                       figure(time(1) / time(0), 2)});
    }
  }
  print_table("64 images on " + describe(Device::cuda()) + ", wall microseconds", table);
  return right ? 0 : 1;
}
