// The CPU beside OpenCV. A measurement is named cpu/OPERATION/one|all/INPUT/ours|peer.

#include <malloc.h>

#include <cmath>
#include <iostream>
#include <memory>
#include <opencv2/core/utility.hpp>

#include "cpu_contests.h"
#include "timing.h"

namespace keenpoint::bench {
namespace {

constexpr std::array kSizes{std::pair(640, 480), std::pair(1920, 1080), std::pair(3840, 2160)};

void add_contest(const std::string& prefix, const Operation& operation, int threads,
                 const Input& input) {
  struct Stage {
    Grey image;
    Context context;
    Contest contest;
  };
  for (const bool is_ours : {true, false}) {
    add_measurement(prefix + input.name + (is_ours ? "/ours" : "/peer"), [=, &operation]() -> Job {
      cv::setNumThreads(threads == 0 ? cv::getNumberOfCPUs() : threads);
      const auto stage =
          std::make_shared<Stage>(Stage{input.make(), Context({.threads = threads}), {}});
      stage->contest = operation.prepare(stage->image);
      if (!is_ours) return {[stage] { stage->contest.peer(); }, {}};
      // The peer goes first, so that its threads have gone to sleep when ours are timed.
      // IPP changes a few pixels of some results, so it does not judge.
      const bool uses_ipp = cv::ipp::useIPP();
      cv::ipp::setUseIPP(false);
      stage->contest.peer();
      cv::ipp::setUseIPP(uses_ipp);
      return {[stage] { stage->contest.ours(stage->context); }, stage->contest.agree};
    });
  }
}

// Over the inputs that were measured.
std::optional<double> geometric_mean(const std::string& prefix, const std::vector<Input>& inputs,
                                     const char* side) {
  double sum = 0;
  int count = 0;
  for (const Input& input : inputs) {
    if (const auto time = microseconds(prefix + input.name + side)) {
      sum += std::log(*time);
      ++count;
    }
  }
  return count == 0 ? std::nullopt : std::optional(std::exp(sum / count));
}

std::string ratio(const std::string& prefix, const std::vector<Input>& inputs) {
  const auto ours = geometric_mean(prefix, inputs, "/ours");
  const auto peer = geometric_mean(prefix, inputs, "/peer");
  return ours && peer ? figure(*peer / *ours, *peer < 2 * *ours ? 2 : 1, "x") : "";
}

std::string prefix_of(const Operation& operation, int threads) {
  return "cpu/" + operation.name + (threads == 1 ? "/one/" : "/all/");
}

std::vector<Input> all_photos() {
  std::vector<Input> inputs;
  for (const auto& [width, height] : kSizes) {
    std::ranges::copy(tiled_photos(width, height), std::back_inserter(inputs));
  }
  return inputs;
}

void print_tables(int threads) {
  std::vector<std::vector<std::string>> photos{
      {"operation", "ours at 1080p, us", "peer at 1080p, us", "640x480", "1080p", "4K", "overall"}};
  std::vector<std::vector<std::string>> unusual{{"operation"}};
  for (const Input& input : unusual_inputs()) unusual[0].push_back(input.name);

  for (const Operation& operation : cpu_operations()) {
    const std::string prefix = prefix_of(operation, threads);
    auto& row = photos.emplace_back(1, operation.name);
    for (const char* side : {"/ours", "/peer"}) {
      row.push_back(figure(geometric_mean(prefix, tiled_photos(1920, 1080), side), 0));
    }
    for (const auto& [width, height] : kSizes)
      row.push_back(ratio(prefix, tiled_photos(width, height)));
    row.push_back(ratio(prefix, all_photos()));

    unusual.emplace_back(1, operation.name);
    for (const Input& input : unusual_inputs()) unusual.back().push_back(ratio(prefix, {input}));
  }
  const std::string title = threads == 1 ? "One thread against one" : "All threads against all";
  print_table(title + ", on photos", photos);
  print_table(title + ", on other inputs", unusual);
}

}  // namespace
}  // namespace keenpoint::bench

int main(int argc, char** argv) {
  using namespace keenpoint::bench;  // NOLINT
  // OpenCV allocates on every call. Keeping freed memory spares it the page faults.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);

  for (const int threads : {1, 0}) {
    for (const Operation& operation : cpu_operations()) {
      for (const auto& inputs : {all_photos(), unusual_inputs()}) {
        for (const Input& input : inputs)
          add_contest(prefix_of(operation, threads), operation, threads, input);
      }
    }
  }
  const bool right = run_measurements(argc, argv);

  std::cout << "CPU: " << keenpoint::describe({}) << ". Peer: OpenCV " << cv::getVersionString()
            << (cv::ipp::useIPP() ? " with " + cv::ipp::getIppVersion()
                                  : " WITHOUT IPP, so these ratios flatter Keenpoint")
            << ". Photos: " << keenpoint::test::photos().size() << ".\n";
  print_tables(1);
  print_tables(0);
  return right ? 0 : 1;
}
