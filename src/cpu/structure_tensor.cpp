// Sums of gradient products over a block, and the responses that come from them. Each column of
// floats is summed from the top and then the columns from the left, afresh for every pixel: a
// running sum would depend on where it began, and would carry a NaN along.

#include <array>
#include <cmath>

#include "cpu/operations.h"
#include "cpu/row_source.h"
#include "cpu/tiles.h"
#include "keenpoint/limits.h"
#include "rules/border.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/structure_tensor.cpp"
#include <hwy/foreach_target.h>

#include "cpu/block_sums-inl.h"
#include "cpu/lanes-inl.h"
#include "cpu/pair_responses-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

// The caller's maps, with s16 as s32.
class GivenRows final : public RowSource {
 public:
  GivenRows(Workspace& /*scratch*/, TensorTerms terms, RowWindow window)
      : terms_(terms), window_(window) {}

  // The rows are aligned and take whole vectors.
  void next(void* const* rows) override {
    for (const ImageView& term : terms_) {
      switch (term.type) {
        case PixelType::s16: copy<s16>(term, static_cast<s32*>(*rows++)); break;
        case PixelType::s64: copy<s64>(term, static_cast<s64*>(*rows++)); break;
        case PixelType::f32: copy<float>(term, static_cast<float*>(*rows++)); break;
        default: copy<s32>(term, static_cast<s32*>(*rows++));
      }
    }
    ++window_.first_row;
  }

  // Of the s16 values so far.
  [[nodiscard]] s32 longest() const { return longest_; }

 private:
  template <typename From, typename To>
  KP_INLINE void copy(const ImageView& term, To* to) {
    const Tag<To> d;
    const From* const from = term.row<From>(window_.first_row) + window_.columns.begin;
    const std::ptrdiff_t ahead = kPrefetchedRows * term.strides.row;
    [[maybe_unused]] auto longest = hn::Set(d, longest_);
    for_each_part(d, window_.columns.size(), [&](std::ptrdiff_t i, std::ptrdiff_t count) KP_LAMBDA {
      prefetch(from + i, ahead);
      const auto values = load_up_to(d, from + i, count);
      hn::Store(values, d, to + i);
      if constexpr (sizeof(From) == 2) longest = hn::Max(longest, hn::Abs(values));
    });
    if constexpr (sizeof(From) == 2) longest_ = hn::GetLane(hn::MaxOfLanes(d, longest));
  }

  TensorTerms terms_;
  RowWindow window_;
  s32 longest_ = 0;
};

// What TensorRows works on and gives.
struct TensorJob {
  Shape shape;
  RowWindow window;
  int block;
  const ResponsePlan* response;  // Without it the three sums are the result.

  // The terms that the window's sums reach, mirrored ones included.
  [[nodiscard]] RowWindow reach() const {
    return {window.columns.widened(block / 2, shape.width),
            std::max(window.first_row - block / 2, 0)};
  }
};

// `Terms` is 2 for gradients and 3 for their products.
template <typename Term, int Terms, typename Sum>
class TensorRows final : public RowSource {
 public:
  TensorRows(Workspace& scratch, RowSource& source, const TensorJob& job)
      : source_(source),
        job_(job),
        reach_(job.reach()),
        terms_(scratch, Terms * ((job.block | 1) + (kSlides ? 1 : 0)), reach_.columns.size()),
        sums_(scratch, 3, reach_.columns.size(), 0, job.block),
        zeros_(kSlides ? RowRing<Term>(scratch, 1, reach_.columns.size())[0] : nullptr) {}

  void next(void* const* rows) override {
    const int y = job_.window.first_row++;
    for (int& row = reach_.first_row; row <= std::min(y + job_.block / 2, job_.shape.height - 1);
         ++row) {
      source_.next(terms_at(row).data());
    }
    if constexpr (kSlides) slide_to(y);
    job_.block == 3 ? finish<3>(y, rows) : finish<0>(y, rows);
  }

 private:
  using D = Tag<Sum>;
  using V = hn::Vec<D>;
  static constexpr bool kSlides = Terms == 2 && !kIsFloat<Term>;

  [[nodiscard]] std::array<void*, Terms> terms_at(int y) const {
    std::array<void*, Terms> rows{};
    for (int i = 0; i < Terms; ++i) rows[i] = terms_[Terms * y + i];
    return rows;
  }

  HWY_NOINLINE void slide_to(int y) {
    const auto gradients = [&](int dy) {
      const int row = rules::fold(y - job_.block / 2 + dy, job_.shape.height, Border::reflect101);
      return std::array<const Term*, 2>{terms_[2 * row], terms_[2 * row + 1]};
    };
    for (int dy = has_sums_ ? job_.block - 1 : 0; dy < job_.block; ++dy) {
      slide_down(sums_, gradients(dy), has_sums_ ? gradients(-1) : std::array{zeros_, zeros_},
                 reach_.columns.size());
    }
    has_sums_ = true;
  }

