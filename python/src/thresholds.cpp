#include <memory>
#include <vector>

#include "map_call.h"
#include "module.h"
#include "words.h"

namespace keenpoint::python {
namespace {

using namespace nb::literals;

LevelMethod method_of(const Check& check, const char* name, Word word) {
  return choose<LevelMethod>(check, name, word, {"otsu", "triangle"});
}

// A level or a maximum: a number, or one for each image.
class Values {
 public:
  Values(Session& session, const char* name, nb::handle given) {
    if (PyFloat_Check(given.ptr()) || PyLong_Check(given.ptr())) {
      all_ =
          PyLong_Check(given.ptr()) ? PyLong_AsDouble(given.ptr()) : PyFloat_AS_DOUBLE(given.ptr());
      if (all_ == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
      return;
    }
    const Check& check = session.check();
    nb::object numbers = nb::borrow(given);
    if (Framework::of(given) != nullptr) {
      // float64 on the device, as threshold_level gives it, is read there without waiting.
      Array array(check, name, given);
      if (!array.data.device.is_cpu() && array.data.device == session.device() &&
          array.dtype.pixel_type() == PixelType::f64 && array.axes == 1 &&
          array.strides[0] == sizeof(double)) {
        on_device_ = &session.add(Operand::Role::input, std::move(array));
        return;
      }
      numbers = given.attr("tolist")();
    }
    const auto read = [&](nb::handle number, double& value) {
      if (nb::try_cast(number, value)) return;
      check.refuse<InvalidType>(name, nb::repr(number).c_str(), "a number, or one for each image");
    };
    if (is_list(numbers)) {
      for (const nb::handle number : numbers) read(number, each_.emplace_back());
    } else {
      read(numbers, all_.emplace());
    }
  }

  // For the work.
  template <typename Variant>
  [[nodiscard]] Variant as() const {
    if (all_) return *all_;
    return on_device_ != nullptr ? on_device_->values<const double>() : PerImage(each_);
  }

 private:
  const Operand* on_device_ = nullptr;
  std::vector<double> each_;
  std::optional<double> all_;
};

nb::object call_threshold(nb::handle images, nb::handle level, nb::handle max_value, Word mode,
                          nb::handle out, KP_WHERE_PARAMETERS) {
  const Check check("threshold");
  ThresholdOptions options{
      .mode = choose<ThresholdMode>(check, "mode", mode,
                                    {"binary", "binary_inv", "trunc", "to_zero", "to_zero_inv"})};
  const bool is_method = nb::isinstance<nb::str>(level);
  if (is_method) options.level = method_of(check, "level", nb::cast<Word>(level));
  const auto as_list = [&](nb::handle values) {
    return is_list(images) && nb::hasattr(values, "tolist") ? values.attr("tolist")()
                                                            : nb::borrow(values);
  };
  const nb::object all_levels = as_list(level);
  const nb::object all_maxima = as_list(max_value);

  return for_each_image(check, "image", images, {layout, device, context}, [&](Session& session) {
    std::optional<Values> levels;
    std::optional<Values> maxima;
    if (!is_method) levels.emplace(session, "level", session.share("level", all_levels));
    if (!max_value.is_none()) {
      maxima.emplace(session, "max_value", session.share("max_value", all_maxima));
    }
    const Operand& output = add_output_like_image(session, session.share_of_output("out", out));
    return map_job(session,
                   [&, levels = std::move(levels), maxima = std::move(maxima)](Context& on) {
                     ThresholdOptions own = options;
                     if (levels) own.level = levels->as<decltype(own.level)>();
                     if (maxima) own.max_value = maxima->as<std::variant<double, PerImage>>();
                     threshold(on, session.view(), output.view, own);
                   });
  });
}

nb::object call_threshold_level(nb::handle images, Word word, KP_WHERE_PARAMETERS) {
  const Check check("threshold_level");
  const LevelMethod method = method_of(check, "method", word);
  return for_each_image(check, "image", images, {layout, device, context}, [&](Session& session) {
    if (!session.layout().is_batched()) {
      const auto level = std::make_shared<double>();
      return Job{[&, level](Context& on) {
                   threshold_level(on, session.view(), {level.get(), 1}, method);
                 },
                 [level] { return nb::float_(*level); }};
    }
    const std::array<std::size_t, 1> count{static_cast<std::size_t>(session.shape().batch)};
    const Operand& levels =
        session.add(Operand::Role::new_output, session.image().make(count, PixelType::f64));
    return map_job(session, [&](Context& on) {
      threshold_level(on, session.view(), levels.values<double>(), method);
    });
  });
}

}  // namespace

void bind_thresholds(nb::module_& module) {
  module.def("threshold", call_threshold, "image"_a.none(), "level"_a, "max_value"_a = nb::none(),
             nb::kw_only(), "mode"_a = "binary", "out"_a = nb::none(), KP_WHERE_KEYWORDS,
             R"(Thresholds each value v of an image, which keeps its type and shape.

`level` t is a number, one for each image of a batch, "otsu" or "triangle". `max_value` m is a number
or one for each image; by default it is the type's maximum, or 1 for floats. `out` may be the image.

    "binary"       m if v > t else 0
    "binary_inv"   m if v <= t else 0
    "trunc"        t if v > t else v
    "to_zero"      v if v > t else 0
    "to_zero_inv"  v if v <= t else 0)");

  module.def(
      "threshold_level", call_threshold_level, "image"_a.none(), "method"_a = "otsu", nb::kw_only(),
      KP_WHERE_KEYWORDS,
      R"(Finds a grey image's level by the "otsu" (uint8, uint16) or "triangle" (uint8) method.

One image gives a float. A batch gives a float64 array, which `threshold` takes as its level.)");
}

}  // namespace keenpoint::python
