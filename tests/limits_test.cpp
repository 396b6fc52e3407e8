// Calls at and past the limits, in a process with little memory and processor time. The caps are
// far above what the calls need, and far below what a careless algorithm would.

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <fstream>

#include "harness/child.h"
#include "harness/refusal.h"
#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

void under_caps(const std::function<void()>& test) {
  constexpr rlim_t kMoreBytes = 256 << 20;
  constexpr rlimit kSeconds{5, 6};
  in_a_child([&] {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit bytes{pages * getpagesize() + kMoreBytes, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &bytes), 0);
    ASSERT_EQ(setrlimit(RLIMIT_CPU, &kSeconds), 0);
    test();
  });
}

// One pixel, repeated. A call that began to work on it would run out of memory.
ImageView repeated(Shape shape, PixelType type = PixelType::u8) {
  static const std::int64_t pixel = 0;
  return {{&pixel}, type, shape, {}};
}

TEST(Limits, RefuseAnImageInEveryOperation) {
  under_caps([] {
    for (const auto& refused : {std::pair(Shape{kMaxSide + 1, 4000}, "width is 1048577"),
                                {Shape{4000, kMaxSide + 1}, "height is 1048577"},
                                {Shape{65536, 65536}, "allowed: up to 4294967295 pixels"},
                                {Shape{INT32_MAX, INT32_MAX}, "width is 2147483647"},
                                {Shape{4000, 4000, kMaxChannels + 1}, "channels is 257"}}) {
      const ImageView in = repeated(refused.first);
      const ImageView map = repeated(refused.first, PixelType::f32);
      for (const auto& call : std::initializer_list<std::function<void()>>{
               [&] { Image(PixelType::u8, in.shape); },
               [&] { copy_to(in, Device::cpu()); },
               [&] { to_grey(in); },
               [&] { threshold(in, {}); },
               [&] { threshold_level(in); },
               [&] { sobel(in); },
               [&] { canny(in); },
               [&] { gradient(in); },
               [&] { edge_classes(map, in); },
               [&] { hysteresis(in); },
               [&] { corner_response(in); },
               [&] { structure_tensor(map, map); },
               [&] { response_from_tensor(map, map, map); },
               [&] { response_from_gradients(map, map); },
               [&] { nms(in); },
               [&] { peaks(in); },
               [&] { fast(in); },
               [&] { harris(in); },
               [&] { shi_tomasi(in); },
               [&] { orb(in); },
               [&] { describe_orb(in, {}); },
               [&] { refine(in, {}); },
               [&] { shrink(default_context(), in, Image(PixelType::f32, {1, 1})); },
               [&] { superpoint_decode({map, map}, Sampling::centred); }}) {
        expect_refusal(refused.second, call);
      }
    }
    expect_refusal("batch is 65536", [] { canny(repeated({4000, 4000, 1, kMaxBatch + 1})); });
  });
}

TEST(Limits, RefuseAnOptionBeforeAnyWorkOnAHugeImage) {
  under_caps([] {
    const ImageView in = repeated({60'000, 60'000});
    const ImageView map = repeated(in.shape, PixelType::f32);
    const auto select = [&](const Selection& selection) { fast(in, {.selection = selection}); };
    constexpr int kOver = kMaxSide + 1;
    expect_refusal("radius is 1048577", [&] { nms(in, {.radius = kOver}); });
    expect_refusal("radius is 1048577", [&] { peaks(in, {.radius = kOver}); });
    expect_refusal("border is 1048577", [&] { select({.border = kOver}); });
    expect_refusal("cell is 1048577", [&] { select({.cell = kOver, .per_cell = 1}); });
    expect_refusal("levels is 33", [&] { fast(in, {.levels = kMaxLevels + 1}); });
    expect_refusal("levels is 2", [&] { harris(in, {.levels = 2}); });
    expect_refusal("levels is 33", [&] { describe_orb(in, {}, {.levels = kMaxLevels + 1}); });
    expect_refusal("scale is 1048577", [&] { orb(in, {.scale = kOver}); });
    expect_refusal("size is 9", [&] { sobel(in, {.size = 9}); });
    expect_refusal("size is 9", [&] { canny(in, {.size = 9}); });
    expect_refusal("size is 9", [&] { gradient(in, {.size = 9}); });
    expect_refusal("level is nan", [&] { threshold(in, {.level = double{NAN}}); });
    expect_refusal("block is 16", [&] { corner_response(in, {.block = kMaxBlock + 1}); });
    expect_refusal("block is 16", [&] { harris(in, {.block = kMaxBlock + 1}); });
    expect_refusal("block is 16", [&] { structure_tensor(map, map, kMaxBlock + 1); });
    expect_refusal("block is 16",
                   [&] { response_from_gradients(map, map, {.block = kMaxBlock + 1}); });
    const Point point{};
    expect_refusal("radius is 32", [&] { refine(in, {&point, 1}, {kMaxRefineRadius + 1}); });
    const ArrayView<const Point> too_many(&point, kMaxGivenPoints + 1);
    expect_refusal("avoid.size is 2147483648",
                   [&] { select({.min_distance = 1, .avoid = too_many}); });
    expect_refusal("xy.size is 2147483648", [&] { refine(in, {&point, too_many.size}); });
  });
}