  // `Block` is the job's, or 0 if that is known only at run time.
  template <int Block>
  HWY_NOINLINE void finish([[maybe_unused]] int y, void* const* rows) {
    const int block = Block > 0 ? Block : job_.block;
    if constexpr (!kSlides) sum_columns<Block>(y, block);
    mirror_columns(sums_, reach_.columns.begin, job_.window.columns, block, job_.shape.width);
    const Range columns = job_.window.columns;
    const std::ptrdiff_t count = columns.size();
    const int first = columns.begin - block / 2 - reach_.columns.begin;
    const std::array<const Sum*, 3> sums{sums_[0] + first, sums_[1] + first, sums_[2] + first};
    if (job_.response != nullptr) {
      const ResponsePlan plan = *job_.response;
      auto* const out = static_cast<float*>(rows[0]);
      // The next row is likely to lie as far on as this one lies from the last.
      const std::ptrdiff_t stride = reinterpret_cast<std::intptr_t>(out) -
                                    std::exchange(last_out_, reinterpret_cast<std::intptr_t>(out));
      for_each_rounded_sum(sums, block, count,
                           [&](std::ptrdiff_t i, auto xx, auto xy, auto yy) KP_LAMBDA {
                             prefetch(out + i, stride);
                             store_up_to(lane_rules::any_response(xx, xy, yy, plan), Tag<float>(),
                                         out + i, count - i);
                           });
    } else if constexpr (Terms == 2 && !std::is_same_v<Sum, double>) {
      write_sums(sums, block, count, rows);
    }
  }

  static KP_INLINE void write_sums(std::array<const Sum*, 3> sums, int block, std::ptrdiff_t count,
                                   void* const* rows) {
    using Out = std::conditional_t<kIsFloat<Sum>, Sum, s64>;
    const Tag<Out> d;
    const std::array to{static_cast<Out*>(rows[0]), static_cast<Out*>(rows[1]),
                        static_cast<Out*>(rows[2])};
    for (std::ptrdiff_t i = 0; i < count; i += lanes_of(d)) {
      const auto write = [&](Out* row, auto sum) KP_LAMBDA {
        if constexpr (std::is_same_v<Sum, s32>) {
          store_up_to(hn::PromoteTo(d, sum), d, row + i, count - i);
        } else {
          store_up_to(lane_rules::canonical(sum), d, row + i, count - i);
        }
      };
      with_block_sums(hn::Rebind<Sum, Tag<Out>>(), sums, i, block,
                      [&](auto xx, auto xy, auto yy) KP_LAMBDA {
                        write(to[0], xx);
                        write(to[1], xy);
                        write(to[2], yy);
                      });
    }
  }

  template <int Block>
  KP_INLINE void sum_columns(int y, int block) const {
    const D d;
    std::array<std::array<void*, Terms>, (Block > 0 ? Block : kMaxBlock)> rows{};
    for (int dy = 0; dy < block; ++dy) {
      rows[dy] = terms_at(rules::fold(y - block / 2 + dy, job_.shape.height, Border::reflect101));
    }
    const std::array<Sum*, 3> sums{sums_[0], sums_[1], sums_[2]};
    const std::ptrdiff_t count = reach_.columns.size();
    for (std::ptrdiff_t i = 0; i < count; i += lanes_of(d)) {
      const auto term_at = [&](int dy) KP_LAMBDA {
        return [&, dy](int term)
                   KP_LAMBDA { return load_as(d, static_cast<const Term*>(rows[dy][term]) + i); };
      };
      const auto add = [&](V sum, int which, int dy) KP_LAMBDA {
        return hn::Add(sum, lane_rules::tensor_product<Terms>(which, term_at(dy)));
      };
      V xx = lane_rules::tensor_product<Terms>(0, term_at(0));
      V xy = lane_rules::tensor_product<Terms>(1, term_at(0));
      V yy = lane_rules::tensor_product<Terms>(2, term_at(0));
      for (int dy = 1; dy < block; ++dy) {
        xx = add(xx, 0, dy);
        xy = add(xy, 1, dy);
        yy = add(yy, 2, dy);
      }
      hn::Store(xx, d, sums[0] + i);
      hn::Store(xy, d, sums[1] + i);
      hn::Store(yy, d, sums[2] + i);
    }
  }

  RowSource& source_;
  TensorJob job_;    // Its first row is the next to be given.
  RowWindow reach_;  // Its first row is the next to be read.
  RowRing<Term> terms_;
  RowRing<Sum> sums_;
  const Term* zeros_;
  bool has_sums_ = false;
  std::intptr_t last_out_ = 0;
};

// With `is_short`, f64 holds the sums exactly and no s64 is to be written.
RowSource* make_rows(Workspace& scratch, RowSource& source, PixelType type, int terms,
                     bool is_short, const TensorJob& job) {
  if (type == PixelType::f32 && terms == 2)
    return &make_in<TensorRows<float, 2, float>>(scratch, source, job);
  if (type == PixelType::f32) return &make_in<TensorRows<float, 3, float>>(scratch, source, job);
  if (type == PixelType::s64) return &make_in<TensorRows<s64, 3, s64>>(scratch, source, job);
  if (is_short) return &make_in<TensorRows<s32, 2, double>>(scratch, source, job);
  return &make_in<TensorRows<s32, 2, s64>>(scratch, source, job);
}

