// SuperPoint's decoding. The scores and descriptors are near the reference's, the list is exactly
// what the reference makes of those scores, and every engine gives the same bytes.

#include "harness/sweep.h"
#include "reference/superpoint.h"

namespace keenpoint::test {
namespace {

template <typename T>
Grid<T> any_logits(Shape shape, Random& random) {
  // From every pixel a candidate, many of them tied, to a few sharp ones.
  const int levels = random.pick({1, 3, 1000});
  const double spread = random.pick({1.0, 6.0, 20.0, 200.0});
  const double slope = random.pick({0.0, 0.0, 0.05});
  const bool has_oddities = random.one_in(4);
  Grid<T> logits(shape.width, shape.height, 65);
  for (std::size_t i = 0; i < logits.values.size(); ++i) {
    const double value = spread * std::pow(1.0 * random.between(0, levels) / levels, 4) +
                         slope * static_cast<double>(i % 65);
    logits.values[i] = nearly<T>(
        has_oddities && random.one_in(500) ? random.pick({NAN, INFINITY, -INFINITY}) : value);
  }
  return logits;
}

Grid<float> checked_scores(const ImageView& logits, const Grid<double>& values,
                           const ImageView& descriptors) {
  const Grid<double> exact = reference::scores_of(values);
  Grid<float> scores(exact.width, exact.height);
  superpoint_decode({logits, descriptors}, Sampling::centred,
                    {.threshold = 1, .maps = {scores.out()}});
  for (std::size_t i = 0; i < exact.values.size() && !testing::Test::HasFailure(); ++i) {
    EXPECT_EQ(std::isnan(scores.values[i]), std::isnan(exact.values[i]));
    // The difference of two logits is rounded, which shows in the least scores.
    EXPECT_FALSE(std::abs(scores.values[i] - exact.values[i]) >
                 std::max(exact.values[i] * 3e-6, 1e-12));
  }
  return scores;
}

void expect_descriptors(const Keypoints& points, const Grid<double>& cells, Sampling sampling) {
  ASSERT_EQ(points.descriptors.size(), points.size() * kDescriptorSize);
  for (std::size_t i = 0; i < points.size(); i += 1 + i / 50) {
    const std::vector<double> exact = reference::describe(cells, points.xy[i], sampling);
    for (int j = 0; j < kDescriptorSize; ++j)
      ASSERT_NEAR(points.descriptors[i * kDescriptorSize + j], exact[j], 2e-7);
  }
}

template <typename T>
void expect_decoding(Shape shape, Random& random) {
  const Sampling sampling = random.pick({Sampling::legacy, Sampling::centred});
  DecodeOptions options{.threshold = random.pick({0.005, 0.005, 0.0005, 0.02, -1.0}),
                        .radius = random.pick({4, 4, 4, 4, 0, 1, 2, 3, 6, 7, 12}),
                        .rounds = random.pick({3, 3, 3, 1, 2, 4, 0}),
                        .ties = any_ties(random)};
  SCOPED_TRACE(testing::Message() << "radius " << options.radius << ", rounds " << options.rounds);
  ListSetup setup = ListSetup::draw({8 * shape.width, 8 * shape.height, 1, shape.batch}, random,
                                    options.threshold - 0.003);
  setup.described = true;
  Selection ranked = setup.selection;
  ranked.max_points = ranked.max_points.value_or(1 << 30);
  ranked.border = ranked.border.value_or(4);

  Batch<T> logits;
  Batch<T> descriptors(shape.batch, {shape.width, shape.height, kDescriptorSize});
  Batch<float> scores;
  std::vector<Keypoints> expected;
  for (int i = 0; i < shape.batch; ++i) {
    logits.push_back(any_logits<T>(shape, random));
    for (T& value : descriptors[i].values) value = nearly<T>(random.between(-999, 999) / 100.0);
    const NetworkOutput network{logits[i].view(), descriptors[i].view()};
    scores.push_back(
        checked_scores(network.logits, convert<double>(logits[i]), network.descriptors));
    const reference::Surroundings around = setup.around(i);
    expected.push_back(reference::peaks(
        scores[i], {options.radius, options.threshold, options.ties, options.rounds, ranked},
        around));

    options.selection = ranked;
    options.selection.max_points = std::min<std::size_t>(*ranked.max_points, around.capacity);
    if (around.mask) options.selection.mask = around.mask->view();
    if (setup.avoid) options.selection.avoid = around.avoid;
    const Keypoints on_cpu = superpoint_decode(network, sampling, options);
    expect_descriptors(on_cpu, convert<double>(descriptors[i]), sampling);
    expected[i].descriptors = on_cpu.descriptors;
  }

  const bool wants_maps = random.one_in(3);
  const auto suppressed = map_batch(scores, [&](const Grid<float>& map) {
    return wants_maps ? reference::nms(map, {options.radius, options.ties, options.rounds}) : map;
  });
  expect_lists(views_of(logits), setup, expected, random,
               [&](Context& context, const ImageView& view, const PointsOutput& out,
                   const Selection& selection) {
                 const Placed cells = Placed::input(context, descriptors, random);
                 const Placed first = Placed::output(context, scores, random);
                 const Placed second = Placed::output(context, suppressed, random);
                 options.selection = selection;
                 if (wants_maps) options.maps = {first.view(), second.view()};
                 superpoint_decode(context, {view, cells.view()}, sampling, out, options);
                 if (!wants_maps) return;
                 first.expect();
                 second.expect();
               });
}

void expect_any_decoding(Shape cells, Random& random) {
  random.pick<Property::Check>(
      {expect_decoding<float>, expect_decoding<Half>, expect_decoding<BFloat16>})(cells, random);
}

const Property kDecode("superpoint_decode", OneIn{10}, [](Shape shape, Random& random) {
  expect_any_decoding({(shape.width + 7) / 8, (shape.height + 7) / 8, 1, shape.batch}, random);
});

TEST(Decode, MatchesTheReference) {
  for (int seed = 0; seed < (tests_few() ? 20 : 120) && !HasFailure(); ++seed) {
    Random random(seed);
    const Shape shape{random.pick({1, 2, 5, 16, 17, 21, 35}), random.pick({1, 3, 4, 5, 9, 13}), 1,
                      random.pick({1, 1, 2})};
    SCOPED_TRACE(testing::Message()
                 << "seed " << seed << ", " << shape.width << "x" << shape.height);
    expect_any_decoding(shape, random);
  }
}

TEST(Decode, KeepsTheStrongestWhenEveryPixelIsAPoint) {
  Grid<float> logits(40, 30, 65);
  logits.at(39, 0, 9) = 1;
  const Grid<float> descriptors(40, 30, kDescriptorSize);
  on_every_engine([&](Context& context) {
    Keypoints points;
    superpoint_decode(context, {logits.view(), descriptors.view()}, Sampling::centred, points,
                      {.radius = 0, .selection = {.max_points = 2, .border = 0}});
    EXPECT_EQ(points.found, 320 * 240);
    EXPECT_EQ(points.xy, (std::vector<Point>{{313, 1}, {319, 239}}));
    EXPECT_EQ(points.descriptors, std::vector<float>(2 * kDescriptorSize));
  });
}

TEST(Decode, TakesAMaskOfTheImagesSize) {
  const Grid<float> logits(3, 2, 65);
  const Grid<float> descriptors(3, 2, kDescriptorSize);
  const Grey mask = Grey(31, 17).fill(10, 5, 11, 6, 1);
  const Keypoints points = superpoint_decode({logits.view(), descriptors.view()}, Sampling::legacy,
                                             {.radius = 0, .selection = {.mask = mask.view()}});
  EXPECT_EQ(points.xy, (std::vector<Point>{{10, 5}}));
}

}  // namespace
}  // namespace keenpoint::test
