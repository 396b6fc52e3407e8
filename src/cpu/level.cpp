#include "rules/level.h"

#include <algorithm>
#include <functional>
#include <mutex>

#include "cpu/operations.h"

namespace keenpoint::cpu {
namespace {

template <typename T>
constexpr int kBins = 1 << (8 * sizeof(T));

template <typename T>
const u32* count_rows(const Band& band, Plane<const T> image) {
  // Neighbours are often equal, and counting them in one table would make each wait for the last.
  // The gaps between the tables keep a bin's copies from looking like one address.
  constexpr int kUnrolled = 8;
  constexpr int kTables = sizeof(T) == 1 ? kUnrolled : 2;
  constexpr int kPitch = kBins<T> + 8;
  u32* const tables = band.worker.scratch.take<u32>(kTables * kPitch);
  std::fill_n(tables, kTables * kPitch, 0);
  for (int y = band.rows.begin; y < band.rows.end; ++y) {
    const T* pixel = image.row(y);
    const T* const end = pixel + image.width;
    for (; end - pixel >= kUnrolled; pixel += kUnrolled) {
      for (int i = 0; i < kUnrolled; ++i) ++tables[i % kTables * kPitch + pixel[i]];
    }
    for (; pixel != end; ++pixel) ++tables[*pixel];
  }
  for (int bin = 0; bin < kBins<T>; ++bin) {
    for (int table = 1; table < kTables; ++table) tables[bin] += tables[table * kPitch + bin];
  }
  return tables;
}

template <typename T>
int find_level(const Team& team, Plane<const T> image, LevelMethod method) {
  u32* const histogram = team.lead().scratch.take<u32>(kBins<T>);
  std::fill_n(histogram, kBins<T>, 0);
  std::mutex mutex;
  team.for_each_band([&](const Band& band) {
    const u32* part = count_rows(band, image);
    const std::scoped_lock lock(mutex);
    std::transform(part, part + kBins<T>, histogram, histogram, std::plus());
  });
  if (method == LevelMethod::triangle) return rules::triangle_level(histogram);
  const rules::Mass all = rules::mass_of(histogram, 0, kBins<T>);
  return rules::best_split(histogram, 0, kBins<T>, {0, 0}, all).level;
}

}  // namespace

int threshold_level(const Team& team, const ImageView& image, LevelMethod method) {
  return image.type == PixelType::u8 ? find_level(team, Plane<const u8>(image), method)
                                     : find_level(team, Plane<const u16>(image), method);
}

}  // namespace keenpoint::cpu
