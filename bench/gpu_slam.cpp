// The SLAM front end on a CUDA GPU. The points stay on the device, and their counts come to the
// host.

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

constexpr int kPoints = 1000;

// The avoided points are the tracks of a frame before.
using Step = void (*)(Context&, const ImageView&, ArrayView<const Point> tracks, const PointsView&);

struct Row {
  const char* name;
  Step step;
};

constexpr std::array kRows{
    Row{"orb", [](Context& on, const ImageView& image, ArrayView<const Point>,
                  const PointsView& out) { orb(on, image, out); }},
    Row{"orb_spread",
        [](Context& on, const ImageView& image, ArrayView<const Point>, const PointsView& out) {
          orb(on, image, out, {.selection = {.cell = 32, .per_cell = 4, .fallback_threshold = 7}});
        }},
    Row{"fast_cells",
        [](Context& on, const ImageView& image, ArrayView<const Point>, const PointsView& out) {
          fast(on, image, out, {.selection = {.max_points = kPoints, .cell = 50, .per_cell = 1}});
        }},
    Row{"good_features",
        [](Context& on, const ImageView& image, ArrayView<const Point>, const PointsView& out) {
          shi_tomasi(on, image, out, {.selection = {.max_points = kPoints, .min_distance = 10}});
        }},
    Row{"top_up",
        [](Context& on, const ImageView& image, ArrayView<const Point> tracks,
           const PointsView& out) {
          shi_tomasi(on, image, out,
                     {.selection = {.max_points = 50, .min_distance = 30, .avoid = tracks}});
        }},
    Row{"top_up_refined", [](Context& on, const ImageView& image, ArrayView<const Point> tracks,
                             const PointsView& out) {
          shi_tomasi(on, image, out,
                     {.selection = {.max_points = kPoints, .min_distance = 10, .avoid = tracks}});
          refine(on, image, out.xy, out.xy);
          on.wait();
        }}};

// A step's arrays on one device.
struct Stage {
  Stage(const ImageView& frames, const std::vector<Point>& tracked, Device device)
      : context(device),
        image(copy_to(frames, device)),
        size(std::size_t{kPoints} * frames.shape.batch),
        tracks(tracked.size(), device),
        xy(size, device),
        score(size, device),
        angle(size, device),
        level(size, device),
        descriptors(size * kBinaryDescriptorSize, device),
        counts(frames.shape.batch) {
    copy(context, {tracked.data()}, tracks.view().data, tracked.size() * sizeof(Point));
    const std::vector<Point> nowhere(size, {NAN, NAN});
    copy(context, {nowhere.data()}, xy.view().data, size * sizeof(Point));
  }

  void run(Step step) {
    step(context, image, tracks, {xy, score, counts, {}, level, angle, descriptors});
  }

  std::vector<Point> first_list() {
    std::vector<Point> points(counts[0].size);
    copy(context, xy.view().data, {points.data()}, points.size() * sizeof(Point));
    return points;
  }

  Context context;
  Image image;
  std::size_t size;
  Array<Point> tracks;
  Array<Point> xy;
  Array<float> score;
  Array<float> angle;
  Array<std::int32_t> level;
  Array<std::uint8_t> descriptors;
  std::vector<PointCount> counts;
};

Job prepare(Step step, const Grey& stacked, int batch) {
  const ImageView frames(stacked.values.data(), {stacked.width, stacked.height / batch, 1, batch});
  const std::vector<Point> first =
      shi_tomasi(frames.image(0), {.selection = {.max_points = 100, .min_distance = 30}}).xy;
  std::vector<Point> tracked;
  for (int i = 0; i < batch; ++i) tracked.append_range(first);
  Stage on_cpu(frames.image(0), first, Device::cpu());
  on_cpu.run(step);
  const auto stage = std::make_shared<Stage>(frames, tracked, Device::cuda());
  return {[=] { stage->run(step); },
          [=, expected = on_cpu.first_list()] { return stage->first_list() == expected; }};
}

struct Column {
  std::string name;
  int batch;
  std::vector<Input> inputs;
};

std::vector<Column> columns() {
  std::vector<Column> all;
  for (const Shape shape : {Shape{752, 480}, {1920, 1080}, {3840, 2160}, {752, 480, 1, 32}}) {
    all.push_back(
        {concat(shape.batch > 1 ? "32 of " : "", shape.width, "x", shape.height), shape.batch, {}});
    for (const test::Photo* photo : chosen_photos())
      all.back().inputs.push_back(tiled(*photo, shape.width, shape.height * shape.batch));
  }
  for (const Input& input : unusual_inputs()) all.push_back({input.name, 1, {input}});
  return all;
}

}  // namespace
}  // namespace keenpoint::bench

int main(int argc, char** argv) {
  using namespace keenpoint;         // NOLINT
  using namespace keenpoint::bench;  // NOLINT
  if (lacks_gpu()) return 0;
  const auto name = [](const Row& row, const Input& input) {
    return concat("gpu/", row.name, "/", input.name);
  };
  for (const Row& row : kRows) {
    for (const Column& column : columns()) {
      for (const Input& input : column.inputs) {
        add_measurement(name(row, input),
                        [=] { return prepare(row.step, input.make(), column.batch); });
      }
    }
  }
  const bool right = run_measurements(argc, argv);

  std::vector<std::vector<std::string>> table{{"step"}};
  for (const Column& column : columns()) table[0].push_back(column.name);
  for (const Row& row : kRows) {
    table.push_back({row.name});
    for (const Column& column : columns()) {
      double sum = 0;
      for (const Input& input : column.inputs) sum += microseconds(name(row, input)).value_or(NAN);
      table.back().push_back(
          figure(sum / static_cast<double>(column.inputs.size() * column.batch), 1));
    }
  }
  print_table("SLAM steps on " + describe(Device::cuda()) + ", wall microseconds a frame", table);
  return right ? 0 : 1;
}
