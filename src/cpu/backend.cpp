#include "cpu/backend.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/layout.h"
#include "cpu/operations.h"
#include "cpu/orb.h"
#include "cpu/refine.h"
#include "cpu/search.h"
#include "cpu/selection.h"
#include "cpu/superpoint/decode.h"
#include "cpu/superpoint/network.h"
#include "superpoint/layers.h"

namespace keenpoint::cpu {
namespace {

// From the benchmark's cpu/*/one rows.
constexpr double kThresholdNanosecondsPerByte = 0.03;
constexpr Cost kLevelCost{0.4};
constexpr Cost kGreyCost{0.2, 1};
constexpr Cost kSobelCost{0.12};
constexpr Cost kCannyCost{0.5};
constexpr Cost kHysteresisCost{0.1};
constexpr Cost kFastCost{0.3};
constexpr Cost kShrinkCost{0.5};
constexpr Cost kNetworkCost{400, 1};
constexpr Cost kSoftmaxCost{1.5, kCellSide};
constexpr Cost kDecodeCost{5};
constexpr Cost kOrbCost{1};

Cost response_cost(const ResponsePlan& plan) { return {0.6, 6 * (plan.size + plan.block)}; }
Cost tensor_cost(int block) { return {1, 6 * block}; }
Cost peak_cost(const PeakPlan& plan) { return {0.4, std::max(16, 4 * plan.radius)}; }

// From a cost for grey u8 pixels.
Cost scaled(Cost cost, const ImageView& image) {
  cost.nanoseconds_per_pixel *= image.shape.channels * size_of(image.type);
  return cost;
}

// For work that goes by points, beside any that goes by pixels.
Cost points_cost(Shape shape, double nanoseconds, double nanoseconds_per_pixel = 0) {
  return {nanoseconds_per_pixel + nanoseconds / static_cast<double>(pixel_count(shape)), 1};
}

// One image's share of an array, which may be absent.
template <typename T>
std::span<T> share_of(ArrayView<T> array, Shape shape, int image) {
  if (array.size == 0) return {};
  const std::size_t share = array.size / shape.batch;
  return {array.data.template as<T>() + image * share, share};
}

struct HostList : HostPoints {
  std::span<const rules::Key> keys;

