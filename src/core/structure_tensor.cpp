#include "keenpoint/structure_tensor.h"

#include <array>

#include "core/detection.h"
#include "core/response_plan.h"

namespace keenpoint {
namespace {

void check_terms(const Check& check, Inputs terms) {
  using enum PixelType;
  const auto& [first_name, first] = *terms.begin();
  if (terms.size() == 2) {
    check.image(first_name, first, {s16, s32, f32});
  } else {
    check.image(first_name, first, {s64, f32});
  }
  for (const auto& [name, view] : terms) {
    check.image(name, view, {first.type});
    check.same_shape(name, view.shape, first.shape);
  }
}

void check_output(const Check& check, const NamedView& out, PixelType type, Inputs others) {
  check.output(out.name, out.view, type, others.begin()->view.shape);
  for (const auto& [name, view] : others) check.apart(out.name, out.view, name, view);
}

void check_gradients(const Check& check, const ImageView& gx, const ImageView& gy, int block) {
  check_terms(check, {{"gx", gx}, {"gy", gy}});
  check.range("block", block, 1, kMaxBlock);
}

ResponsePlan plan_terms(const Check& check, Inputs terms, const TensorResponseOptions& options) {
  check_terms(check, terms);
  const int block = options.block.value_or(terms.size() == 2 ? 3 : 1);
  return plan_response(check, options.method, block, options.k, options.scale, options.threshold);
}

void respond(const Check& check, Context& context, Inputs terms, const MutableImageView& out,
             const TensorResponseOptions& options) {
  Call call(context, check);
  const ResponsePlan plan = plan_terms(check, terms, options);
  check_output(check, {"out", out}, PixelType::f32, terms);

  std::array<ImageView, 3> views;
  std::size_t count = 0;
  for (const auto& [name, view] : terms) views.at(count++) = call.input(name, view);
  call.backend().tensor_response({views.data(), count}, call.output("out", out), plan);
  call.finish();
}

Image respond_by_default(const Check& check, Inputs terms, const TensorResponseOptions& options) {
  plan_terms(check, terms, options);
  return map_by_default(
      terms.begin()->view, PixelType::f32,
      [&](Context& context, const Image& out) { respond(check, context, terms, out, options); });
}

}  // namespace

void structure_tensor(Context& context, const ImageView& gx, const ImageView& gy,
                      const MutableImageView& xx, const MutableImageView& xy,
                      const MutableImageView& yy, int block) {
  const Check check("structure_tensor");
  check_gradients(check, gx, gy, block);
  const PixelType type = tensor_type(gx.type);
  check_output(check, {"xx", xx}, type, {{"gx", gx}, {"gy", gy}});
  check_output(check, {"xy", xy}, type, {{"gx", gx}, {"gy", gy}, {"xx", xx}});
  check_output(check, {"yy", yy}, type, {{"gx", gx}, {"gy", gy}, {"xx", xx}, {"xy", xy}});

  Call call(context, check);
  const std::array gradients{call.input("gx", gx), call.input("gy", gy)};
  const std::array out{call.output("xx", xx), call.output("xy", xy), call.output("yy", yy)};
  call.backend().structure_tensor(gradients, out, block);
  call.finish();
}

StructureTensor structure_tensor(const ImageView& gx, const ImageView& gy, int block) {
  check_gradients(Check("structure_tensor"), gx, gy, block);
  const auto allocate = [&] { return Image(tensor_type(gx.type), gx.shape, gx.device()); };
  StructureTensor out{allocate(), allocate(), allocate()};
  run_by_default(gx, [&](Context& context) {
    structure_tensor(context, gx, gy, out.xx, out.xy, out.yy, block);
  });
  return out;
}

void response_from_tensor(Context& context, const ImageView& xx, const ImageView& xy,
                          const ImageView& yy, const MutableImageView& out,
                          const TensorResponseOptions& options) {
  respond(Check("response_from_tensor"), context, {{"xx", xx}, {"xy", xy}, {"yy", yy}}, out,
          options);
}

Image response_from_tensor(const ImageView& xx, const ImageView& xy, const ImageView& yy,
                           const TensorResponseOptions& options) {
  return respond_by_default(Check("response_from_tensor"), {{"xx", xx}, {"xy", xy}, {"yy", yy}},
                            options);
}

void response_from_gradients(Context& context, const ImageView& gx, const ImageView& gy,
                             const MutableImageView& out, const TensorResponseOptions& options) {
  respond(Check("response_from_gradients"), context, {{"gx", gx}, {"gy", gy}}, out, options);
}

Image response_from_gradients(const ImageView& gx, const ImageView& gy,
                              const TensorResponseOptions& options) {
  return respond_by_default(Check("response_from_gradients"), {{"gx", gx}, {"gy", gy}}, options);
}

}  // namespace keenpoint
