// Corner responses. Gradients outside the image are taken on the mirrored pixels, which gives the
// mirrored products once the sign of gx gy is put right.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/greatest.h"
#include "gpu/kernels/marks.h"
#include "gpu/kernels/response.h"
#include "gpu/kernels/tile.h"

namespace keenpoint::gpu {

struct Response3x3Shared {
  PixelTile<2> tile;
  u32 greatest;
};

// The sum of three neighbouring terms, from `first` on. `add(sum, i)` adds term i and `term(i)` is
// one alone. Each two neighbouring sums have the same inner pair, which the compiler then shares.
template <typename Term, typename AddTerm>
KP_INLINE float sum_of_three(int first, const Term& term, const AddTerm& add) {
  const int pair = first | 1;
  return add(add(term(pair), pair + 1), first % 2 == 0 ? first : first + 2);
}

KP_INLINE s32 greatest_of(const Block& block, const Response3x3Args& args, int x, int y,
                          const Pack<float, 4>& responses) {
  Pack<u8, 4> mask{{1, 1, 1, 1}};
  if (args.mask.address != 0) {
    mask = Pack<u8, 4>::load(open(block, args.mask).row(y) + x, args.out.width - x);
  }
  s32 greatest = 0;
  KP_UNROLL
  for (int i = 0; i < 4; ++i) {
    if (x + i < args.out.width && mask.at[i] != 0) {
      greatest = rules::Max<s32>(greatest, bits_as<s32, float>(responses.at[i]));
    }
  }
  return greatest;
}

// Size 3 with block 3, whose sums are exact in f32.
template <CornerMethod Method>
KP_INLINE void respond_3x3(const Block& block, const Response3x3Args& args,
                           Response3x3Shared& shared) {
  constexpr int kRows = 8;
  static_assert(Patch<kRows>::kThreads == Response3x3Args::kThreads);
  const Plane<const u8> image = open(block, args.image);
  if (block.thread == 0) shared.greatest = 0;
  shared.tile.load<Response3x3Args::kThreads>(block, image, Border::reflect101);

  const Patch<kRows> patch(block);
  const Plane<float> out = open(block, args.out);
  // Only the gradients just outside the image are both mirrored and used.
  const auto sign_at = [](int index, int size) {
    return index == -1 || index == size ? -1.F : 1.F;
  };
  float gx[kRows + 2][6];
  float gy[kRows + 2][6];
  s32 greatest = 0;
  sobel_patch<3, 1, float>(
      shared.tile, patch, [&](int row, const float* new_x, const float* new_y) {
        KP_UNROLL
        for (int i = 0; i < 6; ++i) {
          gx[row][i] = new_x[i];
          gy[row][i] = new_y[i];
        }
        if (row == 0 || patch.y - 1 + row == out.height) {
          KP_UNROLL
          for (int i = 0; i < 6; ++i) gy[row][i] *= sign_at(patch.y - 1 + row, out.height);
        }
        if (row < 2) return;

        const auto block_sum = [&](const auto& a, const auto& b, int x, bool is_mixed) {
          const auto column = [&](int i) {
            const float sum = sum_of_three(
                row - 2, [&](int y) { return a[y][i] * b[y][i]; },
                [&](float rest, int y) {
                  return rules::AddProduct<float>(rest, a[y][i], b[y][i]);
                });
            return is_mixed ? sum * sign_at(patch.x - 1 + i, out.width) : sum;
          };
          return sum_of_three(x, column, [&](float rest, int i) { return rest + column(i); });
        };
        Pack<float, 4> responses;
        KP_UNROLL
        for (int x = 0; x < 4; ++x) {
          responses.at[x] = rules::floor_response<float>(
              rules::corner_response<Method, float>(block_sum(gx, gx, x, false),
                                                    block_sum(gx, gy, x, true),
                                                    block_sum(gy, gy, x, false), args.plan),
              args.plan);
        }
        const int y = patch.y + row - 2;
        if (y >= out.height) return;
        responses.store(out.row(y) + patch.x, out.width - patch.x);
        if (args.greatest.address != 0) {
          greatest = rules::Max<s32>(greatest, greatest_of(block, args, patch.x, y, responses));
        }
      });
  if (args.greatest.address != 0) report_greatest(block, args, shared.greatest, greatest);
}

constexpr int kMaxSide = 15;
constexpr int kGradientColumns = kTileWidth + kMaxSide - 1;

template <int Size, typename Sum>
struct AnyResponseShared {
  PixelTile<Size / 2 + kMaxSide / 2> tile;
  Sum sums[2][3][kGradientColumns];  // Two sets take turns, which saves a barrier a row.
  s32 gradients[kMaxSide][2][kGradientColumns];
  u32 greatest;
};

// A thread walks down one column and keeps its sums over the block's rows, as the CPU does.
template <int Size, typename Sum>
KP_INLINE void respond_any(const Block& block, const AnyResponseArgs& args,
                           AnyResponseShared<Size, Sum>& shared) {
  const Plane<const u8> image = open(block, args.image);
  const Plane<float> out = open(block, args.out);
  if (block.thread == 0) shared.greatest = 0;
  shared.tile.template load<AnyResponseArgs::kThreads>(block, image, Border::reflect101);

  const int side = args.plan.block;
  const int i = block.thread;
  const int x = block.x * kTileWidth + i;
  const int top = block.y * kTileHeight;
  const bool has_column = i < kTileWidth + side - 1 && x < image.width + side - 1;
  const bool mirrored_x = rules::is_mirrored(x - side / 2, image.width);
  const int steps = rules::Min<int>(kTileHeight, image.height - top) + side - 1;
  Sum sums[3] = {0, 0, 0};
  s32 greatest = 0;
  s32 smoothed[Size] = {};
  s32 derived[Size] = {};
  const auto take_row = [&](int y) {
    KP_UNROLL
    for (int row = 1; row < Size; ++row) {
      smoothed[row - 1] = smoothed[row];
      derived[row - 1] = derived[row];
    }
    const auto pixel = [&](int dx) -> s32 { return shared.tile.at(i - side / 2, y)[dx]; };
    smoothed[Size - 1] = rules::smooth<Size>(pixel);
    derived[Size - 1] = rules::derive<Size>(pixel);
  };
  const auto add_products = [&](s32 sign, s32 gx, s32 gy) {
    sums[0] += Sum{sign * gx} * gx;
    sums[1] += Sum{sign * gx} * gy;
    sums[2] += Sum{sign * gy} * gy;
  };
  if (has_column) {
    for (int dy = -Size / 2; dy < Size / 2; ++dy) take_row(dy - side / 2);
  }

  for (int step = 0, oldest = 0; step < steps;
       ++step, oldest = oldest + 1 < side ? oldest + 1 : 0) {
    if (has_column) {
      take_row(step - side / 2 + Size / 2);
      const bool flipped = mirrored_x != rules::is_mirrored(top + step - side / 2, image.height);
      const s32 gx = rules::smooth<Size>([&](int dy) { return derived[Size / 2 + dy]; });
      const s32 gy = rules::derive<Size>([&](int dy) { return smoothed[Size / 2 + dy]; });
      s32& kept_x = shared.gradients[oldest][0][i];
      s32& kept_y = shared.gradients[oldest][1][i];
      if (step >= side) add_products(-1, kept_x, kept_y);
      kept_x = flipped ? -gx : gx;
      kept_y = gy;
      add_products(1, kept_x, kept_y);
      KP_UNROLL
      for (int product = 0; product < 3; ++product)
        shared.sums[step % 2][product][i] = sums[product];
    }
    block.barrier();

    const int y = top + step - (side - 1);
    if (y >= top && i < kTileWidth && x < image.width) {
      Sum totals[3] = {0, 0, 0};
      for (int dx = 0; dx < side; ++dx) {
        KP_UNROLL
        for (int product = 0; product < 3; ++product) {
          totals[product] += shared.sums[step % 2][product][i + dx];
        }
      }
      const auto xx = static_cast<float>(totals[0]);
      const auto xy = static_cast<float>(totals[1]);
      const auto yy = static_cast<float>(totals[2]);
      const float response =
          args.plan.method == CornerMethod::harris
              ? rules::corner_response<CornerMethod::harris, float>(xx, xy, yy, args.plan)
              : rules::corner_response<CornerMethod::shi_tomasi, float>(xx, xy, yy, args.plan);
      out.row(y)[x] = rules::floor_response<float>(response, args.plan);
      if (is_under_mask(block, args.mask, x, y)) {
        greatest = rules::Max<s32>(greatest, bits_as<s32, float>(response));
      }
    }
    block.rejoin();
  }
  if (args.greatest.address != 0) report_greatest(block, args, shared.greatest, greatest);
}

using Shared3 = AnyResponseShared<3, s32>;
using Shared5 = AnyResponseShared<5, s64>;
using Shared7 = AnyResponseShared<7, s64>;

KP_KERNEL(response_harris_3x3, Response3x3Args, Response3x3Shared,
          respond_3x3<CornerMethod::harris>)
KP_KERNEL(response_shi_tomasi_3x3, Response3x3Args, Response3x3Shared,
          respond_3x3<CornerMethod::shi_tomasi>)
KP_KERNEL(response_3, AnyResponseArgs, Shared3, respond_any<3, s32>)
KP_KERNEL(response_5, AnyResponseArgs, Shared5, respond_any<5, s64>)
KP_KERNEL(response_7, AnyResponseArgs, Shared7, respond_any<7, s64>)

}  // namespace keenpoint::gpu
