// A round is the one-round suppression with retired pixels left out. It visits only the tiles near
// what the last round kept, so a slope that takes a thousand rounds costs no thousand passes.

#include "cpu/rounds.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "core/layout.h"
#include "rules/values.h"

namespace keenpoint::cpu {
namespace {

class Rounds {
 public:
  Rounds(const Team& team, const ImageView& scores, const PeakPlan& plan)
      : team_(team),
        scores_(scores),
        plan_(plan),
        side_(std::max(64, 4 * plan.radius)),
        across_(divide_up(scores.shape.width, side_)),
        down_(divide_up(scores.shape.height, side_)),
        words_(divide_up(scores.shape.width, 64)),
        retired_(team.lead().scratch.take_image(PixelType::u8, scores.shape)),
        kept_(team.lead().scratch.take<u64>(words_ * scores.shape.height)),
        is_due_(team.lead().scratch.take<u8>(tile_count())),
        due_rows_(team.lead().scratch.take<int>(down_), down_),
        next_rows_(team.lead().scratch.take<int>(down_)),
        retired_above_(team.lead().scratch.take<s64>(scores.shape.width)),
        fresh_(team.lead().fresh_keys) {
    std::memset(retired_.row<u8>(0), 0, pixel_count(scores.shape));
    std::fill_n(kept_, words_ * scores.shape.height, 0);
    std::fill_n(is_due_, tile_count(), 1);
    std::iota(due_rows_.begin(), due_rows_.end(), 0);
    std::fill_n(retired_above_, scores.shape.width, 0);
    fresh_.resize(std::max<std::size_t>(fresh_.size(), down_));
    for (int round = 1; play(round == plan.rounds); ++round) {
    }
  }

  template <typename Visit>
  void for_each_kept(int y, const Visit& visit) const {
    for (std::size_t word = 0; word < words_; ++word) {
      for (u64 bits = kept_[y * words_ + word]; bits != 0; bits &= bits - 1) {
        visit(static_cast<int>(word * 64) + std::countr_zero(bits));
      }
    }
  }

 private:
  [[nodiscard]] std::size_t tile_count() const { return std::size_t{1} * across_ * down_; }

  // Returns whether another round is due.
  bool play(bool is_last) {
    team_.for_each_part(static_cast<int>(due_rows_.size()),
                        [&](int i, Worker& worker) { search(due_rows_[i], worker); });
    if (is_last) return false;
    const std::span<int> played = std::exchange(due_rows_, std::span(next_rows_, 0));
    next_rows_ = played.data();
    top_ += scores_.shape.height;
    for (const int tile_y : played) retire_around(fresh_[tile_y].keys);
    return !due_rows_.empty();
  }

  // Lists the places that a row of tiles keeps. Its tiles are then no longer due.
  void search(int tile_y, Worker& worker) const {
    fresh_[tile_y].keys.clear();
    u8* const row = is_due_ + std::size_t{1} * tile_y * across_;
    u8* const end = row + across_;
    for (u8* first = row;
         (first = static_cast<u8*>(std::memchr(first, 1, end - first))) != nullptr;) {
      u8* const last = std::find(first, end, 0);
      search(tile_y, pixels_of(first - row, last - row, scores_.shape.width), worker);
      first = std::fill_n(first, last - first, 0);
    }
  }

  void search(int tile_y, Range columns, Worker& worker) const {
    const ScratchScope scope(worker);
    const Shape shape = scores_.shape;
    const Range read = columns.widened(plan_.radius, shape.width);
    const auto strip = [&](const ImageView& view) {
      return view.crop(read.begin, 0, read.size(), shape.height);
    };
    Keys& keys = fresh_[tile_y].keys;
    std::size_t size = keys.size();
    live_peaks({0, pixels_of(tile_y, tile_y + 1, shape.height), worker}, strip(scores_),
               strip(retired_), plan_, {keys, {read.size(), shape.height}, 0, 0, std::nullopt});

    const auto row = RowLength::of(read.size());
    for (const rules::Key key : std::span(keys).subspan(size)) {
      const rules::Candidate peak = rules::read_key(key, row);
      const int x = read.begin + peak.x;
      if (x < columns.begin || x >= columns.end) continue;
      kept_[peak.y * words_ + x / 64] |= u64{1} << (x % 64);
      keys[size++] = static_cast<u64>(peak.y) << 32 | static_cast<u32>(x);
    }
    keys.resize(size);
  }

