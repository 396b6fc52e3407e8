// Canny's edge linking as a union-find over 2x2 squares: within each tile in shared memory, and
// then across the seams between tiles. That is three launches and near-linear time for any picture.
//
// Label 0 is the set of all edges. Two sets join under the lesser of their roots, so whatever
// touches an edge ends up under 0.
#pragma once

#include "gpu/kernels/canny.h"
#include "gpu/kernels/dialect.h"

namespace keenpoint::gpu {

// A square's flags: bit 2 y + x is a ridge above the low threshold.
constexpr u32 kRidges = 0xF;
constexpr u32 kIsEdge = 0x10;

// Sets kIsEdge in each of four squares' flags that has ridges but is no edge yet.
KP_INLINE u32 pending_squares(u32 four) { return (four + 0x0F0F0F0F) & ~four & 0x10101010; }

// The pixels of a square that face its neighbour at (dx, dy).
KP_INLINE constexpr u32 facing(int dx, int dy) {
  return (dx == 0 ? 0xF : (dx < 0 ? 0x5 : 0xA)) & (dy == 0 ? 0xF : (dy < 0 ? 0x3 : 0xC));
}

KP_INLINE bool touches(u32 flags, u32 neighbour, int dx, int dy) {
  return (flags & facing(dx, dy)) != 0 && (neighbour & facing(-dx, -dy)) != 0;
}

// Many threads may use one at a time. Only pending squares have a parent.
struct Forest {
  // Labels are scrambled, or an edge that runs through many tiles would make a path as long.
  static constexpr u32 kScramble = 0x9E3779B1;
  static constexpr u32 kUnscramble = 0x0E8B2F51;
  static_assert(kScramble * kUnscramble == 1);

  u32* parents;

  static KP_INLINE u32 label_of(u32 square) { return (square + 1) * kScramble; }
  [[nodiscard]] KP_INLINE u32* parent_of(u32 label) const {
    return parents + (label * kUnscramble - 1);
  }

  // Takes two labels to their roots. They go in step, so that their loads are under way together,
  // and each label on the way is pointed at its grandparent, which keeps paths short.
  KP_INLINE void find_roots(u32* labels) const {
    u32 children[2] = {};
    for (bool moved = true; moved;) {
      u32 next[2];
      KP_UNROLL
      for (int i = 0; i < 2; ++i) next[i] = labels[i] == 0 ? 0 : atomic_read(parent_of(labels[i]));
      moved = false;
      KP_UNROLL
      for (int i = 0; i < 2; ++i) {
        if (next[i] == labels[i]) continue;
        if (children[i] != 0) atomic_min(parent_of(children[i]), next[i]);
        children[i] = labels[i];
        labels[i] = next[i];
        moved |= next[i] != 0;
      }
    }
  }

