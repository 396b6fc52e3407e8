// The back end of every GPU. Each operation's launch sequence is in the file named after it.
#pragma once

#include <memory>

#include "core/backend.h"
#include "gpu/deliveries.h"
#include "gpu/launcher.h"
#include "gpu/runtime.h"
#include "gpu/superpoint/network.h"

namespace keenpoint::gpu {

class GpuBackend final : public Backend {
 public:
  GpuBackend(Device device, std::unique_ptr<Runtime> runtime);
  ~GpuBackend() override;

  void begin_call() override;
  void end_call() noexcept override;
  void wait() override;
  void run_batch(Context& context, std::size_t count, const BatchTask& task) override;

  void copy(Address from, MutableAddress to, std::size_t bytes) override;
  void copy(const ImageView& from, const MutableImageView& to) override;

  void threshold(const ImageView& image, const MutableImageView& out,
                 const ThresholdPlan& plan) override;
  void threshold_level(const ImageView& image, ArrayView<double> levels,
                       LevelMethod method) override;
  void to_f32(const ImageView& image, const MutableImageView& out) override;
  void to_grey(const ImageView& image, const MutableImageView& out, ColorOrder order) override;
  void shrink(const ImageView& image, const MutableImageView& out, ShrinkMode mode) override;
  void sobel(const ImageView& image, const MutableImageView& gx, const MutableImageView& gy,
             const SobelOptions& options) override;
  void gradient(const ImageView& image, const MutableImageView& magnitude,
                const MutableImageView& sector, const GradientPlan& plan) override;
  void canny(const ImageView& image, const MutableImageView& out, const CannyPlan& plan) override;
  void edge_classes(const ImageView& magnitude, const ImageView& sector,
                    const MutableImageView& out, const EdgeLimits& limits) override;
  void hysteresis(const ImageView& classes, const MutableImageView& out) override;
  void structure_tensor(TensorTerms gradients, TensorOutput out, int block) override;
  void tensor_response(TensorTerms terms, const MutableImageView& out,
                       const ResponsePlan& plan) override;
  void corner_response(const ImageView& image, const MutableImageView& out,
                       const ResponsePlan& plan) override;
  void nms(const ImageView& scores, const MutableImageView& out, const PeakPlan& plan) override;

  void fast(const ImageView& image, const FastPlan& plan, const SelectionPlan& selection,
            const PointSink& sink) override;
  void corners(const ImageView& image, const CornerPlan& plan, const SelectionPlan& selection,
               const PointSink& sink) override;
  void peaks(const ImageView& scores, const PeakPlan& plan, const SelectionPlan& selection,
             const PointSink& sink) override;
  void orb(const ImageView& image, const OrbPlan& plan, const SelectionPlan& selection,
           const PointSink& sink) override;
  void no_points(int batch, const PointSink& sink) override;
  void describe_orb(const ImageView& image, std::span<const Level> levels, const OrbPoints& points,
                    const OrbDescriptions& out) override;
  void refine(const ImageView& image, const RefinePlan& plan, ArrayView<const Point> xy,
              ArrayView<Point> out) override;

  Cells superpoint_network(const Model& model, const ImageView& image,
                           const LumaPlan& plan) override;
  void superpoint_scores(const ImageView& logits, const MutableImageView& out) override;
  void superpoint_points(const Cells& cells, const DecodePlan& plan, const SelectionPlan& selection,
                         const PointSink& sink) override;

  // Lets tests and benchmarks run the kernels of lesser GPUs.
  void limit_convolver(Convolver best) { best_convolver_ = best; }

 private:
  void reuse_scratch();

  // Scratch memory for the same pixels without gaps, where the view lives.
  MutableImageView dense_twin(const ImageView& view);

  // The response of any image. See ResponseArgs for the last two.
  void respond(const ImageView& image, const MutableImageView& out, const ResponsePlan& plan,
               ArrayArg<u32> greatest, PlaneArg<const u8> mask);

  std::unique_ptr<MergingRuntime> runtime_;
  Deliveries deliveries_;
  Launcher gpu_;
  Workspace host_workspace_;
  bool is_in_batch_ = false;  // Its tasks are then parts of one call.
  Convolver best_convolver_ = Convolver::hopper;
};

}  // namespace keenpoint::gpu