  // Tied points can stand side by side, so each run of them in a row is retired as one.
  void retire_around(std::span<const u64> places) {
    for (std::size_t first = 0, last = 0; first < places.size(); first = ++last) {
      while (last + 1 < places.size() &&
             places[last + 1] - places[last] <= static_cast<u64>(plan_.radius))
        ++last;
      const auto left = static_cast<int>(static_cast<u32>(places[first]));
      const auto right = static_cast<int>(static_cast<u32>(places[last]));
      const auto y = static_cast<int>(places[first] >> 32);
      const Range run{left, right + 1};
      const Range row{y, y + 1};
      const Shape shape = scores_.shape;
      retire(run.widened(plan_.radius, shape.width), row.widened(plan_.radius, shape.height));
      make_due(run.widened(2 * plan_.radius, shape.width),
               row.widened(2 * plan_.radius, shape.height));
    }
  }

  // A round's windows come from the top down, so each column goes on from where it got to.
  void retire(Range columns, Range rows) const {
    const auto first_row = [&](int x) {
      return std::max<s64>(retired_above_[x] - top_, rows.begin);
    };
    for (int left = columns.begin, right = left; left < columns.end; left = right) {
      const s64 first = first_row(left);
      while (right < columns.end && first_row(right) == first)
        retired_above_[right++] = top_ + rows.end;
      for (auto y = static_cast<int>(first); y < rows.end; ++y) {
        std::fill_n(retired_.row<u8>(y) + left, right - left, 1);
      }
    }
  }

  void make_due(Range columns, Range rows) {
    for (int tile_y = rows.begin / side_; tile_y * side_ < rows.end; ++tile_y) {
      u8* const row = is_due_ + std::size_t{1} * tile_y * across_;
      std::fill(row + columns.begin / side_, row + divide_up(columns.end, side_), 1);
      if (!due_rows_.empty() && due_rows_.back() >= tile_y) continue;
      due_rows_ = {due_rows_.data(), due_rows_.size() + 1};
      due_rows_.back() = tile_y;
    }
  }

  [[nodiscard]] Range pixels_of(s64 first_tile, s64 end_tile, int size) const {
    return {static_cast<int>(first_tile * side_),
            static_cast<int>(std::min<s64>(end_tile * side_, size))};
  }

  const Team& team_;
  ImageView scores_;
  PeakPlan plan_;
  int side_;
  int across_;
  int down_;
  std::size_t words_;
  MutableImageView retired_;
  u64* kept_;
  u8* is_due_;
  std::span<int> due_rows_;  // Of tiles, in order.
  int* next_rows_;
  // For each column. Every round numbers its rows on from the last one's, so nothing is reset.
  s64* retired_above_;
  s64 top_ = 0;
  std::vector<KeyList>& fresh_;  // For each row of tiles, y above x.
};

}  // namespace

void nms_in_rounds(const Team& team, const ImageView& scores, const MutableImageView& out,
                   const PeakPlan& plan) {
  const Rounds rounds(team, scores, plan);
  const std::size_t size = size_of(scores.type);
  team.for_each_band([&](const Band& band) {
    for (int y = band.rows.begin; y < band.rows.end; ++y) {
      std::memset(out.row<u8>(y), 0, scores.shape.width * size);
      rounds.for_each_kept(y, [&](int x) {
        std::memcpy(out.row<u8>(y) + x * size, scores.row<u8>(y) + x * size, size);
      });
    }
  });
}

void peaks_in_rounds(const Team& team, const ImageView& scores, const PeakPlan& plan,
                     Candidates& candidates) {
  const Rounds rounds(team, scores, plan);
  team.for_each_band([&](const Band& band) {
    int* const columns = band.worker.scratch.take<int>(scores.shape.width);
    const BandCandidates list = candidates.of(band);
    for (int y = band.rows.begin; y < band.rows.end; ++y) {
      int* end = columns;
      rounds.for_each_kept(y, [&](int x) { *end++ = x; });
      list.add_row(y, {columns, end}, [&](int x) {
        return rules::order_of(
            rules::read_value(scores.row<u8>(y) + x * size_of(scores.type), scores.type));
      });
    }
  });
}

}  // namespace keenpoint::cpu
