// A test on four packed pixels at a time lists those that may be corners, in the tile and one pixel
// around it. Threads then share that list evenly, first to score it and then to suppress.
// Wider pixels are scored one by one, into a map whose peaks are listed as any other's are.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/fast.h"
#include "gpu/kernels/marks.h"
#include "gpu/kernels/strip.h"
#include "gpu/kernels/tile.h"

namespace keenpoint::gpu {

constexpr int kRing = 3;
constexpr int kThreads = FastArgs::kThreads;
using FastTile = PixelTile<kRing + 1>;
constexpr int kPitch = FastTile::kPitch;
constexpr int kScoredRows = kTileHeight + 2;

// A place is a pixel's offset in `scores`, whose rows are laid out as the tile's.
struct FastShared {
  FastTile tile;
  u32 score_words[kScoredRows * kPitch / 4];
  u16 places[kScoredRows * (kTileWidth + 2)];
  u32 place_count;
  MarkTile marks;

  KP_INLINE u8* scores() { return reinterpret_cast<u8*>(score_words); }
  static KP_INLINE int x_of(u32 place) {
    return static_cast<int>(place % kPitch) - FastTile::kChunk;
  }
  static KP_INLINE int y_of(u32 place) { return static_cast<int>(place / kPitch) - 1; }
};

// Sets the top bit of each byte that may be a corner: every arc holds one of each two opposite
// pixels, and that one differs from the centre by more than the threshold.
KP_INLINE u32 pretest(const FastTile& tile, int x, int y, int threshold) {
  // A lower threshold only lets more through, and up to 127 the carry out of seven bits compares.
  const u32 carry_in = (127 - rules::Min(threshold, 127)) * 0x01010101U;
  const u32 centre = tile.word(x, y);
  const auto differs = [&](u32 ring) {
    const u32 difference = byte_differences(ring, centre);
    return ((difference & 0x7F7F7F7F) + carry_in) | difference;
  };
  const u32 left = tile.word(x - 4, y) >> 8 | centre << 24;
  const u32 right = centre >> 24 | tile.word(x + 4, y) << 8;
  return (differs(tile.word(x, y - kRing)) | differs(tile.word(x, y + kRing))) &
         (differs(left) | differs(right));
}

KP_INLINE void list_places(const Block& block, const Plane<const u8>& image, int threshold,
                           FastShared& shared) {
  constexpr u32 kWordsAcross = kTileWidth / 4 + 2;
  constexpr int kRowsPerThread = 5;
  static_assert(kThreads / kWordsAcross * kRowsPerThread >= kScoredRows);
  const int x = static_cast<int>(block.thread % kWordsAcross) * 4 - 4;
  const int top = static_cast<int>(block.thread / kWordsAcross) * kRowsPerThread - 1;

  u32 columns = 0;
  KP_UNROLL
  for (int i = 0; i < 4; ++i) {
    const int image_x = block.x * kTileWidth + x + i;
    if (x + i >= -1 && x + i <= kTileWidth && image_x >= kRing && image_x < image.width - kRing) {
      columns |= 0x80U << (8 * i);
    }
  }
  // Bit 8 column + row.
  u32 passed = 0;
  KP_UNROLL
  for (int row = 0; row < kRowsPerThread; ++row) {
    const int image_y = block.y * kTileHeight + top + row;
    if (top + row <= kTileHeight && image_y >= kRing && image_y < image.height - kRing) {
      passed |= (pretest(shared.tile, x, top + row, threshold) & columns) >> (7 - row);
    }
  }

  u32 slot = atomic_add(&shared.place_count, count_bits(passed));
  const int first = (top + 1) * kPitch + x + FastTile::kChunk;
  for_each_bit(passed,
               [&](u32 bit) { shared.places[slot++] = first + bit % 8 * kPitch + bit / 8; });
}

KP_INLINE int contrast_at(const u8* centre) {
  // A pixel and its negative ride in two lanes, so the brightest arc of one is the darkest of the
  // other. The multiplication leaves p below and 255 - p above.
  const auto ring = [&](int i) {
    return Pair16{centre[rules::ring_y(i) * kPitch + rules::ring_x(i)] * 0xFFFF0001U + 0x00FF0000};
  };
  const u32 arcs = rules::best_arc<rules::Brighter>(ring).bits;
  return rules::fast_contrast<int>(*centre, arcs & 0xFFFF, 255 - (arcs >> 16));
}

KP_INLINE void mark_corners(const Block& block, const FastArgs& args, FastShared& shared) {
  const Plane<const u8> image = open(block, args.image);
  shared.tile.load_rows<kThreads>(block, image, Border::zeros);
  for (int i = block.thread; i < kScoredRows * kPitch / 4; i += kThreads) shared.score_words[i] = 0;
  if (block.thread == 0) shared.place_count = 0;
  shared.marks.clear(block);
  block.barrier();
  list_places(block, image, args.plan.threshold, shared);
  block.barrier();

  const Plane<u8> scores = open(block, args.scores);
  const auto is_in_tile = [](u32 place) {
    return static_cast<u32>(FastShared::x_of(place)) < kTileWidth &&
           static_cast<u32>(FastShared::y_of(place)) < kTileHeight;
  };
  const auto mark = [&](u32 place, int score) {
    const int x = FastShared::x_of(place);
    const int y = FastShared::y_of(place);
    shared.marks.mark(block, args.marks, image, x, y);
    scores.row(block.y * kTileHeight + y)[block.x * kTileWidth + x] = score;
  };

  const u32 count = shared.place_count;
  for (u32 i = block.thread; i < count; i += kThreads) {
    const u32 place = shared.places[i];
    const int contrast = contrast_at(shared.tile.at(-FastTile::kChunk, -1) + place);
    if (contrast <= args.plan.threshold) continue;
    if (args.plan.suppress != 0) {
      shared.scores()[place] = rules::fast_score<int>(contrast);
    } else if (is_in_tile(place)) {
      mark(place, rules::fast_score<int>(contrast));
    }
  }
  block.barrier();

  for (u32 i = block.thread; i < count; i += kThreads) {
    const u32 place = shared.places[i];
    const auto score = [&](int dx, int dy) -> int {
      return shared.scores()[place + dy * kPitch + dx];
    };
    if (score(0, 0) > 0 && is_in_tile(place) && rules::is_peak_3x3(score, args.plan.ties)) {
      mark(place, score(0, 0));
    }
  }
  block.barrier();
  shared.marks.write(block, args.marks);
}

template <typename Pixel, typename V>
KP_INLINE float score_at(const Plane<const u8>& image, int x, int y, const FastPlan& plan) {
  const auto pixel = [&](int dx, int dy) -> V {
    return reinterpret_cast<const Pixel*>(image.row(y + dy))[x + dx];
  };
  const auto ring = [&](int i) -> V { return pixel(rules::ring_x(i), rules::ring_y(i)); };
  const V centre = pixel(0, 0);
  const auto contrast_of = [&](V brightest, V darkest) -> V {
    if constexpr (kIsFloat<V>) {
      return rules::float_contrast<V>(centre, brightest, darkest);
    } else {
      return rules::fast_contrast<V>(centre, brightest, darkest);
    }
  };
  const V threshold =
      kIsFloat<V> ? static_cast<V>(plan.float_threshold) : static_cast<V>(plan.threshold);
  const V bound = contrast_of(rules::compass_bound<rules::Brighter>(ring),
                              rules::compass_bound<rules::Darker>(ring));
  if (bound <= threshold) return kNoCorner;

  const V contrast =
      contrast_of(rules::best_arc<rules::Brighter>(ring), rules::best_arc<rules::Darker>(ring));
  if constexpr (kIsFloat<V>) {
    return rules::unless_spoiled<V>(contrast, ring) > threshold ? contrast : float{kNoCorner};
  } else {
    return contrast > threshold ? static_cast<float>(rules::fast_score<V>(contrast))
                                : float{kNoCorner};
  }
}

template <typename Pixel, typename V>
KP_INLINE void score_strip(const Block& block, const FastScoreArgs& args, NoShared& /*shared*/) {
  const Plane<const u8> image = open(block, args.image);
  const Plane<float> scores = open(block, args.scores);
  const Column column(block);
  if (column.x >= image.width) return;
  const int end = rules::Min<int>(column.top + kStripHeight, image.height);
  for (int y = column.top; y < end; ++y) {
    const bool is_tested = rules::is_within_border(column.x, y, image.width, image.height, kRing);
    scores.row(y)[column.x] =
        is_tested ? score_at<Pixel, V>(image, column.x, y, args.plan) : float{kNoCorner};
  }
}

KP_KERNEL(fast_mark, FastArgs, FastShared, mark_corners)
KP_KERNEL(fast_score_u16, FastScoreArgs, NoShared, score_strip<u16, s32>)
KP_KERNEL(fast_score_f32, FastScoreArgs, NoShared, score_strip<float, float>)

}  // namespace keenpoint::gpu
