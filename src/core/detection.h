// What every detector's public call shares: the selection, the output and the tie rule.
#pragma once

#include "core/backend.h"
#include "core/call.h"
#include "core/check.h"
#include "keenpoint/keypoints.h"

namespace keenpoint {

TieRule plan_ties(const Check& check, Ties ties);

// The arguments of a back end's detector, made from a checked image.
struct Detection {
  Detection(Call& call, const Check& check, Check::Name image_name, const ImageView& input,
            const Selection& options, const PointsOutput& out, ColorOrder color = ColorOrder::rgb);

  SelectionPlan selection;
  PointSink sink;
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
