#include "keenpoint/refine.h"

#include "core/call.h"
#include "keenpoint/limits.h"

namespace keenpoint {
namespace {

static_assert(sizeof(RefinePlan::weights) == (kMaxRefineRadius + 1) * sizeof(float));

// exp(-x) for x from 0 to 1. Not std::exp, whose last bit depends on the library.
double decay(double x) {
  double sum = 1;
  for (int term = 18; term > 0; --term) sum = 1 - x * sum / term;
  return sum;
}

RefinePlan plan_refine(const Check& check, int radius) {
  check.range("radius", radius, 1, kMaxRefineRadius);
  RefinePlan plan{radius, {}};
  for (int i = 0; i <= radius; ++i) {
    plan.weights[i] = static_cast<float>(decay(static_cast<double>(i * i) / (radius * radius)));
  }
  return plan;
}

}  // namespace

void refine(Context& context, const ImageView& image, ArrayView<const Point> xy,
            ArrayView<Point> out, const RefineOptions& options) {
  const Check check("refine");
  check.picture("image", image);
  check.choice("color", options.color, ColorOrder::bgr);
  check.points("xy", xy, image.shape.batch);
  check.array("out", out, xy.size);
  check.apart("out", out, "image", image);
  if (xy.data != Address(out.data)) check.apart("out", out, "xy", xy);
  Call call(context, check);
  const RefinePlan plan = plan_refine(check, options.radius);
  if (xy.size == 0) return;

  const ImageView grey = call.grey_input("image", image, options.color);
  const ArrayView<const Point> input = call.input("xy", xy);
  call.backend().refine(grey, plan, input, call.output("out", out));
  call.finish();
}

std::vector<Point> refine(const ImageView& image, std::span<const Point> xy,
                          const RefineOptions& options) {
  const Check check("refine");
  check.single("image", image);
  check.points("xy", ArrayView<const Point>(xy), 1);
  std::vector<Point> out(xy.size());
  refine(default_context(image.device()), image, xy, out, options);
  return out;
}

}  // namespace keenpoint
