// Suppression at any radius r. A pixel's rivals are the r pixels on either side of it and the r
// rows of its window above and below. Runs across come from maxima of doubling length. Runs down
// come from van Herk's method: rows form groups of r, and a run is the end of one group and the
// start of the next.
//
// Small windows of most types have quicker rows, in cpu/direct_peaks-inl.h.

#include <limits>

#include "cpu/operations.h"
#include "cpu/rounds.h"
#include "rules/values.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/peaks.cpp"
#include <hwy/foreach_target.h>

#include "cpu/direct_peaks-inl.h"
#include "cpu/lanes-inl.h"
#include "cpu/marks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

// `Score` is u8, float, or s16 for the bits of any 16-bit type.
template <typename Score>
class PeakRows {
 public:
  // Wide enough to have a value below every score.
  using Order = std::conditional_t<sizeof(Score) == 1, s16, s32>;
  using D = Tag<Order>;

  PeakRows(Workspace& scratch, const ImageView& view, const PeakPlan& plan,
           const ImageView* retired = nullptr)
      : scores_(view),
        format_(score_format(view.type)),
        retired_(retired),
        ties_(plan.ties),
        floor_(static_cast<Order>(std::max<s32>(plan.floor, kNone))),
        across_(std::min(plan.radius, scores_.width - 1)),
        down_(std::min(plan.radius, scores_.height - 1)),
        orders_(scratch, 2, scores_.width, kNone, 2 * across_),
        group_(scratch, down_ + 1, scores_.width, kNone),
        running_(scratch, 2, scores_.width, kNone),
        survivors_(scratch, down_ + 1, scores_.width, kNone) {}

  // Calls `decided(y, walk)` for each row. It must call `walk(consume)`, which calls
  // `consume(x, is_peak, order)` for each vector.
  template <typename Decided>
  KP_INLINE void for_each_row(Range rows, const Decided& decided) {
    for (int y = std::max(rows.begin - down_, 0); y < rows.end + down_; ++y, ++turn_) {
      read_row(y);
      if (y - down_ >= rows.begin) {
        decided(y - down_, [&](const auto& consume) KP_LAMBDA { advance(y, consume); });
      } else {
        advance(y, [](std::ptrdiff_t, auto, auto) KP_LAMBDA {});
      }
      if (down_ > 0 && turn_ % down_ == down_ - 1) close_group();
    }
  }

 private:
  static constexpr Order kNone = std::numeric_limits<Order>::min();

  // Leaves in `runs_` the maximum of the `run_` orders from each column on.
  HWY_NOINLINE void read_row(int y) {
    const D d;
    const std::ptrdiff_t width = scores_.width;
    Order* const orders = orders_[0];
    if (y < scores_.height) {
      const Score* const row = scores_.row(y);
      [[maybe_unused]] const ScoreFormat format = format_;
      for (std::ptrdiff_t x = 0; x < width; x += lanes_of(d)) {
        if constexpr (kIsFloat<Score>) {
          const auto bits = hn::BitCast(d, load_up_to(Tag<float>(), row + x, width - x));
          hn::Store(lane_rules::score_order(bits), d, orders + x);
        } else if constexpr (sizeof(Score) == 2) {
          hn::Store(lane_rules::score_order(load_up_to(d, row + x, width - x), format), d,
                    orders + x);
        } else {
          hn::Store(load_up_to(d, row + x, width - x), d, orders + x);
        }
      }
      if (retired_ != nullptr) leave_out(retired_->row<u8>(y));
      hn::StoreU(hn::Set(d, kNone), d, orders + width);
    } else {
      std::fill_n(orders, width, kNone);
    }

    runs_ = orders;
    const std::ptrdiff_t first = -round_up(across_, lanes_of(d));
    for (run_ = 1; 2 * run_ < across_; run_ *= 2) {
      const Order* const shorter = runs_;
      const Order* const following = runs_ + run_;
      Order* const longer = orders_[1];
      for (std::ptrdiff_t x = first; x < width; x += lanes_of(d)) {
        hn::Store(hn::Max(hn::Load(d, shorter + x), hn::LoadU(d, following + x)), d, longer + x);
      }
      runs_ = longer;
    }
  }

  void leave_out(const u8* retired) const {
    const D d;
    const std::ptrdiff_t width = scores_.width;
    Order* const orders = orders_[0];
    for (std::ptrdiff_t x = 0; x < width; x += lanes_of(d)) {
      const auto is_live = hn::Eq(load_up_to(d, retired + x, width - x), hn::Zero(d));
      hn::Store(hn::IfThenElse(is_live, hn::Load(d, orders + x), hn::Set(d, kNone)), d, orders + x);
    }
  }

