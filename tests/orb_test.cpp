// ORB. The points are exactly the reference's, the angles near its own, the descriptors what it
// makes of those angles, and every engine gives the same bytes.

#include <fstream>

#include "harness/data.h"
#include "harness/sweep.h"
#include "reference/features.h"
#include "reference/selection.h"
#include "reference/stages.h"
#include "rules/orb_pattern.h"

namespace keenpoint::test {
namespace {

// Checks about `samples` of the points.
void expect_descriptions(const Grey& image, const Keypoints& points, double scale,
                         bool are_measured, std::size_t samples) {
  const auto levels = reference::pyramid(reference::widened(image), 8, scale, 1);
  for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / samples) {
    SCOPED_TRACE(i);
    const auto& level = levels[points.level.empty() ? 0 : points.level[i]];
    const auto nearest = [](double at, int size, int full) {
      return std::min(static_cast<int>((at + 0.5) * size / full), size - 1);
    };
    const int x = nearest(points.xy[i].x, level.width, image.width);
    const int y = nearest(points.xy[i].y, level.height, image.height);
    if (are_measured) {
      ASSERT_TRUE(points.angle[i] >= 0 && points.angle[i] < 360);
      ASSERT_NEAR(std::remainder(points.angle[i] - reference::orb_angle(level, x, y), 360), 0,
                  5e-5);
    }
    const std::string expected = reference::orb_bits(level, x, y, points.angle[i]);
    std::string actual = expected;
    for (std::size_t bit = 0; bit < actual.size(); ++bit) {
      const int byte = points.binary_descriptors[i * kBinaryDescriptorSize + bit / 8];
      if (expected[bit] != '?') actual[bit] = (byte >> (bit % 8) & 1) != 0 ? '1' : '0';
    }
    ASSERT_EQ(actual, expected);
  }
}

void expect_orb(Shape shape, Random& random) {
  const OrbOptions options{.threshold = random.pick<double>({10, 20, 40}),
                           .levels = random.pick({1, 3, 8, 8}),
                           .scale = 1 + any_near({0.1, 0.2, 0.2, 1.0}, random),
                           .ties = any_ties(random)};
  ListSetup setup = ListSetup::draw(shape, random, 7);
  if (!random.one_in(5)) setup.selection.border = random.pick({0, 19, 22});
  setup.has_levels = setup.is_orb = true;
  const auto expected = [&](const Grey& image, const OrbOptions& own, const auto& around) {
    Keypoints points =
        describe_orb(image.view(), reference::orb_points(image, own, around), {.scale = own.scale});
    expect_descriptions(image, points, own.scale, true, 10);
    return points;
  };
  expect_detector(orb, expected, any_pictures(shape, random), options, setup, random);
}

const Property kOrb("orb", OneIn{20}, [](Shape shape, Random& random) {
  // No point lies within 19 pixels of an edge.
  expect_orb({shape.width + 38, shape.height + 38, 1, shape.batch}, random);
});

TEST(Orb, MatchesTheReference) {
  Random random(1);
  for (int round = 0; round < (tests_few() ? 12 : 60) && !HasFailure(); ++round) {
    const Shape shape{random.between(35, 300), random.between(35, 160), 1, random.pick({1, 1, 2})};
    SCOPED_TRACE(testing::Message() << "round " << round);
    expect_orb(shape, random);
  }
}

TEST(Orb, WritesOnlyTheArraysThatItIsGiven) {
  const Grey image = noise(150, 120);
  const OrbOptions options{.selection = {.max_points = 40}};
  const Keypoints expected = orb(image.view(), options);
  ASSERT_EQ(expected.size(), 40);
  on_every_engine([&](Context& context) {
    std::vector<Point> xy(40);
    std::vector<float> score(40);
    std::vector<PointCount> counts(1);
    std::vector<std::uint8_t> descriptors(expected.binary_descriptors.size());
    orb(context, image.view(),
        PointsView{.xy = xy, .score = score, .counts = counts, .binary_descriptors = descriptors},
        options);
    EXPECT_EQ(descriptors, expected.binary_descriptors);
    std::vector<float> angle(40);
    orb(context, image.view(),
        PointsView{.xy = xy, .score = score, .counts = counts, .angle = angle}, options);
    EXPECT_EQ(angle, expected.angle);
  });
}

// Of `count` points in each image.
void expect_described(Shape shape, int count, Random& random) {
  const DescribeOrbOptions options{.scale = random.pick({1.2, 2.5})};
  const bool has_levels = random.one_in(2);
  const bool has_angles = random.one_in(2);
  const auto images = any_pictures(shape, random);
  Keypoints all;
  Keypoints expected;
  for (const Grey& image : images) {
    Keypoints own;
    for (int i = 0; i < count; ++i) {
      const auto within = [&](int size) {
        return static_cast<float>(random.between(0, size - 1) +
                                  random.pick({-0.4937, 0.0123, 0.4871}));
      };
      own.xy.push_back({within(shape.width), within(shape.height)});
      if (has_levels) own.level.push_back(random.between(0, 7));
      if (has_angles)
        own.angle.push_back(random.pick<float>(
            {0, 45, 90, 360, 0.37F * static_cast<float>(random.between(-3000, 3000))}));
    }
    append(all, own);
    own = describe_orb(image.view(), own, options);
    expect_descriptions(image, own, options.scale, !has_angles, 20);
    append(expected, own);
  }
  on_every_engine([&](Context& context) {
    const Placed in = Placed::input(context, images, random);
    const PlacedArray xy(context, all.xy, random);
    const PlacedArray level(context, all.level, random);
    const PlacedArray given_angle(context, all.angle, random);
    const PlacedArray angle(context, std::vector<float>(all.size()), random);
    const PlacedArray descriptors(
        context, std::vector<std::uint8_t>(expected.binary_descriptors.size()), random);
    describe_orb(context, in.view(), {xy.view(), level.view(), given_angle.view()},
                 {descriptors.view(), angle.view()}, options);
    EXPECT_EQ(angle.read(), expected.angle);
    EXPECT_EQ(descriptors.read(), expected.binary_descriptors);
  });
}

const Property kDescribe("describe_orb", OneIn{10}, [](Shape shape, Random& random) {
  expect_described(shape, random.between(1, 5), random);
});

TEST(DescribeOrb, MatchesTheReferenceUpToTheEdgesOfAnyImage) {
  Random random(2);
  for (int round = 0; round < (tests_few() ? 10 : 50) && !HasFailure(); ++round) {
    const int longest = random.pick({3, 30, 140});
    const Shape shape{random.between(1, longest), random.between(1, longest), 1,
                      random.pick({1, 2})};
    expect_described(shape, 12, random);
  }
}

TEST(DescribeOrb, KeepsARowForAPointOffTheImage) {
  const Grey image = noise(64, 64);
  const std::vector<Point> xy{{NAN, 5}, {30, 30}, {-0.6F, 5}, {5, 63.6F}, {INFINITY, 3e38F}};
  const Keypoints alone = describe_orb(image.view(), {{xy[1]}, {}});
  std::vector<std::uint8_t> expected(xy.size() * kBinaryDescriptorSize);
  std::ranges::copy(alone.binary_descriptors, expected.begin() + kBinaryDescriptorSize);
  const std::vector<float> unknown(xy.size(), NAN);
  on_every_engine([&](Context& context) {
    std::vector<std::uint8_t> descriptors(expected.size(), 7);
    std::vector<float> angle(xy.size());
    describe_orb(context, image.view(), {.xy = xy, .angle = unknown}, {descriptors, angle});
    EXPECT_EQ(descriptors, expected);
    EXPECT_EQ(angle[1], alone.angle[0]);
    EXPECT_EQ(std::ranges::count_if(angle, [](float value) { return std::isnan(value); }), 4);
  });
}

TEST(Orb, GivesZeroRowsThroughoutOnABlankImage) {
  const Grey blank(200, 150);
  for (const Device device : tested_devices()) {
    const Image image = copy_to(blank.view(), device);
    Keypoints points = orb(image);
    points.xy = refine(image, points.xy);
    EXPECT_EQ(describe_orb(image, points), Keypoints{});
  }
}

using OrbData = WithData;

TEST_F(OrbData, HasThePublishedPattern) {
  std::ifstream file(data() / "orb_pattern.txt");
  for (const rules::OrbPair pair : rules::kOrbPattern) {
    for (const float offset : {pair.u1, pair.v1, pair.u2, pair.v2}) {
      float published = 99;
      file >> published;
      ASSERT_EQ(offset, published);
    }
  }
}

}  // namespace
}  // namespace keenpoint::test
