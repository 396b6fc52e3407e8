#include "keenpoint/threshold.h"

#include <cmath>
#include <limits>
#include <span>

#include "core/call.h"

namespace keenpoint {
namespace {

void check_histogram(const Check& check, const ImageView& image, LevelMethod method) {
  check.choice("method", method, LevelMethod::triangle);
  if (method == LevelMethod::otsu) {
    check.image("image", image, {PixelType::u8, PixelType::u16});
  } else {
    check.image("image", image, {PixelType::u8});
  }
}

double default_max_value(PixelType type) {
  return visit_type(type, []<typename T>(T) -> double {
    if constexpr (std::is_integral_v<T>) return static_cast<double>(std::numeric_limits<T>::max());
    return 1;
  });
}

// Checks a level or a maximum, and brings it to the device.
class ValueReader {
 public:
  ValueReader(Call& call, const Check& check, Check::Name name, const ImageView& image,
              const MutableImageView& out)
      : call_(call), check_(check), name_(name), image_(image), out_(out) {}

  BatchValue operator()(double value) const {
    check_.number(name_, value);
    return {.all = value};
  }

  BatchValue operator()(PerImage values) const {
    check_.array(name_, values, image_.shape.batch);
    check_.apart("out", out_, name_, values);
    if (values.data.device.is_cpu()) {
      for (std::size_t i = 0; i < values.size; ++i) {
        const double value = values.data.as<const double>()[i];
        if (std::isnan(value)) check_.number(concat(name_, "[", i, "]"), value);
      }
    }
    return {.each = call_.input(name_, values)};
  }

  BatchValue operator()(LevelMethod method) const {
    check_histogram(check_, image_, method);
    const auto batch = static_cast<std::size_t>(image_.shape.batch);
    Backend& backend = call_.backend();
    const ArrayView<double> levels(backend.workspace().take_bytes(batch * sizeof(double)), batch);
    backend.threshold_level(image_, levels, method);
    return {.each = levels};
  }

 private:
  Call& call_;
  const Check& check_;
  Check::Name name_;
  const ImageView& image_;
  const MutableImageView& out_;
};

}  // namespace

void threshold(Context& context, const ImageView& image, const MutableImageView& out,
               const ThresholdOptions& options) {
  const Check check("threshold");
  using enum PixelType;
  check.image("image", image, {u8, u16, s16, u32, s32, f16, bf16, f32, f64}, {1, 2, 3, 4});
  check.choice("mode", options.mode, ThresholdMode::to_zero_inv);
  check.output("out", out, image.type, image.shape);
  if (!is_same_view(image, out)) check.apart("out", out, "image", image);

  Call call(context, check);
  const ImageView input = call.input("image", image);
  const ThresholdPlan plan{
      .mode = options.mode,
      .level = std::visit(ValueReader(call, check, "level", input, out), options.level),
      .max_value = std::visit(ValueReader(call, check, "max_value", input, out),
                              options.max_value.value_or(default_max_value(image.type)))};
  call.backend().threshold(input, call.output("out", out), plan);
  call.finish();
}

Image threshold(const ImageView& image, const ThresholdOptions& options) {
  Check("threshold").view("image", image);
  Image out(image.type, image.shape, image.device());
  run_by_default(image, [&](Context& context) { threshold(context, image, out, options); });
  return out;
}

void threshold_level(Context& context, const ImageView& image, ArrayView<double> levels,
                     LevelMethod method) {
  const Check check("threshold_level");
  check_histogram(check, image, method);
  check.array("levels", levels, image.shape.batch);
  check.apart("levels", levels, "image", image);

  Call call(context, check);
  call.backend().threshold_level(call.input("image", image), call.output("levels", levels), method);
  call.finish();
}

double threshold_level(const ImageView& image, LevelMethod method) {
  Check("threshold_level").single("image", image);
  double level = 0;
  threshold_level(default_context(image.device()), image, {&level, 1}, method);
  return level;
}

}  // namespace keenpoint
