#include "harness/sweep.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <span>
#include <string_view>

namespace keenpoint::test {
namespace {

constexpr int kWidest = 2 * 128 + 9;
constexpr int kTallest = 2 * 32 + 9;

std::string_view extent() {
  const char* setting = std::getenv("KEENPOINT_TEST_SIZES");
  return setting != nullptr ? setting : "";
}

std::vector<Shape> sizes_to_sweep() {
  const bool all = extent() == "all";
  std::vector<Shape> sizes;
  for (int height = 1; height <= (all ? kTallest : 12); ++height) {
    for (int width = 1; width <= (all ? kWidest : 12); ++width) sizes.push_back({width, height});
  }
  for (int width = 1; width <= kWidest; ++width) sizes.push_back({width, 1 + width * 7 % 41});
  for (int height = 1; height <= kTallest; ++height)
    sizes.push_back({1 + height * 37 % kWidest, height});
  for (const int width : {128, 256, 400, 640, 641, 643, 705, 1281, 1345, 2100}) {
    for (const int height : {2, 32, 100}) sizes.push_back({width, height});
  }
  if (tests_few()) {
    std::erase_if(sizes, [](Shape size) { return (size.width * 3 + size.height) % 7 != 4; });
  }
  return sizes;
}

// On pixels, between them, outside the image and nowhere.
std::vector<Point> any_points(Shape shape, Random& random) {
  std::vector<Point> points(static_cast<std::size_t>(shape.batch) *
                            random.pick({0, 1, 5, 30, 300}));
  const auto coordinate = [&](int size) {
    if (random.one_in(40)) return random.pick<float>({NAN, INFINITY, -3e38F, 1e9F});
    return static_cast<float>(random.between(-8, size + 8)) + random.pick({0.F, 0.F, 0.5F, 0.317F});
  };
  for (Point& point : points) point = {coordinate(shape.width), coordinate(shape.height)};
  return points;
}

constexpr float kUntouched = -7;

// One of a detector's arrays, with a guard entry after it.
class GuardedColumn {
 public:
  GuardedColumn(Context& context, Device device, std::size_t entries, std::size_t width)
      : context_(context),
        width_(width),
        values_((entries + 1) * width, kUntouched),
        array_(values_.size(), device) {
    copy(context_, {values_.data()}, array_.view().data, values_.size() * sizeof(float));
  }

  template <typename T>
  [[nodiscard]] ArrayView<T> view() const {
    return {array_.view().data, (values_.size() - width_) * sizeof(float) / sizeof(T)};
  }

  void read() {
    copy(context_, array_.view().data, {values_.data()}, values_.size() * sizeof(float));
  }

  template <typename T>
  std::vector<T> take(std::size_t first, std::size_t count) {
    const std::span own = std::span(values_).subspan(first * width_, count * width_);
    std::vector<T> taken(own.size_bytes() / sizeof(T));
    std::ranges::copy(std::as_bytes(own), std::as_writable_bytes(std::span(taken)).begin());
    std::ranges::fill(own, kUntouched);
    return taken;
  }

  void expect_nothing_else() const {
    EXPECT_EQ(std::ranges::count(values_, kUntouched), values_.size());
  }

