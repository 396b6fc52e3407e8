// Sums of gradient products over a block, and the responses that come from them. Each column is
// summed from the top and then the columns from the left, afresh for every pixel: a running sum of
// floats would depend on where it began, and would carry a NaN along.

#include <array>
#include <cstring>

#include "cpu/operations.h"
#include "cpu/row_source.h"
#include "cpu/strips.h"
#include "keenpoint/limits.h"
#include "rules/border.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/structure_tensor.cpp"
#include <hwy/foreach_target.h>

#include "cpu/block_sums-inl.h"
#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

void widen(const s16* from, s32* to, std::ptrdiff_t count) {
  const Tag<s32> d;
  for (std::ptrdiff_t i = 0; i < count; i += lanes_of(d)) {
    store_up_to(load_up_to(d, from + i, count - i), d, to + i, count - i);
  }
}

// The caller's maps, with s16 as s32.
class GivenRows final : public RowSource {
 public:
  GivenRows(Workspace& /*scratch*/, TensorTerms terms, RowWindow window)
      : terms_(terms), window_(window) {}

  void next(void* const* rows) override {
    for (const ImageView& term : terms_) {
      const std::ptrdiff_t size = size_of(term.type);
      const std::ptrdiff_t count = window_.columns.size();
      const u8* const from = term.row<u8>(window_.first_row) + window_.columns.begin * size;
      for (std::ptrdiff_t i = 0; i < count * size; i += kVectorBytes) {
        prefetch(from + i, kPrefetchedRows * term.strides.row);
      }
      if (term.type == PixelType::s16) {
        widen(reinterpret_cast<const s16*>(from), static_cast<s32*>(*rows++), count);
      } else {
        std::memcpy(*rows++, from, count * size);
      }
    }
    ++window_.first_row;
  }

 private:
  TensorTerms terms_;
  RowWindow window_;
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
        terms_(scratch, Terms * (job.block | 1), reach_.columns.size()),
        sums_(scratch, 3, reach_.columns.size(), 0, job.block),
        rounded_(scratch, 3, job.window.columns.size()) {}

  void next(void* const* rows) override {
    const int y = job_.window.first_row++;
    for (int& row = reach_.first_row; row <= std::min(y + job_.block / 2, job_.shape.height - 1);
         ++row) {
      source_.next(terms_at(row).data());
    }
    job_.block == 3 ? finish<3>(y, rows) : finish<0>(y, rows);
  }

 private:
  using D = Tag<Sum>;
  using V = hn::Vec<D>;

  [[nodiscard]] std::array<void*, Terms> terms_at(int y) const {
    std::array<void*, Terms> rows{};
    for (int i = 0; i < Terms; ++i) rows[i] = terms_[Terms * y + i];
    return rows;
  }

  // `Block` is the job's, or 0 if that is known only at run time.
  template <int Block>
  HWY_NOINLINE void finish(int y, void* const* rows) const {
    const int block = Block > 0 ? Block : job_.block;
    sum_columns(y, block, rows[0]);
    mirror_columns(sums_, reach_.columns.begin, job_.window.columns, block, job_.shape.width);
    const std::ptrdiff_t count = job_.window.columns.size();
    if (job_.response != nullptr) {
      respond(block, static_cast<float*>(rows[0]), count);
    } else if constexpr (Terms == 2 && !std::is_same_v<Sum, double>) {
      sum_across(block, [&](std::ptrdiff_t i, V xx, V xy, V yy) KP_LAMBDA {
        store_up_to(lane_rules::canonical(xx), D(), static_cast<Sum*>(rows[0]) + i, count - i);
        store_up_to(lane_rules::canonical(xy), D(), static_cast<Sum*>(rows[1]) + i, count - i);
        store_up_to(lane_rules::canonical(yy), D(), static_cast<Sum*>(rows[2]) + i, count - i);
      });
    }
  }

