// The seam between the checked public calls and the code that does the work.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/point_sink.h"
#include "core/selection_plan.h"
#include "core/workspace.h"
#include "keenpoint/batch.h"
#include "keenpoint/image.h"
#include "keenpoint/orb.h"
#include "keenpoint/sobel.h"
#include "keenpoint/threshold.h"
#include "rules/plans.h"
#include "rules/superpoint.h"

namespace keenpoint {

// One value for the whole batch or, if `each` is not empty, one for each image.
struct BatchValue {
  double all = 0;
  PerImage each{};
};

struct ThresholdPlan {
  ThresholdMode mode;
  BatchValue level;
  BatchValue max_value;
};

// The gradients gx and gy, or their products xx, xy and yy.
using TensorTerms = std::span<const ImageView>;
using TensorOutput = std::span<const MutableImageView, 3>;

class Model;

inline Shape cells_of(Shape image, int channels = 1) {
  return {image.width / kCellSide, image.height / kCellSide, channels, image.batch};
}

inline Shape pixels_of_cells(Shape cells) {
  return {cells.width * kCellSide, cells.height * kCellSide, 1, cells.batch};
}

// SuperPoint's values for each cell, with any strides.
struct Cells {
  ImageView logits;
  // With a model they are still to be computed, and these are the backbone's features in the back
  // end's own layout.
  ImageView descriptors;
  const Model* model = nullptr;
};

struct DecodePlan {
  PeakPlan peaks;
  TapPlan taps;
};

// Operations get valid arguments, and views that are on the back end's device, aligned to their
// type and interleaved without gaps inside each row. Row and image strides may have any sign.
// Filters and detectors get u8, u16 or f32 pixels.
class Backend {
 public:
  explicit Backend(Device device) : device_(device), workspace_(device, [this] { wait(); }) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] Device device() const { return device_; }
  // Memory that lasts for one call.
  Workspace& workspace() { return workspace_; }

  // These enclose every call.
  virtual void begin_call() { workspace_.rewind(); }
  virtual void end_call() noexcept {}

  virtual void wait() {}

  // `context` is this back end's own.
  virtual void run_batch(Context& context, std::size_t count, const BatchTask& task) = 0;

  // These two take any layout, in host memory or on the back end's device.
  virtual void copy(Address from, MutableAddress to, std::size_t bytes) = 0;
  virtual void copy(const ImageView& from, const MutableImageView& to) = 0;

  virtual void threshold(const ImageView& image, const MutableImageView& out,
                         const ThresholdPlan& plan) = 0;
  virtual void threshold_level(const ImageView& image, ArrayView<double> levels,
                               LevelMethod method) = 0;
  // From one channel of f16, bf16 or f64.
  virtual void to_f32(const ImageView& image, const MutableImageView& out) = 0;
  virtual void to_grey(const ImageView& image, const MutableImageView& out, ColorOrder order) = 0;
  virtual void shrink(const ImageView& image, const MutableImageView& out, ShrinkMode mode) = 0;
  virtual void sobel(const ImageView& image, const MutableImageView& gx, const MutableImageView& gy,
                     const SobelOptions& options) = 0;
  // These two also take colour, whose channels may be planes.
  virtual void gradient(const ImageView& image, const MutableImageView& magnitude,
                        const MutableImageView& sector, const GradientPlan& plan) = 0;
  virtual void canny(const ImageView& image, const MutableImageView& out,
                     const CannyPlan& plan) = 0;
  virtual void edge_classes(const ImageView& magnitude, const ImageView& sector,
                            const MutableImageView& out, const EdgeLimits& limits) = 0;
  virtual void hysteresis(const ImageView& classes, const MutableImageView& out) = 0;
  virtual void structure_tensor(TensorTerms gradients, TensorOutput out, int block) = 0;
  virtual void tensor_response(TensorTerms terms, const MutableImageView& out,
                               const ResponsePlan& plan) = 0;
  virtual void corner_response(const ImageView& image, const MutableImageView& out,
                               const ResponsePlan& plan) = 0;
  virtual void nms(const ImageView& scores, const MutableImageView& out, const PeakPlan& plan) = 0;

  virtual void fast(const ImageView& image, const FastPlan& plan, const SelectionPlan& selection,
                    const PointSink& sink) = 0;
  virtual void corners(const ImageView& image, const CornerPlan& plan,
                       const SelectionPlan& selection, const PointSink& sink) = 0;
  virtual void peaks(const ImageView& scores, const PeakPlan& plan, const SelectionPlan& selection,
                     const PointSink& sink) = 0;
  virtual void orb(const ImageView& image, const OrbPlan& plan, const SelectionPlan& selection,
                   const PointSink& sink) = 0;
  virtual void no_points(int batch, const PointSink& sink) = 0;

  // These two get at least one point for each image.
  virtual void describe_orb(const ImageView& image, std::span<const Level> levels,
                            const OrbPoints& points, const OrbDescriptions& out) = 0;
  virtual void refine(const ImageView& image, const RefinePlan& plan, ArrayView<const Point> xy,
                      ArrayView<Point> out) = 0;

  // The image has at least one cell. The result is in the workspace.
  virtual Cells superpoint_network(const Model& model, const ImageView& image,
                                   const LumaPlan& plan) = 0;
  virtual void superpoint_scores(const ImageView& logits, const MutableImageView& out) = 0;
  virtual void superpoint_points(const Cells& cells, const DecodePlan& plan,
                                 const SelectionPlan& selection, const PointSink& sink) = 0;

 private:
  Device device_;
  Workspace workspace_;
};

}  // namespace keenpoint
