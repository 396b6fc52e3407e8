// How the CPU's operations gain from all threads. It needs no peer. A measurement is named
// threads/OPERATION/FRAMES/one|all, or threads/OPERATION/apart/one|all.

#include <algorithm>
#include <array>
#include <iostream>
#include <memory>
#include <thread>

#include "inputs.h"
#include "keenpoint/keenpoint.h"
#include "timing.h"

namespace keenpoint::bench {
namespace {

// An operation fills some of these.
struct Results {
  Grey edges;
  Grid<float> responses;
  std::array<Grid<std::int16_t>, 2> gradients;
  std::vector<Keypoints> points;

  bool operator==(const Results&) const = default;
};

template <typename T>
MutableImageView room_in(Grid<T>& grid, Shape shape) {
  if (grid.values.empty()) grid = Grid<T>(shape.width, shape.height * shape.batch);
  return {grid.values.data(), shape};
}

using In = const ImageView&;

struct Operation {
  const char* name;
  void (*run)(Context&, In, Results&);
};

constexpr auto kOperations = std::to_array<Operation>({
    {"fast", [](Context& context, In in, Results& out) { fast(context, in, out.points); }},
    {"canny_3", [](Context& context, In in,
                   Results& out) { canny(context, in, room_in(out.edges, in.shape)); }},
    {"harris_response",
     [](Context& context, In in, Results& out) {
       corner_response(context, in, room_in(out.responses, in.shape));
     }},
    {"good_features",
     [](Context& context, In in, Results& out) {
       shi_tomasi(context, in, out.points, {.selection = {.max_points = 1000, .min_distance = 10}});
     }},
    {"orb", [](Context& context, In in, Results& out) { orb(context, in, out.points); }},
    {"sobel",
     [](Context& context, In in, Results& out) {
       sobel(context, in, room_in(out.gradients[0], in.shape), room_in(out.gradients[1], in.shape));
     }},
    {"threshold", [](Context& context, In in,
                     Results& out) { threshold(context, in, room_in(out.edges, in.shape), {}); }},
});

struct Frames {
  const char* name;
  Shape shape;
};

constexpr std::array kFrames{Frames{"640x480", {640, 480}}, Frames{"1080p", {1920, 1080}},
                             Frames{"4K", {3840, 2160}}, Frames{"64x1080p", {1920, 1080, 1, 64}}};

// The photos take turns, each frame below the last.
const Grey& pixels_of(Shape shape) {
  static Grey pixels;
  if (pixels.width == shape.width && pixels.height == shape.height * shape.batch) return pixels;
  pixels = Grey(shape.width, shape.height * shape.batch);
  const std::vector<Input> photos = tiled_photos(shape.width, shape.height);
  for (int i = 0; i < shape.batch; ++i) {
    const Grey frame = photos[i % photos.size()].make();
    std::ranges::copy(frame.values, pixels.values.begin() + i * std::ssize(frame.values));
  }
  return pixels;
}

// Its result is checked against that of the other number of threads.
Job job_of(Operation operation, Shape shape, int threads) {
  const ImageView in(pixels_of(shape).values.data(), shape);
  const auto context = std::make_shared<Context>(ContextOptions{.threads = threads});
  const auto out = std::make_shared<Results>();
  return {[=] { operation.run(*context, in, *out); },
          [=] {
            Context other({.threads = threads == 1 ? 0 : 1});
            Results expected;
            operation.run(other, in, expected);
            return *out == expected;
          }};
}

// The most that the machine's threads can gain: each works alone on a frame of its own, for long
// enough to hide its start. Threads that share a core gain less than their number.
constexpr Frames kApart{"apart", {1280, 720}};

int thread_count(int threads) {
  return threads > 0 ? threads : static_cast<int>(std::thread::hardware_concurrency());
}

Job job_apart(Operation operation, int threads) {
  static constexpr auto kPixelsEach = 50'000'000;
  std::vector<Job> jobs;
  std::generate_n(std::back_inserter(jobs), thread_count(threads),
                  [&] { return job_of(operation, kApart.shape, 1); });
  const auto repeat = [](const Job& job) {
    for (int i = 0; i < kPixelsEach / kApart.shape.width / kApart.shape.height; ++i) job.run();
  };
  return {[=] {
            std::vector<std::jthread> team;
            for (const Job& job : jobs) team.emplace_back(repeat, std::cref(job));
          },
          jobs.back().check};
}

std::string name_of(Operation operation, Frames frames, int threads) {
  return std::string("threads/") + operation.name + "/" + frames.name +
         (threads == 1 ? "/one" : "/all");
}

void print_gains() {
  std::vector<std::vector<std::string>> rows{{"operation"}};
  for (const Frames frames : kFrames)
    rows[0].insert(rows[0].end(), {frames.name + std::string(", us"), "gain"});
  rows[0].emplace_back("gain of threads that work apart");
  for (const Operation operation : kOperations) {
    auto& row = rows.emplace_back(1, operation.name);
    for (const Frames frames : kFrames) {
      const auto all = microseconds(name_of(operation, frames, 0));
      row.push_back(figure(all, 0));
      row.push_back(ratio(microseconds(name_of(operation, frames, 1)), all));
    }
    const auto apart = microseconds(name_of(operation, kApart, 0));
    row.push_back(ratio(microseconds(name_of(operation, kApart, 1)),
                        apart.transform([](double time) { return time / thread_count(0); })));
  }
  print_table("Times on all threads, and the gain over one", rows);
}

}  // namespace
}  // namespace keenpoint::bench

int main(int argc, char** argv) {
  using namespace keenpoint::bench;  // NOLINT
  for (const Frames frames : kFrames) {
    for (const Operation operation : kOperations) {
      for (const int threads : {1, 0}) {
        add_measurement(name_of(operation, frames, threads),
                        [=] { return job_of(operation, frames.shape, threads); });
      }
    }
  }
  for (const Operation operation : kOperations) {
    for (const int threads : {1, 0}) {
      add_measurement(name_of(operation, kApart, threads),
                      [=] { return job_apart(operation, threads); });
    }
  }
  const bool right = run_measurements(argc, argv);
  std::cout << "CPU: " << keenpoint::describe({}) << ".\n";
  print_gains();
  return right ? 0 : 1;
}
