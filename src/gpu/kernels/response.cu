// Corner responses. Gradients outside the image are taken on the mirrored pixels, which gives the
// mirrored products once the sign of gx gy is put right.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/greatest.h"
#include "gpu/kernels/marks.h"
#include "gpu/kernels/orders.h"
#include "gpu/kernels/response.h"
#include "gpu/kernels/tile.h"

namespace keenpoint::gpu {

// The sum of three neighbouring terms, from `first` on. `add(sum, i)` adds term i and `term(i)` is
// one alone. Where sums are exact, each two neighbouring ones have the same inner pair, which the
// compiler then shares.
template <bool IsExact, typename Term, typename AddTerm>
KP_INLINE auto sum_of_three(int first, const Term& term, const AddTerm& add) {
  if (!IsExact) return (term(first) + term(first + 1)) + term(first + 2);
  const int pair = first | 1;
  return add(add(term(pair), pair + 1), first % 2 == 0 ? first : first + 2);
}

// Where a thread's responses start, in the tile and in the image, and how many rows it takes.
struct Stretch {
  int tile_x;
  int tile_y;
  int x;
  int y;
  int rows;
};

// Size 3 with block 3, on the four columns from `First` on. `V` holds the gradients and `Sum` the
// sums of their products. `finish(xx, xy, yy)` gives a response, and `consume(row, responses)`
// takes it.
template <int First, int MaxRows, typename V, typename Sum, int Halo, typename Pixel,
          typename Finish, typename Consume>
KP_INLINE void respond_down(const PixelTile<Halo, Pixel>& tile, const Plane<const u8>& image,
                            Stretch stretch, const Finish& finish, const Consume& consume) {
  constexpr bool kIsExact = !kIsFloat<Pixel>;
  // Only the gradients just outside the image are both mirrored and used.
  const int left = stretch.x + First - 1;
  const u32 mirrored_columns =
      bit_range(-1 - left, -left) | bit_range(image.width - left, image.width - left + 1);
  V gx[MaxRows + 2][6];
  V gy[MaxRows + 2][6];
  sobel_down<3, First - 1, First + 4, MaxRows + 2, V>(
      tile, stretch.tile_x, stretch.tile_y - 1, [&](int row, const V* new_x, const V* new_y) {
        const int y = stretch.y - 1 + row;
        const bool is_mirrored = (row < 2 && y == -1) || y == image.height;
        const u32 flipped = is_mirrored ? ~mirrored_columns : mirrored_columns;
        KP_UNROLL
        for (int i = 0; i < 6; ++i) {
          gx[row][i] = new_x[i];
          gy[row][i] = (flipped >> i & 1) != 0 ? -new_y[i] : new_y[i];
        }
        if (row < 2) return true;

        // Floats must be summed down each column first. Along each row first takes fewer steps.
        const auto block_sum = [&](const auto& a, const auto& b, int x) {
          const auto line = [&](int j) -> Sum {
            const auto at = [&](const auto& g, int i) -> Sum {
              return kIsExact ? g[j][i] : g[i][j];
            };
            return sum_of_three<kIsExact>(
                kIsExact ? x : row - 2, [&](int i) -> Sum { return at(a, i) * at(b, i); },
                [&](Sum rest, int i) { return rules::AddProduct<Sum>(rest, at(a, i), at(b, i)); });
          };
          return static_cast<float>(
              sum_of_three<kIsExact>(kIsExact ? row - 2 : x, line,
                                     [&](Sum rest, int j) -> Sum { return rest + line(j); }));
        };
        Pack<float, 4> responses;
        KP_UNROLL
        for (int x = 0; x < 4; ++x) {
          responses.at[x] =
              finish(block_sum(gx, gx, x), block_sum(gx, gy, x), block_sum(gy, gy, x));
        }
        consume(row - 2, responses);
        return row - 1 != stretch.rows;
      });
}

// The order of the greatest response that a thread has written under the mask. Every load is of a
// pixel that exists, so that none waits for a test.
KP_INLINE s32 read_greatest(const Block& block, const Response3x3Args& args, Stretch stretch) {
  const Plane<float> out = open(block, args.out);
  const bool has_mask = args.mask.address != 0;
  const Plane<const u8> mask = open(block, has_mask ? args.mask : args.image);
  const int end = rules::Min<int>(stretch.y + stretch.rows, out.height);
  s32 greatest = 0;
  KP_NO_UNROLL
  for (int top = stretch.y; top < end && stretch.x < out.width; top += 2) {
    KP_UNROLL
    for (int i = 0; i < 8; ++i) {
      const u32 x = rules::Min<int>(stretch.x + i % 4, out.width - 1);
      const int y = rules::Min<int>(top + i / 4, end - 1);
      const s32 order = bits_as<s32, float>(out.row(y)[x]);
      const bool counts = rules::Or<bool>(mask.row(y)[x] != 0, !has_mask);
      greatest = rules::Max<s32>(greatest, counts ? order : 0);
    }
  }
  return greatest;
}

template <typename Pixel>
struct Response3x3Shared {
  PixelTile<2, Pixel> tile;
  u32 greatest;
};

// Sums of u8 pixels are exact in f32.
template <CornerMethod Method, typename Pixel, typename V = float, typename Sum = float>
KP_INLINE void respond_3x3(const Block& block, const Response3x3Args& args,
                           Response3x3Shared<Pixel>& shared) {
  const Plane<const u8> image = open(block, args.image);
  const int top = block.y * kResponseThreadsDown * args.rows;
  if (block.thread == 0) shared.greatest = 0;
  shared.tile.template load<Response3x3Args::kThreads>(block, image, Border::reflect101, top);

  const Patch patch(block);
  const int tile_y = patch.tile_y / Patch::kSide * args.rows;
  PackWriter<float, 4> out(open(block, args.out), patch.x, top + tile_y);
  const auto finish = [&](float xx, float xy, float yy) {
    const float response = rules::corner_response<Method, float>(xx, xy, yy, args.plan);
    // Only float pixels can give a NaN.
    return kIsFloat<Pixel> && !args.plan.has_floor()
               ? rules::canonical(response)
               : rules::floor_response<float>(response, args.plan);
  };
  const Stretch stretch{patch.tile_x, tile_y, patch.x, top + tile_y, args.rows};
  s32 greatest = 0;
  respond_down<0, kMaxResponseRows, V, Sum>(
      shared.tile, image, stretch, finish, [&](int /*row*/, const Pack<float, 4>& responses) {
        out.write(responses);
        if (args.greatest.address == 0) return;
        KP_UNROLL
        for (const float response : responses.at)
          greatest = rules::Max<s32>(greatest, bits_as<s32, float>(response));
      });
  if (args.greatest.address == 0) return;
  if (args.mask.address != 0 || !image.contains(stretch.x + 3, stretch.y + stretch.rows - 1)) {
    greatest = read_greatest(block, args, stretch);
  }
  report_greatest(block, args, shared.greatest, greatest);
}

struct MarkCornersShared {
  PixelTile<3> pixels;
  OrderTile<1> responses;
  MarkTile marks;
};

// The floor is not negative, so a response's bits can stand for its order. No corner lies on the
// image's edge, so none meets a response from outside.
template <CornerMethod Method>
KP_INLINE void mark_corners(const Block& block, const MarkCornersArgs& args,
                            MarkCornersShared& shared) {
  constexpr int kThreads = MarkCornersArgs::kThreads;
  const Plane<const u8> image = open(block, args.image);
  const int top = block.y * kTileHeight;
  shared.marks.clear(block);
  shared.pixels.load<kThreads>(block, image, Border::reflect101, top);

  // The responses start two columns early and a row above. Four times 32 threads share their 34
  // rows, and 17 more take the last four columns.
  constexpr int kRows = kTileHeight + 2;
  constexpr int kDown = kResponseThreadsDown;
  const u32 across = static_cast<u32>(block.thread) % Patch::kAcross;
  const u32 down = static_cast<u32>(block.thread) / Patch::kAcross;
  const int tile_x = down < kDown ? across * 4 : kTileWidth;
  const int begin = down < kDown ? down * kRows / kDown : across * 2;
  const int end = down < kDown ? (down + 1) * kRows / kDown : begin + 2;
  if (end <= kRows) {
    respond_down<-2, divide_up(kRows, kDown), float, float>(
        shared.pixels, image,
        {tile_x, begin - 1, block.x * kTileWidth + tile_x, top + begin - 1, end - begin},
        [&](float xx, float xy, float yy) {
          return rules::corner_response<Method, float>(xx, xy, yy, args.response);
        },
        [&](int row, const Pack<float, 4>& responses) {
          shared.responses.pack_at<4>(tile_x - 2, begin - 1 + row) =
              bits_as<Pack<s32, 4>, Pack<float, 4>>(responses);
        });
  }
  block.barrier();

  KP_NO_UNROLL
  for (int number = block.thread; number < Patch::kThreads; number += kThreads) {
    const Patch patch(block, number);
    const PatchOrders orders(shared.responses, patch);
    if (orders.best() <= args.peaks.floor) continue;
    const u32 corners = shared.marks.mark(block, args.marks, image, patch,
                                          orders.peaks(args.peaks.floor, args.peaks.ties));
    u8* next = reinterpret_cast<u8*>(open(block, args.scores).row(patch.y) + patch.x);
    KP_UNROLL
    for (int y = 0; y < 4; ++y, next += args.scores.row_stride) {
      if ((corners >> (4 * y) & 0xF) == 0) continue;
      *reinterpret_cast<Pack<s32, 4>*>(next) = {
          {orders.at(0, y), orders.at(1, y), orders.at(2, y), orders.at(3, y)}};
    }
  }
  block.barrier();
  shared.marks.write(block, args.marks);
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
  const int top = block.y * kTileHeight;
  if (block.thread == 0) shared.greatest = 0;
  shared.tile.template load<AnyResponseArgs::kThreads>(block, image, Border::reflect101, top);

  const int side = args.plan.block;
  const int i = block.thread;
  const int x = block.x * kTileWidth + i;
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

using U8Shared = Response3x3Shared<u8>;
using U16Shared = Response3x3Shared<u16>;
using F32Shared = Response3x3Shared<float>;
constexpr auto kHarris = CornerMethod::harris;
constexpr auto kShiTomasi = CornerMethod::shi_tomasi;

// A 1080p frame then runs in one wave on an H100. Chosen with gpu/harris_*.
template <>
constexpr int kResidentBlocks<U16Shared> = 4;
template <>
constexpr int kResidentBlocks<F32Shared> = 4;
template <>
constexpr int kResidentBlocks<MarkCornersShared> = 4;

KP_KERNEL(response_harris_u8, Response3x3Args, U8Shared, respond_3x3<kHarris, u8>)
KP_KERNEL(response_harris_u16, Response3x3Args, U16Shared, respond_3x3<kHarris, u16, s32, s64>)
KP_KERNEL(response_harris_f32, Response3x3Args, F32Shared, respond_3x3<kHarris, float>)
KP_KERNEL(response_shi_tomasi_u8, Response3x3Args, U8Shared, respond_3x3<kShiTomasi, u8>)
KP_KERNEL(response_shi_tomasi_u16, Response3x3Args, U16Shared,
          respond_3x3<kShiTomasi, u16, s32, s64>)
KP_KERNEL(response_shi_tomasi_f32, Response3x3Args, F32Shared, respond_3x3<kShiTomasi, float>)
KP_KERNEL(response_mark_harris, MarkCornersArgs, MarkCornersShared, mark_corners<kHarris>)
KP_KERNEL(response_mark_shi_tomasi, MarkCornersArgs, MarkCornersShared, mark_corners<kShiTomasi>)
KP_KERNEL(response_3, AnyResponseArgs, Shared3, respond_any<3, s32>)
KP_KERNEL(response_5, AnyResponseArgs, Shared5, respond_any<5, s64>)
KP_KERNEL(response_7, AnyResponseArgs, Shared7, respond_any<7, s64>)

}  // namespace keenpoint::gpu
