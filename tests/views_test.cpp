#include <set>

#include "core/layout.h"
#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

const Property kCopy("copy", [](Shape shape, Random& random) {
  Batch<std::uint16_t> images(shape.batch, {shape.width, shape.height, random.between(1, 4)});
  for (auto& image : images) {
    for (auto& value : image.values) value = random.bits();
  }
  expect_map(images, images, random,
             [](Context& context, const auto& from, const auto& to) { copy(context, from, to); });
});

TEST(Views, CopyBetweenAnyLayouts) { for_each_shape(kCopy); }

TEST(Views, CopyRunsOfBytesWithinADevice) {
  const Grey source = noise(1100, 1000);
  const std::size_t total = source.values.size();
  on_every_engine([&](Context& context) {
    const Buffer from(total, context.device());
    const Buffer to(total, context.device());
    copy(context, {source.values.data()}, from.address(), total);
    for (const auto& [offset, size] :
         {std::pair(0, 4), {4, 1028}, {1, 8}, {8, 7}, {4, 1 << 20}, {0, 1'099'996}}) {
      std::vector<std::uint8_t> expected(total);
      copy(context, {expected.data()}, to.address(), total);
      copy(context, from.address() + 4, to.address() + offset, size);
      std::copy_n(source.values.begin() + 4, size, expected.begin() + offset);
      std::vector<std::uint8_t> actual(total);
      copy(context, to.address(), {actual.data()}, total);
      EXPECT_TRUE(actual == expected) << size << " bytes at " << offset;
    }
  });
}

TEST(Views, LetOneHalfOfAnImageBeTheOutputOfTheOther) {
  const Grey left = noise(50, 30);
  Grey both = mirror_tiled(left, 100, 30);
  canny(default_context(), both.view().crop(0, 0, 50, 30), both.out().crop(50, 0, 50, 30));
  const Grey edges = reference::canny(left, {});
  EXPECT_EQ(both, generate<std::uint8_t>(100, 30, [&](int x, int y) {
              return x < 50 ? left.at(x, y) : edges.at(x - 50, y);
            }));
}

TEST(Views, AreNeverThoughtApartWhenTheyOverlap) {
  Random random(5);
  std::vector<std::uint16_t> memory(1000);
  int apart = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::array<std::multiset<std::ptrdiff_t>, 2> bytes;
    std::vector<Footprint> footprints;
    for (auto& covered : bytes) {
      const ImageView view({memory.data(), 900 + random.between(0, 30)}, PixelType::u16,
                           {random.between(1, 4), random.between(1, 4)},
                           {.pixel = random.between(-6, 6), .row = random.pick({-24, 12, 24, 7})});
      for (int i = 0; i < 2 * view.shape.width * view.shape.height; ++i) {
        covered.insert(view.data.offset + i % 2 + i / 2 % view.shape.width * view.strides.pixel +
                       i / 2 / view.shape.width * view.strides.row);
      }
      const bool repeats = std::ranges::adjacent_find(covered) != covered.end();
      ASSERT_TRUE(footprints.emplace_back(view).may_overlap_itself() || !repeats);
    }
    if (footprints[0].may_overlap(footprints[1])) continue;
    ++apart;
    ASSERT_TRUE(std::ranges::none_of(bytes[0], [&](auto byte) { return bytes[1].contains(byte); }));
  }
  EXPECT_GT(apart, 5000);
}

TEST(Views, GiveResultsWhereTheInputLives) {
  const Grey image = noise(80, 60);
  for (const Device device : tested_devices()) {
    const Image there = copy_to(image.view(), device);
    const Image edges = canny(there);
    EXPECT_EQ(edges.device(), device);
    Grey back(80, 60);
    copy(default_context(device), edges, back.out());
    EXPECT_EQ(back, reference::canny(image, {}));
    expect_same_points(fast(there), reference::fast(image, {}));
    EXPECT_EQ(threshold_level(there), reference::otsu(reference::histogram(image)));
    EXPECT_EQ(Device::parse(device.name()), device);
  }
}

}  // namespace
}  // namespace keenpoint::test
