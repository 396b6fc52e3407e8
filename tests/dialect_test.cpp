// The arithmetic that the dialects supply where a device lacks it, against this processor's.

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "gpu/kernels/dialect_f64.h"
#include "gpu/kernels/dialect_root.h"
#include "rules/values.h"
#include "support/halves.h"
#include "support/random.h"

namespace keenpoint::test {
namespace {

TEST(Dialect, RoundsRootsCorrectlyFromEstimatesThatAreOff) {
  // A prime step visits every exponent, and denormals too.
  for (u32 bits = 1; bits < 0x7F800000; bits += bits < 4096 ? 1 : 4093) {
    const auto off = [&](float value) {
      return bits_as<float>(bits_as<u32>(std::sqrt(value)) + bits % 9 - 4);
    };
    const auto value = bits_as<float>(bits);
    ASSERT_EQ(gpu::exact_root(value, off), std::sqrt(value)) << value;
  }
  using Limits = std::numeric_limits<float>;
  for (const float value : {0.F, 0x1p-64F, 1.F, 4.F, Limits::max(), Limits::infinity()}) {
    EXPECT_EQ(gpu::exact_root(value, sqrtf), std::sqrt(value));
  }
}

TEST(Dialect, RoundsQuotientsCorrectlyFromEstimatesThatAreOff) {
  Random random(1);
  for (int round = 0; round < 100'000; ++round) {
    const auto any = [&] {
      return std::ldexp(static_cast<float>(random.between(1, 1 << 24)), random.between(-60, 0));
    };
    const float dividend = any();
    const float divisor = any();
    const auto estimate = bits_as<float>(bits_as<u32>(dividend / divisor) + random.between(-4, 4));
    ASSERT_EQ(gpu::exact_quotient(dividend, divisor, estimate), dividend / divisor);
  }
}

TEST(Dialect, RoundsToTheNearestF16) {
  for (u64 bits = 0; bits < u64{1} << 32; bits += bits % 4096 == 0 ? 1 : 4095) {
    const auto value = bits_as<float>(static_cast<u32>(bits));
    ASSERT_EQ(rules::to_half(value).bits, nearly<Half>(value).bits) << value;
  }
}

// Of any size, but often near a whole number, a half, or a limit of f32.
double any_f64(Random& random) {
  const int power = random.pick({random.between(-1080, 1030), random.between(-3, 54),
                                 random.between(-152, -124), random.between(126, 128)});
  const int digits = random.between(1, 53);
  const u64 leading = random.one_in(8) ? ~u64{0} : random.bits();
  const double size = std::ldexp(static_cast<double>(leading >> (64 - digits)), power + 1 - digits);
  return random.one_in(50) ? std::nan("") : random.pick({size, -size});
}

TEST(Dialect, ComparesRoundsAndConvertsStoredF64AsTheProcessorDoes) {
  const auto bits = [](auto value) { return bits_as<u64>(static_cast<double>(value)); };
  Random random(1);
  for (int round = 0; round < 100'000; ++round) {
    const double value = any_f64(random);
    const double other = random.pick({value, -value, any_f64(random)});
    const gpu::StoredF64 stored = value;
    ASSERT_EQ(stored < other, value < other) << value << " and " << other;
    ASSERT_EQ(stored >= other, value >= other) << value << " and " << other;
    ASSERT_EQ(bits(round_down(stored)), bits(std::floor(value))) << value;
    ASSERT_EQ(bits(round_to_even(stored)), bits(std::rint(value))) << value;
    ASSERT_EQ(bits(static_cast<float>(stored)), bits(static_cast<float>(value))) << value;

    const auto whole = static_cast<int>(random.bits()) >> random.between(0, 31);
    ASSERT_EQ(bits(gpu::StoredF64(whole)), bits(whole));
    ASSERT_EQ(static_cast<int>(gpu::StoredF64(whole)), whole);
  }
}

}  // namespace
}  // namespace keenpoint::test