  // Takes in the row just read, and decides the one `down_` rows above it.
  template <typename Consume>
  KP_INLINE void advance(int y, const Consume& consume) const {
    const D d;
    const auto none = hn::Set(d, kNone);
    const auto floor = hn::Set(d, floor_);
    const TieRule ties = ties_;
    const std::ptrdiff_t width = scores_.width;
    const std::ptrdiff_t across = across_;
    const std::ptrdiff_t run = run_;
    const bool has_rows = down_ > 0;
    const int place = has_rows ? turn_ % down_ : 0;
    const Score* const source = scores_.row(std::min(y, scores_.height - 1));
    const std::ptrdiff_t stride = scores_.stride;
    const Order* const orders = orders_[0];
    const Order* const runs = runs_;
    const Order* const group_end = group_[place + 1];
    const Order* const old_start = place == 0 ? group_[down_] : running_[0];
    const Order* const waiting = survivors_[turn_ + 1];
    Order* const group_row = group_[place];
    Order* const group_start = running_[0];
    Order* const last_rows = running_[1];
    Order* const survivors = survivors_[turn_];

    for (std::ptrdiff_t x = 0; x < width; x += lanes_of(d)) {
      prefetch(source + x, stride);
      const auto best_of = [&](std::ptrdiff_t first) KP_LAMBDA {
        if (across == 0) return none;
        return hn::Max(hn::LoadU(d, runs + first), hn::LoadU(d, runs + first + across - run));
      };
      const auto order = hn::Load(d, orders + x);
      const auto left = best_of(x - across);
      const auto right = best_of(x + 1);
      const auto earlier = hn::Max(left, hn::Load(d, last_rows + x));
      const auto survives = lane_rules::is_peak(order, earlier, right, ties);
      hn::Store(hn::IfThenElse(survives, order, none), d, survivors + x);

      auto later = none;
      if (has_rows) {
        const auto whole_row = hn::Max(hn::Max(left, right), order);
        const auto start = hn::Max(whole_row, hn::Load(d, old_start + x));
        later = hn::Max(start, hn::Load(d, group_end + x));
        hn::Store(whole_row, d, group_row + x);
        hn::Store(start, d, group_start + x);
        hn::Store(later, d, last_rows + x);
      }
      const auto rival = hn::Load(d, waiting + x);
      consume(x, hn::And(hn::Gt(rival, floor), lane_rules::is_peak(rival, none, later, ties)),
              rival);
    }
  }

  // Turns each row of the group into the maximum from there to the group's end.
  HWY_NOINLINE void close_group() const {
    const D d;
    const std::ptrdiff_t width = scores_.width;
    for (int place = down_ - 2; place > 0; --place) {
      Order* const row = group_[place];
      const Order* const below = group_[place + 1];
      for (std::ptrdiff_t x = 0; x < width; x += lanes_of(d)) {
        hn::Store(hn::Max(hn::Load(d, row + x), hn::Load(d, below + x)), d, row + x);
      }
    }
  }

  Plane<const Score> scores_;
  ScoreFormat format_;
  const ImageView* retired_;
  TieRule ties_;
  Order floor_;
  int across_;
  int down_;
  int turn_ = 0;
  int run_ = 1;
  const Order* runs_ = nullptr;
  RowRing<Order> orders_;     // The newest row, and its runs.
  RowRing<Order> group_;      // Row `down_` stays empty.
  RowRing<Order> running_;    // The maximum of this group so far, and of the last `down_` rows.
  RowRing<Order> survivors_;  // Of all rivals but the rows below.
};

template <typename Score>
void suppress(const Band& band, const ImageView& view, Plane<Score> out, const PeakPlan& plan) {
  const typename PeakRows<Score>::D wide;
  const hn::Rebind<Score, typename PeakRows<Score>::D> d;
  const Plane<const Score> scores(view);
  PeakRows<Score> rows(band.worker.scratch, view, plan);
  rows.for_each_row(band.rows, [&](int y, const auto& walk) KP_LAMBDA {
    const Score* const from = scores.row(y);
    Score* const to = out.row(y);
    walk([&](std::ptrdiff_t x, auto is_peak, [[maybe_unused]] auto order) KP_LAMBDA {
      const std::ptrdiff_t count = scores.width - x;
      if constexpr (kIsFloat<Score>) {
        // From the map itself, since an order forgets the sign of zero.
        const auto score = load_up_to(d, from + x, count);
        store_up_to(hn::IfThenElseZero(hn::RebindMask(d, is_peak), score), d, to + x, count);
      } else {
        const auto score = sizeof(Score) == 1 ? order : load_up_to(wide, from + x, count);
        store_up_to(hn::DemoteTo(d, hn::IfThenElseZero(is_peak, score)), d, to + x, count);
      }
    });
  });
}

