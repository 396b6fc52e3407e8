// To describe a point, a block copies its patch and blurs it down the columns. Each thread then
// finishes the blur only at the two pixels of its bit.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/list.h"
#include "gpu/kernels/orb.h"
#include "gpu/kernels/pyramid.h"
#include "rules/border.h"
#include "rules/orb.h"
#include "rules/orb_pattern.h"

namespace keenpoint::gpu {

using rules::kOrbBlurReach, rules::kOrbDiscReach, rules::kOrbReach;

constexpr int kThreads = OrbArgs::kThreads;
constexpr int kReach = kOrbReach + kOrbBlurReach;
constexpr int kSide = 2 * kReach + 1;
constexpr int kRowsPerThread = 8;
constexpr int kBlurredRows = round_up(2 * kOrbReach + 1, kRowsPerThread);
static_assert(kThreads == rules::kOrbBits && kSide * kBlurredRows / kRowsPerThread <= kThreads);

struct OrbShared {
  u8 pixels[(kBlurredRows + 2 * kOrbBlurReach) * kSide];
  u16 columns[kBlurredRows * kSide];
  u32 moments[2];
  u8 bits[kThreads];  // Each in its place within a byte.
  int level;          // -1 for a point that has no patch.
  int x;
  int y;
  float given_angle;
};

KP_INLINE Plane<const u8> level_pixels(const Block& block, const PyramidArg& pyramid, int level) {
  if (level == 0) return open(block, pyramid.first);
  const LevelPlace& place = pyramid.levels[level];
  return {const_cast<u8*>(open(block, pyramid.others)) + u64{place.offset} * kLevelAlignment,
          level_pitch(place.width, 1), place.width, place.height};
}

// The response by which ORB ranks a pixel that is at least 12 pixels inside its level.
KP_INLINE s32 harris_order(const Plane<const u8>& pixels, int x, int y, const ResponsePlan& plan) {
  constexpr int kBlock = rules::kOrbBlock;
  s32 smoothed[kBlock + 2][kBlock];
  s32 derived[kBlock + 2][kBlock];
  s32 sums[3] = {};
  KP_UNROLL
  for (int row = 0; row < kBlock + 2; ++row) {
    // Two aligned words hold the row's nine pixels, and cost far less than nine scattered loads.
    const u8* const first = pixels.row(y - kBlock / 2 - 1 + row) + x - kBlock / 2 - 1;
    const auto skipped = static_cast<int>(reinterpret_cast<u64>(first) % 8);
    const u64* const words = reinterpret_cast<const u64*>(first - skipped);
    const u64 shifted[2] = {words[0] >> (8 * skipped) | words[1] << (63 - 8 * skipped) << 1,
                            words[1] >> (8 * skipped)};
    KP_UNROLL
    for (int column = 0; column < kBlock; ++column) {
      const auto pixel = [&](int dx) -> s32 {
        const int i = column + 1 + dx;
        return shifted[i / 8] >> (i % 8 * 8) & 0xFF;
      };
      smoothed[row][column] = rules::smooth<3>(pixel);
      derived[row][column] = rules::derive<3>(pixel);
      if (row < 2) continue;
      const s32 gx = rules::smooth<3>([&](int dy) -> s32 { return derived[row - 1 + dy][column]; });
      const s32 gy =
          rules::derive<3>([&](int dy) -> s32 { return smoothed[row - 1 + dy][column]; });
      sums[0] += gx * gx;
      sums[1] += gx * gy;
      sums[2] += gy * gy;
    }
  }
  return rules::order_of(rules::corner_response<CornerMethod::harris, float>(
      static_cast<float>(sums[0]), static_cast<float>(sums[1]), static_cast<float>(sums[2]), plan));
}

KP_INLINE void score_keys(const Block& block, const OrbScoreArgs& args, NoShared& /*shared*/) {
  constexpr u64 kKeys = OrbScoreArgs::kThreads;
  const ListState& state = *open(block, args.state);
  Key* const keys = open(block, args.keys);
  for (u64 i = kKeys * block.x + block.thread; i < state.found; i += kKeys * block.count_x) {
    const int level = rules::level_of(keys[i], state.levels, args.pyramid.count);
    const rules::Candidate point = rules::read_key(keys[i], state.levels[level]);
    keys[i] = rules::make_key(
        harris_order(level_pixels(block, args.pyramid, level), point.x, point.y, args.plan),
        static_cast<u32>(keys[i]));
  }
}

// One thread reads the point, which may be in host memory.
KP_INLINE void read_point(const Block& block, const OrbArgs& args, u64 point, OrbShared& shared) {
  const Plane<const u8> frame = open(block, args.pyramid.first);
  const float x = open(block, args.xy)[2 * point];
  const float y = open(block, args.xy)[2 * point + 1];
  const int level = args.level.address != 0 ? open(block, args.level)[point] : 0;
  shared.given_angle = args.given_angle.address != 0 ? open(block, args.given_angle)[point]
                                                     : bits_as<float, u32>(rules::kNaN);
  shared.moments[0] = shared.moments[1] = 0;
  shared.level = -1;
  if (level < 0 || level >= args.pyramid.count ||
      !rules::is_on_image(x, y, frame.width, frame.height))
    return;
  const auto pixel = [](float coordinate, int full, int size) {
    return rules::shrunk_pixel(
        coordinate, rules::Div(static_cast<float>(full), static_cast<float>(size)), size);
  };
  shared.level = level;
  shared.x = pixel(x, frame.width, args.pyramid.levels[level].width);
  shared.y = pixel(y, frame.height, args.pyramid.levels[level].height);
}

// Also sums the moments of its disc.
KP_INLINE void copy_patch(const Block& block, const PyramidArg& pyramid, OrbShared& shared) {
  const Plane<const u8> level = level_pixels(block, pyramid, shared.level);
  constexpr int kRowsPerStep = kThreads / kSide;
  constexpr int kSteps = divide_up(kSide, kRowsPerStep);
  if (block.thread >= kRowsPerStep * kSide) return;
  const int x =
      rules::fold(shared.x - kReach + block.thread % kSide, level.width, Border::reflect101);
  const int top = shared.y - kReach + block.thread / kSide;
  int ys[kSteps];
  KP_UNROLL
  for (int step = 0; step < kSteps; ++step) ys[step] = top + step * kRowsPerStep;
  if (top < 0 || ys[kSteps - 1] >= level.height) {
    KP_UNROLL
    for (int& y : ys) y = rules::fold(y, level.height, Border::reflect101);
  }
  u8 loaded[kSteps];
  KP_UNROLL
  for (int step = 0; step < kSteps; ++step) loaded[step] = level.row(ys[step])[x];
  const int u = block.thread % kSide - kReach;
  int sum = 0;
  int moment = 0;
  KP_UNROLL
  for (int step = 0; step < kSteps; ++step) {
    shared.pixels[step * kRowsPerStep * kSide + block.thread] = loaded[step];
    const int v = block.thread / kSide + step * kRowsPerStep - kReach;
    // The disc is the same with its axes swapped.
    const bool is_in_disc =
        rules::Abs<int>(u) <= kOrbDiscReach && rules::Abs<int>(v) <= rules::orb_half_width(u);
    sum += is_in_disc ? loaded[step] : 0;
    moment += is_in_disc ? v * loaded[step] : 0;
  }
  atomic_add(&shared.moments[0], u * sum);
  atomic_add(&shared.moments[1], moment);
}

KP_INLINE void blur_down(int thread, OrbShared& shared) {
  const int first = thread / kSide * kRowsPerThread * kSide + thread % kSide;
  s32 pixels[kRowsPerThread + 2 * kOrbBlurReach];
  KP_UNROLL
  for (int row = 0; row < kRowsPerThread + 2 * kOrbBlurReach; ++row)
    pixels[row] = shared.pixels[first + row * kSide];
  KP_UNROLL
  for (int row = 0; row < kRowsPerThread; ++row) {
    shared.columns[first + row * kSide] =
        rules::orb_blur_down([&](int dy) -> s32 { return pixels[row + kOrbBlurReach + dy]; });
  }
}

KP_INLINE float angle_of(const OrbShared& shared) {
  if (shared.level < 0) return bits_as<float, u32>(rules::kNaN);
  const auto moment = [&](int i) {
    return static_cast<float>(static_cast<s32>(shared.moments[i]));
  };
  return rules::is_angle(shared.given_angle) ? shared.given_angle
                                             : rules::angle_of(moment(0), moment(1));
}

KP_INLINE bool is_first_darker(int bit, float angle, const OrbShared& shared) {
  const rules::Turn turn = rules::turn_by(angle);
  const auto blurred = [&](float u, float v) -> s32 {
    const int centre =
        kOrbReach * kSide + kReach +
        static_cast<int>(rules::turned_offset<kSide, float>(u, v, turn.cosine, turn.sine));
    return rules::orb_blur_across([&](int dx) -> s32 { return shared.columns[centre + dx]; });
  };
  using rules::kOrbPattern;
  return blurred(kOrbPattern[bit].u1, kOrbPattern[bit].v1) <
         blurred(kOrbPattern[bit].u2, kOrbPattern[bit].v2);
}

KP_INLINE void describe_points(const Block& block, const OrbArgs& args, OrbShared& shared) {
  const u32 size = args.size.address != 0 ? *open(block, args.size) : args.most;
  const int thread = block.thread;
  for (u64 point = block.x; point < size; point += block.count_x) {
    if (thread == 0) read_point(block, args, point, shared);
    block.barrier();
    if (shared.level >= 0) copy_patch(block, args.pyramid, shared);
    block.barrier();
    if (thread < kSide * kBlurredRows / kRowsPerThread) blur_down(thread, shared);
    block.barrier();
    const float angle = angle_of(shared);
    shared.bits[thread] = (shared.level >= 0 && is_first_darker(thread, angle, shared) ? 1 : 0)
                          << (thread % 8);
    if (thread == 0 && args.angle.address != 0) open(block, args.angle)[point] = angle;
    block.barrier();
    if (thread < kBinaryDescriptorSize && args.descriptors.address != 0) {
      u8 byte = 0;
      KP_UNROLL
      for (int bit = 0; bit < 8; ++bit) byte |= shared.bits[8 * thread + bit];
      open(block, args.descriptors)[point * kBinaryDescriptorSize + thread] = byte;
    }
    block.rejoin();
  }
}

KP_KERNEL(orb_score, OrbScoreArgs, NoShared, score_keys)
KP_KERNEL(orb_describe, OrbArgs, OrbShared, describe_points)

}  // namespace keenpoint::gpu
