// What every detector's public call shares: the selection and the output.
#pragma once

#include <initializer_list>
#include <optional>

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

// The value of a white pixel.
constexpr int white_of(PixelType type) {
  return type == PixelType::u8 ? 255 : (type == PixelType::u16 ? 65535 : 1);
}

void check_min_distance(const Check& check, double min_distance);

// A checked selection and output, for points in images of one shape.
class Listing {
 public:
  Listing(Call& call, const Check& check, Inputs inputs, Shape shape, const Selection& options,
          const PointsOutput& out);

  // Refuses another output that overlaps the inputs, the mask or the points.
  void check_apart(const Check& check, Check::Name name, const Footprint& output,
                   Inputs inputs) const;

  SelectionPlan selection;
  PointSink sink;

 private:
  std::optional<ImageView> callers_mask_;
};

// The arguments of a back end's detector, made from a checked image.
struct Detection : Listing {
  Detection(Call& call, const Check& check, Check::Name image_name, const ImageView& input,
            const Selection& options, const PointsOutput& out, ColorOrder color = ColorOrder::rgb)
      : Listing(call, check, {{image_name, input}}, input.shape, options, out),
        image(call.grey_input(image_name, input, color)) {}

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
