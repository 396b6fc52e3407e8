// A sweep down and a sweep up, on vectors of words, link nearly all edges of a photo without a
// branch. A flood from word to word finishes. It visits a word only for pixels that a new edge
// touches, so the time is linear in the image whatever its shape.

#include "cpu/hysteresis.h"

#include <algorithm>
#include <cmath>

#include "cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/hysteresis.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"
#include "cpu/output-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

constexpr int kRowsPerSweep = 64;  // Few enough to stay in cache.
constexpr int kSweptRun = 16;      // Longer ones are few enough for the flood.

// Grows each of `bits` down through the ones of `open`, `Reach` bits at a time and then further,
// by less than `Most` in all.
template <int Most, int Reach = 1, typename V>
KP_INLINE V fill_down(V open, V bits) {
  bits = hn::Or(bits, hn::And(open, hn::ShiftRight<Reach>(bits)));
  if constexpr (2 * Reach < Most)
    return fill_down<Most, 2 * Reach>(hn::And(open, hn::ShiftRight<Reach>(open)), bits);
  return bits;
}

// Turns into edges the runs of pending pixels that hold a seed, and returns them. It may leave
// those that lie `Most` or more to the left of a seed.
template <int Most, typename D>
KP_INLINE hn::Vec<D> claim_runs(D d, u64* pending, u64* edges, hn::Vec<D> seeds) {
  const auto open = hn::LoadU(d, pending);
  seeds = hn::And(seeds, open);
  // A carry fills upwards in one step.
  const auto runs = fill_down<Most>(open, hn::Or(hn::AndNot(hn::Add(open, seeds), open), seeds));
  hn::StoreU(hn::Xor(open, runs), d, pending);
  hn::StoreU(hn::Or(hn::LoadU(d, edges), runs), d, edges);
  return runs;
}

class Linker {
 public:
  Linker(const EdgePlanes& planes, Range within, Worker& worker)
      : planes_(planes), within_(within), stack_(worker.seeds) {}

  void sweep(int y) const {
    if (!has_pending(y)) return;
    u64* const pending = planes_.pending(y);
    u64* const edges = planes_.edges(y);
    for_each_touched(y, [&](std::ptrdiff_t i, auto touched) KP_LAMBDA {
      claim_runs<kSweptRun>(Tag<u64>(), pending + i, edges + i, touched);
    });
  }

  void flood_from(int y) const {
    if (!has_pending(y)) return;
    const Tag<u64> d;
    const u64* const pending = planes_.pending(y);
    const std::ptrdiff_t start = pending - planes_.pending(0);
    stack_.clear();
    for_each_touched(y, [&](std::ptrdiff_t i, auto touched) KP_LAMBDA {
      const auto seeds = hn::And(touched, hn::LoadU(d, pending + i));
      if (hn::AllTrue(d, hn::Eq(seeds, hn::Zero(d)))) return;
      u64 lanes[kVectorBytes / 8];
      hn::StoreU(seeds, d, lanes);
      for (int lane = 0; lane < lanes_of(d); ++lane) {
        if (lanes[lane] != 0) stack_.push_back({start + i + lane, lanes[lane]});
      }
    });
    if (!stack_.empty()) flood();
  }

 private:
  [[nodiscard]] KP_INLINE bool has_pending(int y) const {
    const Tag<u64> d;
    auto any = hn::Zero(d);
    for (std::ptrdiff_t i = 0; i < planes_.words(); i += lanes_of(d)) {
      any = hn::Or(any, hn::LoadU(d, planes_.pending(y) + i));
    }
    return !hn::AllTrue(d, hn::Eq(any, hn::Zero(d)));
  }

