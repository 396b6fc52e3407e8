// SuperPoint's network, with random weights. The Python tests have the trained ones.

#include <numeric>
#include <thread>

#include "gpu/backend.h"
#include "harness/sweep.h"
#include "reference/superpoint.h"

namespace keenpoint::test {
namespace {

const SuperPoint& model_of(Naming naming) {
  static std::map<Naming, SuperPoint> models;
  if (!models.contains(naming))
    models.emplace(naming, SuperPoint::from_memory(safetensors_of(random_weights(naming))));
  return models.at(naming);
}

struct Tolerance {
  double score;  // Relative.
  double cosine;
};
constexpr Tolerance kF32{1e-3, 1e-6};
constexpr Tolerance kF16{3e-2, 1e-4};

// Runs `test` on every engine and, on a CUDA GPU, with each kind of kernel that it can run.
void on_every_convolver(const std::function<void(Context&, Tolerance)>& test) {
  on_every_engine([&](Context& context) {
    if (context.device().kind != Device::Kind::cuda) return test(context, kF32);
    for (const auto best :
         {gpu::Convolver::portable, gpu::Convolver::tensor, gpu::Convolver::hopper}) {
      SCOPED_TRACE(testing::Message() << "convolver " << static_cast<int>(best));
      dynamic_cast<gpu::GpuBackend&>(context.backend()).limit_convolver(best);
      test(context, best == gpu::Convolver::portable ? kF32 : kF16);
    }
  });
}

void expect_near(const Grid<float>& scores, const Grid<double>& exact, Tolerance tolerance) {
  for (std::size_t i = 0; i < exact.values.size(); ++i) {
    ASSERT_NEAR(scores.values[i], exact.values[i], exact.values[i] * tolerance.score)
        << "at " << i % exact.width << ", " << i / exact.width;
  }
}

double cosine(const Keypoints& points, std::size_t index, const auto* other) {
  return std::inner_product(other, other + kDescriptorSize,
                            &points.descriptors.at(index * kDescriptorSize), 0.0);
}

Grid<double> grey_values(const Grey& picture) {
  return generate<double>(picture.width, picture.height,
                          [&](int x, int y) { return picture.at(x, y) / 255.0; });
}

void expect_network(Naming naming, Shape shape, Random& random) {
  SCOPED_TRACE(testing::Message() << shape.width << "x" << shape.height);
  Batch<std::uint8_t> pictures;
  std::vector<reference::Cells> cells;
  for (int i = 0; i < shape.batch; ++i) {
    pictures.push_back(noise(shape.width, shape.height, random.bits()));
    cells.push_back(
        reference::run_network(random_weights(naming), naming, grey_values(pictures[i])));
  }
  const Sampling sampling = naming == Naming::rpautrat ? Sampling::centred : Sampling::legacy;
  const Shape map{shape.width / 8 * 8, shape.height / 8 * 8, 1, shape.batch};

  on_every_convolver([&](Context& context, Tolerance tolerance) {
    const Placed in = Placed::input(context, pictures, random);
    Grid<float> stacked(map.width, map.height * map.batch);
    const MutableImageView maps(stacked.values.data(), map);
    std::vector<Keypoints> lists;
    // For a few points GPUs describe only the tapped cells.
    const Selection selection{.max_points = shape.height > 40 ? 3 : 1000, .border = 0};
    superpoint(context, model_of(naming), in.view(), lists,
               {.selection = selection, .maps = {maps}});
    for (int i = 0; i < shape.batch; ++i) {
      Grid<float> scores(map.width, map.height);
      copy(default_context(), maps.image(i), scores.out());
      expect_near(scores, reference::scores_of(cells[i].logits), tolerance);
      Keypoints expected = reference::peaks(scores, {4, 0.005, Ties::last, 3, selection});
      expected.descriptors = lists[i].descriptors;
      expect_same_points(lists[i], expected);
      ASSERT_FALSE(lists[i].empty());
      for (std::size_t j = 0; j < lists[i].size(); ++j) {
        ASSERT_NEAR(
            cosine(lists[i], j,
                   reference::describe(cells[i].descriptors, lists[i].xy[j], sampling).data()),
            1, tolerance.cosine);
      }
    }
  });
}

const Property kNetwork("superpoint", OneIn{1000}, [](Shape shape, Random& random) {
  expect_network(static_cast<Naming>(random.between(0, 2)),
                 {8 + shape.width % 32, 8 + shape.height % 16}, random);
});

TEST(SuperPoint, MatchesTheReference) {
  Random random(1);
  expect_network(Naming::magic_leap, {8, 8}, random);
  expect_network(Naming::hugging_face, {17, 23, 1, 3}, random);
  expect_network(Naming::rpautrat, {15, 39, 1, 2}, random);
  if (tests_few()) return;
  expect_network(Naming::rpautrat, {61, 67}, random);
  expect_network(Naming::magic_leap, {141, 9}, random);
}

// Too large for the reference, and large enough for several strips, and tiles for each block.
TEST(SuperPoint, GivesALargeImageTheScoresOfItsParts) {
  const SuperPoint& model = model_of(Naming::rpautrat);
  for (const Device device : tested_devices()) {
    if (device.kind == Device::Kind::opencl) continue;
    const bool is_cpu = device.is_cpu();
    const Grey picture = noise(is_cpu ? 411 : 1931, tests_few() ? 300 : 1100);
    Context context({.device = device, .threads = 1});
    Keypoints points;
    Grid<float> whole(picture.width / 8 * 8, picture.height / 8 * 8);
    superpoint(context, model, picture.view(), points, {.maps = {whole.out()}});
    // A cell sees 38 pixels beyond itself.
    constexpr int kMargin = 40;
    constexpr int kSide = 2 * kMargin + 32;
    for (int top = 0; top + kSide <= picture.height; top += 88) {
      const int left = top * 3 % ((picture.width - kSide) / 8 * 8);
      Grid<float> part(kSide, kSide);
      superpoint(model, picture.view().crop(left, top, kSide, kSide), {.maps = {part.out()}});
      const auto middle = [&]<typename T>(T, const Grid<float>& map, int x0, int y0) {
        return generate<T>(
            32, 32, [&](int x, int y) { return map.at(x0 + kMargin + x, y0 + kMargin + y); });
      };
      expect_near(middle(0.0F, whole, left, top), middle(0.0, part, 0, 0), is_cpu ? kF32 : kF16);
    }
  }
}

TEST(SuperPoint, GivesTheSameBytesOnEveryRunThreadCountAndPlaceInABatch) {
  const SuperPoint& model = model_of(Naming::magic_leap);
  for (const Device device : tested_devices()) {
    const Shape shape = device.kind == Device::Kind::cuda ? Shape{333, 250} : Shape{70, 50};
    const Grey stacked = noise(shape.width, 2 * shape.height);
    const ImageView batch(stacked.values.data(), {shape.width, shape.height, 1, 2});
    Context one({.device = device, .threads = 1});
    std::vector<Keypoints> expected;
    superpoint(one, model, batch, expected);
    EXPECT_NE(expected[0], expected[1]);
    std::vector<std::jthread> threads;
    for (const int count : {1, 2, 7}) {
      threads.emplace_back([&, count] {
        Context context({.device = device, .threads = count});
        Keypoints points;
        for (int run = 0; run < (device.kind == Device::Kind::cuda ? 30 : 2); ++run) {
          superpoint(context, model, batch.image(run % 2), points);
          EXPECT_TRUE(points == expected[run % 2]);
        }
      });
    }
  }
}

TEST(SuperPoint, FindsNothingWithoutAWholeCell) {
  Random random(1);
  for (const Shape shape : {Shape{1, 1}, {7, 64, 1, 2}, {64, 7}, {9, 9}, {7, 7, 1, 3}}) {
    const ListSetup setup{.capacity = random.pick<std::optional<std::size_t>>({std::nullopt, 5, 5}),
                          .described = true};
    const auto pictures = any_pictures(shape, random);
    expect_lists(
        views_of(pictures), setup, std::vector<Keypoints>(shape.batch), random,
        [](Context& context, const ImageView& image, const PointsOutput& out, const Selection&) {
          superpoint(context, model_of(Naming::magic_leap), image, out);
        });
  }
}

template <typename T>
void expect_luma(const Grey& colour, double white, ColorOrder order) {
  Grid<T> image(colour.width, colour.height, colour.channels);
  for (std::size_t i = 0; i < image.values.size(); ++i)
    image.values[i] = nearly<T>(colour.values[i] * white / 255);
  if constexpr (std::is_floating_point_v<T>) image.at(3, 3) = NAN;
  const int red = order == ColorOrder::rgb ? 0 : 2;
  const auto grey = generate<float>(image.width, image.height, [&](int x, int y) {
    const auto at = [&](int channel) { return value_of(image.at(x, y, channel % image.channels)); };
    const double luma = (0.299 * at(red) + 0.587 * at(1) + 0.114 * at(2 - red)) / white;
    return std::isnan(luma) ? 0 : luma;
  });
  Grid<float> expected(16, 8);
  superpoint(model_of(Naming::magic_leap), grey.view(), {.maps = {expected.out()}});
  on_every_convolver([&](Context& context, Tolerance tolerance) {
    Grid<float> scores(16, 8);
    Keypoints points;
    superpoint(context, model_of(Naming::magic_leap), image.view(), points,
               {.color = order, .maps = {scores.out()}});
    expect_near(scores, convert<double>(expected), tolerance);
  });
}

TEST(SuperPoint, ReadsTheLumaOfEveryType) {
  const auto colour = [](int channels) {
    Grey image(18, 11, channels);
    image.values = noise(18 * channels, 11).values;
    return image;
  };
  expect_luma<std::uint8_t>(colour(3), 255, ColorOrder::rgb);
  expect_luma<std::uint16_t>(colour(4), 65535, ColorOrder::bgr);
  expect_luma<float>(colour(3), 1, ColorOrder::bgr);
  expect_luma<double>(colour(1), 1, ColorOrder::rgb);
  expect_luma<Half>(colour(1), 1, ColorOrder::rgb);
}

TEST(SuperPoint, GivesAShrunkImagesPointsInTheCallersFrame) {
  const Grid<float> picture = convert<float>(grey_values(noise(130, 90)));
  const Grey mask = Grey(130, 90).fill(40, 0, 130, 90, 1);
  const Shape seen{52, 36};
  Grid<float> shrunk(seen.width, seen.height);
  shrink(default_context(), picture.view(), shrunk.out());
  const Grey shrunk_mask = Grey(52, 36).fill(16, 0, 52, 36, 1);
  on_every_convolver([&](Context& context, Tolerance) {
    Keypoints points;
    superpoint(
        context, model_of(Naming::magic_leap), picture.view(), points,
        {.radius = 1, .max_side = 52, .selection = {.min_distance = 10, .mask = mask.view()}});
    Keypoints expected;
    superpoint(context, model_of(Naming::magic_leap), shrunk.view(), expected,
               {.radius = 1, .selection = {.min_distance = 4, .mask = shrunk_mask.view()}});
    ASSERT_GT(expected.size(), 10);
    for (Point& point : expected.xy)
      point = {(point.x + 0.5F) * 2.5F - 0.5F, (point.y + 0.5F) * 2.5F - 0.5F};
    expect_same_points(points, expected);
  });
}

// The call that takes the most buffers.
TEST(SuperPoint, TakesEveryOptionAtOnce) {
  const Grey picture = noise(200, 120);
  const Grey mask = Grey(200, 120).fill(0, 0, 200, 120, 1);
  on_every_engine([&](Context& context) {
    Grid<float> scores(80, 48);
    Grid<float> suppressed(80, 48);
    Keypoints points;
    superpoint(context, model_of(Naming::magic_leap), picture.view(), points,
               {.radius = 9,
                .rounds = 0,
                .max_side = 80,
                .selection = {.max_points = 2, .min_distance = 3, .mask = mask.view(), .border = 0},
                .maps = {scores.out(), suppressed.out()}});
    EXPECT_TRUE(suppressed == reference::nms(scores, {9, Ties::last, 0}));
    ASSERT_EQ(points.size(), 2);
    EXPECT_EQ(points.score[0], std::ranges::max(scores.values));
  });
}

}  // namespace
}  // namespace keenpoint::test
