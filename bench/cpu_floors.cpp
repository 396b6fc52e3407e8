#include "cpu_floors.h"

#include <hwy/cache_control.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <stdexcept>

#include "keenpoint/array.h"
#include "timing.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu_floors.cpp"
#include <hwy/foreach_target.h>

// After foreach_target.h, which it depends on.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace keenpoint::bench::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::uint8_t;

constexpr std::size_t kLine = 64;
constexpr std::size_t kBytesAhead = 2048;
const hn::CappedTag<uint8_t, kLine> kBytes;

// Reads and writes in step, as an operation does.
void move_bytes(const uint8_t* from, uint8_t* to, std::size_t pixels, Work work, bool streams) {
  constexpr std::size_t kPixelsAStep = 4 * kLine;
  auto seen = hn::Zero(kBytes);
  for (std::size_t pixel = 0; pixel + kPixelsAStep <= pixels; pixel += kPixelsAStep) {
    for (const uint8_t* end = from + kPixelsAStep * work.bytes_read; from < end; from += kLine) {
      hwy::Prefetch(from + kBytesAhead);
      seen = hn::Or(seen, hn::Load(kBytes, from));
    }
    for (const uint8_t* end = to + kPixelsAStep * work.bytes_written; to < end; to += kLine) {
      if (!streams) hwy::Prefetch(to + kBytesAhead);
      for (std::size_t i = 0; i < kLine; i += hn::Lanes(kBytes)) {
        streams ? hn::Stream(seen, kBytes, to + i) : hn::Store(seen, kBytes, to + i);
      }
    }
  }
  hn::Store(seen, kBytes, to);
  hwy::FlushStream();
}

// Sums in enough chains to fill every pipe, and returns how many bytes of lanes that was.
std::size_t add_lanes(uint8_t* line) {
  constexpr std::size_t kRounds = 100'000;
  const auto load = [&](int i) HWY_ATTR { return hn::LoadU(kBytes, line + i); };
  auto a = load(0), b = load(1), c = load(2), d = load(3), e = load(4), f = load(5);
  auto g = load(6), h = load(7), i = load(8), j = load(9), k = load(10), l = load(11);
  const auto step = [](auto& first, auto& second) HWY_ATTR {
    first = hn::Add(first, second);
    second = hn::Add(second, first);
  };
  for (std::size_t round = 0; round < kRounds; ++round) {
    step(a, b), step(c, d), step(e, f), step(g, h), step(i, j), step(k, l);
  }
  hn::StoreU(hn::Or(hn::Or3(b, d, f), hn::Or3(h, j, l)), kBytes, line);
  return kRounds * 12 * hn::Lanes(kBytes);
}

}  // namespace
}  // namespace keenpoint::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::bench {
namespace {

HWY_EXPORT(move_bytes);
HWY_EXPORT(add_lanes);

double least_time(const std::function<void()>& run) {
  // Caches take many passes to settle.
  constexpr int kLeastRuns = 5;
  constexpr double kLeastMicroseconds = 30e3;
  double least = HUGE_VAL;
  double total = 0;
  for (int runs = 0; runs < kLeastRuns || total < kLeastMicroseconds; ++runs) {
    const double time = wall_clock({run, {}}).at("");
    least = std::min(least, time);
    total += time;
  }
  return least;
}

// With or without the cache, or by memcpy, whichever is quickest.
double time_to_move(const Work& work, std::size_t pixels) {
  static std::map<std::array<std::size_t, 3>, double> known;
  const std::size_t read = pixels * work.bytes_read;
  const std::size_t written = pixels * work.bytes_written;
  double& time = known[{pixels, read, written}];
  if (time > 0) return time;

  constexpr std::size_t kSpare = 4096;
  const Buffer buffer(read + written + 2 * kSpare, Device::cpu());
  auto* const from = buffer.address().as<std::uint8_t>();
  std::memset(from, 1, buffer.size());
  const auto pass = [&](bool streams) {
    return least_time([&] {
      HWY_DYNAMIC_DISPATCH(move_bytes)(from, from + (read / kSpare + 1) * kSpare, pixels, work,
                                       streams);
    });
  };
  time = std::min(pass(false), pass(true));
  if (read == written)
    time = std::min(time, least_time([&] { std::memcpy(from + read + kSpare, from, read); }));
  return time;
}

double time_a_lane_byte() {
  std::array<std::uint8_t, 128> line{};
  std::size_t count = 0;
  const double time = least_time([&] { count = HWY_DYNAMIC_DISPATCH(add_lanes)(line.data()); });
  return time / static_cast<double>(count);
}

// Of bins in L1, none of which waits for another.
double time_an_increment() {
  constexpr int kRounds = 200;
  static std::array<std::uint8_t, 4096> pixels;
  static std::array<std::uint32_t, 256> bins;
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<std::uint8_t>(i * 37);
  const double time = least_time([] {
    for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 8
      for (const std::uint8_t pixel : pixels) ++bins[pixel];
    }
  });
  return bins[0] > 0 ? time / (kRounds * pixels.size()) : 0;
}

}  // namespace

Floor floor_of(const Work& work, std::size_t pixels) {
  static const double lane_byte = time_a_lane_byte();
  static const double increment = time_an_increment();
  const auto count = static_cast<double>(pixels);
  return std::ranges::max({Floor{time_to_move(work, pixels), "memory"},
                           Floor{count * work.lane_bytes * lane_byte, "arithmetic"},
                           Floor{count * work.increments * increment, "increments"}},
                          {}, &Floor::microseconds);
}

void use_instruction_set(const std::string& name) {
  std::string allowed;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (name == hwy::TargetName(target)) {
      // Better targets have lower bits.
      hwy::DisableTargets(target - 1);
      return;
    }
    allowed += std::string(" ") + hwy::TargetName(target);
  }
  throw std::invalid_argument("no instruction set is named " + name + "; this CPU has" + allowed);
}

}  // namespace keenpoint::bench
#endif
