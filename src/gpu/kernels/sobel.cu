// Size 3 is over in little more than the time of one load, so it does without a tile.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/sobel.h"
#include "gpu/kernels/tile.h"

namespace keenpoint::gpu {

struct Sobel3Shared {};

template <typename Out, int Count, typename Gradient>
KP_INLINE Pack<Out, Count> packed(const Gradient& gradient) {
  Pack<Out, Count> pack;
  KP_UNROLL
  for (int i = 0; i < Count; ++i) {
    pack.at[i] = static_cast<Out>(gradient(i));
    if constexpr (kIsFloat<Out>) pack.at[i] = rules::canonical(pack.at[i]);
  }
  return pack;
}

// One row of a thread's pixels, with the one on either side. Eight u8 pixels ride in four words,
// with the later four in the upper halves.
template <int Columns, typename Pixel, typename V>
KP_INLINE void spread(const Pixel* own, V before, V after, V* values) {
  if constexpr (Columns == 8) {
    const auto words = *reinterpret_cast<const Pack<u32, 2>*>(own);
    KP_UNROLL
    for (int i = 0; i < 4; ++i) {
      values[i + 1] = pick_bytes(words.at[0], words.at[1], 0x0400 + 0x0101 * i) & 0x00FF00FF;
    }
    values[0] = pick_bytes(before, words.at[0], 0x1710);
    values[5] = pick_bytes(after, words.at[1], 0x1014);
  } else {
    const Pack<Pixel, Columns> pack = load_whole<Pixel, Columns>(own);
    KP_UNROLL
    for (int i = 0; i < Columns; ++i) values[i + 1] = pack.at[i];
    values[0] = before;
    values[Columns + 1] = after;
  }
}

// The filter is linear, so a borrow between the halves of a word can be paid back here.
template <int Columns, typename Out, typename Gradient>
KP_INLINE void gather(u8* to, const Gradient& gradient) {
  if constexpr (Columns == 8) {
    const auto halves = [&](int i, u32 picks, int carry) {
      return pick_bytes(gradient(i) + carry, gradient(i + 1) + carry, picks);
    };
    *reinterpret_cast<Pack<u32, 4>*>(to) = {{halves(0, 0x5410, 0), halves(2, 0x5410, 0),
                                             halves(0, 0x7632, 0x8000), halves(2, 0x7632, 0x8000)}};
  } else {
    store_whole<Out, Columns>(reinterpret_cast<Out*>(to), packed<Out, Columns>(gradient));
  }
}

// Size 3, on pixels that are read where they lie. `number` counts the tile's pieces of `Columns` by
// `Rows`.
template <typename Pixel, typename V, typename Out, int Columns, int Rows>
KP_INLINE void sobel_in_place(const Block& block, const Sobel3Args& args, u32 number) {
  constexpr int kValues = Columns == 8 ? 4 : Columns;
  constexpr u32 kAcross = kTileWidth / Columns;
  const Plane<const u8> image = open(block, args.image);
  const u32 x = block.x * kTileWidth + number % kAcross * Columns;
  const u32 top = block.y * kTileHeight + number / kAcross * Rows;
  if (!image.contains(x, top)) return;
  const int left = x > 0 ? x - 1 : args.columns.before;
  const int right = x + Columns < static_cast<u32>(image.width) ? x + Columns : args.columns.after;
  const int rows = image.height - top;

  V smoothed[Rows + 2][kValues];
  V derived[Rows + 2][kValues];
  KP_UNROLL
  for (int row = 0; row < Rows + 2; ++row) {
    int y = top - 1 + row;
    if (row == 0 && top == 0) y = args.rows.before;
    if (row >= 2 && row > rows) y = args.rows.after;
    // Every load is of a pixel that exists, so that none waits for a test.
    const auto exists = [](int index) -> u32 { return rules::Max(index, 0); };
    const auto* const pixels =
        reinterpret_cast<const Pixel*>(image.bytes + exists(y) * image.stride);
    const V before = pixels[exists(left)];
    const V after = pixels[exists(right)];
    V values[kValues + 2];
    spread<Columns, Pixel, V>(pixels + x, left < 0 ? 0 : before, right < 0 ? 0 : after, values);
    KP_UNROLL
    for (int i = 0; i < kValues; ++i) {
      const auto pixel = [&](int dx) -> V { return row != 1 && y < 0 ? 0 : values[i + 1 + dx]; };
      smoothed[row][i] = rules::smooth<3, Pixel>(pixel);
      derived[row][i] = rules::derive<3, Pixel>(pixel);
    }
  }

  u8* gx = open(block, args.gx).bytes + top * args.gx.row_stride + x * sizeof(Out);
  u8* gy = open(block, args.gy).bytes + top * args.gy.row_stride + x * sizeof(Out);
  KP_UNROLL
  for (int row = 0; row < Rows; ++row, gx += args.gx.row_stride, gy += args.gy.row_stride) {
    if (row > 0 && row >= rows) return;
    gather<Columns, Out>(gx, [&](int i) {
      return rules::smooth<3, Pixel>([&](int dy) -> V { return derived[row + 1 + dy][i]; });
    });
    gather<Columns, Out>(gy, [&](int i) {
      return rules::derive<3, Pixel>([&](int dy) -> V { return smoothed[row + 1 + dy][i]; });
    });
  }
}

// Where rows are not aligned, neighbouring threads take single pixels, which memory still merges.
template <typename Pixel, typename V, typename Out>
KP_INLINE void sobel_3(const Block& block, const Sobel3Args& args, Sobel3Shared& /*shared*/) {
  constexpr int kColumns = 16 / sizeof(Out);
  const auto offsets = [&](const auto& arg) {
    return reinterpret_cast<u64>(open(block, arg).bytes) | arg.row_stride;
  };
  const u64 misfit = offsets(args.image) % (kColumns * sizeof(Pixel)) |
                     (offsets(args.gx) | offsets(args.gy)) % 16 |
                     static_cast<u32>(args.image.width) % kColumns;
  if (misfit == 0) {
    constexpr int kRows = kTileHeight * kTileWidth / kColumns / Sobel3Args::kThreads;
    return sobel_in_place<Pixel, V, Out, kColumns, kRows>(block, args, block.thread);
  }
  constexpr int kRows = 16;
  KP_NO_UNROLL
  for (u32 i = block.thread; i < kTileHeight * kTileWidth / kRows; i += Sobel3Args::kThreads) {
    sobel_in_place<Pixel, V, Out, 1, kRows>(block, args, i);
  }
}

template <int Size, typename Pixel, typename V, typename Out>
KP_INLINE void sobel_tile(const Block& block, const SobelArgs& args,
                          PixelTile<Size / 2, Pixel>& tile) {
  static_assert(Patch::kThreads == SobelArgs::kThreads);
  tile.template load<SobelArgs::kThreads>(block, open(block, args.image), args.border,
                                          block.y * kTileHeight);
  const Patch patch(block);
  PackWriter<Out, 4> gx_out(open(block, args.gx), patch.x, patch.y);
  PackWriter<Out, 4> gy_out(open(block, args.gy), patch.x, patch.y);
  sobel_down<Size, 0, 3, 4, V>(tile, patch.tile_x, patch.tile_y,
                               [&](int /*row*/, const V* gx, const V* gy) {
                                 gx_out.write(packed<Out, 4>([&](int i) { return gx[i]; }));
                                 gy_out.write(packed<Out, 4>([&](int i) { return gy[i]; }));
                                 return true;
                               });
}

template <int Size>
using U16Tile = PixelTile<Size / 2, u16>;
template <int Size>
using F32Tile = PixelTile<Size / 2, float>;

// A 1080p frame then runs in one wave on an H100. Chosen with gpu/sobel.
template <>
constexpr int kResidentBlocks<Sobel3Shared> = 4;

KP_KERNEL(sobel_3_u8, Sobel3Args, Sobel3Shared, sobel_3<u8, s32, s16>)
KP_KERNEL(sobel_3_u16, Sobel3Args, Sobel3Shared, sobel_3<u16, s32, s32>)
KP_KERNEL(sobel_3_f32, Sobel3Args, Sobel3Shared, sobel_3<float, float, float>)
KP_KERNEL(sobel_5_u8, SobelArgs, PixelTile<2>, sobel_tile<5, u8, s32, s16>)
KP_KERNEL(sobel_5_u16, SobelArgs, U16Tile<5>, sobel_tile<5, u16, s32, s32>)
KP_KERNEL(sobel_5_f32, SobelArgs, F32Tile<5>, sobel_tile<5, float, float, float>)
KP_KERNEL(sobel_7_u8, SobelArgs, PixelTile<3>, sobel_tile<7, u8, s32, s32>)
KP_KERNEL(sobel_7_u16, SobelArgs, U16Tile<7>, sobel_tile<7, u16, s32, s32>)
KP_KERNEL(sobel_7_f32, SobelArgs, F32Tile<7>, sobel_tile<7, float, float, float>)

}  // namespace keenpoint::gpu
