// Keeps 150 tracks alive, as VINS-Fusion does: each frame gets new corners away from those that
// have survived. After the first frame nothing is allocated.

#include <keenpoint/keenpoint.h>
#include <cstdint>
#include <print>
#include <vector>

namespace kp = keenpoint;

constexpr int kTracks = 150;
constexpr int kPan = 25;  // Pixels a frame.

// Stands in for a camera that pans along a tiled wall.
void capture(const kp::Image& frame, int index) {
  for (int y = 0; y < frame.shape.height; ++y) {
    for (int x = 0; x < frame.shape.width; ++x) {
      const bool is_tile = (x + index * kPan) % 80 >= 40 && y % 80 >= 40;
      frame.row<std::uint8_t>(y)[x] = is_tile ? 200 : 50;
    }
  }
}

// Stands in for optical flow, which loses the tracks that leave the picture.
void follow(std::vector<kp::Point>& tracks) {
  for (kp::Point& track : tracks) track.x -= kPan;
  std::erase_if(tracks, [](kp::Point track) { return track.x < 0; });
}

int main() {
  // Further threads would each allocate their scratch memory when they first join in.
  kp::Context context({.threads = 1});
  const kp::Image frame(kp::PixelType::u8, {.width = 752, .height = 480});
  std::vector<kp::Point> tracks;
  tracks.reserve(kTracks);
  kp::Keypoints fresh;  // It keeps its capacity.

  for (int index = 0; index < 20; ++index) {
    capture(frame, index);
    follow(tracks);
    const std::int64_t wanted = kTracks - std::ssize(tracks);
    if (wanted == 0) continue;

    kp::shi_tomasi(context, frame, fresh,
                   {.selection = {.max_points = wanted, .min_distance = 30, .avoid = tracks}});
    kp::refine(context, frame, fresh.xy, fresh.xy);

    std::println("frame {}: {} kept, {} new", index, tracks.size(), fresh.size());
    tracks.append_range(fresh.xy);
  }
}
