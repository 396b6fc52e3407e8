// Sums of gradient products over a block, and the responses that come from them. Each column is
// summed from the top and then the columns from the left, as on the CPU.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/greatest.h"
#include "gpu/kernels/marks.h"
#include "gpu/kernels/strip.h"
#include "gpu/kernels/structure.h"

namespace keenpoint::gpu {

constexpr int kMaxSide = 15;

// The default for gradients and for products, which gets code of its own.
template <int Terms>
constexpr int kUsualSide = Terms == 2 ? 3 : 1;

// Integers are summed as u64, which wraps.
template <typename Sum>
struct ColumnSums {
  Sum at[kStripHeight][3][kTileWidth + kMaxSide - 1];
  u32 greatest;
};

KP_INLINE float rounded(float sum) { return sum; }
KP_INLINE float rounded(u64 sum) { return static_cast<float>(static_cast<s64>(sum)); }
KP_INLINE float stored(float sum) { return rules::canonical(sum); }
KP_INLINE u64 stored(u64 sum) { return sum; }

// Adding anything to this leaves it as it was, to the sign of a zero.
template <typename Sum>
KP_INLINE Sum empty_sum() {
  return -Sum{0};
}

// `Side` is the block's side, or 0 for any.
template <int Side, typename Term, int Terms, typename Sum>
KP_INLINE void sum_column(const Block& block, const StructureArgs& args, Column column,
                          ColumnSums<Sum>& shared) {
  const int side = Side > 0 ? Side : args.plan.block;
  const int height = args.terms[0].height;
  const int x = rules::fold(column.x - side / 2, args.terms[0].width, Border::reflect101);
  const u8* starts[Terms];
  KP_UNROLL
  for (int i = 0; i < Terms; ++i) starts[i] = open(block, args.terms[i]).bytes + x * sizeof(Term);
  Sum sums[kStripHeight][3];
  KP_UNROLL
  for (int i = 0; i < 3 * kStripHeight; ++i) sums[i / 3][i % 3] = empty_sum<Sum>();

  // A known side reads each row once, and any other takes a turn for each of its rows.
  constexpr int kAtOnce = Side > 0 ? Side : 1;
  constexpr int kRows = kStripHeight + kAtOnce - 1;
  KP_NO_UNROLL
  for (int turn = 0; turn < side; turn += kAtOnce) {
    const int top = column.top - side / 2 + turn;
    int ys[kRows];
    KP_UNROLL
    for (int row = 0; row < kRows; ++row) ys[row] = top + row;
    if (top < 0 || top + kRows > height) {
      KP_UNROLL
      for (int& y : ys) y = rules::fold(y, height, Border::reflect101);
    }
    KP_UNROLL
    for (int i = 0; i < 3 * kStripHeight * kAtOnce; ++i) {
      const int row = i / 3 / kAtOnce;
      const u32 y = ys[row + i / 3 % kAtOnce];
      sums[row][i % 3] += rules::tensor_product<Terms>(i % 3, [&](int term) -> Sum {
        return *reinterpret_cast<const Term*>(starts[term] + y * args.terms[term].row_stride);
      });
    }
  }
  KP_UNROLL
  for (int i = 0; i < 3 * kStripHeight; ++i)
    shared.at[i / 3][i % 3][block.thread] = sums[i / 3][i % 3];
}

// Returns the order of the column's greatest response under the mask.
template <int Side, typename Sum>
KP_INLINE s32 finish_column(const Block& block, const StructureArgs& args, Column column,
                            const ColumnSums<Sum>& shared) {
  const int rows = rules::Min<int>(kStripHeight, args.terms[0].height - column.top);
  s32 greatest = 0;
  for (int row = 0; row < rows; ++row) {
    const int y = column.top + row;
    Sum totals[3] = {empty_sum<Sum>(), empty_sum<Sum>(), empty_sum<Sum>()};
    for (int dx = 0; dx < (Side > 0 ? Side : args.plan.block); ++dx) {
      KP_UNROLL
      for (int i = 0; i < 3; ++i) totals[i] += shared.at[row][i][block.thread + dx];
    }
    if (args.response.address == 0) {
      KP_UNROLL
      for (int i = 0; i < 3; ++i) {
        reinterpret_cast<Sum*>(open(block, args.sums[i]).row(y))[column.x] = stored(totals[i]);
      }
      continue;
    }
    const float response = rules::any_response<float>(rounded(totals[0]), rounded(totals[1]),
                                                      rounded(totals[2]), args.plan);
    open(block, args.response).row(y)[column.x] = response;
    if (is_under_mask(block, args.mask, column.x, y))
      greatest = rules::Max<s32>(greatest, bits_as<s32, float>(response));
  }
  return greatest;
}

template <typename Term, int Terms, typename Sum>
KP_INLINE void sum_strip(const Block& block, const StructureArgs& args, ColumnSums<Sum>& shared) {
  const Column column(block);
  const auto is_within = [&](int reach) {
    return block.thread < kTileWidth + reach && column.x < args.terms[0].width + reach &&
           column.top < args.terms[0].height;
  };
  if (block.thread == 0) shared.greatest = 0;
  const bool is_usual = args.plan.block == kUsualSide<Terms>;
  if (is_within(args.plan.block - 1)) {
    if (is_usual) {
      sum_column<kUsualSide<Terms>, Term, Terms, Sum>(block, args, column, shared);
    } else {
      sum_column<0, Term, Terms, Sum>(block, args, column, shared);
    }
  }
  block.barrier();
  s32 greatest = 0;
  if (is_within(0)) {
    greatest = is_usual ? finish_column<kUsualSide<Terms>, Sum>(block, args, column, shared)
                        : finish_column<0, Sum>(block, args, column, shared);
  }
  report_greatest(block, args, shared.greatest, args.greatest.address != 0 ? greatest : 0);
}

KP_KERNEL(structure_gradients_s16, StructureArgs, ColumnSums<u64>, sum_strip<s16, 2, u64>)
KP_KERNEL(structure_gradients_s32, StructureArgs, ColumnSums<u64>, sum_strip<s32, 2, u64>)
KP_KERNEL(structure_gradients_f32, StructureArgs, ColumnSums<float>, sum_strip<float, 2, float>)
KP_KERNEL(structure_products_s64, StructureArgs, ColumnSums<u64>, sum_strip<s64, 3, u64>)
KP_KERNEL(structure_products_f32, StructureArgs, ColumnSums<float>, sum_strip<float, 3, float>)

}  // namespace keenpoint::gpu
