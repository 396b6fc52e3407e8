// Corner responses are made in strips that are narrow enough for their rolling rows to stay in L1.
// A list never keeps the map: it takes the peaks of three rolling rows that beat the floor implied
// by the greatest response so far, and drops the rest once the greatest of all is known.

#include <algorithm>
#include <span>
#include <utility>

#include "cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/corners.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"
#include "cpu/marks-inl.h"
#include "cpu/response_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

// Chosen with the benchmark's cpu/harris_response and cpu/good_features rows.
constexpr int kStripWidth = 640;

template <typename Visit>
void for_each_strip(Workspace& scratch, int width, const Visit& visit) {
  const int strips = divide_up(width, kStripWidth);
  const int step = round_up(divide_up(width, strips), kVectorBytes);
  const std::size_t mark = scratch.taken();
  for (int left = 0; left < width; left += step) {
    visit(Range{left, std::min(left + step, width)});
    scratch.rewind(mark);
  }
}

void response_band(const Band& band, Plane<const u8> image, Plane<float> out,
                   const ResponsePlan& plan) {
  Workspace& scratch = band.worker.scratch;
  visit_response_rows(plan, [&]<typename Rows>(std::type_identity<Rows>) HWY_ATTR {
    for_each_strip(scratch, image.width, [&](Range strip) HWY_ATTR {
      Rows rows(scratch, image, plan, strip, band.rows.begin);
      for (int y = band.rows.begin; y < band.rows.end; ++y) rows.next(out.row(y) + strip.begin);
    });
  });
}

// Lists the peaks of one strip. A floor is never negative, and positive floats sort as their bits
// do, so responses compete as plain integers.
class StripPeaks {
 public:
  // `columns` are the strip's and, where the image has them, one more on either side.
  StripPeaks(Workspace& scratch, Range columns, const CornerPlan& plan,
             const std::optional<Plane<const u8>>& mask, s32& greatest)
      : columns_(columns),
        plan_(plan),
        mask_(mask),
        greatest_(greatest),
        responses_(scratch, 3, columns.size()),
        shortlists_(scratch, 2, columns.size() + 1),
        marked_(scratch, columns.size()) {}

  [[nodiscard]] float* row(int y) const { return responses_[y]; }

  HWY_NOINLINE Shortlist survey(int y) const {
    const Tag<float> d;
    const Tag<s32> di;
    const float* const responses = responses_[y];
    const auto order_at = [&](int x) KP_LAMBDA { return hn::BitCast(di, hn::Load(d, responses + x)); };
    const int count = columns_.size();
    const auto limit = hn::Set(di, floor());
    Shortlist shortlist{shortlists_[y], 0};
    for (int x = 0; x < count; x += lanes_of(d)) {
      shortlist.add_if(!hn::AllFalse(di, hn::Gt(order_at(x), limit)), x);
    }
    if (plan_.quality == 0 || shortlist.size == 0) return shortlist;

    auto greatest = hn::Set(di, greatest_);
    if (mask_) {
      const u8* const mask = mask_->row(y) + columns_.begin;
      for (const int x : shortlist) {
        const auto hidden = hn::Eq(load_up_to(di, mask + x, count - x), hn::Zero(di));
        greatest = hn::Max(greatest, hn::IfThenZeroElse(hidden, order_at(x)));
      }
    } else {
      for (const int x : shortlist) greatest = hn::Max(greatest, order_at(x));
    }
    greatest_ = hn::GetLane(hn::MaxOfLanes(di, greatest));
    return shortlist;
  }

  HWY_NOINLINE void collect(int y, Shortlist shortlist, BandCandidates candidates) const {
    const Tag<s32> d;
    const auto limit = hn::Set(d, floor());
    const TieRule ties = plan_.peaks.ties;
    const Range columns = columns_;
    const float* above = responses_[y - 1];
    const float* middle = responses_[y];
    const float* below = responses_[y + 1];
    marked_.for_each(
        shortlist,
        [&](int x) KP_LAMBDA { return peaks_3x3(d, above, middle, below, x, limit, ties); },
        [&](int x) KP_LAMBDA {
          // The outer columns belong to another strip, or to the image's border.
          if (x == 0 || x == columns.size() - 1) return;
          candidates.add(columns.begin + x, y, bits_as<s32>(middle[x]));
        });
  }

 private:
  [[nodiscard]] s32 floor() const {
    return std::max(plan_.peaks.floor, rules::quality_floor(plan_.quality, greatest_));
  }

  Range columns_;
  const CornerPlan& plan_;
  const std::optional<Plane<const u8>>& mask_;
  s32& greatest_;
  RowRing<float> responses_;
  RowRing<int> shortlists_;
  MarkedColumns marked_;
};

Range widened(Range range, int size) {
  return {std::max(range.begin - 1, 0), std::min(range.end + 1, size)};
}

// Returns the order of the greatest response under the mask.
s32 corners_band(const Band& band, Plane<const u8> image, const CornerPlan& plan,
                 const Candidates& candidates) {
  Workspace& scratch = band.worker.scratch;
  const Range rows = widened(band.rows, image.height);
  s32 greatest = 0;
  visit_response_rows(plan.response, [&]<typename Rows>(std::type_identity<Rows>) HWY_ATTR {
    for_each_strip(scratch, image.width, [&](Range strip) HWY_ATTR {
      const Range columns = widened(strip, image.width);
      Rows responses(scratch, image, plan.response, columns, rows.begin);
      const StripPeaks peaks(scratch, columns, plan, candidates.mask(), greatest);
      Shortlist newest{};
      for (int y = rows.begin; y < rows.end; ++y) {
        responses.next(peaks.row(y));
        const Shortlist previous = std::exchange(newest, peaks.survey(y));
        if (y >= rows.begin + 2 && previous.size > 0) {
          peaks.collect(y - 1, previous, candidates.of(band));
        }
      }
    });
  });
  return greatest;
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(response_band);
HWY_EXPORT(corners_band);

void corner_response(const Team& team, const ImageView& image, const MutableImageView& out,
                     const ResponsePlan& plan) {
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(response_band)(band, Plane<const u8>(image), Plane<float>(out), plan);
  });
}

void corners(const Team& team, const ImageView& image, const CornerPlan& plan,
             Candidates& candidates) {
  const std::span greatest(team.lead().scratch.take<s32>(team.band_count()), team.band_count());
  team.for_each_band([&](const Band& band) {
    greatest[band.index] =
        HWY_DYNAMIC_DISPATCH(corners_band)(band, Plane<const u8>(image), plan, candidates);
  });
  if (plan.quality > 0) {
    candidates.raise_floor(rules::quality_floor(plan.quality, std::ranges::max(greatest)));
  }
}

}  // namespace keenpoint::cpu
#endif
