// What lies between rounds of suppression: listing the points that a round kept, and retiring their
// windows. After the wide rounds one block plays the rest. Only pixels near what the last round
// kept can have changed, so all its rounds together take time in proportion to the image.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/marks_arg.h"
#include "gpu/kernels/rounds.h"
#include "gpu/kernels/scores.h"

namespace keenpoint::gpu {

constexpr int kThreads = RoundsArgs::kThreads;
// The threads that share the rows of a window.
constexpr int kGroup = 16;

// Some of the list, of which this block takes every `blocks`th share.
struct Stretch {
  u32 begin;
  u32 end;
  int block;
  int blocks;
};

class Board {
 public:
  KP_INLINE Board(const Block& block, const RoundsArgs& args)
      : Board(block, args, open(block, args.scores)) {}
  // Clang 19 miscompiles a member that is made straight from a call's result.
  KP_INLINE Board(const Block& block, const RoundsArgs& args, const Plane<const u8>& scores)
      : scores_(scores),
        type_(args.type),
        plan_(args.plan),
        thread_(block.thread),
        pitch_(divide_up<int>(scores_.width, kTileWidth) * kWordsPerTileRow),
        kept_(open(block, args.kept)),
        retired_(open(block, args.retired)),
        counters_(open(block, args.counters)),
        list_(open(block, args.list)) {}

  [[nodiscard]] KP_INLINE u32* size() const { return counters_; }
  [[nodiscard]] KP_INLINE u32& size_after(int round) const { return counters_[round]; }
  [[nodiscard]] KP_INLINE u32 size_before(int round) const {
    return round > 1 ? counters_[round - 1] : 0;
  }

  KP_INLINE void add(const Block& block, const u32* fresh, u32& shared) const {
    const u32 words = pitch_ * scores_.height;
    for (u32 first = block.x * kThreads; first < words; first += block.count_x * kThreads) {
      const u32 i = first + thread_;
      const u32 bits = i < words ? fresh[i] : 0;
      if (bits != 0) kept_[i] |= bits;
      u32 slot = take_slots<kThreads>(block, size(), count_bits(bits), shared);
      for_each_bit(bits, [&](int bit) {
        list_[slot++] = i / pitch_ * scores_.width + i % pitch_ * 32 + bit;
      });
      block.rejoin();
    }
  }

  KP_INLINE void retire(Stretch stretch) const {
    for_each_word(stretch, plan_.radius,
                  [&](int word, int y, u32 bits) { atomic_or(&retired(word, y), bits); });
  }

  KP_INLINE void examine(Stretch stretch) const {
    for_each_word(stretch, 2 * plan_.radius, [&](int word, int y, u32 bits) {
      for_each_bit(bits & ~retired(word, y), [&](int bit) {
        const int x = word * 32 + bit;
        if (!is_peak(x, y)) return;
        // Several windows may have found it.
        if ((atomic_or(&kept_[y * pitch_ + word], 1U << bit) >> bit & 1) != 0) return;
        list_[atomic_add(size(), 1)] = static_cast<u32>(y) * scores_.width + x;
      });
    });
  }

 private:
  [[nodiscard]] KP_INLINE u32& retired(int word, int y) const {
    return retired_[y * pitch_ + word];
  }

  [[nodiscard]] KP_INLINE bool is_kept(int x, int y) const {
    return (kept_[y * pitch_ + x / 32] >> (x % 32) & 1) != 0;
  }

  [[nodiscard]] KP_INLINE s32 live_order(int x, int y) const {
    if (!scores_.contains(x, y) || (retired(x / 32, y) >> (x % 32) & 1) != 0) return kNoScore;
    if (type_ == PixelType::u8) return scores_.row(y)[x];
    const s32 bits = type_ == PixelType::f32 ? reinterpret_cast<const s32*>(scores_.row(y))[x]
                                             : reinterpret_cast<const s16*>(scores_.row(y))[x];
    return rules::score_order(bits, score_format(type_));
  }

  [[nodiscard]] KP_INLINE bool is_peak(int x, int y) const {
    const s32 order = live_order(x, y);
    bool survives = order > plan_.floor;
    for (int ring = 1; survives && ring <= plan_.radius; ++ring) {
      survives = survives_ring(order, ring, plan_.ties,
                               [&](int dx, int dy) { return live_order(x + dx, y + dy); });
    }
    return survives;
  }

  // The first column of a point's window that is not in that of a tied point on its left.
  [[nodiscard]] KP_INLINE int first_own_column(int x, int y, int reach) const {
    if (plan_.ties.beats_later != 0) {
      for (int other = x - 1; other >= rules::Max(x - plan_.radius, 0); --other) {
        if (is_kept(other, y)) return other + reach + 1;
      }
    }
    return rules::Max(x - reach, 0);
  }

  // Calls `visit(word, y, bits)` for the pixels within `reach` of the points.
  template <typename Visit>
  KP_INLINE void for_each_word(Stretch stretch, int reach, const Visit& visit) const {
    constexpr int kGroups = kThreads / kGroup;
    for (u64 i = u64{stretch.begin} + stretch.block * kGroups + thread_ / kGroup; i < stretch.end;
         i += stretch.blocks * kGroups) {
      const auto x = static_cast<int>(list_[i] % scores_.width);
      const auto y = static_cast<int>(list_[i] / scores_.width);
      const int left = first_own_column(x, y, reach);
      const int right = rules::Min(x + reach, scores_.width - 1);
      const int bottom = left > right ? -1 : rules::Min(y + reach, scores_.height - 1);
      // A tied point just above has seen to all rows but the last.
      const int top = y > 0 && is_kept(x, y - 1) ? y + reach : rules::Max(y - reach, 0);
      for (int row = top + thread_ % kGroup; row <= bottom; row += kGroup) {
        for (int word = left / 32; word <= right / 32; ++word) {
          visit(word, row, bit_range(left - word * 32, right + 1 - word * 32));
        }
      }
    }
  }

  Plane<const u8> scores_;
  PixelType type_;
  PeakPlan plan_;
  int thread_;
  int pitch_;
  u32* kept_;
  u32* retired_;
  u32* counters_;
  u32* list_;
};

KP_INLINE void list_kept(const Block& block, const RoundsArgs& args, u32& shared) {
  Board(block, args).add(block, open(block, args.fresh), shared);
}

KP_INLINE void retire_windows(const Block& block, const RoundsArgs& args, NoShared& /*shared*/) {
  const Board board(block, args);
  if (block.x == 0 && block.thread == 0) board.size_after(args.round) = *board.size();
  board.retire({board.size_before(args.round), *board.size(), block.x, block.count_x});
}

KP_INLINE void play_to_end(const Block& block, const RoundsArgs& args, NoShared& /*shared*/) {
  const Board board(block, args);
  Stretch stretch{board.size_before(kLastWideRound), atomic_read(board.size()), 0, 1};
  for (int played = kLastWideRound; played < args.plan.rounds && stretch.begin < stretch.end;
       ++played) {
    board.retire(stretch);
    block.barrier();
    board.examine(stretch);
    block.barrier();
    stretch = {stretch.end, atomic_read(board.size()), 0, 1};
    block.rejoin();
  }
}

KP_KERNEL(rounds_list, RoundsArgs, u32, list_kept)
KP_KERNEL(rounds_retire, RoundsArgs, NoShared, retire_windows)
KP_KERNEL(rounds_finish, RoundsArgs, NoShared, play_to_end)

}  // namespace keenpoint::gpu