TEST(Limits, RefuseACount) {
  under_caps([] {
    expect_refusal("threads is 1025", [] { Context({.threads = kMaxThreads + 1}); });
    expect_refusal("count is 2147483648", [] {
      run_batch(default_context(), std::size_t{1} << 31, [](Context&, std::size_t) {});
    });
    expect_refusal("Array: size is", [] { Array<Point>(SIZE_MAX / 4); });
    const std::byte byte{};
    expect_refusal("allowed: up to 268435456",
                   [&] { SuperPoint::from_memory({&byte, kMaxWeightBytes + 1}); });
  });
}

// Idle threads would spend the caps.
Context& one_thread() {
  static Context context({.threads = 1});
  return context;
}

template <typename Options>
std::size_t count_points(void (*detect)(Context&, const ImageView&, const PointsOutput&,
                                        const Options&),
                         const ImageView& image, const Options& options) {
  Keypoints points;
  detect(one_thread(), image, points, options);
  return points.size();
}

// Each round keeps one point.
TEST(Limits, RoundsCostOnlyWhatTheyVisit) {
  under_caps([] {
    constexpr int kLength = 400'000;
    const auto slope = generate<float>(1, kLength, [](int, int y) { return 1 + y; });
    EXPECT_EQ(count_points(peaks, slope.view(), {.rounds = 0}), kLength / 2);
  });
}

TEST(Limits, APlateauUnderAHugeRadiusCostsOnlyItsPixels) {
  under_caps([] {
    const Grey plateau = Grey(1, 300'000).fill(0, 0, 1, 300'000, 5);
    EXPECT_EQ(
        count_points(peaks, plateau.view(), {.radius = 100'000, .ties = Ties::all, .rounds = 2}),
        plateau.values.size());
  });
}

TEST(Limits, TheGreatestOptionsCostOnlyWhatTheImageNeeds) {
  under_caps([] {
    const Grey picture = noise(300, 200);
    const ImageView in = picture.view();
    const auto count = [&](const FastOptions& options) { return count_points(fast, in, options); };
    const std::size_t all = count({});
    EXPECT_EQ(count({.selection = {.max_points = INT64_MAX}}), all);
    EXPECT_EQ(count({.selection = {.cell = 1, .per_cell = INT32_MAX}}), all);
    EXPECT_EQ(count({.selection = {.cell = kMaxSide, .per_cell = 1}}), 1);
    EXPECT_EQ(count({.selection = {.border = kMaxSide}}), 0);
    EXPECT_EQ(count({.levels = kMaxLevels, .scale = kMaxSide}), all);
    EXPECT_EQ(count({.levels = kMaxLevels, .scale = 1 + 1e-9}), kMaxLevels * all);
    for (const int levels : {1, kMaxLevels}) {
      EXPECT_EQ(count({.selection = {.min_distance = INFINITY}, .levels = levels}), 1);
    }
    EXPECT_EQ(count({.selection = {.min_distance = 1e-30}, .levels = 2, .scale = 1 + 1e-9}), all);
    EXPECT_EQ(count_points(peaks, in, {.radius = kMaxSide, .rounds = INT32_MAX}), 1);
  });
}

TEST(Limits, TheLargestBatchGivesEachImageItsOwnList) {
  const Grey pictures = noise(8, 8 * kMaxBatch);
  const ImageView batch(pictures.values.data(), {8, 8, 1, kMaxBatch});
  for (const Device device : tested_devices()) {
    if (device.kind == Device::Kind::opencl) continue;  // Too slow without a GPU.
    Context context(device);
    std::vector<Keypoints> lists;
    fast(context, batch, lists);
    ASSERT_EQ(lists.size(), kMaxBatch);
    for (int i = 0; i < kMaxBatch; ++i) ASSERT_EQ(lists[i], fast(batch.image(i))) << i;
  }
}

}  // namespace
}  // namespace keenpoint::test
