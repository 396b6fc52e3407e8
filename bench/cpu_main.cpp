// The CPU beside its peers. A measurement is named cpu/OPERATION/one|all/INPUT/ours|peer|ipp. A
// ratio is the faster peer's time over ours, and the gain is our time on one thread over that on
// all.
//
// KEENPOINT_BENCH_TARGET=AVX2 limits Keenpoint to that instruction set. OPENCV_CPU_DISABLE and
// OPENCV_IPP do the same for OpenCV.

#include <malloc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <opencv2/core/utility.hpp>
#include <stdexcept>
#include <utility>

#include "cpu_contests.h"
#include "cpu_ipp.h"
#include "timing.h"

namespace keenpoint::bench {
namespace {

constexpr std::array kSizes{std::pair(640, 480), std::pair(1920, 1080), std::pair(3840, 2160)};

using Row = std::vector<std::string>;

const std::vector<Operation>& cpu_operations() {
  static const std::vector<Operation> all = [] {
    std::vector<Operation> rows;
    for (const auto list :
         {corner_operations, slam_operations, edge_operations, peak_operations, pixel_operations}) {
      std::ranges::copy(list(), std::back_inserter(rows));
    }
    return rows;
  }();
  return all;
}

std::string prefix_of(const Operation& operation, int threads) {
  return "cpu/" + operation.name + (threads == 1 ? "/one/" : "/all/");
}

struct Stage {
  std::string name;
  Grey image;
  Context context;
  Contest contest;
};

// The sides of a contest come one after another, and share it.
Stage& stage_for(const Operation& operation, int threads, const Input& input) {
  static std::optional<Stage> stage;
  const std::string name = prefix_of(operation, threads) + input.name;
  if (stage && stage->name == name) return *stage;
  stage.reset();
  cv::setNumThreads(threads == 0 ? cv::getNumberOfCPUs() : threads);
  stage.emplace(Stage{name, input.make(), Context({.threads = threads}), {}});
  stage->contest = operation.prepare(stage->image);
  return *stage;
}

Job job_of(const std::string& side, Stage& stage) {
  const Contest& contest = stage.contest;
  const auto ours = [&stage] { stage.contest.ours(stage.context); };
  if (side == "/peer") return {contest.peer, {}};
  if (side == "/ipp") {
    ours();
    return contest.ipp;
  }
  // The peer goes first, so that its threads have gone to sleep when ours are timed.
  // IPP changes a few pixels of some results, so it does not judge.
  const bool uses_ipp = cv::ipp::useIPP();
  cv::ipp::setUseIPP(false);
  if (contest.peer) contest.peer();
  cv::ipp::setUseIPP(uses_ipp);
  return {ours, contest.agree};
}

// To keep the run short, only the rows that have a target meet every input, and only on one thread.

std::vector<Input> few_photos() {
  std::vector<Input> inputs;
  for (const test::Photo* photo : chosen_photos()) inputs.push_back(tiled(*photo, 1920, 1080));
  return inputs.empty() ? tiled_photos(1920, 1080) : inputs;
}

std::vector<Input> photos_for(const Operation& operation, int threads) {
  if (!operation.target || threads != 1) return few_photos();
  std::vector<Input> inputs;
  for (const auto& [width, height] : kSizes) {
    std::ranges::copy(tiled_photos(width, height), std::back_inserter(inputs));
  }
  return inputs;
}

std::vector<Input> others_for(const Operation& operation, int threads) {
  std::vector<Input> inputs = unusual_inputs();
  std::erase_if(inputs, [&](const Input& input) {
    return threads == 1 ? !operation.target && input.name == "8K" : input.name != "64x64";
  });
  return inputs;
}

void add_contests(const Operation& operation, int threads) {
  // A small picture shows which peers there are.
  const Grey sample = test::noise(64, 64);
  const Contest contest = operation.prepare(sample);
  std::vector<std::string> sides{"/ours"};
  if (contest.peer) sides.emplace_back("/peer");
  if (contest.ipp.run && threads == 1) sides.emplace_back("/ipp");  // It has no threads.
  for (const auto& inputs : {photos_for(operation, threads), others_for(operation, threads)}) {
    for (const Input& input : inputs) {
      for (const std::string& side : sides) {
        add_measurement(prefix_of(operation, threads) + input.name + side, [=, &operation] {
          return job_of(side, stage_for(operation, threads, input));
        });
      }
    }
  }
}

// One operation's times on some inputs: geometric means over those that were measured.
class Times {
 public:
  Times(const Operation& operation, int threads, const std::vector<Input>& inputs) {
    const auto mean = [&](const char* side) -> std::optional<double> {
      const std::string prefix = prefix_of(operation, side == std::string("/ipp") ? 1 : threads);
      double sum = 0;
      int count = 0;
      for (const Input& input : inputs) {
        if (const auto time = microseconds(prefix + input.name + side)) {
          sum += std::log(*time);
          ++count;
        }
      }
      return count == 0 ? std::nullopt : std::optional(std::exp(sum / count));
    };
    ours = mean("/ours");
    peer = mean("/peer");
    if (peer) peer_name = operation.peer;
    if (const auto ipp = mean("/ipp"); ipp && (!peer || ipp < peer)) {
      slower_peer = std::exchange(peer, ipp);
      peer_name = "IPP";
    }
  }

