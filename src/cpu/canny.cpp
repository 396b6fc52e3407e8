// Each band turns rolling rows of gradients into two bit planes and links its own edges. Only the
// vectors with a magnitude above `low` are tested for ridges. Edges then cross the seams between
// bands, and the bits become bytes.
//
// This file has the fused rows for grey u8 pixels. Others go through cpu/edge_stages.cpp.

#include <array>

#include "cpu/edge_stages.h"
#include "cpu/hysteresis.h"
#include "cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/canny.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"
#include "cpu/marks-inl.h"
#include "cpu/sobel_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

template <int Size, Norm Length>
class RidgeRows {
 public:
  RidgeRows(Workspace& scratch, Plane<const u8> image, const CannyPlan& plan, int first_row)
      : sobel_(scratch, image, Border::replicate, {0, image.width}, std::max(first_row, 0)),
        width_(image.width),
        height_(image.height),
        low_(plan.limits.low.as<Lane>()),
        high_(plan.limits.high.as<Lane>()),
        gradients_(scratch, 2, 2 * round_up(image.width, lanes_of(D()))),
        magnitudes_(scratch, 3, image.width),
        shortlists_(scratch, 2, image.width) {}

  // Rows come in order. The magnitude is 0 outside the image.
  HWY_NOINLINE void measure(int y) {
    const D d;
    Lane* const magnitudes = magnitudes_[y + 1];
    const Shortlist<D> shortlist = shortlists_[y + 1];
    if (y < 0 || y >= height_) {
      std::fill_n(magnitudes, width_, 0);
      return;
    }
    Lane* const gradients = gradients_[y];
    const auto low = hn::Set(d, low_);
    sobel_.next([&](std::ptrdiff_t x, auto sobel_x, auto sobel_y) KP_LAMBDA {
      const auto gx = lane_rules::canny_gradient<Size>(sobel_x);
      const auto gy = lane_rules::canny_gradient<Size>(sobel_y);
      const auto magnitude = lane_rules::canny_magnitude<Length>(gx, gy);
      hn::Store(gx, d, gradients + 2 * x);
      hn::Store(gy, d, gradients + 2 * x + lanes_of(d));
      hn::Store(magnitude, d, magnitudes + x);
      shortlist.set(x, !hn::AllFalse(d, hn::Gt(magnitude, low)));
    });
    hn::StoreU(hn::Zero(d), d, magnitudes + width_);
  }

  // Needs the rows above and below to be measured.
  HWY_NOINLINE void classify(int y, const EdgePlanes& planes) const {
    const D d;
    const auto low = hn::Set(d, low_);
    const auto high = hn::Set(d, high_);
    const Lane* const gradients = gradients_[y];
    const std::array<const Lane*, 3> rows{magnitudes_[y], magnitudes_[y + 1], magnitudes_[y + 2]};
    u64* const pending = planes.pending(y);
    u64* const edges = planes.edges(y);
    planes.clear_row(y);
    shortlists_[y + 1].for_each([&](std::size_t x) KP_LAMBDA {
      const auto magnitude = [&](int dx, int dy)
                                 KP_LAMBDA { return hn::LoadU(d, rows[dy + 1] + x + dx); };
      const auto ridge = lane_rules::is_ridge(
          hn::Load(d, gradients + 2 * x), hn::Load(d, gradients + 2 * x + lanes_of(d)), magnitude);
      store_classes(d, ridge, magnitude(0, 0), low, high, pending, edges, x);
    });
  }

 private:
  using Lane = std::conditional_t<Length == Norm::l1, SobelLane<Size>, s32>;
  using D = Tag<Lane>;

  SobelRows<Size, Lane> sobel_;
  int width_;
  int height_;
  Lane low_;
  Lane high_;
  RowRing<Lane> gradients_;  // Vectors of gx and gy alternate.
  RowRing<Lane> magnitudes_;
  ShortlistRing<D> shortlists_;
};

template <int Size, Norm Length>
void classify_rows(const Band& band, Plane<const u8> image, const CannyPlan& plan,
                   const EdgePlanes& planes) {
  RidgeRows<Size, Length> ridges(band.worker.scratch, image, plan, band.rows.begin - 1);
  ridges.measure(band.rows.begin - 1);
  ridges.measure(band.rows.begin);
  for (int y = band.rows.begin; y < band.rows.end; ++y) {
    ridges.measure(y + 1);
    ridges.classify(y, planes);
  }
}

template <Norm Length>
void classify_by_size(const Band& band, Plane<const u8> image, const CannyPlan& plan,
                      const EdgePlanes& planes) {
  switch (plan.size) {
    case 3: return classify_rows<3, Length>(band, image, plan, planes);
    case 5: return classify_rows<5, Length>(band, image, plan, planes);
    default: return classify_rows<7, Length>(band, image, plan, planes);
  }
}

void classify_band(const Band& band, Plane<const u8> image, const CannyPlan& plan,
                   const EdgePlanes& planes) {
  if (plan.norm == Norm::l1) {
    classify_by_size<Norm::l1>(band, image, plan, planes);
  } else {
    classify_by_size<Norm::l2>(band, image, plan, planes);
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(classify_band);

void canny(const Team& team, const ImageView& image, const MutableImageView& out,
           const CannyPlan& plan) {
  trace_edges(team, out, [&](const Band& band, const EdgePlanes& planes) {
    if (image.type == PixelType::u8 && image.shape.channels == 1) {
      HWY_DYNAMIC_DISPATCH(classify_band)(band, Plane<const u8>(image), plan, planes);
    } else {
      classify_in_stages(band, image, plan, planes);
    }
  });
}

}  // namespace keenpoint::cpu
#endif
