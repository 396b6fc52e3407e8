// Any operation on any small shape, in any order on the same contexts. A case depends on its seed
// alone. KEENPOINT_TEST_CASES sets their number, and KEENPOINT_TEST_SEED the first seed.

#include <iostream>
#include <iterator>

#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

// Mostly tiny or thin, since faults gather at the borders and at the seams of vectors and tiles.
Shape any_shape(Random& random) {
  Shape most = random.pick<Shape>({{8, 8}, {20, 12}, {20, 12}, {36, 20}, {140, 8}, {10, 70}});
  if (random.one_in(40)) most = random.pick<Shape>({{90, 70}, {270, 40}, {1400, 9}});
  return {random.between(1, most.width), random.between(1, most.height), 1,
          random.one_in(5) ? random.pick({2, 2, 3, 5}) : 1};
}

std::string_view any_property(Random& random) {
  const auto& all = Property::all();
  while (true) {
    const auto& [name, property] = *std::next(all.begin(), random.between(1, all.size()) - 1);
    if (random.one_in(property.one_in)) return name;
  }
}

TEST(Differential, HoldsForDrawnCases) {
  const std::uint64_t first = number_in("KEENPOINT_TEST_SEED", 0);
  const std::uint64_t count = number_in("KEENPOINT_TEST_CASES", tests_few() ? 200 : 2000);
  std::map<std::string_view, int> drawn;
  for (std::uint64_t seed = first; seed < first + count && !HasFailure(); ++seed) {
    Random random(seed);
    const std::string_view name = any_property(random);
    const Shape shape = any_shape(random);
    SCOPED_TRACE(testing::Message() << "KEENPOINT_TEST_SEED=" << seed << ": " << name << ", "
                                    << shape.width << "x" << shape.height << " x" << shape.batch);
    with_one_cpu_engine(random.bits(),
                        [&] { EXPECT_NO_THROW(Property::all().at(name)(shape, random)); });
    ++drawn[name];
  }
  std::cout << "Cases: " << testing::PrintToString(drawn) << '\n';
}

}  // namespace
}  // namespace keenpoint::test
