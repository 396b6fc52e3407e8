#include <vector>

#include "map_output.h"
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
  Values(const Session& session, const char* name, nb::handle given) {
    const Check& check = session.image().check;
    nb::object numbers = nb::borrow(given);
    if (!PyFloat_Check(given.ptr()) && !PyLong_Check(given.ptr()) &&
        Framework::of(given) != nullptr) {
      // float64 on the device, as threshold_level gives it, is read there without waiting.
      Array array(check, name, given);
      if (!array.data.device.is_cpu() && array.data.device == session.device() &&
          array.dtype == "float64" && array.axes == 1 && array.strides[0] == sizeof(double)) {
        on_device_.emplace(std::move(array));
        return;
      }
      numbers = given.attr("tolist")();
    }
    const auto add = [&](nb::handle number) {
      if (!nb::try_cast(number, on_host_.emplace_back())) {
        check.refuse<InvalidType>(name, nb::repr(number).c_str(),
                                  "a number, or one for each image");
      }
    };
    is_each_ = is_list(numbers);
    if (is_each_) {
      for (const nb::handle number : numbers) add(number);
    } else {
      add(numbers);
    }
  }

  // For the session's work.
  template <typename Variant>
  Variant in(Session& session) const {
    if (!on_device_) return is_each_ ? Variant(PerImage(on_host_)) : Variant(on_host_[0]);
    session.join(*on_device_);
    return PerImage(on_device_->data, on_device_->shape[0]);
  }

 private:
  std::optional<Array> on_device_;
  std::vector<double> on_host_;
  bool is_each_ = false;
};

nb::object call_threshold(nb::handle images, nb::handle level, nb::handle max_value, Word mode,
                          nb::handle out, KP_WHERE_PARAMETERS) {
  const Check check("threshold");
  ThresholdOptions options{
      .mode = choose<ThresholdMode>(check, "mode", mode,
                                    {"binary", "binary_inv", "trunc", "to_zero", "to_zero_inv"})};
  const bool is_method = nb::isinstance<nb::str>(level);
  if (is_method) options.level = method_of(check, "level", nb::cast<Word>(level));
  check_out_fits(check, images, out);
  const auto as_list = [&](nb::handle values) {
    return is_list(images) && nb::hasattr(values, "tolist") ? values.attr("tolist")()
                                                            : nb::borrow(values);
  };
  const nb::object all_levels = as_list(level);
  const nb::object all_maxima = as_list(max_value);

  return for_each_image(check, images, [&](nb::handle image, const auto& part) {
    Session session(check, "image", image, {layout, device, context});
    std::optional<Values> levels;
    std::optional<Values> maxima;
    if (!is_method) levels.emplace(session, "level", part("level", all_levels));
    if (!max_value.is_none()) maxima.emplace(session, "max_value", part("max_value", all_maxima));
    const MapOutput output = MapOutput::like_image(session, part("out", out));
    session.run([&](Lane& lane, const ImageView& view) {
      if (levels) options.level = levels->in<decltype(options.level)>(session);
      if (maxima) options.max_value = maxima->in<std::variant<double, PerImage>>(session);
      threshold(lane.context, view, output.in(session), options);
    });
    return output.result();
  });
}

nb::object call_threshold_level(nb::handle images, Word word, KP_WHERE_PARAMETERS) {
  const Check check("threshold_level");
  const LevelMethod method = method_of(check, "method", word);
  return for_each_image(check, images, [&](nb::handle image, const auto& /*part*/) -> nb::object {
    Session session(check, "image", image, {layout, device, context});
    if (!session.layout().is_batched()) {
      double level = 0;
      session.run([&](Lane& lane, const ImageView& view) {
        threshold_level(lane.context, view, {&level, 1}, method);
      });
      return nb::float_(level);
    }
    const Shape shape{session.shape().batch, 1};
    const auto count = static_cast<std::size_t>(shape.width);
    const Array levels = session.image().make(std::span(&count, 1), PixelType::f64);
    session.run([&](Lane& lane, const ImageView& view) {
      const MutableImageView row(levels.data, PixelType::f64, shape,
                                 Strides::interleaved(PixelType::f64, shape));
      threshold_level(lane.context, view, {session.output(levels, row).data, count}, method);
    });
    return session.image().finish(levels);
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
