#include <algorithm>
#include <utility>

#include "reference/reference.h"

namespace keenpoint::reference {
namespace {

using Huge = __uint128_t;

// Whether a / b > c / d, by their continued fractions, so that nothing is multiplied.
bool is_greater(Huge a, Huge b, Huge c, Huge d) {
  if (a / b != c / d) return a / b > c / d;
  if (a % b == 0 || c % d == 0) return a % b != 0;
  return is_greater(d, c % d, b, a % b);
}

}  // namespace

// Exact for up to 2^24 pixels.
int otsu(const Histogram& bins) {
  Huge all = 0;
  Huge total = 0;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    all += bins[i];
    total += Huge{i} * bins[i];
  }
  int best = 0;
  std::pair<Huge, Huge> best_merit{0, 1};
  Huge count = 0;
  Huge sum = 0;
  for (std::size_t level = 0; level < bins.size(); ++level) {
    count += bins[level];
    sum += Huge{level} * bins[level];
    if (bins[level] == 0 || count == all) continue;
    const Huge spread = total * count - sum * all;
    const std::pair<Huge, Huge> merit{spread * spread, count * (all - count)};
    if (is_greater(merit.first, merit.second, best_merit.first, best_merit.second)) {
      best = static_cast<int>(level);
      best_merit = merit;
    }
  }
  return best;
}

int triangle(Histogram bins) {
  int a = 0;
  while (bins[a] == 0) ++a;
  int z = 255;
  while (bins[z] == 0) --z;
  a = std::max(a - 1, 0);
  z = std::min(z + 1, 255);
  auto p = static_cast<int>(std::ranges::max_element(bins) - bins.begin());

  const bool mirror = p - a < z - p;
  if (mirror) {
    std::ranges::reverse(bins);
    a = 255 - z;
    p = 255 - p;
  }
  int chosen = a;
  std::int64_t greatest = 0;
  for (int i = a + 1; i <= p; ++i) {
    const std::int64_t distance = bins[p] * i - (p - a) * bins[i];
    if (distance > greatest) {
      greatest = distance;
      chosen = i;
    }
  }
  return mirror ? 255 - (chosen - 1) : chosen - 1;
}

}  // namespace keenpoint::reference
