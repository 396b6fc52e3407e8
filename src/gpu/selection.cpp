#include "gpu/selection.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <type_traits>
#include <utility>

#include "gpu/kernels/cull.h"
#include "gpu/kernels/list_arg.h"
#include "gpu/kernels/sort.h"

namespace keenpoint::gpu {
namespace {

// The host does not know a list's length, so grids are capped and their blocks loop. These fill an
// H100 once; a batch shares them, down to the least. Chosen with gpu/good_features.
constexpr u32 kEmitBlocks = 264;
constexpr u32 kScoreBlocks = 1056;
constexpr u32 kSortBlocks = 128;
constexpr u32 kMergeBlocks = 1056;
constexpr int kLeastShare = 8;
// Most lists need no merging, and then each of its blocks only costs time.
constexpr u32 kKeysPerMergeBlock = 1024;

// Culling takes three launches, which pay only where the list can be so many times longer than the
// result. Each key is compared with all the places of its cell, and each block with all of a level.
struct CullLimits {
  u32 most_places;
  u32 least_surplus;
};
constexpr CullLimits kCellCull{16, 16};
constexpr CullLimits kLevelCull{8192, 128};

struct KernelPair {
  std::string_view wide;
  std::string_view narrow;
};

// The launches that take one batch from its marks to its points.
class Selector {
 public:
  Selector(const Launcher& gpu, const SelectionPlan& plan, const Search& search)
      : gpu_(gpu),
        plan_(plan),
        search_(search),
        batch_(plan.frame.batch),
        sharers_(std::min(batch_ * gpu.runtime().crowd(), kLeastShare)),
        most_spaced_(std::min(search.most_marks(), most_spaced())) {
    list_.state = search.state;
    list_.level_count = plan.level_count();
    list_.limit = std::min(plan.limit, most_spaced_);
    list_.is_ranked = plan.ranked ? 1 : 0;
    list_.is_walked = is_thinned() || plan.quotas > 0 ? 1 : 0;
    if (plan.ranked || list_.limit < search.most_marks()) list_.keys[0] = take_keys();
    if (plan.ranked) list_.keys[1] = take_keys();
  }

  Destination run(const PointSink& sink, const Rescoring* rescoring) {
    const Destination destination(gpu_, sink, list_.limit, batch_, plan_.level_count() > 1);
    list_.out = destination.points();
    emit();
    if (rescoring != nullptr) rescore(*rescoring);
    // Spacing comes first, and may drop the very keys that would have taken the places.
    if (!plan_.is_spaced()) cull();
    if (plan_.ranked) rank();
    if (is_thinned()) thin();
    if (plan_.quotas > 0) apply_quotas();
    return destination;
  }

 private:
  [[nodiscard]] bool is_thinned() const { return plan_.is_spaced() || plan_.per_cell > 0; }
  [[nodiscard]] ArrayArg<u64> take_keys() const {
    return gpu_.scratch<u64>(search_.most_marks(), batch_);
  }

  // A square with this diagonal holds only one spaced point.
  [[nodiscard]] u32 most_spaced() const {
    if (!plan_.is_spaced()) return ~0U;
    const double side = 0.99 * std::sqrt(plan_.spacing.squared / 2.0);
    const auto squares = [=](int length) { return std::floor(length / side) + 1; };
    return static_cast<u32>(
        std::min<double>(squares(plan_.frame.width) * squares(plan_.frame.height), ~0U));
  }

  [[nodiscard]] Grid grid_of(u32 blocks) const { return {blocks, 1, static_cast<u32>(batch_)}; }

  // Calls `launch(kernel, threads)` with the wide kernel or, if the device cannot run that, with
  // the narrow one. `threads` is an integral constant.
  template <int WideThreads, typename Launch>
  void with_widest(KernelPair kernels, const Launch& launch) const {
    if (gpu_.runtime().has_kernel(kernels.wide)) {
      launch(kernels.wide, std::integral_constant<int, WideThreads>());
    } else {
      launch(kernels.narrow, std::integral_constant<int, kNarrowThreads>());
    }
  }

  void emit() const {
    const auto bands_of = [&](int level) {
      return divide_up<u32>(plan_.levels[level].height, kBandHeight);
    };
    u32 all_bands = 0;
    for (int level = 0; level < plan_.level_count(); ++level) all_bands += bands_of(level);
    const auto launch = [&](std::string_view kernel, auto threads) {
      const auto bands_per_block = [&](int level) {
        const u32 words_per_band =
            tiles_of(plan_.level_shape(level)).x * kWordsPerTileRow * kBandHeight;
        return std::max(divide_up<u32>(all_bands, kEmitBlocks / sharers_),
                        threads() / words_per_band);
      };
      const auto blocks_of = [&](int level) {
        return divide_up(bands_of(level), bands_per_block(level));
      };
      u32 all_blocks = 0;
      for (int level = 0; level < plan_.level_count(); ++level) all_blocks += blocks_of(level);
      gpu_.for_each_level(plan_.level_count(), [&](int level) {
        const LevelMarks& own = search_.level(level);
        const ImageView& scores = own.marked.scores;
        gpu_.launch(kernel, grid_of(blocks_of(level)),
                    EmitArgs<threads()>{.list = list_,
                                        .level = plan_.levels[level],
                                        .level_index = level,
                                        .bands_per_block = static_cast<int>(bands_per_block(level)),
                                        .all_blocks = all_blocks,
                                        .bits = own.marks.bits,
                                        .all_counts = search_.counts,
                                        .all_counts_size = search_.counts_size,
                                        .first_count = own.first_count,
                                        .scores = gpu_.plane<const u8>(scores),
                                        .score_type = scores.type});
      });
    };
    with_widest<kEmitThreads>({"emit_list", "emit_list_narrow"}, launch);
  }

