// A real-time loop: one context and one set of buffers serve every frame. The argument names the
// device, such as cuda:0.

#include <keenpoint/keenpoint.h>
#include <algorithm>
#include <cstdint>
#include <print>
#include <vector>

namespace kp = keenpoint;

int main(int argc, char** argv) {
  constexpr int kMaxPoints = 500;
  constexpr kp::Shape kShape{.width = 640, .height = 480};
  const kp::Device device = kp::Device::parse(argc > 1 ? argv[1] : "cpu");
  kp::Context context(device);

  // The points stay on the device, for the next stage. Only their count comes to the host.
  const kp::Array<kp::Point> xy(kMaxPoints, device);
  const kp::Array<float> score(kMaxPoints, device);
  std::vector<kp::PointCount> counts(1);
  const kp::Image frame(kp::PixelType::u8, kShape);

  for (int index = 0; index < 3; ++index) {
    // Stands in for a camera: a square that moves to the right.
    for (int y = 0; y < kShape.height; ++y) {
      auto* row = frame.row<std::uint8_t>(y);
      std::fill_n(row, kShape.width, 0);
      if (y >= 100 && y < 140) std::fill_n(row + 100 + index, 40, 255);
    }

    kp::shi_tomasi(context, frame, kp::PointsView{xy, score, counts},
                   {.selection = {.max_points = kMaxPoints, .min_distance = 10}});

    kp::Point best{};
    if (counts[0].size > 0) kp::copy(context, xy.view().data, {&best}, sizeof best);
    std::println("frame {}: {} corners, the best at {} {}", index, counts[0].size, best.x, best.y);
  }
}
