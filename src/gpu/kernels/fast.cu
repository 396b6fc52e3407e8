// A test on four packed pixels at a time lists those that may be corners, in the tile and one pixel
// around it. Threads share that list evenly to score it, and then each suppresses a patch.
// Wider pixels are scored one by one, into a map whose peaks are listed as any other's are.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/fast.h"
#include "gpu/kernels/marks.h"
#include "gpu/kernels/tile.h"

namespace keenpoint::gpu {

constexpr int kRing = 3;
constexpr int kThreads = FastArgs::kThreads;
// With an odd number of chunks, eight rows start in different banks.
using FastTile = PixelTile<kRing + 1, u8, 1>;
constexpr int kPitch = FastTile::kPitch;
constexpr int kScoredRows = kTileHeight + 2;

static_assert(Patch::kThreads == kThreads);

// A place is a pixel's offset in `contrasts`, whose rows are laid out as the tile's. Only corners
// have a contrast other than 0 there.
struct FastShared {
  static constexpr int kChunks = kScoredRows * kPitch / FastTile::kChunk;

  FastTile tile;
  FastTile::Chunk contrast_chunks[kChunks];
  u16 places[kScoredRows * (kTileWidth + 2)];
  u32 place_count;
  MarkTile marks;

  KP_INLINE u8* contrasts() { return reinterpret_cast<u8*>(contrast_chunks); }
  static KP_INLINE int place_of(int x, int y) { return (y + 1) * kPitch + x + FastTile::kChunk; }
};

// For suppression, whose lanes have 15 bits. A comparison gives its answer in the sixteenth.
// NOLINTBEGIN(readability-identifier-naming): lane operations keep Highway's names.
KP_INLINE Pair16 Splat(Pair16 /*like*/, int value) { return {value * 0x00010001U}; }
KP_INLINE Pair16 Add(Pair16 a, Pair16 b) { return {a.bits + b.bits}; }
KP_INLINE Pair16 Sub(Pair16 a, Pair16 b) { return {a.bits - b.bits}; }
KP_INLINE Pair16 And(Pair16 a, Pair16 b) { return {a.bits & b.bits}; }
KP_INLINE Pair16 Gt(Pair16 a, Pair16 b) { return {a.bits + 0x7FFF7FFF - b.bits}; }
// NOLINTEND(readability-identifier-naming)

// Sets the top bit of each byte that may be a corner: every arc holds one of each two opposite
// pixels, and that one differs from the centre by more than the threshold.
KP_INLINE u32 pretest(const FastTile& tile, int x, int y, int threshold) {
  // Up to 127 the carry out of seven bits compares. A lower threshold only lets more through, and
  // so does a carry into the next byte.
  const u32 carry_in = (127 - rules::Min(threshold, 127)) * 0x01010101U;
  const u32 centre = tile.word(x, y);
  const auto differ = [&](u32 a, u32 b) {
    const u32 difference = byte_differences(a, b);
    return (difference + carry_in) | difference;
  };
  const u32 left = pick_bytes(tile.word(x - 4, y), centre, 0x4321);
  const u32 right = pick_bytes(centre, tile.word(x + 4, y), 0x6543);
  return (differ(tile.word(x, y - kRing), centre) | differ(centre, tile.word(x, y + kRing))) &
         (differ(left, centre) | differ(centre, right));
}

KP_INLINE void list_places(const Block& block, const Plane<const u8>& image, int threshold,
                           FastShared& shared) {
  constexpr u32 kWordsAcross = kTileWidth / 4 + 2;
  constexpr int kRows = 5;
  static_assert(kThreads / kWordsAcross * kRows >= kScoredRows);
  const int x = static_cast<int>(block.thread % kWordsAcross) * 4 - 4;
  const int first_y = static_cast<int>(block.thread / kWordsAcross) * kRows - 1;
  // The last threads move up, to stay within the tile.
  const int y = rules::Min<int>(first_y, kTileHeight + 1 - kRows);

  // Bit 8 column + row.
  u32 passed = 0;
  KP_UNROLL
  for (int row = 0; row < kRows; ++row) {
    passed |= (pretest(shared.tile, x, y + row, threshold) & 0x80808080) >> (7 - row);
  }
  passed &= bit_range(first_y - y, kRows) * 0x01010101;
  const int left = block.x * kTileWidth + x;
  const int top = block.y * kTileHeight + y;
  if (!rules::is_within_border(left, top, image.width - 3, image.height - (kRows - 1), kRing)) {
    const u32 rows = bit_range(kRing - top, rules::Min<int>(image.height - kRing - top, kRows));
    passed &= bit_range(8 * (kRing - left), 8 * (image.width - kRing - left)) & rows * 0x01010101;
  }
  // Of the outer words only the inner pixel counts.
  if (x < 0) passed &= 0xFF000000;
  if (x == kTileWidth) passed &= 0x000000FF;

  u16* next = shared.places + atomic_add(&shared.place_count, count_bits(passed));
  if (passed == 0) return;
  KP_UNROLL
  for (int i = 0; i < 4 * kRows; ++i) {
    if ((passed >> (i % 4 * 8 + i / 4) & 1) != 0)
      *next++ = FastShared::place_of(x + i % 4, y + i / 4);
  }
}

// A pixel and its negative ride in two lanes, so the brightest arc of one is the darkest of the
// other. The multiplication leaves p below and 65535 - p above.
KP_INLINE Pair16 with_negative(u32 pixel) { return {pixel * 0xFFFF0001U + 0xFFFF0000U}; }

KP_INLINE int contrast_of(int centre, Pair16 arcs) {
  return rules::fast_contrast<int>(centre, arcs.bits & 0xFFFF, ~arcs.bits >> 16);
}

// Marks a patch's corners, from the contrasts that start at `own`. Each pixel shares a word with
// the one two further on.
KP_INLINE void mark_patch(const Block& block, const FastArgs& args, const Patch& patch,
                          const u8* own, MarkTile& marks) {
  const FastPlan& plan = args.plan;
  const auto word = [&](int y) { return *reinterpret_cast<const u32*>(own + y * kPitch); };
  if ((word(0) | word(1) | word(2) | word(3)) == 0) return;
  Pair16 contrasts[6][4];
  KP_UNROLL
  for (int y = -1; y < 5; ++y) {
    Pair16* const row = contrasts[y + 1];
    row[0].bits = pick_bytes(own[y * kPitch - 1], word(y), 0x1510);
    row[1].bits = pick_bytes(0, word(y), 0x0604);
    row[2].bits = pick_bytes(0, word(y), 0x0705);
    row[3].bits = pick_bytes(own[y * kPitch + 4], word(y), 0x1016);
  }
  u32 corners = 0;
  KP_UNROLL
  for (int i = 0; i < 8; ++i) {
    const auto contrast = [&](int dx, int dy) { return contrasts[i / 2 + 1 + dy][i % 2 + 1 + dx]; };
    // Suppression also drops a score of 0, which is a contrast of 1.
    const u32 counts = Gt(contrast(0, 0), Splat(contrast(0, 0), plan.suppress)).bits;
    const u32 survives = rules::is_peak_3x3(contrast, plan.ties).bits | (plan.suppress - 1);
    corners |= (counts & survives & 0x80008000) >> (15 - i / 2 * 4 - i % 2);
  }
  const Plane<u8> scores = open(block, args.scores);
  corners = marks.mark(block, args.marks, scores, patch, (corners | corners >> 14) & Patch::kAll);

  u8* next = scores.row(patch.y) + patch.x;
  KP_UNROLL
  for (int y = 0; y < 4; ++y, next += scores.stride) {
    // A lane without a corner must not borrow from the other.
    const auto score = [&](Pair16 contrast) {
      return rules::fast_score(Pair16{contrast.bits | 0x0100}).bits;
    };
    const u32 four = pick_bytes(score(contrasts[y + 1][1]), score(contrasts[y + 1][2]), 0x6240);
    if ((corners >> (4 * y) & 0xF) != 0) *reinterpret_cast<u32*>(next) = four;
  }
}

KP_INLINE void mark_corners(const Block& block, const FastArgs& args, FastShared& shared) {
  const Plane<const u8> image = open(block, args.image);
  shared.tile.load_rows<kThreads>(block, image, Border::zeros, block.y * kTileHeight);
  KP_UNROLL
  for (int first = 0; first < FastShared::kChunks; first += kThreads) {
    if (first + block.thread < FastShared::kChunks)
      shared.contrast_chunks[first + block.thread] = {};
  }
  if (block.thread == 0) shared.place_count = 0;
  shared.marks.clear(block);
  block.barrier();
  list_places(block, image, args.plan.threshold, shared);
  block.barrier();

  const u32 count = shared.place_count;
  KP_NO_UNROLL
  for (u32 i = block.thread; i < count; i += kThreads) {
    const u32 place = shared.places[i];
    const u8* const centre = shared.tile.at(-FastTile::kChunk, -1) + place;
    const auto ring = [&](int at) {
      return with_negative(centre[rules::ring_y(at) * kPitch + rules::ring_x(at)]);
    };
    const int contrast = contrast_of(*centre, rules::best_arc<rules::Brighter>(ring));
    if (contrast > args.plan.threshold) shared.contrasts()[place] = contrast;
  }
  block.barrier();

  const Patch patch(block);
  const u8* const own = shared.contrasts() + FastShared::place_of(patch.tile_x, patch.tile_y);
  mark_patch(block, args, patch, own, shared.marks);
  block.barrier();
  shared.marks.write(block, args.marks);
}

// `pixel(dx, dy)` reads the neighbourhood.
template <typename Read>
KP_INLINE float score_of(u16 centre, const Read& pixel, const FastPlan& plan) {
  const auto ring = [&](int i) { return with_negative(pixel(rules::ring_x(i), rules::ring_y(i))); };
  if (contrast_of(centre, rules::compass_bound<rules::Brighter>(ring)) <= plan.threshold) {
    return kNoCorner;
  }
  const int contrast = contrast_of(centre, rules::best_arc<rules::Brighter>(ring));
  return contrast > plan.threshold ? static_cast<float>(rules::fast_score<int>(contrast))
                                   : float{kNoCorner};
}

// A float whose least and greatest take one step, since they need not keep a NaN.
struct Real {
  float value;
};
// NOLINTBEGIN(readability-identifier-naming): lane operations keep Highway's names.
KP_INLINE Real Min(Real a, Real b) { return {__builtin_fminf(a.value, b.value)}; }
KP_INLINE Real Max(Real a, Real b) { return {__builtin_fmaxf(a.value, b.value)}; }
// NOLINTEND(readability-identifier-naming)

template <typename Read>
KP_INLINE float score_of(float centre, const Read& pixel, const FastPlan& plan) {
  const auto ring = [&](int i) { return Real{pixel(rules::ring_x(i), rules::ring_y(i))}; };
  const float bound =
      rules::float_contrast<float>(centre, rules::compass_bound<rules::Brighter>(ring).value,
                                   rules::compass_bound<rules::Darker>(ring).value);
  if (bound <= plan.float_threshold) return kNoCorner;
  const float contrast =
      rules::float_contrast<float>(centre, rules::best_arc<rules::Brighter>(ring).value,
                                   rules::best_arc<rules::Darker>(ring).value);
  const auto size = [&](int i) { return __builtin_fabsf(ring(i).value); };
  return rules::unless_spoiled<float>(contrast, size) > plan.float_threshold ? contrast
                                                                             : float{kNoCorner};
}

template <typename Pixel>
KP_INLINE void score_tile(const Block& block, const FastScoreArgs& args,
                          PixelTile<kRing, Pixel>& tile) {
  constexpr int kRows = kTileHeight * kTileWidth / FastScoreArgs::kThreads;
  const Plane<const u8> image = open(block, args.image);
  const int top = block.y * kTileHeight;
  tile.template load_rows<FastScoreArgs::kThreads>(block, image, Border::zeros, top);
  block.barrier();
  const int tile_x = static_cast<u32>(block.thread) % kTileWidth;
  const int tile_y = static_cast<u32>(block.thread) / kTileWidth * kRows;
  const int x = block.x * kTileWidth + tile_x;
  if (x >= image.width) return;
  const Plane<float> scores = open(block, args.scores);
  const int end = rules::Min<int>(tile_y + kRows, image.height - top);
  KP_NO_UNROLL
  for (int y = tile_y; y < end; ++y) {
    const auto pixel = [&](int dx, int dy) { return *tile.at(tile_x + dx, y + dy); };
    const bool is_tested = rules::is_within_border(x, top + y, image.width, image.height, kRing);
    scores.row(top + y)[x] = is_tested ? score_of(pixel(0, 0), pixel, args.plan) : float{kNoCorner};
  }
}

using U16Tile = PixelTile<kRing, u16>;
using F32Tile = PixelTile<kRing, float>;

KP_KERNEL(fast_mark, FastArgs, FastShared, mark_corners)
KP_KERNEL(fast_score_u16, FastScoreArgs, U16Tile, score_tile<u16>)
KP_KERNEL(fast_score_f32, FastScoreArgs, F32Tile, score_tile<float>)

}  // namespace keenpoint::gpu
