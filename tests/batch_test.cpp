// Batches of mixed sizes: each task gives what it would on its own.

#include <stdexcept>

#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

// One task's calls, all on the context's device but for the lists.
struct Work {
  Work(const Grey& picture, Device device, int kind)
      : image(copy_to(picture.view(), device)),
        edges(PixelType::u8, picture.shape(), device),
        binary(PixelType::u8, picture.shape(), device),
        response(PixelType::f32, picture.shape(), device),
        variant(kind) {}

  void run(Context& context) {
    canny(context, image, edges);
    threshold(context, image, binary, {.level = LevelMethod::otsu});
    fast(context, image, lists[0], {.threshold = 20.0 + variant});
    corner_response(context, binary, response);
    peaks(context, response, lists[1], {.radius = 2, .rounds = 1 + variant % 2});
    shi_tomasi(context, image, lists[2],
               {.selection = {.max_points = 50, .min_distance = 5, .mask = edges}});
    if (variant % 3 == 0) orb(context, image, lists[3], {.selection = {.max_points = 60}});
  }

  void expect_as(const Work& alone) const {
    for (std::size_t i = 0; i < lists.size(); ++i) expect_same_points(lists[i], alone.lists[i]);
    const auto bytes = [](const Image& map) {
      const Image host = copy_to(map, Device::cpu());
      return std::vector(host.row<char>(0), host.row<char>(host.shape.height));
    };
    EXPECT_TRUE(bytes(edges) == bytes(alone.edges));
    EXPECT_TRUE(bytes(response) == bytes(alone.response));
  }

  Image image;
  Image edges;
  Image binary;
  Image response;
  std::array<Keypoints, 4> lists;
  int variant;
};

void expect_each_as_on_its_own(const std::vector<Grey>& pictures) {
  const auto prepare = [&](Device device) {
    std::vector<Work> all;
    for (const Grey& picture : pictures) all.emplace_back(picture, device, all.size());
    return all;
  };
  std::vector<Work> alone = prepare(Device::cpu());
  for (Work& work : alone) work.run(default_context());
  on_every_engine([&](Context& context) {
    std::vector<Work> together = prepare(context.device());
    run_batch(context, pictures.size(), [&](Context& on, std::size_t i) { together[i].run(on); });
    context.wait();
    for (std::size_t i = 0; i < pictures.size() && !testing::Test::HasFailure(); ++i) {
      SCOPED_TRACE(i);
      together[i].expect_as(alone[i]);
    }
  });
}

TEST(Batch, GivesABlankASquareAndNoiseOfThreeSizesAsOnTheirOwn) {
  expect_each_as_on_its_own(
      {Grey(50, 31), Grey(64, 64).fill(16, 16, 48, 48, 255), noise(301, 170)});
}

// The images are of any size up to the shape's.
void expect_mixed_batch(Shape most, Random& random) {
  std::vector<Grey> pictures(most.batch);
  for (Grey& picture : pictures)
    picture = any_picture(random.between(1, most.width), random.between(1, most.height), random);
  expect_each_as_on_its_own(pictures);
}

const Property kBatch("run_batch", OneIn{10}, [](Shape shape, Random& random) {
  expect_mixed_batch({3 * shape.width, 3 * shape.height, 1, random.between(1, 9)}, random);
});

TEST(Batch, TakesMoreTasksThanOneLaunchHolds) {
  Random random(1);
  expect_mixed_batch({200, 110, 1, tests_few() ? 12 : 140}, random);
}

TEST(Batch, FillsATasksListsWhenItWaits) {
  const Grey picture = noise(90, 70);
  const Keypoints expected = fast(picture.view());
  on_every_engine([&](Context& context) {
    const Image image = copy_to(picture.view(), context.device());
    run_batch(context, 5, [&](Context& on, std::size_t i) {
      Keypoints points;
      fast(on, i % 2 == 0 ? picture.view() : image, points);
      on.wait();
      EXPECT_EQ(points, expected);
    });
  });
}

TEST(Batch, PassesOnAnErrorAndWorksAfterwards) {
  const Grey picture = noise(90, 70);
  on_every_engine([&](Context& context) {
    const Image image = copy_to(picture.view(), context.device());
    std::vector<Keypoints> lists(6);
    const auto detect = [&](Context& on, std::size_t i) {
      fast(on, image, lists[i], {.threshold = i == 3 ? -1.0 : 20});
    };
    EXPECT_THROW(run_batch(context, 6, detect), InvalidArgument);
    lists.assign(3, {});
    run_batch(context, 3, detect);
    EXPECT_EQ(lists, std::vector(3, fast(picture.view())));
  });
}

}  // namespace
}  // namespace keenpoint::test