  // Calls `visit(i, bits)` with the pixels of each vector of a row that are on or next to an edge.
  template <typename Visit>
  KP_INLINE void for_each_touched(int y, const Visit& visit) const {
    const Tag<u64> d;
    const std::ptrdiff_t words = planes_.words();
    const u64* const above = planes_.edges(y > within_.begin ? y - 1 : -1);
    const u64* const middle = planes_.edges(y);
    const u64* const below = planes_.edges(y + 1 < within_.end ? y + 1 : -1);
    const auto columns_at = [&](std::ptrdiff_t i) KP_LAMBDA {
      return hn::Or3(hn::LoadU(d, above + i), hn::LoadU(d, middle + i), hn::LoadU(d, below + i));
    };
    // Neighbouring words come by turning the lanes: a load astride two recent stores would stall.
    const auto last = hn::Set(d, lanes_of(d) - 1);
    const auto turn_up = hn::IndicesFromVec(d, hn::And(hn::Iota(d, lanes_of(d) - 1), last));
    const auto turn_down = hn::IndicesFromVec(d, hn::And(hn::Iota(d, 1), last));
    auto before = hn::Zero(d);
    auto own = columns_at(0);
    for (std::ptrdiff_t i = 0; i < words; i += lanes_of(d)) {
      const auto after = i + lanes_of(d) < words ? columns_at(i + lanes_of(d)) : hn::Zero(d);
      const auto left = hn::TableLookupLanes(
          hn::IfThenElse(hn::FirstN(d, lanes_of(d) - 1), own, before), turn_up);
      const auto right =
          hn::TableLookupLanes(hn::IfThenElse(hn::FirstN(d, 1), after, own), turn_down);
      const auto from_sides = hn::Or(hn::ShiftRight<63>(left), hn::ShiftLeft<63>(right));
      visit(i, hn::Or(hn::Or3(own, hn::ShiftLeft<1>(own), hn::ShiftRight<1>(own)), from_sides));
      before = own;
      own = after;
    }
  }

  HWY_NOINLINE void flood() const {
    const hn::CappedTag<u64, 1> d;
    u64* const pending = planes_.pending(0);
    u64* const edges = planes_.edges(0);
    const std::ptrdiff_t pitch = planes_.pitch();
    const std::ptrdiff_t begin = within_.begin * pitch;
    const std::ptrdiff_t end = within_.end * pitch - 1;
    const auto touch = [&](std::ptrdiff_t word, u64 bits) KP_LAMBDA {
      if (word < begin || word >= end || (bits & pending[word]) == 0) return;
      Seed& seed = stack_.emplace_back();
      seed.word = word;
      seed.bits = bits;
    };
    const auto touch_column = [&](std::ptrdiff_t word, u64 bits) KP_LAMBDA {
      for (int dy = -1; dy <= 1; ++dy) touch(word + dy * pitch, bits);
    };
    while (!stack_.empty()) {
      const std::ptrdiff_t word = stack_.back().word;
      const u64 runs = hn::GetLane(
          claim_runs<64>(d, pending + word, edges + word, hn::Set(d, stack_.back().bits)));
      stack_.pop_back();
      touch(word - pitch, runs | runs << 1 | runs >> 1);
      touch(word + pitch, runs | runs << 1 | runs >> 1);
      if ((runs & 1) != 0) touch_column(word - 1, u64{1} << 63);
      if ((runs >> 63) != 0) touch_column(word + 1, 1);
    }
  }

  EdgePlanes planes_;
  Range within_;
  std::vector<Seed>& stack_;
};

// Turns into edges all pending pixels that the edges in and next to the rows `from` reach. It
// neither reads nor writes outside the rows `within`.
void link_rows(const EdgePlanes& planes, Range from, Range within, Worker& worker) {
  const Linker linker(planes, within, worker);
  for (int top = from.begin; top < from.end; top += kRowsPerSweep) {
    const int bottom = std::min(top + kRowsPerSweep, from.end);
    for (int y = top; y < bottom; ++y) linker.sweep(y);
    for (int y = bottom - 2; y >= top; --y) linker.sweep(y);
    // The sweeps may also have touched the rows next to theirs.
    for (int y = std::max(top - 1, within.begin); y < std::min(bottom + 1, within.end); ++y) {
      linker.flood_from(y);
    }
  }
}

