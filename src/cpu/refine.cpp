// A lane takes a column of the window. The window's pixels are copied out as floats, and again only
// when the point moves to another pixel.

#include "cpu/refine.h"

#include <algorithm>
#include <utility>

#include "rules/refine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/refine.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

namespace lane_rules {
#include "rules/refine.inc"
}  // namespace lane_rules

namespace {

class Refiner {
 public:
  Refiner(Workspace& scratch, const ImageView& image, const RefinePlan& plan)
      : image_(image),
        plan_(plan),
        columns_(2 * plan.radius + 1),
        pitch_(round_up(columns_ + 3, kVectorBytes / 4)),
        pixels_(RowRing<float>(scratch, 1, pitch_ * (columns_ + 3))[0]),
        weights_(RowRing<float>(scratch, 1, pitch_)[0]),
        sums_(RowRing<float>(scratch, 1, pitch_ * rules::kRefineSums)[0]) {
    for (int i = 0; i < columns_; ++i) weights_[i] = plan.weights[std::abs(i - plan.radius)];
  }

  Point refine(Point point) {
    rules::Refinement refinement(point.x, point.y, image_.shape.width, image_.shape.height);
    while (refinement.is_moving()) {
      if (const std::pair at(refinement.column(), refinement.row()); at != copied_) copy_window(at);
      sum_columns(refinement.fraction());
      refinement.step(columns_, [&](int i, int column) { return sums_[i * pitch_ + column]; });
    }
    const Place place = refinement.result(plan_.radius);
    return {place.x, place.y};
  }

 private:
  template <typename Pixel>
  void copy_window_of(int left, int top) const {
    const Tag<float> d;
    const Plane<const Pixel> image(image_);
    const int side = columns_ + 3;
    const bool fits = left >= 0 && left + round_up(side, lanes_of(d)) <= image.width;
    for (int y = 0; y < side; ++y) {
      const Pixel* const from = image.row(std::clamp(top + y, 0, image.height - 1));
      float* const to = pixels_ + y * pitch_;
      if (fits) {
        for (int x = 0; x < side; x += lanes_of(d))
          hn::Store(load_as(d, from + left + x), d, to + x);
      } else {
        for (int x = 0; x < side; ++x) to[x] = from[std::clamp(left + x, 0, image.width - 1)];
      }
    }
  }

  void copy_window(std::pair<int, int> centre) {
    copied_ = centre;
    const int left = centre.first - plan_.radius - 1;
    const int top = centre.second - plan_.radius - 1;
    switch (image_.type) {
      case PixelType::u8: return copy_window_of<u8>(left, top);
      case PixelType::u16: return copy_window_of<u16>(left, top);
      default: return copy_window_of<float>(left, top);
    }
  }

  void sum_columns(Place fraction) const {
    const Tag<float> d;
    const std::ptrdiff_t pitch = pitch_;
    for (int x = 0; x < columns_; x += lanes_of(d)) {
      const float* const middle = pixels_ + (plan_.radius + 1) * pitch + x + 1;
      lane_rules::refine_column(
          plan_, fraction, hn::Iota(d, static_cast<float>(x - plan_.radius)),
          hn::Load(d, weights_ + x),
          [&](int dx, int dy) KP_LAMBDA { return hn::LoadU(d, middle + dy * pitch + dx); },
          [&](int i, auto sum) KP_LAMBDA { hn::Store(sum, d, sums_ + i * pitch + x); });
    }
  }

  const ImageView& image_;
  const RefinePlan& plan_;
  int columns_;
  int pitch_;
  float* pixels_;
  float* weights_;
  float* sums_;
  std::pair<int, int> copied_{-1, -1};
};

void refine_range(Workspace& scratch, const ImageView& image, const RefinePlan& plan,
                  std::span<const Point> xy, Point* out) {
  Refiner refiner(scratch, image, plan);
  for (const Point point : xy) *out++ = refiner.refine(point);
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(refine_range);

void refine(const Team& team, const ImageView& image, const RefinePlan& plan,
            std::span<const Point> xy, Point* out) {
  team.for_each_share(xy.size(), refining_nanoseconds(plan),
                      [&](std::size_t begin, std::size_t end, Worker& worker) {
                        HWY_DYNAMIC_DISPATCH(refine_range)
                        (worker.scratch, image, plan, xy.subspan(begin, end - begin), out + begin);
                      });
}

}  // namespace keenpoint::cpu
#endif