  std::optional<double> ours;
  std::optional<double> peer;         // The faster one.
  std::optional<double> slower_peer;  // OpenCV, where IPP is faster.
  std::string peer_name;
};

using bench::ratio;
std::string ratio(const Times& times) { return ratio(times.peer, times.ours); }

std::string both_ratios(const Times& times) {
  const std::string slower = ratio(times.slower_peer, times.ours);
  return ratio(times) + (slower.empty() ? "" : " (OpenCV: " + slower + ")");
}

constexpr std::size_t kFullHd = std::size_t{1920} * 1080;

// The name, the peer, and the times at 1080p.
Row times_of(const Operation& operation, const Times& times) {
  if (!times.ours) return {operation.name, "", "", "", ""};
  const Floor floor = floor_of(operation.work, kFullHd);
  return {operation.name, times.peer_name, figure(times.ours, 0), figure(times.peer, 0),
          operation.work.bytes_read > 0 ? figure(floor.microseconds, 0) + " " + floor.bound : ""};
}

// All threads against all, and our gain from them.
void add_threads(const Operation& operation, Row& row) {
  const Times all(operation, 0, few_photos());
  row.push_back(ratio(all));
  row.push_back(ratio(Times(operation, 1, few_photos()).ours, all.ours));
}

void print_targets() {
  std::vector<Row> rows{{"operation", "peer", "ours, us", "peer, us", "floor, us", "640x480",
                         "1080p", "4K", "overall", "target", "all threads", "gain"}};
  for (const Operation& operation : cpu_operations()) {
    if (!operation.target) continue;
    Row& row = rows.emplace_back(times_of(operation, {operation, 1, tiled_photos(1920, 1080)}));
    for (const auto& [width, height] : kSizes)
      row.push_back(ratio({operation, 1, tiled_photos(width, height)}));
    row.push_back(both_ratios({operation, 1, photos_for(operation, 1)}));
    row.push_back(row.back().empty() ? "" : figure(operation.target, 1, "x"));
    add_threads(operation, row);
  }
  print_table("Operations with a target, on photos. Times and threads are at 1080p", rows);
}

void print_unusual() {
  std::vector<Row> rows{{"operation"}};
  for (const Input& input : unusual_inputs()) rows[0].push_back(input.name);
  rows[0].insert(rows[0].end(), {"a pixel, 8K over 1080p", "8K over floor", "noise over camera"});
  for (const Operation& operation : cpu_operations()) {
    if (!operation.target) continue;
    Row& row = rows.emplace_back(1, operation.name);
    for (const Input& input : unusual_inputs()) row.push_back(ratio(Times(operation, 1, {input})));
    const auto on = [&](const std::string& name) {
      return microseconds(prefix_of(operation, 1) + name + "/ours");
    };
    const auto large = on("8K");
    // The 8K picture is the first photo.
    row.push_back(large ? ratio(*large / 16, on(tiled_photos(1920, 1080).front().name)) : "");
    row.push_back(large ? ratio(large, floor_of(operation.work, 16 * kFullHd).microseconds) : "");
    row.push_back(ratio(on("noise"), on("camera_1920x1080")));
  }
  print_table("The same on other inputs, with one thread", rows);
}

// The lowest ratio on an input that is not a photo, and which that is.
std::string worst_of(const Operation& operation) {
  std::string worst;
  double lowest = HUGE_VAL;
  for (const int threads : {1, 0}) {
    for (const Input& input : others_for(operation, threads)) {
      const Times times(operation, threads, {input});
      if (!times.ours || !times.peer || *times.peer / *times.ours >= lowest) continue;
      lowest = *times.peer / *times.ours;
      worst = ratio(times) + " " + input.name;
    }
  }
  return worst;
}

void print_others() {
  std::vector<Row> rows{{"operation", "peer", "ours, us", "peer, us", "floor, us", "ratio",
                         "all threads", "gain", "worst other input"}};
  for (const Operation& operation : cpu_operations()) {
    if (operation.target) continue;
    const Times times(operation, 1, few_photos());
    Row& row = rows.emplace_back(times_of(operation, times));
    row.push_back(both_ratios(times));
    add_threads(operation, row);
    row.push_back(worst_of(operation));
  }
  print_table("Other operations, options and pixel types, on photos at 1080p", rows);
}

}  // namespace
}  // namespace keenpoint::bench

int main(int argc, char** argv) {
  using namespace keenpoint::bench;  // NOLINT
  // OpenCV allocates on every call. Keeping freed memory spares it the page faults.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);

  if (const char* name = std::getenv("KEENPOINT_BENCH_TARGET")) {
    try {
      use_instruction_set(name);
    } catch (const std::invalid_argument& error) {
      std::cerr << "KEENPOINT_BENCH_TARGET: " << error.what() << '\n';
      return 2;
    }
  }

  for (const Operation& operation : cpu_operations()) {
    for (const int threads : {1, 0}) add_contests(operation, threads);
  }
  const bool right = run_measurements(argc, argv);

  std::cout << "CPU: " << keenpoint::describe({}) << ". Peer: OpenCV " << cv::getVersionString()
            << (cv::ipp::useIPP() ? " with " + cv::ipp::getIppVersion()
                                  : " WITHOUT IPP, so these ratios flatter Keenpoint")
            << (ipp_version().empty() ? "" : ", and " + ipp_version())
            << ". Photos: " << keenpoint::test::photos().size() << ".\n";
  print_targets();
  print_unusual();
  print_others();
  return right ? 0 : 1;
}
