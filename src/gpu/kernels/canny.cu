// A thread classifies 4x4 pixels from the 6x6 magnitudes around them, all in registers.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/canny.h"
#include "gpu/kernels/hysteresis.h"
#include "gpu/kernels/tile.h"

namespace keenpoint::gpu {

using CannyPatch = Patch<4>;
static_assert(CannyPatch::kThreads == ClassifyArgs::kThreads);

template <int Size>
struct ClassifyShared {
  PixelTile<Size / 2 + 1> tile;
  TileLinker linker;
};

// A 1080p frame then runs in one wave on an H100. Chosen with gpu/canny_3.
template <>
constexpr int kResidentBlocks<ClassifyShared<3>> = 4;

// What a pixel of a patch adds to the flags of its four squares.
KP_INLINE u32 ridge_flag(int x, int y) {
  return 1U << (8 * (y / 2 * 2 + x / 2) + y % 2 * 2 + x % 2);
}
KP_INLINE u32 edge_flag(int x, int y) { return kIsEdge << (8 * (y / 2 * 2 + x / 2)); }

// Returns the flags of the patch's four squares.
template <int Size, Norm Length>
KP_INLINE u32 classify_patch(const PixelTile<Size / 2 + 1>& tile, const CannyPatch& patch,
                             const Plane<const u8>& image, const ClassifyArgs& args, bool at_edge) {
  s32 gx[6][6];
  s32 gy[6][6];
  s32 magnitudes[6][6];
  u32 four = 0;
  sobel_patch<Size, 1, s32>(tile, patch, [&](int row, const s32* sobel_x, const s32* sobel_y) {
    KP_UNROLL
    for (int i = 0; i < 6; ++i) {
      gx[row][i] = rules::canny_gradient<Size, s32>(sobel_x[i]);
      gy[row][i] = rules::canny_gradient<Size, s32>(sobel_y[i]);
      magnitudes[row][i] = rules::canny_magnitude<Length, s32>(gx[row][i], gy[row][i]);
    }
    if (at_edge) {
      KP_UNROLL
      for (int i = 0; i < 6; ++i) {
        if (!image.contains(patch.x - 1 + i, patch.y - 1 + row)) magnitudes[row][i] = 0;
      }
    }
    if (row < 2) return;
    const int y = row - 2;
    const s32* own = magnitudes[y + 1] + 1;
    if (rules::Max(rules::Max(own[0], own[1]), rules::Max(own[2], own[3])) <= args.low) return;
    KP_UNROLL
    for (int x = 0; x < 4; ++x) {
      const auto magnitude = [&](int dx, int dy) { return magnitudes[y + 1 + dy][x + 1 + dx]; };
      const bool ridge = rules::is_ridge<s32>(gx[y + 1][x + 1], gy[y + 1][x + 1], magnitude);
      if (ridge && own[x] > args.low) four |= ridge_flag(x, y);
      if (ridge && own[x] > args.high) four |= edge_flag(x, y);
    }
  });
  return four;
}

template <int Size, Norm Length>
KP_INLINE void classify_tile(const Block& block, const ClassifyArgs& args,
                             ClassifyShared<Size>& shared) {
  constexpr int kThreads = ClassifyArgs::kThreads;
  const Plane<const u8> image = open(block, args.image);
  shared.linker.template clear<kThreads>(block);
  shared.tile.template load<kThreads>(block, image, Border::replicate);

  const CannyPatch patch(block);
  const u32 four =
      classify_patch<Size, Length>(shared.tile, patch, image, args, is_at_edge(block, image, 1));
  shared.linker.template link<kThreads>(block, Squares(block, args.squares), patch.tile_x / 2,
                                        patch.tile_y / 2, four);
}

// The same from a map of classes.
KP_INLINE void link_classes(const Block& block, const LinkArgs& args, TileLinker& linker) {
  const Plane<const u8> classes = open(block, args.classes);
  const CannyPatch patch(block);
  linker.clear<LinkArgs::kThreads>(block);
  u32 four = 0;
  KP_UNROLL
  for (int y = 0; y < 4; ++y) {
    if (!classes.contains(patch.x, patch.y + y)) continue;
    const auto row = Pack<u8, 4>::load(classes.row(patch.y + y) + patch.x, classes.width - patch.x);
    KP_UNROLL
    for (int x = 0; x < 4; ++x) {
      if (row.at[x] != 0) four |= ridge_flag(x, y);
      if (row.at[x] == kStrongEdge) four |= edge_flag(x, y);
    }
  }
  block.barrier();
  linker.link<LinkArgs::kThreads>(block, Squares(block, args.squares), patch.tile_x / 2,
                                  patch.tile_y / 2, four);
}

// A thread takes one pair of squares across the tile's top or left seam.
KP_INLINE void join_tiles(const Block& block, const JoinArgs& args, NoShared& /*shared*/) {
  const int along = block.thread / 3;
  const int slant = block.thread % 3 - 1;
  const bool on_top = along < kSquaresAcross;
  const int x = on_top ? along : 0;
  const int y = on_top ? 0 : along - kSquaresAcross;
  const int dx = on_top ? slant : -1;
  const int dy = on_top ? -1 : slant;
  const u32 other_x = block.x * kSquaresAcross + x + dx;
  const u32 other_y = block.y * kSquaresDown + y + dy;
  if (y >= kSquaresDown || other_x >= static_cast<u32>(args.squares.pitch) ||
      other_y >= static_cast<u32>(block.count_y * kSquaresDown)) {
    return;
  }

  const Squares squares(block, args.squares);
  const u32 own = squares.index(x, y);
  const u32 other = squares.index(x + dx, y + dy);
  const u32 own_flags = squares.flags[own];
  const u32 other_flags = squares.flags[other];
  if (touches(own_flags, other_flags, dx, dy)) {
    squares.forest.unite(own_flags < kIsEdge ? own + 1 : 0, other_flags < kIsEdge ? other + 1 : 0);
  }
}

KP_INLINE void write_edges(const Block& block, const WriteEdgesArgs& args, NoShared& /*shared*/) {
  const CannyPatch patch(block);
  const Squares squares(block, args.squares);
  const u32 corner = squares.index(patch.tile_x / 2, patch.tile_y / 2);
  const auto pair_at = [&](u32 index) -> u32 {
    return *reinterpret_cast<const u16*>(squares.flags + index);
  };
  const u32 four = pair_at(corner) | pair_at(corner + squares.pitch) << 16;

  u32 labels[4];
  KP_UNROLL
  for (int i = 0; i < 4; ++i) {
    const u32 index = corner + i / 2 * squares.pitch + i % 2;
    labels[i] =
        is_pending(four >> (8 * i) & 0xFF) ? atomic_read(squares.forest.parents + index) : 0;
  }
  squares.forest.find_roots<4>(labels);
  u32 edges = four;
  KP_UNROLL
  for (int i = 0; i < 4; ++i) {
    if (labels[i] != 0) edges &= ~(kRidges << (8 * i));
  }

  const Plane<u8> out = open(block, args.out);
  KP_UNROLL
  for (int row = 0; row < 4; ++row) {
    const u32 pairs = edges >> (row / 2 * 16 + row % 2 * 2);
    const u32 ones = (pairs & 1) | (pairs & 2) << 7 | (pairs & 0x100) << 8 | (pairs & 0x200) << 15;
    if (patch.y + row < out.height) {
      bits_as<Pack<u8, 4>, u32>(ones * 255)
          .store(out.row(patch.y + row) + patch.x, out.width - patch.x);
    }
  }
}

KP_KERNEL(canny_3_l1, ClassifyArgs, ClassifyShared<3>, classify_tile<3, Norm::l1>)
KP_KERNEL(canny_3_l2, ClassifyArgs, ClassifyShared<3>, classify_tile<3, Norm::l2>)
KP_KERNEL(canny_5_l1, ClassifyArgs, ClassifyShared<5>, classify_tile<5, Norm::l1>)
KP_KERNEL(canny_5_l2, ClassifyArgs, ClassifyShared<5>, classify_tile<5, Norm::l2>)
KP_KERNEL(canny_7_l1, ClassifyArgs, ClassifyShared<7>, classify_tile<7, Norm::l1>)
KP_KERNEL(canny_7_l2, ClassifyArgs, ClassifyShared<7>, classify_tile<7, Norm::l2>)
KP_KERNEL(canny_link, LinkArgs, TileLinker, link_classes)
KP_KERNEL(canny_join, JoinArgs, NoShared, join_tiles)
KP_KERNEL(canny_write, WriteEdgesArgs, NoShared, write_edges)

}  // namespace keenpoint::gpu
