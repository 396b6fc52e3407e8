// Canny's edge linking as a union-find over 2x2 squares: within each tile in shared memory, and
// then across the seams between tiles. That is three launches and near-linear time for any picture.
//
// Label 0 is the set of all edges, and square i has label i + 1. A set's root is its least label,
// so whatever touches an edge ends up under 0.
#pragma once

#include "gpu/kernels/canny.h"
#include "gpu/kernels/dialect.h"

namespace keenpoint::gpu {

// A square's flags: bit 2 y + x is a ridge above the low threshold.
constexpr u32 kRidges = 0xF;
constexpr u32 kIsEdge = 0x10;

KP_INLINE bool is_pending(u32 flags) { return flags != 0 && flags < kIsEdge; }

// The pixels of a square that face its neighbour at (dx, dy).
KP_INLINE constexpr u32 facing(int dx, int dy) {
  return (dx == 0 ? 0xF : (dx < 0 ? 0x5 : 0xA)) & (dy == 0 ? 0xF : (dy < 0 ? 0x3 : 0xC));
}

KP_INLINE bool touches(u32 flags, u32 neighbour, int dx, int dy) {
  return (flags & facing(dx, dy)) != 0 && (neighbour & facing(-dx, -dy)) != 0;
}

// Many threads may use one at a time. Only pending squares have a parent.
struct Forest {
  u32* parents;

  // Each label on the way is pointed at its grandparent, which keeps paths short.
  [[nodiscard]] KP_INLINE u32 root(u32 label) const {
    u32 child = 0;
    while (label != 0) {
      const u32 parent = atomic_read(parents + label - 1);
      if (parent == label) break;
      if (child != 0) atomic_min(parents + child - 1, parent);
      child = label;
      label = parent;
    }
    return label;
  }

  KP_INLINE void unite(u32 a, u32 b) const {
    while (true) {
      a = root(a);
      b = root(b);
      if (a == b) return;
      const u32 greater = rules::Max(a, b);
      b = rules::Min(a, b);
      a = atomic_replace(parents + greater - 1, greater, b);
      if (a == greater) return;
    }
  }
};

// The block's image's squares.
struct Squares {
  KP_INLINE Squares(const Block& block, const SquaresArg& arg)
      : flags(open(block, arg.flags)),
        forest{open(block, arg.parents)},
        pitch(arg.pitch),
        first((static_cast<u32>(block.y) * kSquaresDown * pitch) + block.x * kSquaresAcross) {}

  // Of the square at (x, y) from the corner of the block's tile.
  [[nodiscard]] KP_INLINE u32 index(int x, int y) const { return first + y * pitch + x; }

  u8* flags;
  Forest forest;
  u32 pitch;
  u32 first;
};

// Links the squares of one tile.
struct TileLinker {
  // A ring of empty squares lies around the tile's.
  static constexpr int kPitch = kSquaresAcross + 4;
  static constexpr int kCells = kPitch * (kSquaresDown + 2);

  u32 parents[kCells];
  u32 flag_words[kCells / 4];
  u16 pending[kSquaresAcross * kSquaresDown];
  u32 pending_count;

  // The caller follows this with a barrier.
  template <int Threads>
  KP_INLINE void clear(const Block& block) {
    for (int i = block.thread; i < kCells / 4; i += Threads) flag_words[i] = 0;
    if (block.thread == 0) pending_count = 0;
  }

  // A thread gives the flags of its four squares, a byte each in raster order, from (x, y) on.
  template <int Threads>
  KP_INLINE void link(const Block& block, const Squares& squares, int x, int y, u32 four) {
    const int corner = (y + 1) * kPitch + x + 2;
    const auto pair_at = [&](int row) -> u16& {
      return *reinterpret_cast<u16*>(flags() + corner + row * kPitch);
    };
    pair_at(0) = static_cast<u16>(four);
    pair_at(1) = static_cast<u16>(four >> 16);
    const u32 pending_bits = (four + 0x0F0F0F0F) & ~four & 0x10101010;
    u32 slot = atomic_add(&pending_count, count_bits(pending_bits));
    KP_UNROLL
    for (int i = 0; i < 4; ++i) {
      if ((pending_bits >> (8 * i) & kIsEdge) == 0) continue;
      const int cell = corner + i / 2 * kPitch + i % 2;
      pending[slot++] = cell;
      parents[cell] = cell + 1;
    }
    block.barrier();

    for (u32 i = block.thread; i < pending_count; i += Threads) join_neighbours(pending[i]);
    block.barrier();
    for (u32 i = block.thread; i < pending_count; i += Threads) settle(squares, pending[i]);
    block.barrier();
    KP_UNROLL
    for (int row = 0; row < 2; ++row) {
      *reinterpret_cast<u16*>(squares.flags + squares.index(x, y + row)) = pair_at(row);
    }
  }

 private:
  KP_INLINE u8* flags() { return reinterpret_cast<u8*>(flag_words); }

  KP_INLINE void join_neighbours(int cell) {
    const u32 own = flags()[cell];
    u32 earlier = 0;
    bool touches_edge = false;
    KP_UNROLL
    for (int i = 0; i < 9; ++i) {
      if (i == 4) continue;
      const u32 neighbour = flags()[cell + (i / 3 - 1) * kPitch + i % 3 - 1];
      if (!touches(own, neighbour, i % 3 - 1, i / 3 - 1)) continue;
      touches_edge |= neighbour >= kIsEdge;
      if (i < 4 && neighbour < kIsEdge) earlier |= 1 << i;
    }
    // One loop for all five kinds of partner keeps a warp's threads in step.
    const Forest forest{parents};
    for_each_bit(earlier | (touches_edge ? 0x10 : 0), [&](int i) {
      forest.unite(cell + 1, i == 4 ? 0 : (i == 3 ? cell : cell - kPitch + i));
    });
  }

  KP_INLINE void settle(const Squares& squares, u32 cell) {
    const auto index_of = [&](u32 of) { return squares.index(of % kPitch - 2, of / kPitch - 1); };
    const u32 root = Forest{parents}.root(cell + 1);
    if (root == 0) {
      flags()[cell] |= kIsEdge;
    } else {
      squares.forest.parents[index_of(cell)] = index_of(root - 1) + 1;
    }
  }
};

}  // namespace keenpoint::gpu
