// SuperPoint from C++ on a CUDA GPU, with each kind of kernel. superpoint_bench.py has the peers.

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/check.h"
#include "gpu.h"
#include "gpu/backend.h"
#include "inputs.h"
#include "keenpoint/keenpoint.h"
#include "support/weights.h"
#include "timing.h"

namespace keenpoint::bench {
namespace {

constexpr int kPoints = 1024;
const SuperPointOptions kOptions{.selection = {.max_points = kPoints}};

SuperPoint load_weights() {
  const auto data = test::data_folder();
  if (data) return SuperPoint(*data / "superpoint/superpoint_test_mit.safetensors");
  return SuperPoint::from_memory(
      test::safetensors_of(test::random_weights(test::Naming::magic_leap)));
}

// The points stay on the device, and their counts come to the host.
Job prepare(const SuperPoint& weights, const test::Photo& photo, Shape shape,
            gpu::Convolver convolver) {
  const Grey stacked = test::mirror_tiled(photo.grey, shape.width, shape.height * shape.batch);
  const Image image = copy_to(ImageView(stacked.values.data(), shape), Device::cuda());
  const auto context = std::make_shared<Context>(Device::cuda());
  dynamic_cast<gpu::GpuBackend&>(context->backend()).limit_convolver(convolver);
  const std::size_t total = std::size_t{kPoints} * shape.batch;
  const Array<Point> xy(total, Device::cuda());
  const Array<float> score(total, Device::cuda());
  const Array<float> descriptors(total * kDescriptorSize, Device::cuda());
  const auto counts = std::make_shared<std::vector<PointCount>>(shape.batch);
  return {
      [=] {
        superpoint(*context, weights, image, PointsView{xy, score, *counts, descriptors}, kOptions);
      },
      [=] {
        const Keypoints on_cpu =
            superpoint(weights, ImageView(stacked.values.data(), shape).image(0), kOptions);
        std::vector<Point> points(counts->front().size);
        copy(*context, xy.view().data, {points.data()}, points.size() * sizeof(Point));
        const auto is_shared = [&](Point point) { return std::ranges::contains(points, point); };
        return std::ranges::count_if(on_cpu.xy, is_shared) >=
               0.95 * static_cast<double>(on_cpu.size());
      }};
}

}  // namespace
}  // namespace keenpoint::bench

int main(int argc, char** argv) {
  using namespace keenpoint;         // NOLINT
  using namespace keenpoint::bench;  // NOLINT
  if (lacks_gpu()) return 0;
  const SuperPoint weights = load_weights();
  const std::vector<Shape> shapes{
      {640, 480}, {640, 480, 1, 16}, {1920, 1080}, {1241, 376}, {64, 64}};
  const std::vector<std::string> kernels{"portable", "tensor", "hopper"};
  const auto label = [](Shape shape) {
    return concat(shape.batch, "_of_", shape.width, "x", shape.height);
  };
  const auto name = [&](int kind, Shape shape, const test::Photo* photo) {
    return concat("gpu/superpoint/", kernels[kind], "/", label(shape), "/", photo->name);
  };
  for (int kind = 2; kind >= 0; --kind) {
    for (const Shape shape : shapes) {
      for (const test::Photo* photo : chosen_photos()) {
        add_measurement(
            name(kind, shape, photo),
            [=] { return prepare(weights, *photo, shape, static_cast<gpu::Convolver>(kind)); },
            wall_clock);
      }
    }
  }
  const bool right = run_measurements(argc, argv);

  std::vector<std::vector<std::string>> table{{"kernels"}};
  for (const Shape shape : shapes) table[0].push_back(label(shape));
  for (int kind = 2; kind >= 0; --kind) {
    table.push_back({kernels[kind]});
    for (const Shape shape : shapes) {
      double sum = 0;
      for (const test::Photo* photo : chosen_photos())
        sum += microseconds(name(kind, shape, photo)).value_or(NAN);
      table.back().push_back(
          figure(sum / static_cast<double>(chosen_photos().size() * shape.batch), 0));
    }
  }
  print_table("SuperPoint on " + describe(Device::cuda()) + ", wall microseconds a frame", table);
  return right ? 0 : 1;
}