  [[nodiscard]] std::span<const Point> xy() const { return {at<Point>(kXy), keys.size()}; }
};

// Selects from one image's candidates, and writes its list.
HostList write_list(const Team& team, std::span<rules::Key> candidates,
                    const SelectionPlan& selection, const PointSink& sink, int image) {
  const std::span<const rules::Key> keys = select(team, candidates, selection);
  const HostPoints out =
      sink.accept(image, {static_cast<u32>(keys.size()), static_cast<u32>(candidates.size())});
  write_points(team, keys, selection.levels, out);
  return {out, keys};
}

template <typename Find, typename Plan>
std::span<rules::Key> search_with(Find find, const Plan& plan, const Team& team,
                                  const Pyramid& pyramid, const SelectionPlan& selection,
                                  int image) {
  return search(team, pyramid, selection, image,
                [&](const Team& own, const ImageView& pixels, Candidates& candidates) {
                  find(own, pixels, plan, candidates);
                });
}

double value_for(const BatchValue& value, int image) {
  return value.each.size > 0 ? value.each.data.as<const double>()[image] : value.all;
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(int threads, bool eager) : Backend(Device::cpu()), pool_(threads, eager) {}

  void run_batch(Context& context, std::size_t count, const BatchTask& task) override {
    if (!pool_.spreads(count)) {
      for (std::size_t i = 0; i < count; ++i) task(context, i);
      return;
    }
    pool_.run(static_cast<int>(count), [&](int i, Worker& worker) {
      if (!worker.serial) worker.serial.emplace(ContextOptions{.threads = 1});
      task(*worker.serial, i);
    });
  }

  void copy(Address from, MutableAddress to, std::size_t bytes) override {
    std::memcpy(to.as<void>(), from.as<const void>(), bytes);
  }

  void copy(const ImageView& from, const MutableImageView& to) override { copy_on_host(from, to); }

  void threshold(const ImageView& image, const MutableImageView& out,
                 const ThresholdPlan& plan) override {
    const Cost cost{kThresholdNanosecondsPerByte * image.shape.channels * size_of(image.type), 1};
    pool_.for_each_image(image.shape, cost, [&](int i, const Team& team) {
      cpu::threshold(team, image.image(i), out.image(i), plan.mode, value_for(plan.level, i),
                     value_for(plan.max_value, i));
    });
  }

  void threshold_level(const ImageView& image, ArrayView<double> levels,
                       LevelMethod method) override {
    pool_.for_each_image(image.shape, kLevelCost, [&](int i, const Team& team) {
      levels.data.as<double>()[i] = cpu::threshold_level(team, image.image(i), method);
    });
  }

  void to_f32(const ImageView& image, const MutableImageView& out) override {
    pool_.for_each_image(image.shape, kGreyCost, [&](int i, const Team& team) {
      cpu::to_f32(team, image.image(i), out.image(i));
    });
  }

  void to_grey(const ImageView& image, const MutableImageView& out, ColorOrder order) override {
    map(cpu::to_grey, kGreyCost, image, out, order);
  }

  void shrink(const ImageView& image, const MutableImageView& out, ShrinkMode mode) override {
    map(cpu::shrink, kShrinkCost, image, out, mode);
  }

  void sobel(const ImageView& image, const MutableImageView& gx, const MutableImageView& gy,
             const SobelOptions& options) override {
    pool_.for_each_image(image.shape, scaled(kSobelCost, image), [&](int i, const Team& team) {
      cpu::sobel(team, image.image(i), gx.image(i), gy.image(i), options);
    });
  }

  void canny(const ImageView& image, const MutableImageView& out, const CannyPlan& plan) override {
    map(cpu::canny, scaled(kCannyCost, image), image, out, plan);
  }

  void gradient(const ImageView& image, const MutableImageView& magnitude,
                const MutableImageView& sector, const GradientPlan& plan) override {
    pool_.for_each_image(image.shape, scaled(kCannyCost, image), [&](int i, const Team& team) {
      cpu::gradient(team, image.image(i), magnitude.image(i), sector.image(i), plan);
    });
  }

  void edge_classes(const ImageView& magnitude, const ImageView& sector,
                    const MutableImageView& out, const EdgeLimits& limits) override {
    pool_.for_each_image(out.shape, kCannyCost, [&](int i, const Team& team) {
      cpu::edge_classes(team, magnitude.image(i), sector.image(i), out.image(i), limits);
    });
  }

  void hysteresis(const ImageView& classes, const MutableImageView& out) override {
    pool_.for_each_image(out.shape, kHysteresisCost, [&](int i, const Team& team) {
      cpu::hysteresis(team, classes.image(i), out.image(i));
    });
  }

  void structure_tensor(TensorTerms gradients, TensorOutput out, int block) override {
    pool_.for_each_image(out[0].shape, tensor_cost(block), [&](int i, const Team& team) {
      cpu::structure_tensor(team, std::array{gradients[0].image(i), gradients[1].image(i)},
                            std::array{out[0].image(i), out[1].image(i), out[2].image(i)}, block);
    });
  }

  void tensor_response(TensorTerms terms, const MutableImageView& out,
                       const ResponsePlan& plan) override {
    pool_.for_each_image(out.shape, tensor_cost(plan.block), [&](int i, const Team& team) {
      std::array<ImageView, 3> own;
      std::ranges::transform(terms, own.begin(),
                             [=](const ImageView& term) { return term.image(i); });
      cpu::tensor_response(team, {own.data(), terms.size()}, out.image(i), plan);
    });
  }

  void corner_response(const ImageView& image, const MutableImageView& out,
                       const ResponsePlan& plan) override {
    map(cpu::corner_response, scaled(response_cost(plan), image), image, out, plan);
  }

  void nms(const ImageView& scores, const MutableImageView& out, const PeakPlan& plan) override {
    map(cpu::nms, peak_cost(plan), scores, out, plan);
  }

  void fast(const ImageView& image, const FastPlan& plan, const SelectionPlan& selection,
            const PointSink& sink) override {
    detect(cpu::fast, scaled(kFastCost, image), image, plan, selection, sink);
  }

  void corners(const ImageView& image, const CornerPlan& plan, const SelectionPlan& selection,
               const PointSink& sink) override {
    detect(cpu::corners, scaled(response_cost(plan.response), image), image, plan, selection, sink);
  }

  void peaks(const ImageView& scores, const PeakPlan& plan, const SelectionPlan& selection,
             const PointSink& sink) override {
    detect(cpu::peaks, peak_cost(plan), scores, plan, selection, sink);
  }

  void orb(const ImageView& image, const OrbPlan& plan, const SelectionPlan& selection,
           const PointSink& sink) override {
    pool_.for_each_image(image.shape, kOrbCost, [&](int i, const Team& team) {
      const Pyramid pyramid(team, image.image(i), selection.levels);
      const std::span candidates =
          search_with(cpu::fast, plan.corners, team, pyramid, selection, i);
      score_by_harris(team, pyramid, plan.response, candidates);
      const HostList list = write_list(team, candidates, selection, sink, i);
      if (!sink.wants(kAngle) && !sink.wants(kBinaryDescriptors)) return;
      auto* const levels =
          team.lead().scratch.take<s32>(std::min<std::size_t>(selection.limit, candidates.size()));
      std::ranges::transform(list.keys, levels,
                             [&](rules::Key key) { return locate(key, selection.levels).level; });
      cpu::describe_orb(
          team, pyramid,
          {list.xy(), levels, nullptr, list.at<float>(kAngle), list.at<u8>(kBinaryDescriptors)});
    });
  }

  void no_points(int batch, const PointSink& sink) override { sink.accept_none(batch); }

  void describe_orb(const ImageView& image, std::span<const Level> levels, const OrbPoints& points,
                    const OrbDescriptions& out) override {
    const auto each = static_cast<double>(points.xy.size) / image.shape.batch;
    const Cost cost = points_cost(image.shape, each * kDescribingNanoseconds,
                                  levels.size() > 1 ? kGreyCost.nanoseconds_per_pixel : 0);
    pool_.for_each_image(image.shape, cost, [&](int i, const Team& team) {
      const Pyramid pyramid(team, image.image(i), levels);
      for (int level = 1; level < std::ssize(levels); ++level) pyramid.build(team, level);
      const auto own = [&](auto array) { return share_of(array, image.shape, i); };
      cpu::describe_orb(team, pyramid,
                        {own(points.xy), own(points.level).data(), own(points.angle).data(),
                         own(out.angle).data(), own(out.binary_descriptors).data()});
    });
  }

  void refine(const ImageView& image, const RefinePlan& plan, ArrayView<const Point> xy,
              ArrayView<Point> out) override {
    const double each = static_cast<double>(xy.size) / image.shape.batch;
    const Cost cost = points_cost(image.shape, each * refining_nanoseconds(plan));
    pool_.for_each_image(image.shape, cost, [&](int i, const Team& team) {
      cpu::refine(team, image.image(i), plan, share_of(xy, image.shape, i),
                  share_of(out, image.shape, i).data());
    });
  }

  Cells superpoint_network(const Model& model, const ImageView& image,
                           const LumaPlan& plan) override {
    const Shape cells = cells_of(image.shape, kLogits);
    const MutableImageView logits = workspace().take_image(PixelType::f32, cells);
    const MutableImageView features = take_features(workspace(), cells);
    pool_.for_each_image(image.shape, kNetworkCost, [&](int i, const Team& team) {
      run_backbone(team, model, image.image(i), plan, features.image(i));
      run_head(team, model, kDetectorHead, features.image(i), nullptr, logits.row<float>(0, i));
    });
    return {logits, features, &model};
  }

  void superpoint_scores(const ImageView& logits, const MutableImageView& out) override {
    pool_.for_each_image(out.shape, kSoftmaxCost, [&](int i, const Team& team) {
      score_cells(team, logits.image(i), out.image(i));
    });
  }

  void superpoint_points(const Cells& cells, const DecodePlan& plan, const SelectionPlan& selection,
                         const PointSink& sink) override {
    const Shape shape = pixels_of_cells(cells.logits.shape);
    pool_.for_each_image(shape, kDecodeCost, [&](int i, const Team& team) {
      const MutableImageView scores =
          team.lead().scratch.take_image(PixelType::f32, {shape.width, shape.height});
      score_cells(team, cells.logits.image(i), scores);
      const Pyramid map(team, scores, selection.levels);
      const HostList list = write_list(
          team, search_with(cpu::peaks, plan.peaks, team, map, selection, i), selection, sink, i);
      if (!sink.wants(kDescriptors)) return;
      describe_points(team, cells.descriptors.image(i), cells.model, plan.taps, list.xy(),
                      list.at<float>(kDescriptors));
    });
  }

 private:
  template <typename Operation, typename Plan>
  void map(Operation operation, Cost cost, const ImageView& image, const MutableImageView& out,
           const Plan& plan) {
    pool_.for_each_image(image.shape, cost, [&](int i, const Team& team) {
      operation(team, image.image(i), out.image(i), plan);
    });
  }

  template <typename Find, typename Plan>
  void detect(Find find, Cost cost, const ImageView& image, const Plan& plan,
              const SelectionPlan& selection, const PointSink& sink) {
    pool_.for_each_image(image.shape, cost, [&](int i, const Team& team) {
      const Pyramid pyramid(team, image.image(i), selection.levels);
      write_list(team, search_with(find, plan, team, pyramid, selection, i), selection, sink, i);
    });
  }

  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(int threads, bool eager) {
  return std::make_unique<CpuBackend>(threads, eager);
}

}  // namespace keenpoint::cpu