template <typename Score>
HWY_NOINLINE void add_peaks(int y, RowMarks& marks, const ImageView& scores,
                            BandCandidates candidates) {
  candidates.add_row(y, marks.drain(0), [row = scores.row<Score>(y), type = scores.type](int x) {
    const auto* const place = reinterpret_cast<const u8*>(row + x);
    return rules::order_of(sizeof(Score) == 2 ? rules::read_value(place, type) : row[x]);
  });
}

template <typename Score>
void list_peaks(const Band& band, const ImageView& scores, const ImageView* retired,
                const PeakPlan& plan, BandCandidates candidates) {
  const typename PeakRows<Score>::D d;
  Workspace& scratch = band.worker.scratch;
  PeakRows<Score> rows(scratch, scores, plan, retired);
  RowMarks marks(scratch, scores.shape.width);
  u64* const words = take_bit_row(scratch, scores.shape.width);
  rows.for_each_row(band.rows, [&](int y, const auto& walk) KP_LAMBDA {
    walk([&](std::size_t x, auto is_peak, auto /*order*/)
             KP_LAMBDA { store_bits(d, is_peak, words, x); });
    marks.mark_words(words, scores.shape.width);
    add_peaks<Score>(y, marks, scores, candidates);
  });
}

void nms_band(const Band& band, const ImageView& scores, const MutableImageView& out,
              const PeakPlan& plan) {
  const auto write = [&]<typename Rows>(const Rows& rows) {
    const bool streams = is_worth_streaming(out);
    for (int y = band.rows.begin; y < band.rows.end; ++y)
      rows.write(y, {out.row<typename Rows::Score>(y), streams});
    if (streams) hwy::FlushStream();
  };
  if (visit_direct_peak_rows(band.worker.scratch, scores, plan, band.rows.begin, write)) return;
  switch (size_of(scores.type)) {
    case 1: return suppress(band, scores, Plane<u8>(out), plan);
    case 2: return suppress(band, scores, Plane<s16>(out), plan);
    default: return suppress(band, scores, Plane<float>(out), plan);
  }
}

void peaks_band(const Band& band, const ImageView& scores, const ImageView* retired,
                const PeakPlan& plan, BandCandidates candidates) {
  Workspace& scratch = band.worker.scratch;
  const auto list = [&]<typename Rows>(const Rows& rows) {
    RowMarks marks(scratch, scores.shape.width);
    for (int y = band.rows.begin; y < band.rows.end; ++y) {
      rows.mark(y, marks);
      add_peaks<typename Rows::Score>(y, marks, scores, candidates);
    }
  };
  if (retired == nullptr && visit_direct_peak_rows(scratch, scores, plan, band.rows.begin, list))
    return;
  switch (size_of(scores.type)) {
    case 1: return list_peaks<u8>(band, scores, retired, plan, candidates);
    case 2: return list_peaks<s16>(band, scores, retired, plan, candidates);
    default: return list_peaks<float>(band, scores, retired, plan, candidates);
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(nms_band);
HWY_EXPORT(peaks_band);

void nms(const Team& team, const ImageView& scores, const MutableImageView& out,
         const PeakPlan& plan) {
  if (plan.rounds > 1) return nms_in_rounds(team, scores, out, plan);
  team.for_each_band(
      [&](const Band& band) { HWY_DYNAMIC_DISPATCH(nms_band)(band, scores, out, plan); });
}

void peaks(const Team& team, const ImageView& scores, const PeakPlan& plan,
           Candidates& candidates) {
  if (plan.rounds > 1) return peaks_in_rounds(team, scores, plan, candidates);
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(peaks_band)(band, scores, nullptr, plan, candidates.of(band));
  });
}

void live_peaks(const Band& band, const ImageView& scores, const ImageView& retired,
                const PeakPlan& plan, BandCandidates candidates) {
  HWY_DYNAMIC_DISPATCH(peaks_band)(band, scores, &retired, plan, candidates);
}

}  // namespace keenpoint::cpu
#endif