 private:
  Context& context_;
  std::size_t width_;
  std::vector<float> values_;
  Array<float> array_;
};

// Runs a detector into arrays, and reads the lists back.
std::vector<Keypoints> detect_into_arrays(Context& context, std::size_t batch,
                                          const ListSetup& setup, Random& random,
                                          const std::function<void(const PointsView&)>& detect) {
  const Device device = random.one_in(4) ? Device::cpu() : context.device();
  const std::size_t capacity = *setup.capacity;
  GuardedColumn xy(context, device, batch * capacity, 2);
  GuardedColumn score(context, device, batch * capacity, 1);
  GuardedColumn descriptors(context, device, batch * capacity,
                            setup.described ? kDescriptorSize : 0);
  GuardedColumn level(context, device, batch * capacity, setup.has_levels ? 1 : 0);
  GuardedColumn angle(context, device, batch * capacity, setup.is_orb ? 1 : 0);
  GuardedColumn binary(context, device, batch * capacity,
                       setup.is_orb ? kBinaryDescriptorSize / sizeof(float) : 0);
  const Array<PointCount> device_counts(batch, random.one_in(2) ? Device::cpu() : device);
  detect({xy.view<Point>(), score.view<float>(), device_counts, descriptors.view<float>(),
          level.view<std::int32_t>(), angle.view<float>(), binary.view<std::uint8_t>()});

  std::vector<PointCount> counts(batch);
  copy(context, device_counts.view().data, {counts.data()}, batch * sizeof(PointCount));
  const auto columns = {&xy, &score, &descriptors, &level, &angle, &binary};
  for (GuardedColumn* column : columns) column->read();
  std::vector<Keypoints> lists;
  for (std::size_t image = 0; image < batch; ++image) {
    EXPECT_LE(counts[image].size, capacity);
    const std::size_t first = image * capacity;
    const std::size_t size = std::min<std::size_t>(counts[image].size, capacity);
    lists.push_back({xy.take<Point>(first, size), score.take<float>(first, size),
                     counts[image].found, descriptors.take<float>(first, size),
                     level.take<std::int32_t>(first, size), angle.take<float>(first, size),
                     binary.take<std::uint8_t>(first, size)});
  }
  for (const GuardedColumn* column : columns) column->expect_nothing_else();
  return lists;
}

}  // namespace

bool tests_few() { return extent() == "few"; }

std::uint64_t number_in(const char* variable, std::uint64_t otherwise) {
  const char* setting = std::getenv(variable);
  return setting != nullptr ? std::stoull(setting) : otherwise;
}

double any_near(std::initializer_list<double> values, Random& random) {
  const double value = random.pick(values);
  return random.one_in(3) ? value * random.between(500, 1500) / 1000 : value;
}

void for_each_shape(const std::function<void(Shape, Random&)>& test) {
  for (Shape shape : sizes_to_sweep()) {
    Random random(shape.width * 10'000 + shape.height);
    shape.batch = random.pick({1, 1, 1, 1, 2, 3});
    if (shape.width * shape.height < 500 && random.one_in(8)) shape.batch = 13;
    SCOPED_TRACE(testing::Message() << shape.width << "x" << shape.height << " x" << shape.batch);
    test(shape, random);
    if (testing::Test::HasFailure()) return;
  }
}

Batch<std::uint8_t> any_pictures(Shape shape, Random& random) {
  Batch<std::uint8_t> pictures(shape.batch);
  for (Grey& picture : pictures) picture = any_picture(shape.width, shape.height, random);
  return pictures;
}

void expect_map(const std::vector<ImageView>& images, const std::vector<ImageView>& expected,
                Random& random, const MapCall& call) {
  on_every_engine([&](Context& context) {
    const Placed in(context, images, Placed::Role::input, random);
    const Placed out(context, expected, Placed::Role::output, random);
    call(context, in.view(), out.view());
    out.expect();
    in.expect();
  });
}

ListSetup ListSetup::draw(Shape shape, Random& random, std::optional<double> fallback) {
  ListSetup setup{.batch = shape.batch};
  if (random.one_in(3))
    setup.selection.max_points = random.pick({1, random.between(2, 30), 100, 1500, 1 << 30});
  if (random.one_in(3))
    setup.selection.min_distance =
        any_near({0.5, 1.0, 1.2, 2.0, 3.5, 5.0, 10.0, 70.0, 1e300}, random);
  if (random.one_in(4)) setup.selection.border = random.between(0, 9);
  if (random.one_in(2)) setup.capacity = random.pick({1, random.between(2, 30), 300, 5000});
  if (random.one_in(3)) {
    setup.masks.resize(random.one_in(2) ? 1 : shape.batch);
    for (Grey& mask : setup.masks) {
      const int side = random.pick({1, 5, 40});
      const int on = random.pick({1, 128, 255});
      mask = generate<std::uint8_t>(shape.width, shape.height, [&](int x, int y) {
        return (x / side + 2 * (y / side)) % 3 == 0 ? 0 : on;
      });
    }
  }
  if (setup.selection.min_distance > 0 && random.one_in(2)) setup.avoid = any_points(shape, random);
  if (random.one_in(4)) setup.selection.per_cell = random.pick({1, 1, 2, 9, 2000});
  if (random.one_in(4)) setup.selection.fallback_threshold = fallback;
  if (setup.selection.per_cell || setup.selection.fallback_threshold) {
    setup.selection.cell = random.pick({1, 3, 8, 32, random.between(2, 70), kMaxSide});
  }
  return setup;
}

reference::Surroundings ListSetup::around(std::size_t image) const {
  reference::Surroundings around{.capacity = capacity.value_or(SIZE_MAX)};
  if (!masks.empty()) around.mask = masks[image % masks.size()];
  if (avoid) {
    const std::size_t share = avoid->size() / batch;
    std::ranges::copy(std::span(*avoid).subspan(image * share, share),
                      std::back_inserter(around.avoid));
  }
  return around;
}

void expect_same_points(const Keypoints& actual, const Keypoints& expected) {
  EXPECT_EQ(actual.found, expected.found);
  ASSERT_EQ(actual.size(), expected.size());
  ASSERT_EQ(actual.score.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto fields = [i](const Keypoints& list) {
      return std::tuple(list.xy[i].x, list.xy[i].y, std::bit_cast<std::uint32_t>(list.score[i]));
    };
    ASSERT_EQ(fields(actual), fields(expected)) << "point " << i << " of " << actual.size();
  }
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(actual.descriptors)),
                                 std::as_bytes(std::span(expected.descriptors))))
      << "the descriptors differ";
  EXPECT_EQ(actual.level, expected.level);
  EXPECT_EQ(actual.angle, expected.angle);
  EXPECT_EQ(actual.binary_descriptors, expected.binary_descriptors);
}

