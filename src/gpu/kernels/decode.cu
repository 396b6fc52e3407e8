// SuperPoint's scores. A thread takes one row of a cell, whose eight rows meet in shared memory for
// their greatest logit and their total. For the usual options a block goes on to play every round
// of the suppression in shared memory, and only the points that it keeps are written.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/decode.h"
#include "gpu/kernels/marks.h"
#include "gpu/kernels/scores.h"

namespace keenpoint::gpu {

constexpr int kCellsAcross = kTileWidth / kCellSide;
constexpr int kCellsDown = kTileHeight / kCellSide;

// The softmax of the block's tile and of `Margin` more cells all round.
template <int Threads, int Margin>
struct Softmax {
  static constexpr int kAcross = kCellsAcross + 2 * Margin;
  static constexpr int kCells = kAcross * (kCellsDown + 2 * Margin);
  static constexpr int kSteps = divide_up<int>(kCells * kCellSide, Threads);

  struct Shared {
    Pack<float, kCellSide> greatest[kCells];
    Pack<float, kCellSide> sums[kCells];
  };

  // A row of a cell.
  struct Piece {
    int cell;
    int row;
    int x;  // Of its first pixel, from the tile's.
    int y;
    bool exists;
    float values[kCellSide];
    float last;  // The channel that stands for no point.
  };

  Piece pieces[kSteps];

  // Leaves the scores in the pieces that exist. The caller's next barrier frees `shared`.
  KP_INLINE void run(const Block& block, const CellsArg& logits, Shared& shared) {
    if (logits.type == PixelType::f32) {
      load<float>(block, logits);
    } else if (logits.type == PixelType::f16) {
      load<Half>(block, logits);
    } else {
      load<BFloat16>(block, logits);
    }
    for_each([&](Piece& piece) {
      shared.greatest[piece.cell].at[piece.row] = greatest_of(piece.values, piece.last);
    });
    block.barrier();
    for_each([&](Piece& piece) {
      const Pack<float, kCellSide> rows = shared.greatest[piece.cell];
      const float greatest = greatest_of(rows.at, piece.last);
      KP_UNROLL
      for (float& value : piece.values) value = rules::exp_of_negative(value - greatest);
      piece.last = rules::exp_of_negative(piece.last - greatest);
      shared.sums[piece.cell].at[piece.row] =
          rules::sum_of_eight([&](int i) { return piece.values[i]; });
    });
    block.barrier();
    for_each([&](Piece& piece) {
      const Pack<float, kCellSide> rows = shared.sums[piece.cell];
      const float share =
          rules::Div(1, rules::sum_of_eight([&](int i) { return rows.at[i]; }) + piece.last);
      KP_UNROLL
      for (float& value : piece.values) value *= share;
    });
  }

  template <typename Visit>
  KP_INLINE void for_each(const Visit& visit) {
    KP_UNROLL
    for (Piece& piece : pieces) {  // NOLINT(misc-const-correctness): most visits write.
      if (piece.exists) visit(piece);
    }
  }

 private:
  // A NaN spoils the total whether it wins or not.
  static KP_INLINE float greatest_of(const float* values, float greatest) {
    KP_UNROLL
    for (int i = 0; i < kCellSide; ++i) greatest = __builtin_fmaxf(greatest, values[i]);
    return greatest;
  }

  template <typename T>
  KP_INLINE void load(const Block& block, const CellsArg& logits) {
    const Plane<const u8> plane = open(block, logits.plane);
    // Neighbouring threads read neighbouring memory.
    const bool is_interleaved = logits.channel_stride == sizeof(T);
    KP_UNROLL
    for (int step = 0; step < kSteps; ++step) {
      Piece& piece = pieces[step];
      const u32 i = step * Threads + block.thread;
      piece.cell = is_interleaved ? i / kCellSide : i % kCells;
      piece.row = is_interleaved ? i % kCellSide : i / kCells;
      const int column = static_cast<u32>(piece.cell) % kAcross - Margin;
      const int row = static_cast<u32>(piece.cell) / kAcross - Margin;
      piece.x = column * kCellSide;
      piece.y = row * kCellSide + piece.row;
      const int x = block.x * kCellsAcross + column;
      const int y = block.y * kCellsDown + row;
      piece.exists = i < kCells * kCellSide && plane.contains(x, y);
      if (!piece.exists) continue;
      const u8* const cell = plane.row(y) + x * logits.cell_stride;
      const u8* place = cell + piece.row * logits.group_stride;
      KP_UNROLL
      for (float& value : piece.values) {
        value = rules::read_as<T>(place);
        place += logits.channel_stride;
      }
      piece.last = rules::read_as<T>(cell + (kLogits - 1) * logits.channel_stride);
    }
  }
};

using TileSoftmax = Softmax<ScoresArgs::kThreads, 0>;

KP_INLINE void write_scores(const Block& block, const ScoresArgs& args,
                            TileSoftmax::Shared& shared) {
  const Plane<float> scores = open(block, args.scores);
  TileSoftmax softmax;
  softmax.run(block, args.logits, shared);
  softmax.for_each([&](const TileSoftmax::Piece& piece) {
    Pack<float, kCellSide> row;
    KP_UNROLL
    for (int i = 0; i < kCellSide; ++i) row.at[i] = rules::canonical(piece.values[i]);
    row.store(scores.row(block.y * kTileHeight + piece.y) + block.x * kTileWidth + piece.x,
              kCellSide);
  });
}

KP_KERNEL(decode_scores, ScoresArgs, TileSoftmax::Shared, write_scores)

constexpr int kThreads = DecodeTilesArgs::kThreads;
using RegionSoftmax = Softmax<kThreads, divide_up<int>(kDecodeHalo, kCellSide)>;

// The tile and its halo, with the order of each live candidate and kNoScore elsewhere.
struct Region {
  using Quad = Pack<s32, 4>;
  static constexpr int kWidth = kTileWidth + 2 * kDecodeHalo;
  static constexpr int kHeight = kTileHeight + 2 * kDecodeHalo;
  static constexpr int kQuads = kWidth * kHeight / 4;
  // In the rounds a thread takes a square of 4x4 pixels.
  static_assert(kQuads / 4 <= kThreads);

