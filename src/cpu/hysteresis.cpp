// A breadth-first flood over words. A word is queued only for pixels that a new edge touches, so the
// time is linear in the image whatever its shape. The words of one wave are independent, and are
// handled without a branch that depends on the picture.

#include "cpu/hysteresis.h"

#include <algorithm>
#include <utility>

namespace keenpoint::cpu {
namespace {

constexpr std::size_t kNeighbourWords = 8;
constexpr int kRowsPerFlood = 16;  // Keeps the queue short and the words in cache.

// The runs of `ones` that hold a bit of `seeds`, which is a subset of it.
u64 whole_runs(u64 ones, u64 seeds) {
  // A carry fills upwards in one step. Downwards the reach doubles each time.
  u64 filled = (((ones + seeds) ^ ones) & ones) | seeds;
  KP_UNROLL
  for (int reach = 1; reach < 64; reach *= 2) {
    filled |= ones & (filled >> reach);
    ones &= ones >> reach;
  }
  return filled;
}

u64 widen(u64 bits) { return bits | bits << 1 | bits >> 1; }

void make_room(std::vector<Seed>& seeds, std::size_t count) {
  if (seeds.size() <= count) seeds.resize(count + count / 2 + 1);
}

}  // namespace

EdgePlanes::EdgePlanes(Workspace& scratch, int width, int height)
    : pitch_(divide_up(width, 64) + 1),
      pending_(scratch.take<u64>(start_of(height + 1))),
      edges_(scratch.take<u64>(start_of(height + 1))) {
  pending_[0] = edges_[0] = 0;
  clear_row(-1);
  clear_row(height);
}

void EdgePlanes::clear_row(int y) const {
  std::fill_n(pending(y), pitch_, 0);
  std::fill_n(edges(y), pitch_, 0);
}

std::size_t EdgePlanes::find_seeds(int y, Range within, Seed* seeds) const {
  const u64* above = edges(y > within.begin ? y - 1 : -1);
  const u64* middle = edges(y);
  const u64* below = edges(y + 1 < within.end ? y + 1 : -1);
  const u64* waiting = pending(y);
  const std::size_t start = start_of(y);
  const std::size_t words = pitch_ - 1;
  const auto column = [&](std::size_t i) { return above[i] | middle[i] | below[i]; };

  std::size_t count = 0;
  u64 left = 0;
  u64 centre = column(0);
  for (std::size_t i = 0; i < words; ++i) {
    const u64 right = column(i + 1);
    const u64 touched = waiting[i] & (widen(centre) | left >> 63 | right << 63);
    seeds[count] = {start + i, touched};
    count += touched != 0 ? 1 : 0;
    left = std::exchange(centre, right);
  }
  return count;
}

std::size_t EdgePlanes::grow(const Seed* seeds, std::size_t count, Range within, Seed* next) const {
  u64* const pending = pending_;
  u64* const edges = edges_;
  const std::size_t pitch = pitch_;
  const std::size_t first = start_of(within.begin);
  const std::size_t extent = within.size() * pitch;

  std::size_t queued = 0;
  const auto touch = [&](std::size_t word, u64 bits) {
    bits &= pending[word - first < extent ? word : 0];
    next[queued] = {word, bits};
    queued += bits != 0 ? 1 : 0;
  };
  const auto touch_column = [&](std::size_t word, u64 bits) {
    touch(word - pitch, bits);
    touch(word, bits);
    touch(word + pitch, bits);
  };
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t word = seeds[i].word;
    const u64 reached = whole_runs(pending[word], pending[word] & seeds[i].bits);
    pending[word] ^= reached;
    edges[word] |= reached;
    touch(word - pitch, widen(reached));
    touch(word + pitch, widen(reached));
    if ((reached & 1) != 0) touch_column(word - 1, u64{1} << 63);
    if ((reached >> 63) != 0) touch_column(word + 1, 1);
  }
  return queued;
}

void EdgePlanes::link(Range from, Range within, Worker& worker) const {
  for (int top = from.begin; top < from.end; top += kRowsPerFlood) {
    const int bottom = std::min(top + kRowsPerFlood, from.end);
    make_room(worker.frontier, (bottom - top) * pitch_);
    std::size_t count = 0;
    for (int y = top; y < bottom; ++y) count += find_seeds(y, within, &worker.frontier[count]);

    // The lists swap by pointer, so each has the same role in every call and a warm call fits.
    std::vector<Seed>* wave = &worker.frontier;
    std::vector<Seed>* next = &worker.next_frontier;
    while (count > 0) {
      make_room(*next, count * kNeighbourWords);
      count = grow(wave->data(), count, within, next->data());
      std::swap(wave, next);
    }
  }
}

}  // namespace keenpoint::cpu
