// What every detector's public call shares: the selection and the output.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "core/backend.h"
#include "core/call.h"
#include "core/check.h"
#include "core/peak_plan.h"
#include "keenpoint/keypoints.h"

namespace keenpoint {

struct NamedView {
  Check::Name name;
  ImageView view;
};
// The checked views that a detector reads. The first has the call's batch.
using Inputs = std::initializer_list<NamedView>;

// A checked selection and output, for points in images of one shape.
class Listing {
 public:
  Listing(Call& call, const Check& check, Inputs inputs, Shape frame, const Levels& levels,
          const Selection& options, const PointsOutput& out);
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;
  ~Listing() = default;

  // The greatest order that does not pass the detector's own threshold.
  void set_strong_floor(s32 floor) {
    if (options_.fallback_threshold) selection.strong_floor = floor;
  }

  // Refuses another output that overlaps what the call reads, or the points.
  void check_apart(const Check& check, Check::Name name, const Footprint& output,
                   Inputs inputs) const;

 private:
  const Selection& options_;
  Levels levels_;

 public:
  SelectionPlan selection;
  PointSink sink;
};

// The arguments of a back end's detector, made from a checked image. `Options` has a selection, a
// colour order and a pyramid. No point lies in the `margin` outermost pixels of a level.
struct Detection : Listing {
  template <typename Options>
  Detection(Call& call, const Check& check, const ImageView& input, const Options& options,
            int margin, const PointsOutput& out)
      : Listing(call, check, {{"image", input}}, input.shape,
                Levels(check, input.shape, options.levels, options.scale,
                       2 * std::clamp(options.selection.border.value_or(0), margin, kMaxSide) + 1),
                options.selection, out),
        image(call.grey_input("image", input, options.color)) {
    selection.border = std::max(selection.border, margin);
    if (options.levels > 1) sink.offer(kLevel);
  }

  ImageView image;
};

// Runs a detector on this thread's default context.
template <typename Options>
Keypoints detect_by_default(void (*detect)(Context&, const ImageView&, const PointsOutput&,
                                           const Options&),
                            const ImageView& image, const Options& options) {
  Keypoints points;
  detect(default_context(image.device()), image, points, options);
  return points;
}

}  // namespace keenpoint