  KP_INLINE void respond(int block, float* out, std::ptrdiff_t count) const {
    const Tag<float> df;
    const ResponsePlan plan = *job_.response;
    const auto write = [&](std::ptrdiff_t i, auto xx, auto xy, auto yy) KP_LAMBDA {
      store_up_to(lane_rules::any_response(xx, xy, yy, plan), df, out + i, count - i);
    };
    if constexpr (std::is_same_v<Sum, float>) {
      sum_across(block, write);
    } else {
      // Wide sums fill only half a vector of floats, so those are gathered first.
      const hn::Rebind<float, D> narrow;
      const std::array<float*, 3> rounded{rounded_[0], rounded_[1], rounded_[2]};
      sum_across(block, [&](std::ptrdiff_t i, V xx, V xy, V yy) KP_LAMBDA {
        hn::Store(sum_as_f32(D(), xx), narrow, rounded[0] + i);
        hn::Store(sum_as_f32(D(), xy), narrow, rounded[1] + i);
        hn::Store(sum_as_f32(D(), yy), narrow, rounded[2] + i);
      });
      for_each_block_sum<Tag<float>, float>(df, {rounded[0], rounded[1], rounded[2]}, 1, count,
                                            write);
    }
  }

  // It also asks for the cache lines of `out`, which is written next.
  KP_INLINE void sum_columns(int y, int block, const void* out) const {
    const D d;
    std::array<std::array<void*, Terms>, kMaxBlock> rows{};
    for (int dy = 0; dy < block; ++dy) {
      rows[dy] = terms_at(rules::fold(y - block / 2 + dy, job_.shape.height, Border::reflect101));
    }
    const std::array<Sum*, 3> sums{sums_[0], sums_[1], sums_[2]};
    const std::ptrdiff_t count = reach_.columns.size();
    for (std::ptrdiff_t i = 0; i < count; i += lanes_of(d)) {
      prefetch(out, i * sizeof(float));
      const auto term_at = [&](int dy) KP_LAMBDA {
        return [&, dy](int term)
                   KP_LAMBDA { return load_as(d, static_cast<const Term*>(rows[dy][term]) + i); };
      };
      const auto add = [&](V sum, int which, int dy) KP_LAMBDA {
        // Only products that are exact may fuse.
        if constexpr (std::is_same_v<Sum, double>) {
          return hn::MulAdd(term_at(dy)(which / 2), term_at(dy)((which + 1) / 2), sum);
        } else {
          return hn::Add(sum, lane_rules::tensor_product<Terms>(which, term_at(dy)));
        }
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

  template <typename Consume>
  KP_INLINE void sum_across(int block, const Consume& consume) const {
    const Range columns = job_.window.columns;
    const int first = columns.begin - block / 2 - reach_.columns.begin;
    const std::array<const Sum*, 3> sums{sums_[0] + first, sums_[1] + first, sums_[2] + first};
    for_each_block_sum(D(), sums, block, columns.size(), consume);
  }

  RowSource& source_;
  TensorJob job_;    // Its first row is the next to be given.
  RowWindow reach_;  // Its first row is the next to be read.
  RowRing<Term> terms_;
  RowRing<Sum> sums_;
  RowRing<float> rounded_;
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

void write_band(const Band& band, TensorTerms terms, std::span<const MutableImageView> out,
                int block, const ResponsePlan* response) {
  Workspace& scratch = band.worker.scratch;
  for_each_strip(band.worker, out[0].shape.width, kWideStripWidth, [&](Range strip) {
    const TensorJob job{out[0].shape, {strip, band.rows.begin}, block, response};
    RowSource* const source =
        make_rows(scratch, make_in<GivenRows>(scratch, terms, job.reach()), terms[0].type,
                  static_cast<int>(terms.size()),
                  response != nullptr && terms[0].type == PixelType::s16, job);
    for (int y = band.rows.begin; y < band.rows.end; ++y) {
      std::array<void*, 3> rows{};
      for (std::size_t i = 0; i < out.size(); ++i)
        rows[i] = out[i].row<u8>(y) + strip.begin * size_of(out[i].type);
      source->next(rows.data());
    }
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
