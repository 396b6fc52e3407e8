// A thread classifies 4x4 pixels from the 6x6 magnitudes around them, all in registers.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/canny.h"
#include "gpu/kernels/hysteresis.h"
#include "gpu/kernels/tile.h"

namespace keenpoint::gpu {

static_assert(Patch::kThreads == ClassifyArgs::kThreads);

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

// Size 3 is exact in floats, which take fewer steps. Their bits sort as the magnitudes do.
template <int Size>
struct Numbers {
  using V = s32;
  template <Norm Length>
  static KP_INLINE s32 magnitude(V gx, V gy) {
    return rules::canny_magnitude<Length, V>(gx, gy);
  }
  static KP_INLINE s32 limit(s32 magnitude) { return magnitude; }
  static KP_INLINE s32 whole(V gradient) { return gradient; }
};

template <>
struct Numbers<3> {
  using V = float;
  template <Norm Length>
  static KP_INLINE s32 magnitude(V gx, V gy) {
    return bits_as<s32, V>(
        rules::canny_magnitude<Length, V>(__builtin_fabsf(gx), __builtin_fabsf(gy)));
  }
  static KP_INLINE s32 limit(s32 magnitude) { return bits_as<s32, V>(static_cast<V>(magnitude)); }
  static KP_INLINE s32 whole(V gradient) { return static_cast<s32>(gradient); }
};

// Returns the flags of the patch's four squares.
template <int Size, Norm Length>
KP_INLINE u32 classify_patch(const PixelTile<Size / 2 + 1>& tile, const Patch& patch,
                             const Plane<const u8>& image, const ClassifyArgs& args) {
  using N = Numbers<Size>;
  using V = typename N::V;
  const bool is_inside =
      image.contains(patch.x - 1, patch.y - 1) && image.contains(patch.x + 4, patch.y + 4);
  const s32 low = N::limit(args.low);
  const s32 high = N::limit(args.high);
  V gx[6][6];
  V gy[6][6];
  s32 magnitudes[6][6];
  u32 four = 0;
  const auto take_row = [&](int row, const V* sobel_x, const V* sobel_y) {
    KP_UNROLL
    for (int i = 0; i < 6; ++i) {
      gx[row][i] = rules::canny_gradient<Size, V>(sobel_x[i]);
      gy[row][i] = rules::canny_gradient<Size, V>(sobel_y[i]);
      magnitudes[row][i] = N::template magnitude<Length>(gx[row][i], gy[row][i]);
    }
    if (!usually(is_inside)) {
      KP_UNROLL
      for (int i = 0; i < 6; ++i) {
        if (!image.contains(patch.x - 1 + i, patch.y - 1 + row)) magnitudes[row][i] = 0;
      }
    }
    if (row < 2) return true;
    const int y = row - 2;
    const s32* own = magnitudes[y + 1] + 1;
    if (rules::Max(rules::Max(own[0], own[1]), rules::Max(own[2], own[3])) <= low) return true;
    KP_UNROLL
    for (int x = 0; x < 4; ++x) {
      const auto magnitude = [&](int dx, int dy) { return magnitudes[y + 1 + dy][x + 1 + dx]; };
      const bool ridge =
          rules::is_ridge<s32>(N::whole(gx[y + 1][x + 1]), N::whole(gy[y + 1][x + 1]), magnitude);
      if (ridge && own[x] > low) four |= ridge_flag(x, y);
      if (ridge && own[x] > high) four |= edge_flag(x, y);
    }
    return true;
  };
  sobel_down<Size, -1, 4, 6, V>(tile, patch.tile_x, patch.tile_y - 1, take_row);
  return four;
}

template <int Size, Norm Length>
KP_INLINE void classify_tile(const Block& block, const ClassifyArgs& args,
                             ClassifyShared<Size>& shared) {
  constexpr int kThreads = ClassifyArgs::kThreads;
  const Plane<const u8> image = open(block, args.image);
  shared.linker.template clear<kThreads>(block);
  shared.tile.template load<kThreads>(block, image, Border::replicate, block.y * kTileHeight);

  const Patch patch(block);
  const u32 four = classify_patch<Size, Length>(shared.tile, patch, image, args);
  shared.linker.template link<kThreads>(block, Squares(block, args.squares), patch.tile_x / 2,
                                        patch.tile_y / 2, four);
}

// The same from a map of classes.
KP_INLINE void link_classes(const Block& block, const LinkArgs& args, TileLinker& linker) {
  const Plane<const u8> classes = open(block, args.classes);
  const Patch patch(block);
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
    const auto parent = [&](u32 square, u32 flags) {
      return flags < kIsEdge ? atomic_read(squares.forest.parents + square) : 0;
    };
    squares.forest.unite(parent(own, own_flags), parent(other, other_flags));
  }
}

KP_INLINE void write_edges(const Block& block, const WriteEdgesArgs& args, NoShared& /*shared*/) {
  const Patch patch(block);
  const Squares squares(block, args.squares);
  const u32 corner = squares.index(patch.tile_x / 2, patch.tile_y / 2);
  const auto pair_at = [&](u32 index) -> u32 {
    return *reinterpret_cast<const u16*>(squares.flags + index);
  };
  const u32 four = pair_at(corner) | pair_at(corner + squares.pitch) << 16;

  u32 edges = four;
  if (const u32 pending = pending_squares(four); pending != 0) {
    // The forest no longer changes. The four go in step, so that their loads are under way
    // together.
    u32 labels[4];
    KP_UNROLL
    for (int i = 0; i < 4; ++i) {
      const bool is_pending = (pending >> (8 * i) & kIsEdge) != 0;
      labels[i] = is_pending ? squares.forest.parents[corner + i / 2 * squares.pitch + i % 2] : 0;
    }
    for (u32 moved = 1; moved != 0;) {
      u32 next[4];
      KP_UNROLL
      for (int i = 0; i < 4; ++i)
        next[i] = labels[i] == 0 ? 0 : *squares.forest.parent_of(labels[i]);
      moved = 0;
      KP_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (next[i] != labels[i]) moved |= next[i];
        labels[i] = next[i];
      }
    }
    KP_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (labels[i] != 0) edges &= ~(kRidges << (8 * i));
    }
  }

  PackWriter<u8, 4> out(open(block, args.out), patch.x, patch.y);
  KP_UNROLL
  for (int row = 0; row < 4; ++row) {
    // The products move each of the two pairs, and then each pixel, to a place of its own.
    const u32 pairs = (edges >> (row / 2 * 16 + row % 2 * 2) & 0x0303) * 0x101 & 0x00030003;
    out.write(bits_as<Pack<u8, 4>, u32>((pairs * 0x81 & 0x01010101) * 255));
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
