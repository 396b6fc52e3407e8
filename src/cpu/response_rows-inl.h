// Corner responses, one row after another.

#if defined(KEENPOINT_CPU_RESPONSE_ROWS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_RESPONSE_ROWS_INL_H_
#undef KEENPOINT_CPU_RESPONSE_ROWS_INL_H_
#else
#define KEENPOINT_CPU_RESPONSE_ROWS_INL_H_
#endif

#include <functional>
#include <type_traits>

#include "cpu/block_sums-inl.h"
#include "cpu/lanes-inl.h"
#include "cpu/row_source.h"
#include "cpu/sobel_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

// Each column keeps its sums of the three products over the block's rows: a new row of gradients
// adds to them and the oldest is taken away. `Sum` holds every such integer exactly, even where it
// is a float. A response then adds up the block's columns.
//
// `Block` is the plan's, or 0 if that is known only at run time.
template <int Size, typename Sum, int Block = 0>
class ResponseRows {
 public:
  ResponseRows(Workspace& scratch, const ImageView& image, const ResponsePlan& plan, Range columns,
               int first_row)
      : plan_(plan),
        width_(image.shape.width),
        height_(image.shape.height),
        columns_(columns),
        summed_{std::max(columns.begin - before(), 0), std::min(columns.end + after(), width_)},
        next_gradient_row_(first_row - before()),
        sobel_(scratch, Plane<const u8>(image), Border::reflect101, summed_, next_gradient_row_),
        gradients_(scratch, 2 * (block() + 1), summed_.size()),
        sums_(scratch, 3, summed_.size(), 0, block()) {
    for (int i = 1; i < block(); ++i) slide_down();
  }

  // `stride` is the bytes from `out` to where the next row will go, or 0 if that is in cache.
  void next(float* out, std::ptrdiff_t stride) {
    slide_down();
    mirror_columns(sums_, summed_.begin, columns_, block(), width_);
    const bool floored = plan_.has_floor();
    if (plan_.method == CornerMethod::harris) {
      floored ? respond<CornerMethod::harris, true>(out, stride)
              : respond<CornerMethod::harris, false>(out, stride);
    } else {
      respond<CornerMethod::shi_tomasi, true>(out, stride);
    }
  }

 private:
  using D = Tag<Sum>;
  using Lane = SobelLane<Size>;

  [[nodiscard]] int block() const { return Block > 0 ? Block : plan_.block; }
  [[nodiscard]] int before() const { return block() / 2; }
  [[nodiscard]] int after() const { return (block() - 1) / 2; }

  HWY_NOINLINE void slide_down() {
    Lane* const new_x = gradients_[2 * turn_];
    Lane* const new_y = gradients_[2 * turn_ + 1];
    ++turn_;
    const Lane* const old_x = gradients_[2 * turn_];
    const Lane* const old_y = gradients_[2 * turn_ + 1];
    const int count = summed_.size();

    sobel_.next([&](std::ptrdiff_t i, auto gx, auto gy) KP_LAMBDA {
      hn::Store(gx, Tag<Lane>(), new_x + i);
      hn::Store(gy, Tag<Lane>(), new_y + i);
    });
    if (rules::is_mirrored(next_gradient_row_++, height_)) {
      std::transform(new_y, new_y + count, new_y, std::negate<Lane>());
    }

    const D d;
    Sum* const xx = sums_[0];
    Sum* const xy = sums_[1];
    Sum* const yy = sums_[2];
    for (std::ptrdiff_t i = 0; i < count; i += lanes_of(d)) {
      const auto gx = load_as(d, new_x + i);
      const auto gy = load_as(d, new_y + i);
      const auto gone_x = load_as(d, old_x + i);
      const auto gone_y = load_as(d, old_y + i);
      const auto slide = [&](Sum* sums, auto a, auto b, auto gone_a, auto gone_b) KP_LAMBDA {
        const auto without = subtract_product(hn::Load(d, sums + i), gone_a, gone_b);
        hn::Store(lane_rules::AddProduct(without, a, b), d, sums + i);
      };
      slide(xx, gx, gx, gone_x, gone_x);
      slide(xy, gx, gy, gone_x, gone_y);
      slide(yy, gy, gy, gone_y, gone_y);
    }
  }

  static KP_INLINE hn::Vec<D> subtract_product(hn::Vec<D> sum, hn::Vec<D> a, hn::Vec<D> b) {
    if constexpr (kIsFloat<Sum>) {
      return hn::NegMulAdd(a, b, sum);
    } else {
      return hn::Sub(sum, hn::Mul(a, b));
    }
  }

  template <CornerMethod Method, bool Floored>
  HWY_NOINLINE void respond(float* out, std::ptrdiff_t stride) const {
    const ResponsePlan plan = plan_;
    const std::ptrdiff_t count = columns_.size();
    const int first = columns_.begin - before() - summed_.begin;
    const std::array<const Sum*, 3> sums{sums_[0] + first, sums_[1] + first, sums_[2] + first};
    for_each_rounded_sum(sums, block(), count,
                         [&](std::ptrdiff_t i, auto xx, auto xy, auto yy) KP_LAMBDA {
                           prefetch(out + i, stride);
                           auto response = lane_rules::corner_response<Method>(xx, xy, yy, plan);
                           if constexpr (Floored)
                             response = lane_rules::floor_response(response, plan);
                           store_up_to(response, Tag<float>(), out + i, count - i);
                         });
  }

  ResponsePlan plan_;
  int width_;
  int height_;
  Range columns_;
  Range summed_;  // The columns of the image that those responses reach.
  int next_gradient_row_;
  int turn_ = 0;
  SobelRows<Size> sobel_;
  RowRing<Lane> gradients_;  // Rows of gx and gy alternate.
  RowRing<Sum> sums_;
};

// The same for u16 and f32 pixels.
class WideResponseRows {
 public:
  WideResponseRows(Workspace& scratch, const ImageView& image, const ResponsePlan& plan,
                   Range columns, int first_row)
      : source_(open_response(scratch, image, plan, {columns, first_row})) {}

  void next(void* out, std::ptrdiff_t /*stride*/) { source_.next(&out); }

 private:
  RowSource& source_;
};

// Calls `visit` with the type of the quickest rows that are exact for the pixels and the plan.
template <typename Visit>
void visit_response_rows(PixelType type, const ResponsePlan& plan, const Visit& visit) {
  if (type != PixelType::u8) {
    visit(std::type_identity<WideResponseRows>());
  } else if (plan.size == 3 && plan.block == 3) {
    visit(std::type_identity<ResponseRows<3, float, 3>>());
  } else if (plan.size == 3) {
    visit(std::type_identity<ResponseRows<3, s32>>());
  } else if (plan.size == 5 && plan.block <= 3) {
    visit(std::type_identity<ResponseRows<5, s32>>());
  } else if (plan.size == 5) {
    visit(std::type_identity<ResponseRows<5, double>>());
  } else {
    visit(std::type_identity<ResponseRows<7, double>>());
  }
}

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
