#include <cfenv>
#include <limits>
#include <thread>

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

#include "harness/allocations.h"
#include "harness/results.h"
#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

TEST(Context, AllocatesNothingWhenWarm) {
  const Grey image = noise(700, 200);
  Context context({.threads = 1});
  Results results(image.shape());
  const std::size_t at_first = allocations_of_this_thread();
  results.compute(context, image, 20);
  const std::size_t when_warm = allocations_of_this_thread();
  EXPECT_GT(when_warm, at_first);
  results.compute(context, image, 20);
  EXPECT_EQ(allocations_of_this_thread(), when_warm);
}

TEST(Context, AllocatesNothingAsTheCountAndTheAvoidedPointsChange) {
  const Image picture = copy_to(noise(300, 200).view(), Device::cpu());
  std::vector<Point> xy(3000);
  std::vector<float> score(xy.size());
  std::vector<PointCount> counts(1);
  const std::vector<Point> tracks = fast(picture).xy;
  Context context({.threads = 1});
  const auto top_up = [&](std::size_t tracked, int wanted) {
    const ArrayView<const Point> avoid(tracks.data(), tracked);
    shi_tomasi(context, picture, PointsView{xy, score, counts},
               {.selection = {.max_points = wanted, .min_distance = 4, .avoid = avoid}});
  };
  top_up(0, 1);
  const std::size_t when_warm = allocations_of_this_thread();
  for (const int count : {5, 3000, 40, 700}) top_up(count / 2, count);
  EXPECT_EQ(allocations_of_this_thread(), when_warm);
}

TEST(Context, ServesEightThreadsEachAsOnItsOwn) {
  for (const Device device : tested_devices()) {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 8; ++i) {
      threads.emplace_back([=] {
        const Grey image = noise(300 + 17 * i, 260, i);
        const Results expected = results_on_the_cpu(image, 10 + 5 * i);
        Context context(device);
        Results results(image.shape());
        for (int round = 0; round < 3; ++round) {
          results.compute(context, image, 10 + 5 * i);
          EXPECT_TRUE(results == expected) << device.name() << ", thread " << i;
        }
      });
    }
  }
}

TEST(Context, IgnoresAndKeepsTheCallersFloatMode) {
  const Grey image = noise(300, 200);
  const Results expected = results_on_the_cpu(image, 20);
  const auto tiny = Grid<float>(9, 9).fill(0, 0, 9, 9, std::numeric_limits<float>::denorm_min());
  on_every_engine([&](Context& context) {
    std::fenv_t saved;
    std::fegetenv(&saved);
    std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
    Results results(image.shape());
    results.compute(context, image, 20);
    Grid<float> above(9, 9);
    threshold(context, tiny.view(), above.out(), {.level = 0.0});
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetenv(&saved);
    EXPECT_TRUE(results == expected);
    EXPECT_EQ(above, Grid<float>(9, 9).fill(0, 0, 9, 9, 1));
  });
}

}  // namespace
}  // namespace keenpoint::test