  // Each label is 0 or was a root within its tile. Most still are, so they are tried before any
  // search.
  KP_INLINE void unite(u32 a, u32 b) const {
    u32 labels[2] = {a, b};
    while (labels[0] != labels[1]) {
      const u32 greater = rules::Max<u32>(labels[0], labels[1]);
      labels[0] = rules::Min<u32>(labels[0], labels[1]);
      labels[1] = atomic_replace(parent_of(greater), greater, labels[0]);
      if (labels[1] == greater) return;
      if (labels[0] != labels[1]) find_roots(labels);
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

// Links the squares of one tile, in rounds. In each, a pending square takes the label that it
// reaches in a few hops, and offers it to that of each neighbour that it touches. Rounds read one
// copy of the parents and lower the other, so they need no retries and one barrier each.
struct TileLinker {
  // A ring of empty squares lies around the tile's. A label is a cell, and cell 0 is in the ring.
  static constexpr int kPitch = kSquaresAcross + 4;
  static constexpr int kCells = kPitch * (kSquaresDown + 2);

  u32 parents[2][kCells];
  u32 flag_words[kCells / 4];
  u16 pending[kSquaresAcross * kSquaresDown];  // A cell, above the earlier neighbours left to join.
  u32 pending_count;

  // The caller follows this with a barrier.
  template <int Threads>
  KP_INLINE void clear(const Block& block) {
    KP_UNROLL
    for (int first = 0; first < kCells / 4; first += Threads) {
      if (first + block.thread < kCells / 4) flag_words[first + block.thread] = 0;
    }
    if (block.thread == 0) pending_count = parents[0][0] = parents[1][0] = 0;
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
    const u32 pending_bits = pending_squares(four);
    u32 slot = pending_bits == 0 ? 0 : atomic_add(&pending_count, count_bits(pending_bits));
    KP_UNROLL
    for (int i = 0; i < 4; ++i) {
      if ((pending_bits >> (8 * i) & kIsEdge) != 0)
        pending[slot++] = corner + i / 2 * kPitch + i % 2;
    }
    block.barrier();

    const u32 count = pending_count;
    bool changed = block.thread < count;
    for (u32 i = block.thread; i < count; i += Threads) pending[i] = start(pending[i]);
    int round = 0;
    for (; block.any(changed); ++round) {
      changed = false;
      for (u32 i = block.thread; i < count; i += Threads) {
        changed |= lower(pending[i], parents[round % 2], parents[1 - round % 2]);
      }
      block.rejoin();
    }
    for (u32 i = block.thread; i < count; i += Threads) {
      settle(squares, pending[i] >> 4, parents[round % 2][pending[i] >> 4]);
    }
    block.barrier();
    KP_UNROLL
    for (int row = 0; row < 2; ++row) {
      *reinterpret_cast<u16*>(squares.flags + squares.index(x, y + row)) = pair_at(row);
    }
  }

 private:
  KP_INLINE u8* flags() { return reinterpret_cast<u8*>(flag_words); }

  // Up and left, up, up and right, left.
  static KP_INLINE u32 earlier_neighbour(u32 cell, int i) {
    return i == 3 ? cell - 1 : cell - kPitch - 1 + i;
  }

  // Hangs a square on an edge or on its first neighbour, and returns its entry.
  KP_INLINE u32 start(u32 cell) {
    const u32 own = flags()[cell];
    u32 earlier = 0;
    bool touches_edge = false;
    KP_UNROLL
    for (int i = 0; i < 9; ++i) {
      if (i == 4) continue;
      const u32 neighbour = flags()[cell + (i / 3 - 1) * kPitch + i % 3 - 1];
      const bool is_joined = touches(own, neighbour, i % 3 - 1, i / 3 - 1);
      touches_edge |= is_joined && neighbour >= kIsEdge;
      if (i < 4 && is_joined && neighbour < kIsEdge) earlier |= 1U << i;
    }
    const u32 first = earlier == 0 ? cell : earlier_neighbour(cell, lowest_bit(earlier));
    parents[0][cell] = parents[1][cell] = touches_edge ? 0 : first;
    return cell << 4 | earlier;
  }

  // Returns whether the square's set is still unsettled.
  static KP_INLINE bool lower(u32 entry, const u32* from, u32* to) {
    const u32 cell = entry >> 4;
    const u32 parent = from[cell];
    const u32 own = from[from[from[parent]]];
    bool changed = own != parent;
    if (own != cell) atomic_min(to + cell, own);
    KP_UNROLL
    for (int i = 0; i < 4; ++i) {
      if ((entry >> i & 1) == 0) continue;
      const u32 other = from[from[earlier_neighbour(cell, i)]];
      if (other == own) continue;
      atomic_min(to + rules::Max<u32>(own, other), rules::Min<u32>(own, other));
      changed = true;
    }
    return changed;
  }

  KP_INLINE void settle(const Squares& squares, u32 cell, u32 root) {
    const auto index_of = [&](u32 of) { return squares.index(of % kPitch - 2, of / kPitch - 1); };
    if (root == 0) {
      flags()[cell] |= kIsEdge;
    } else {
      squares.forest.parents[index_of(cell)] = Forest::label_of(index_of(root));
    }
  }
};

}  // namespace keenpoint::gpu