void append(Keypoints& list, const Keypoints& more) {
  const auto extend = [&](auto field) {
    std::ranges::copy(more.*field, std::back_inserter(list.*field));
  };
  extend(&Keypoints::xy);
  extend(&Keypoints::level);
  extend(&Keypoints::angle);
  extend(&Keypoints::binary_descriptors);
}

void expect_lists(const std::vector<ImageView>& images, const ListSetup& setup,
                  const std::vector<Keypoints>& expected, Random& random, const ListCall& call) {
  SCOPED_TRACE(testing::Message() << "max_points " << setup.selection.max_points.value_or(0)
                                  << ", min_distance " << setup.selection.min_distance << ", masks "
                                  << setup.masks.size() << ", capacity "
                                  << setup.capacity.value_or(0) << ", avoid "
                                  << setup.avoid.has_value() << ", cell "
                                  << setup.selection.cell.value_or(0) << ", per_cell "
                                  << setup.selection.per_cell.value_or(0) << ", fallback "
                                  << setup.selection.fallback_threshold.has_value() << ", levels "
                                  << setup.has_levels);
  on_every_engine([&](Context& context) {
    const Placed in(context, images, Placed::Role::input, random);
    Selection selection = setup.selection;
    std::optional<Placed> mask;
    if (!setup.masks.empty())
      selection.mask = mask.emplace(Placed::input(context, setup.masks, random)).view();
    std::optional<PlacedArray<Point>> avoid;
    if (setup.avoid) selection.avoid = avoid.emplace(context, *setup.avoid, random).view();

    std::vector<Keypoints> lists;
    const auto detect = [&](const PointsOutput& out) { call(context, in.view(), out, selection); };
    if (setup.capacity) {
      lists = detect_into_arrays(context, images.size(), setup, random, detect);
    } else {
      detect(lists);
    }
    ASSERT_EQ(lists.size(), expected.size());
    for (std::size_t i = 0; i < lists.size(); ++i) expect_same_points(lists[i], expected[i]);
    in.expect();
  });
}

}  // namespace keenpoint::test