  union {
    Quad quads[kQuads];
    RegionSoftmax::Shared softmax;
  };
  MarkTile marks;
};

KP_INLINE void fill_region(const Block& block, const DecodeTilesArgs& args, Region& region) {
  RegionSoftmax softmax;
  softmax.run(block, args.logits, region.softmax);
  block.barrier();
  KP_UNROLL
  for (int step = 0; step < RegionSoftmax::kSteps; ++step) {
    const RegionSoftmax::Piece& piece = softmax.pieces[step];
    const u32 y = piece.y + kDecodeHalo;
    if (step * kThreads + block.thread >= RegionSoftmax::kCells * kCellSide || y >= Region::kHeight)
      continue;
    KP_UNROLL
    for (int first = 0; first < kCellSide; first += 4) {
      const u32 x = piece.x + first + kDecodeHalo;
      Region::Quad quad;
      KP_UNROLL
      for (int i = 0; i < 4; ++i) {
        // A score is not negative, so its bits are its order.
        const float score = piece.values[first + i];
        const s32 order = bits_as<s32>(score);
        quad.at[i] = piece.exists && score >= 0 && order > args.plan.floor ? order : kNoScore;
      }
      if (x < Region::kWidth) region.quads[(y * Region::kWidth + x) / 4] = quad;
    }
  }
}

// A bit for each live pixel of the square that no other of it plainly beats.
KP_INLINE u32 find_contenders(const Region::Quad* square, int radius) {
  Region::Quad rows[4];
  s32 least = kNoScore + 1;
  KP_UNROLL
  for (int y = 0; y < 4; ++y) {
    rows[y] = square[y * Region::kWidth / 4];
    KP_UNROLL
    for (const s32 order : rows[y].at) least = radius >= 3 ? rules::Max(least, order) : least;
  }
  u32 bits = 0;
  KP_UNROLL
  for (int i = 0; i < 16; ++i) bits |= rows[i / 4].at[i % 4] >= least ? 1U << i : 0;
  return bits;
}

// With a `Radius`, the loops over a window are unrolled for it.
template <int Radius>
KP_INLINE void decode_tile(const Block& block, const DecodeTilesArgs& args, Region& region) {
  const int radius = Radius > 0 ? Radius : args.plan.radius;
  const Plane<float> scores = open(block, args.scores);
  region.marks.clear(block);
  fill_region(block, args, region);

  // From the tile's corner.
  const int left = static_cast<u32>(block.thread) % (Region::kWidth / 4) * 4 - kDecodeHalo;
  const int top = static_cast<u32>(block.thread) / (Region::kWidth / 4) * 4 - kDecodeHalo;
  Region::Quad* const square =
      region.quads + ((top + kDecodeHalo) * Region::kWidth + left + kDecodeHalo) / 4;
  const auto pixel_of = [&](u32 bit) {
    return reinterpret_cast<s32*>(square) + bit / 4 * Region::kWidth + bit % 4;
  };
  const auto is_near_tile = [](int x, int y, int reach) {
    return x >= -reach && y >= -reach && x < kTileWidth + reach && y < kTileHeight + reach;
  };

  for (int rounds_left = args.plan.rounds - 1; rounds_left >= 0; --rounds_left) {
    block.barrier();
    const int reach = 2 * radius * rounds_left;
    u32 peaks = is_near_tile(left, top, round_up(reach, 4)) ? find_contenders(square, radius) : 0;
    for_each_bit(peaks, [&](u32 bit) {
      const s32* const pixel = pixel_of(bit);
      const int x = left + static_cast<int>(bit % 4);
      const int y = top + static_cast<int>(bit / 4);
      bool survives = is_near_tile(x, y, reach);
      for (int ring = 1; survives && ring <= radius; ++ring) {
        survives = survives_ring(*pixel, ring, args.plan.ties,
                                 [&](int dx, int dy) { return pixel[dy * Region::kWidth + dx]; });
      }
      if (!survives) peaks ^= 1U << bit;
      if (!survives || !is_near_tile(x, y, 0)) return;
      region.marks.mark(block, args.marks, scores, x, y);
      scores.row(block.y * kTileHeight + y)[block.x * kTileWidth + x] = bits_as<float>(*pixel);
    });
    block.barrier();
    for_each_bit(rounds_left > 0 ? peaks : 0, [&](u32 bit) {
      s32* const pixel = pixel_of(bit);
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) pixel[dy * Region::kWidth + dx] = kNoScore;
      }
    });
    block.rejoin();
  }
  region.marks.write(block, args.marks);
}

KP_KERNEL(decode_tiles, DecodeTilesArgs, Region, decode_tile<0>)
KP_KERNEL(decode_tiles_4, DecodeTilesArgs, Region, decode_tile<4>)

}  // namespace keenpoint::gpu
