// The CPU beside its peers. A measurement is named cpu/OPERATION/one|all/INPUT/ours|peer|ipp.
//
// KEENPOINT_BENCH_TARGET=AVX2 limits Keenpoint to that instruction set. OPENCV_CPU_DISABLE and
// OPENCV_IPP do the same for OpenCV.

#include <malloc.h>

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <opencv2/core/utility.hpp>
#include <stdexcept>

#include "cpu_contests.h"
#include "cpu_ipp.h"
#include "timing.h"

namespace keenpoint::bench {
namespace {

constexpr std::array kSizes{std::pair(640, 480), std::pair(1920, 1080), std::pair(3840, 2160)};

using Row = std::vector<std::string>;

Job job_of(const std::string& side, const Operation& operation, int threads, const Input& input) {
  struct Stage {
    Grey image;
    Context context;
    Contest contest;
  };
  cv::setNumThreads(threads == 0 ? cv::getNumberOfCPUs() : threads);
  const auto stage =
      std::make_shared<Stage>(Stage{input.make(), Context({.threads = threads}), {}});
  const Contest& contest = stage->contest = operation.prepare(stage->image);
  const auto ours = [stage] { stage->contest.ours(stage->context); };
  if (side == "/peer") return {[stage] { stage->contest.peer(); }, {}};
  if (side == "/ipp") {
    ours();
    return {[stage] { stage->contest.ipp.run(); }, contest.ipp.check};
  }
  // The peer goes first, so that its threads have gone to sleep when ours are timed.
  // IPP changes a few pixels of some results, so it does not judge.
  const bool uses_ipp = cv::ipp::useIPP();
  cv::ipp::setUseIPP(false);
  if (contest.peer) contest.peer();
  cv::ipp::setUseIPP(uses_ipp);
  return {ours, contest.agree};
}

std::string prefix_of(const Operation& operation, int threads) {
  return "cpu/" + operation.name + (threads == 1 ? "/one/" : "/all/");
}

std::vector<Input> photos_for(const Operation& operation) {
  if (!operation.at_every_size) return tiled_photos(1920, 1080);
  std::vector<Input> inputs;
  for (const auto& [width, height] : kSizes) {
    std::ranges::copy(tiled_photos(width, height), std::back_inserter(inputs));
  }
  return inputs;
}

void add_contests(const Operation& operation, int threads) {
  // A small picture shows which peers there are.
  const Grey sample = test::noise(64, 64);
  const Contest contest = operation.prepare(sample);
  std::vector<std::string> sides{"/ours"};
  if (contest.peer) sides.emplace_back("/peer");
  if (contest.ipp.run) sides.emplace_back("/ipp");
  for (const auto& inputs : {photos_for(operation), unusual_inputs()}) {
    for (const Input& input : inputs) {
      for (const std::string& side : sides) {
        add_measurement(prefix_of(operation, threads) + input.name + side,
                        [=, &operation] { return job_of(side, operation, threads, input); });
      }
    }
  }
}

// One operation's times on some inputs: geometric means over those that were measured.
class Times {
 public:
  Times(const Operation& operation, int threads, const std::vector<Input>& inputs) {
    const auto mean = [&](const char* side) -> std::optional<double> {
      double sum = 0;
      int count = 0;
      for (const Input& input : inputs) {
        if (const auto time = microseconds(prefix_of(operation, threads) + input.name + side)) {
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
      peer = ipp;
      peer_name = "IPP";
    }
  }

  std::optional<double> ours;
  std::optional<double> peer;  // The faster one.
  std::string peer_name;
};

std::string ratio(std::optional<double> a, std::optional<double> b) {
  return a && b ? figure(*a / *b, *a < 2 * *b ? 2 : 1, "x") : "";
}
std::string ratio(const Times& times) { return ratio(times.peer, times.ours); }

void print_ratios(int threads) {
  std::vector<Row> photos{{"operation", "peer", "ours at 1080p, us", "peer at 1080p, us", "640x480",
                           "1080p", "4K", "overall"}};
  std::vector<Row> unusual{{"operation"}};
  for (const Input& input : unusual_inputs()) unusual[0].push_back(input.name);

  for (const Operation& operation : cpu_operations()) {
    const Times full_hd(operation, threads, tiled_photos(1920, 1080));
    Row& row = photos.emplace_back(
        Row{operation.name, full_hd.peer_name, figure(full_hd.ours, 0), figure(full_hd.peer, 0)});
    for (const auto& [width, height] : kSizes)
      row.push_back(ratio({operation, threads, tiled_photos(width, height)}));
    row.push_back(ratio({operation, threads, photos_for(operation)}));

    unusual.emplace_back(1, operation.name);
    for (const Input& input : unusual_inputs())
      unusual.back().push_back(ratio(Times(operation, threads, {input})));
  }
  const std::string title = threads == 1 ? "One thread against one" : "All threads against all";
  print_table(title + ", on photos", photos);
  print_table(title + ", on other inputs", unusual);
}

void print_floors() {
  constexpr std::size_t kFullHd = std::size_t{1920} * 1080;
  constexpr std::size_t k8K = 16 * kFullHd;
  std::vector<Row> rows{{"operation", "floor at 1080p, us", "bound by", "ours over floor",
                         "ours over floor at 8K", "a pixel, 8K over 1080p", "noise over camera",
                         "one thread over all"}};
  for (const Operation& operation : cpu_operations()) {
    const auto on = [&](const std::string& name) {
      return microseconds(prefix_of(operation, 1) + name + "/ours");
    };
    const auto floor = [&](std::optional<double> time, std::size_t pixels) {
      const bool is_wanted = time && operation.work.bytes_read > 0;
      return is_wanted ? std::optional(floor_of(operation.work, pixels)) : std::nullopt;
    };
    const auto time_of = [](const std::optional<Floor>& known) {
      return known ? std::optional(known->microseconds) : std::nullopt;
    };
    const std::vector<Input> photos = tiled_photos(1920, 1080);
    const auto ours = Times(operation, 1, photos).ours;
    const auto least = floor(ours, kFullHd);
    // The 8K picture is the first photo.
    const auto sixteenth = on("8K") ? std::optional(*on("8K") / 16) : std::nullopt;
    rows.push_back({operation.name, figure(time_of(least), 0), least ? least->bound : "",
                    ratio(ours, time_of(least)), ratio(on("8K"), time_of(floor(on("8K"), k8K))),
                    ratio(sixteenth, on(photos.front().name)),
                    ratio(on("noise"), on("camera_1920x1080")),
                    ratio(ours, Times(operation, 0, photos).ours)});
  }
  print_table("Floors of one core, and how our time scales", rows);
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

  for (const int threads : {1, 0}) {
    for (const Operation& operation : cpu_operations()) add_contests(operation, threads);
  }
  const bool right = run_measurements(argc, argv);

  std::cout << "CPU: " << keenpoint::describe({}) << ". Peer: OpenCV " << cv::getVersionString()
            << (cv::ipp::useIPP() ? " with " + cv::ipp::getIppVersion()
                                  : " WITHOUT IPP, so these ratios flatter Keenpoint")
            << (ipp_version().empty() ? "" : ", and " + ipp_version())
            << ". Photos: " << keenpoint::test::photos().size() << ".\n";
  print_ratios(1);
  print_ratios(0);
  print_floors();
  return right ? 0 : 1;
}
