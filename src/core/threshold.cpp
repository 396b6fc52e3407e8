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

// Checks a level or a maximum.
struct ValueChecker {
  void operator()(double value) const { check.number(name, value); }

  void operator()(PerImage values) const {
    check.array(name, values, image.shape.batch);
    if (!values.data.device.is_cpu()) return;
    for (std::size_t i = 0; i < values.size; ++i) {
      const double value = values.data.as<const double>()[i];
      if (std::isnan(value)) check.number(concat(name, "[", i, "]"), value);
    }
  }

  void operator()(LevelMethod method) const { check_histogram(check, image, method); }

  const Check& check;
  Check::Name name;
  const ImageView& image;
};

void check_input(const Check& check, const ImageView& image, const ThresholdOptions& options) {
  using enum PixelType;
  check.image("image", image, {u8, u16, s16, u32, s32, f16, bf16, f32, f64}, {1, 2, 3, 4});
  check.choice("mode", options.mode, ThresholdMode::to_zero_inv);
  std::visit(ValueChecker{check, "level", image}, options.level);
  if (options.max_value) std::visit(ValueChecker{check, "max_value", image}, *options.max_value);
}

// Brings a level or a maximum to the device.
struct ValueReader {
  BatchValue operator()(double value) const { return {.all = value}; }

  BatchValue operator()(PerImage values) const {
    check.apart("out", out, name, values);
    return {.each = call.input(name, values)};
  }

  BatchValue operator()(LevelMethod method) const {
    const auto batch = static_cast<std::size_t>(image.shape.batch);
    Backend& backend = call.backend();
    const ArrayView<double> levels(backend.workspace().take_bytes(batch * sizeof(double)), batch);
    backend.threshold_level(image, levels, method);
    return {.each = levels};
  }

  Call& call;
  const Check& check;
  Check::Name name;
  const ImageView& image;
  const MutableImageView& out;
};

}  // namespace

void threshold(Context& context, const ImageView& image, const MutableImageView& out,
               const ThresholdOptions& options) {
  const Check check("threshold");
  check_input(check, image, options);
  check.output("out", out, image.type, image.shape);
  if (!is_same_view(image, out)) check.apart("out", out, "image", image);

  Call call(context, check);
  const ImageView input = call.input("image", image);
  const ThresholdPlan plan{
      .mode = options.mode,
      .level = std::visit(ValueReader{call, check, "level", input, out}, options.level),
      .max_value = std::visit(ValueReader{call, check, "max_value", input, out},
                              options.max_value.value_or(default_max_value(image.type)))};
  call.backend().threshold(input, call.output("out", out), plan);
  call.finish();
}

Image threshold(const ImageView& image, const ThresholdOptions& options) {
  check_input(Check("threshold"), image, options);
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