constexpr bool sums_fit_s32(s64 longest_gradient, int block) {
  return longest_gradient * longest_gradient * block * block <= INT32_MAX;
}

// Writes the responses of s16 gradients for a block of 3, down to the first row whose sums may not
// fit, and returns that row.
int respond_in_pairs(Workspace& scratch, TensorTerms gradients, Plane<float> out,
                     const ResponsePlan& plan, Range columns, Range rows) {
  const Tag<s16> d;
  PairResponses responses(scratch, plan, columns, out.width);
  const Range reach = responses.reach();
  for (int y = rows.begin - 2; y < rows.end; ++y) {
    auto least = hn::Zero(d);
    auto greatest = least;
    for (const int axis : {0, 1}) {
      const Plane<const s16> map(gradients[axis]);
      const s16* const from =
          map.row(rules::fold(y + 1, out.height, Border::reflect101)) + reach.begin;
      s16* const to = responses.gradients(axis);
      for_each_part(d, reach.size(), [&](std::ptrdiff_t i, std::ptrdiff_t count) KP_LAMBDA {
        prefetch(from + i, kPrefetchedRows * map.stride);
        const auto values = load_up_to(d, from + i, count);
        hn::Store(values, d, to + i);
        least = hn::Min(least, values);
        greatest = hn::Max(greatest, values);
      });
    }
    constexpr s16 kLongest = 15446;
    static_assert(sums_fit_s32(kLongest, 3));
    if (!hn::AllFalse(d, hn::Or(hn::Gt(greatest, hn::Set(d, kLongest)),
                                hn::Gt(hn::Set(d, -kLongest), least)))) {
      return std::max(y, rows.begin);
    }
    y < rows.begin ? responses.prime() : responses.next(out.row(y) + columns.begin, out.stride);
  }
  return rows.end;
}

void write_band(const Band& band, TensorTerms terms, std::span<const MutableImageView> out,
                int block, const ResponsePlan* response) {
  Workspace& scratch = band.worker.scratch;
  // Memory bounds these more than L1 does, and most of all with three maps to write.
  const int widest = (response != nullptr ? 1 : 2) * kTileWidth;
  for_each_tile(band, out[0].shape.width, widest, block, [&](Range tile_rows, Range columns) {
    TensorJob job{out[0].shape, {columns, tile_rows.begin}, block, response};
    int& y = job.window.first_row;
    const auto write_row = [&](RowSource& source) {
      std::array<void*, 3> rows{};
      for (std::size_t i = 0; i < out.size(); ++i)
        rows[i] = out[i].row<u8>(y) + columns.begin * size_of(out[i].type);
      source.next(rows.data());
    };
    const bool is_s16 = terms[0].type == PixelType::s16;
    // Narrow sums serve until a gradient is too long for them. Pairs take no care of a NaN, which
    // an infinite scale can make.
    if (is_s16 && block == 3 && response != nullptr && std::isfinite(response->scale)) {
      y = respond_in_pairs(scratch, terms, Plane<float>(out[0]), *response, columns, tile_rows);
    } else if (is_s16) {
      auto& given = make_in<GivenRows>(scratch, terms, job.reach());
      RowSource& narrow = make_in<TensorRows<s32, 2, s32>>(scratch, given, job);
      for (; y < tile_rows.end; ++y) {
        write_row(narrow);
        if (!sums_fit_s32(given.longest(), block)) break;
      }
    }
    if (y == tile_rows.end) return;
    RowSource* const source =
        make_rows(scratch, make_in<GivenRows>(scratch, terms, job.reach()), terms[0].type,
                  static_cast<int>(terms.size()), response != nullptr && is_s16, job);
    for (; y < tile_rows.end; ++y) write_row(*source);
  });
}

RowSource* make_response(Workspace& scratch, const ImageView& image, const ResponsePlan& plan,
                         RowWindow window) {
  const TensorJob job{image.shape, window, plan.block, &plan};
  RowSource& sobel = open_sobel(scratch, image, 0, plan.size, Border::reflect101, job.reach());
  return make_rows(scratch, sobel, sobel_type(plan.size, image.type), 2, plan.size < 7, job);
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(write_band);
HWY_EXPORT(make_response);

RowSource& open_response(Workspace& scratch, const ImageView& image, const ResponsePlan& plan,
                         RowWindow window) {
  return *HWY_DYNAMIC_DISPATCH(make_response)(scratch, image, plan, window);
}

void structure_tensor(const Team& team, TensorTerms gradients, TensorOutput out, int block) {
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(write_band)(band, gradients, out, block, nullptr);
  });
}

void tensor_response(const Team& team, TensorTerms terms, const MutableImageView& out,
                     const ResponsePlan& plan) {
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(write_band)(band, terms, std::span(&out, 1), plan.block, &plan);
  });
}

}  // namespace keenpoint::cpu
#endif
