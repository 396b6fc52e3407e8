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
#include "cpu/pair_responses-inl.h"
#include "cpu/row_source.h"
#include "cpu/sobel_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

// Writes the next row of gradients, which for a mirrored row `y` are those of the row it mirrors.
template <int Size, typename Lane>
KP_INLINE void next_gradients(SobelRows<Size>& sobel, int y, int height, int count, Lane* to_x,
                              Lane* to_y) {
  sobel.next([&](std::ptrdiff_t i, auto gx, auto gy) KP_LAMBDA {
    hn::Store(gx, Tag<Lane>(), to_x + i);
    hn::Store(gy, Tag<Lane>(), to_y + i);
  });
  if (rules::is_mirrored(y, height)) std::transform(to_y, to_y + count, to_y, std::negate<Lane>());
}

// Each column keeps its sums of the three products over the block's rows: a new row of gradients
// adds to them and the oldest is taken away. A response then adds up the block's columns.
template <int Size, typename Sum>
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
    for (int i = 1; i < block(); ++i) advance();
  }

  // `stride` is the bytes from `out` to where the next row will go, or 0 if that is in cache.
  void next(float* out, std::ptrdiff_t stride) {
    advance();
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
  using Lane = SobelLane<Size>;

  [[nodiscard]] int block() const { return plan_.block; }
  [[nodiscard]] int before() const { return block() / 2; }
  [[nodiscard]] int after() const { return (block() - 1) / 2; }

  HWY_NOINLINE void advance() {
    Lane* const new_x = gradients_[2 * turn_];
    Lane* const new_y = gradients_[2 * turn_ + 1];
    ++turn_;
    const Lane* const old_x = gradients_[2 * turn_];
    const Lane* const old_y = gradients_[2 * turn_ + 1];
    const int count = summed_.size();

    next_gradients(sobel_, next_gradient_row_++, height_, count, new_x, new_y);
    slide_down<Sum, Lane>(sums_, {new_x, new_y}, {old_x, old_y}, count);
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

// The same for a block of 3 and gradients that fit s16.
template <int Size>
class PairResponseRows {
 public:
  PairResponseRows(Workspace& scratch, const ImageView& image, const ResponsePlan& plan,
                   Range columns, int first_row)
      : height_(image.shape.height),
        next_gradient_row_(first_row - 1),
        responses_(scratch, plan, columns, image.shape.width),
        sobel_(scratch, Plane<const u8>(image), Border::reflect101, responses_.reach(),
               next_gradient_row_) {
    for (int i = 0; i < 2; ++i) {
      measure();
      responses_.prime();
    }
  }

  void next(float* out, std::ptrdiff_t stride) {
    measure();
    responses_.next(out, stride);
  }

 private:
  HWY_NOINLINE void measure() {
    next_gradients(sobel_, next_gradient_row_++, height_, responses_.reach().size(),
                   responses_.gradients(0), responses_.gradients(1));
  }

  int height_;
  int next_gradient_row_;
  PairResponses responses_;
  SobelRows<Size> sobel_;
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
    visit(std::type_identity<PairResponseRows<3>>());
  } else if (plan.size == 3) {
    visit(std::type_identity<ResponseRows<3, s32>>());
  } else if (plan.size == 5 && plan.block == 3) {
    visit(std::type_identity<PairResponseRows<5>>());
  } else if (plan.size == 5) {
    visit(std::type_identity<ResponseRows<5, double>>());
  } else {
    visit(std::type_identity<ResponseRows<7, double>>());
  }
}

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
