// Corner responses are made tile by tile.
// A list never keeps the map: it takes the peaks of three rolling rows that beat the floor implied
// by the greatest response so far, and drops the rest once the greatest of all is known.

#include <algorithm>
#include <span>

#include "cpu/operations.h"
#include "cpu/tiles.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/corners.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"
#include "cpu/marks-inl.h"
#include "cpu/response_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

// Calls `visit(rows, columns, type)` for each tile, with the type that makes its responses.
template <typename Visit>
void for_each_response_tile(const Band& band, const ImageView& image, const ResponsePlan& plan,
                            const Visit& visit) {
  const int widest = image.type == PixelType::u8 ? kTileWidth : kWideTileWidth;
  visit_response_rows(image.type, plan, [&](auto type) HWY_ATTR {
    for_each_tile(band, image.shape.width, widest, plan.block,
                  [&](Range rows, Range columns) HWY_ATTR { visit(rows, columns, type); });
  });
}

void response_band(const Band& band, const ImageView& image, Plane<float> out,
                   const ResponsePlan& plan) {
  const auto write = [&]<typename Rows>(Range rows, Range columns, std::type_identity<Rows>)
                         HWY_ATTR {
                           Rows responses(band.worker.scratch, image, plan, columns, rows.begin);
                           for (int y = rows.begin; y < rows.end; ++y)
                             responses.next(out.row(y) + columns.begin, out.stride);
                         };
  for_each_response_tile(band, image, plan, write);
}

// Lists the peaks of one tile. A floor is never negative, and positive floats sort as their bits
// do, so responses compete as plain integers.
class TilePeaks {
 public:
  // `columns` are the tile's and, where the image has them, one more on either side.
  TilePeaks(Workspace& scratch, Range columns, const CornerPlan& plan,
            const std::optional<Plane<const u8>>& mask, s32& greatest)
      : columns_(columns),
        plan_(plan),
        mask_(mask),
        greatest_(greatest),
        responses_(scratch, 3, columns.size()),
        shortlists_(scratch, 2, columns.size()),
        words_(take_bit_row(scratch, columns.size())),
        marks_(scratch, columns.size()) {}

  [[nodiscard]] float* row(int y) const { return responses_[y]; }

  // Shortlists a new row, and raises the greatest response, both under the mask.
  HWY_NOINLINE void survey(int y) const {
    const Tag<s32> d;
    const float* const responses = responses_[y];
    const auto order_at = [&](std::size_t x) KP_LAMBDA {
      return hn::BitCast(d, hn::Load(Tag<float>(), responses + x));
    };
    const std::ptrdiff_t count = columns_.size();
    const auto limit = hn::Set(d, floor());
    const auto shortlist = shortlists_[y];
    auto greatest = hn::Set(d, greatest_);
    const auto take = [&](std::ptrdiff_t x, auto order) KP_LAMBDA {
      shortlist.set(x, !hn::AllFalse(d, hn::Gt(order, limit)));
      greatest = hn::Max(greatest, order);
    };
    if (mask_) {
      const u8* const mask = mask_->row(y) + columns_.begin;
      const std::ptrdiff_t ahead = kPrefetchedRows * mask_->stride;
      for (std::ptrdiff_t x = 0; x < count; x += kVectorBytes) prefetch(mask + x, ahead);
      for_each_part(d, count, [&](std::ptrdiff_t x, std::ptrdiff_t lanes) KP_LAMBDA {
        take(x,
             hn::IfThenZeroElse(hn::Eq(load_up_to(d, mask + x, lanes), hn::Zero(d)), order_at(x)));
      });
    } else {
#pragma GCC unroll 2
      for (std::ptrdiff_t x = 0; x < count; x += lanes_of(d)) take(x, order_at(x));
    }
    greatest_ = hn::GetLane(hn::MaxOfLanes(d, greatest));
  }

  // Needs the rows above and below.
  HWY_NOINLINE void collect(int y, BandCandidates candidates) const {
    const Tag<s32> d;
    const auto limit = hn::Set(d, floor());
    const TieRule ties = plan_.peaks.ties;
    const Range columns = columns_;
    RowMarks marks = marks_;
    u64* const words = words_;
    const float* above = responses_[y - 1];
    const float* middle = responses_[y];
    const float* below = responses_[y + 1];
    const auto mark = [&](std::size_t x) KP_LAMBDA {
      store_bits(d, peaks_3x3(d, above, middle, below, x, limit, ties), words, x);
    };
    if (!shortlists_[y].for_each(mark)) return;
    marks.mark_words(words, columns.size());
    // The outer columns belong to another tile, or to the image's border.
    std::span<int> peaks = marks.drain(columns.begin);
    if (!peaks.empty() && peaks.front() == columns.begin) peaks = peaks.subspan(1);
    if (!peaks.empty() && peaks.back() == columns.end - 1) peaks = peaks.first(peaks.size() - 1);
    candidates.add_row(y, peaks, [=](int x) { return bits_as<s32>(middle[x - columns.begin]); });
  }

 private:
  [[nodiscard]] s32 floor() const {
    return rules::corner_floor(plan_.peaks.floor, plan_.quality, greatest_);
  }

  Range columns_;
  const CornerPlan& plan_;
  const std::optional<Plane<const u8>>& mask_;
  s32& greatest_;
  RowRing<float> responses_;
  ShortlistRing<Tag<s32>> shortlists_;
  u64* words_;  // A bit for each peak of a row.
  RowMarks marks_;
};

// Returns the order of the greatest response under the mask.
s32 corners_band(const Band& band, const ImageView& image, const CornerPlan& plan,
                 const Candidates& candidates) {
  Workspace& scratch = band.worker.scratch;
  s32 greatest = 0;
  const auto list = [&]<typename Rows>(Range own_rows, Range own_columns,
                                       std::type_identity<Rows>) HWY_ATTR {
    const Range rows = own_rows.widened(1, image.shape.height);
    const Range columns = own_columns.widened(1, image.shape.width);
    Rows responses(scratch, image, plan.response, columns, rows.begin);
    const TilePeaks peaks(scratch, columns, plan, candidates.mask(), greatest);
    for (int y = rows.begin; y < rows.end; ++y) {
      responses.next(peaks.row(y), 0);
      peaks.survey(y);
      if (y >= rows.begin + 2) peaks.collect(y - 1, candidates.of(band));
    }
  };
  for_each_response_tile(band, image, plan.response, list);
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
    HWY_DYNAMIC_DISPATCH(response_band)(band, image, Plane<float>(out), plan);
  });
}

void corners(const Team& team, const ImageView& image, const CornerPlan& plan,
             Candidates& candidates) {
  const std::span greatest(team.lead().scratch.take<s32>(team.band_count()), team.band_count());
  team.for_each_band([&](const Band& band) {
    greatest[band.index] = HWY_DYNAMIC_DISPATCH(corners_band)(band, image, plan, candidates);
  });
  if (plan.quality > 0) candidates.apply_quality(plan, std::ranges::max(greatest));
}

}  // namespace keenpoint::cpu
#endif