void read_rows(Range rows, Plane<const u8> classes, const EdgePlanes& planes) {
  const Tag<u8> d;
  for (int y = rows.begin; y < rows.end; ++y) {
    const u8* const row = classes.row(y);
    u64* const pending = planes.pending(y);
    u64* const edges = planes.edges(y);
    planes.clear_row(y);
    for_each_part(d, classes.width, [&](std::ptrdiff_t x, std::ptrdiff_t count) KP_LAMBDA {
      prefetch(row + x, kPrefetchedRows * classes.stride);
      const auto values = load_up_to(d, row + x, count);
      const auto strong = hn::Eq(values, hn::Set(d, kStrongEdge));
      store_bits(d, hn::Not(hn::Or(strong, hn::Eq(values, hn::Zero(d)))), pending, x);
      store_bits(d, strong, edges, x);
    });
  }
}

void write_rows(Range rows, const EdgePlanes& planes, const MutableImageView& out,
                u8 pending_value) {
  const Tag<u8> d;
  const bool streams = is_worth_streaming(out);
  for (int y = rows.begin; y < rows.end; ++y) {
    const u64* const edges = planes.edges(y);
    const u64* const pending = planes.pending(y);
    const OutputRow<u8> row{out.row<u8>(y), streams};
    for_each_part(d, out.shape.width, [&](std::ptrdiff_t x, std::ptrdiff_t count) KP_LAMBDA {
      auto values = hn::VecFromMask(d, load_bits(d, edges, x));
      if (pending_value != 0)
        values = hn::IfThenElse(load_bits(d, pending, x), hn::Set(d, pending_value), values);
      row.store(values, d, x, count);
    });
  }
  if (streams) hwy::FlushStream();
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

EdgePlanes::EdgePlanes(Workspace& scratch, int width, int height)
    : words_(divide_up(width, 64)),
      pitch_(round_up<std::ptrdiff_t>(words_, HWY_NAMESPACE::kVectorBytes / 8) + 2),
      pending_(scratch.take<u64>(start_of(height + 1))),
      edges_(scratch.take<u64>(start_of(height + 1))) {
  clear_row(-1);
  clear_row(height);
}

void EdgePlanes::clear_row(int y) const {
  std::fill_n(pending(y) - 1, pitch_, 0);
  std::fill_n(edges(y) - 1, pitch_, 0);
}

HWY_EXPORT(link_rows);
HWY_EXPORT(read_rows);
HWY_EXPORT(write_rows);

void write_classes(Range rows, const EdgePlanes& planes, const MutableImageView& out,
                   u8 pending_value) {
  HWY_DYNAMIC_DISPATCH(write_rows)(rows, planes, out, pending_value);
}

void trace_edges(const Team& team, const MutableImageView& out,
                 Task<const Band&, const EdgePlanes&> classify) {
  const EdgePlanes planes(team.lead().scratch, out.shape.width, out.shape.height);
  team.for_each_band([&](const Band& band) {
    classify(band, planes);
    HWY_DYNAMIC_DISPATCH(link_rows)(planes, band.rows, band.rows, band.worker);
  });
  const auto link_seams = [&](Range bands, int step, Worker& worker) {
    const Range within{team.rows_of(bands.begin).begin, team.rows_of(bands.end - 1).end};
    for (int band = bands.begin + step; band < bands.end; band += step) {
      const int seam = team.rows_of(band).begin;
      HWY_DYNAMIC_DISPATCH(link_rows)(planes, Range{seam - 1, seam + 1}, within, worker);
    }
  };
  // Groups of bands are joined side by side, which leaves one thread only the seams between groups.
  const int bands = team.band_count();
  const auto group = static_cast<int>(std::sqrt(bands));
  if (group > 1) {
    team.for_each_part(divide_up(bands, group), [&](int i, Worker& worker) {
      link_seams({i * group, std::min((i + 1) * group, bands)}, 1, worker);
    });
  }
  link_seams({0, bands}, group, team.lead());
  team.for_each_band([&](const Band& band) { write_classes(band.rows, planes, out, 0); });
}

void hysteresis(const Team& team, const ImageView& classes, const MutableImageView& out) {
  trace_edges(team, out, [&](const Band& band, const EdgePlanes& planes) {
    HWY_DYNAMIC_DISPATCH(read_rows)(band.rows, Plane<const u8>(classes), planes);
  });
}

}  // namespace keenpoint::cpu
#endif