  [[nodiscard]] Grid grid_for_keys(u32 keys_per_block, u32 most_blocks) const {
    return grid_of(
        std::min(divide_up(search_.most_marks(), keys_per_block), most_blocks / sharers_));
  }

  void rescore(const Rescoring& by) const {
    gpu_.launch("orb_score", grid_for_keys(OrbScoreArgs::kThreads, kScoreBlocks),
                OrbScoreArgs{by.pyramid.argument(gpu_), list_.state, list_.keys[0], by.response});
  }

  void cull() {
    const bool by_cells = plan_.per_cell > 0;
    const u32 most_places = by_cells ? plan_.per_cell : plan_.quotas;
    const std::size_t groups = by_cells ? plan_.cell_count() : plan_.level_count();
    const CullLimits limits = by_cells ? kCellCull : kLevelCull;
    const u64 marks = u64{search_.most_marks()} * std::min(batch_, kLeastShare);
    if (most_places == 0 || most_places > limits.most_places ||
        groups * most_places * limits.least_surplus > marks)
      return;
    const CullArgs args{list_, plan_.cells, most_places, gpu_.zeros(groups * most_places, batch_)};
    const Grid grid = grid_for_keys(CullArgs::kThreads, kScoreBlocks);
    gpu_.launch(by_cells ? "cull_note_cells" : "cull_note_levels", grid, args);
    gpu_.launch(by_cells ? "cull_drop_cells" : "cull_drop_levels", grid, args);
    std::swap(list_.keys[0], list_.keys[1]);
  }

  void rank() const {
    with_widest<kSortThreads>({"sort_runs", "sort_runs_narrow"}, [&](std::string_view kernel,
                                                                     auto threads) {
      gpu_.launch(kernel, grid_for_keys(kSmallestBucket, kSortBlocks), SortArgs<threads()>{list_});
    });
    for (int pass = 0; run_length_before(pass) < search_.most_marks(); ++pass) {
      gpu_.launch("merge_runs", grid_for_keys(kKeysPerMergeBlock, kMergeBlocks),
                  MergeArgs{list_, pass});
    }
  }

  void thin() const {
    // Points that a later step drops still keep others away.
    const bool lists_all_spaced = plan_.per_cell == 0 && plan_.quotas == 0;
    const u32 most = !plan_.is_spaced() ? 0 : (lists_all_spaced ? list_.limit : most_spaced_);
    const auto is_long = [=](auto args) { return most > args.kMaxSharedPoints; };
    const KernelPair spacing{
        is_long(ThinArgs<kWalkThreads>()) ? "thin_many" : "thin_few",
        is_long(ThinArgs<kNarrowThreads>()) ? "thin_many_narrow" : "thin_few_narrow"};
    with_widest<kWalkThreads>(
        most > 0 ? spacing : KernelPair{"thin_cells", "thin_cells_narrow"},
        [&](std::string_view kernel, auto threads) {
          gpu_.launch(kernel, grid_of(1),
                      ThinArgs<threads()>{.list = list_,
                                          .spacing = plan_.spacing,
                                          .most_spaced = most,
                                          .heads = gpu_.scratch<u32>(most, batch_),
                                          .nodes = gpu_.scratch<PointNode>(most, batch_),
                                          .cells = plan_.cells,
                                          .per_cell = plan_.per_cell,
                                          .in_cell = plan_.per_cell > 0
                                                         ? gpu_.zeros(plan_.cell_count(), batch_)
                                                         : ArrayArg<u32>{},
                                          .quotas = plan_.quotas});
        });
  }

  void apply_quotas() const {
    with_widest<kWalkThreads>(
        {"quota_apply", "quota_apply_narrow"}, [&](std::string_view kernel, auto threads) {
          gpu_.launch(kernel, grid_of(1), QuotaArgs<threads()>{list_, is_thinned() ? 1 : 0});
        });
  }

  const Launcher& gpu_;
  const SelectionPlan& plan_;
  const Search& search_;
  int batch_;
  int sharers_;
  u32 most_spaced_;
  ListArg list_{};
};

}  // namespace

Destination select(const Launcher& gpu, const SelectionPlan& plan, const PointSink& sink,
                   Marker mark, const Rescoring* rescoring) {
  const Search search(gpu, plan, mark);
  return Selector(gpu, plan, search).run(sink, rescoring);
}

}  // namespace keenpoint::gpu
