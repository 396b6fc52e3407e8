#include "cpu/selection.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>

namespace keenpoint::cpu {
namespace {

using rules::Key;

template <typename Order>
void sort(std::span<Key> keys, Order order) {
  thread_local const hwy::Sorter sorter;
  sorter(keys.data(), keys.size(), order);
}

// Moves roughly the best `wanted` keys to the front, in rank order, and returns them.
std::span<Key> sort_best(std::span<Key> keys, std::size_t wanted) {
  constexpr std::size_t kSamples = 128;
  constexpr std::size_t kMargin = 3;
  if (keys.size() > 2 * wanted + 4 * kSamples) {
    std::array<Key, kSamples> samples;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t i = 0; i < kSamples; ++i) samples[i] = keys[i * keys.size() / kSamples];
    sort(samples, hwy::SortDescending());
    const Key pivot = samples[wanted * kSamples / keys.size() + kMargin];
    const auto rest = std::ranges::partition(keys, [pivot](Key key) { return key >= pivot; });
    keys = keys.first(keys.size() - rest.size());
  }
  sort(keys, hwy::SortDescending());
  return keys;
}

// Walks the keys in rank order, sorting no further than it gets, and moves to the front the first
// `limit` that `keep` accepts.
template <typename Keep>
std::span<Key> take_best(std::span<Key> keys, std::size_t limit, std::size_t wanted, Keep keep) {
  std::size_t kept = 0;
  for (auto rest = keys; !rest.empty() && kept < limit; wanted *= 2) {
    const std::span<Key> best = sort_best(rest, wanted);
    for (const Key key : best) {
      if (keep(key)) keys[kept++] = key;
      if (kept == limit) break;
    }
    rest = rest.subspan(best.size());
  }
  return keys.first(kept);
}

// One bit for each pixel that is too near a kept point. Kept points are spaced, so painting all
// their discs costs no more than a few passes over the plane.
class TakenGround {
 public:
  TakenGround(Workspace& scratch, Shape shape, s64 spacing)
      : shape_(shape), pitch_(divide_up(shape.width, 64)) {
    const std::size_t words = pitch_ * shape.height;
    bits_ = scratch.take<u64>(words);
    std::fill_n(bits_, words, 0);

    half_widths_ = scratch.take<int>(shape.height);
    int dx = 0;
    while (dx < shape.width && rules::is_too_near(dx + 1, 0, spacing)) ++dx;
    for (int dy = 0; dy < shape.height && rules::is_too_near(0, dy, spacing); ++dy) {
      while (!rules::is_too_near(dx, dy, spacing)) --dx;
      half_widths_[dy] = dx;
      reach_ = dy;
    }
  }

  // Takes the disc around a point, unless the point is already taken.
  bool claim(int x, int y) {
    if ((bits_[y * pitch_ + x / 64] >> (x % 64) & 1) != 0) return false;
    const int last_row = std::min(y + reach_, shape_.height - 1);
    for (int row = std::max(y - reach_, 0); row <= last_row; ++row) {
      const int half_width = half_widths_[std::abs(row - y)];
      paint(bits_ + row * pitch_, std::max(x - half_width, 0),
            std::min(x + half_width, shape_.width - 1));
    }
    return true;
  }

 private:
  static void paint(u64* row, unsigned first, unsigned last) {
    const u64 from_first = ~u64{0} << (first % 64);
    const u64 to_last = ~u64{0} >> (63 - last % 64);
    const u64 if_two_words = first / 64 == last / 64 ? 0 : ~u64{0};
    row[first / 64] |= from_first & (to_last | if_two_words);
    row[last / 64] |= to_last & if_two_words;
    for (unsigned word = first / 64 + 1; word < last / 64; ++word) row[word] = ~u64{0};
  }

  Shape shape_;
  std::size_t pitch_;
  u64* bits_;
  int* half_widths_;
  int reach_ = 0;
};

void sort_by_position(std::span<Key> keys) {
  const auto swap_halves = [&] {
    for (Key& key : keys) key = std::rotl(key, 32);
  };
  swap_halves();
  sort(keys, hwy::SortAscending());
  swap_halves();
}

}  // namespace

Selected select(std::span<Key> keys, Shape shape, const SelectionPlan& plan, Worker& worker) {
  // On photos, spacing drops up to two of every three.
  constexpr std::size_t kSpacingSurplus = 3;
  const auto found = static_cast<u32>(keys.size());
  if (plan.spacing > 1 && found > 1) {
    const auto row = RowLength::of(shape.width);
    TakenGround ground(worker.scratch, shape, plan.spacing);
    keys = take_best(keys, plan.limit, kSpacingSurplus * plan.limit, [&](Key key) {
      const rules::Candidate candidate = rules::read_key(key, row);
      return ground.claim(candidate.x, candidate.y);
    });
  } else if (plan.ranked || found > plan.limit) {
    keys = take_best(keys, plan.limit, plan.limit, [](Key) { return true; });
    if (!plan.ranked) sort_by_position(keys);
  }
  return {keys, found};
}

void write_points(std::span<const Key> keys, int width, HostPoints out) {
  const auto row = RowLength::of(width);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const rules::Candidate candidate = rules::read_key(keys[i], row);
    out.xy[i] = {static_cast<float>(candidate.x), static_cast<float>(candidate.y)};
    out.score[i] = candidate.score;
  }
}

}  // namespace keenpoint::cpu
