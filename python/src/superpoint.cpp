// SuperPoint, and its decoding alone. keenpoint/_superpoint.py puts a class around the first.

#include "choice.h"
#include "core/backend.h"
#include "module.h"

#define KP_DECODE_PARAMETERS                                                  \
  double threshold, int radius, int rounds, Word ties, nb::handle scores_out, \
      nb::handle suppressed_out
#define KP_DECODE_KEYWORDS                                                  \
  "threshold"_a = 0.005, "radius"_a = 4, "rounds"_a = 3, "ties"_a = "last", \
  "scores_out"_a = nb::none(), "suppressed_out"_a = nb::none()

namespace keenpoint::python {
namespace {

using namespace nb::literals;

Sampling sampling_of(const Check& check, Word word) {
  return choose<Sampling>(check, "sampling", word, {"legacy", "centred"});
}

// A dense map that the caller may have given room for.
class OptionalMap {
 public:
  template <typename Part>
  OptionalMap(Session& session, const char* name, nb::handle argument, const Part& part)
      : session_(session) {
    if (const nb::object given = part(name, argument); !given.is_none()) {
      view_ = session.layout().view_of_map(array_.emplace(session.image().check, name, given));
    }
  }

  // For the session's work.
  [[nodiscard]] std::optional<MutableImageView> view() const {
    return array_ ? std::optional(session_.output(*array_, view_)) : std::nullopt;
  }

 private:
  Session& session_;
  std::optional<Array> array_;
  MutableImageView view_;
};

nb::object call_superpoint(const SuperPoint& weights, nb::handle images, Word sampling,
                           std::optional<int> max_side, Word color, KP_DECODE_PARAMETERS,
                           KP_CHOICE_PARAMETERS) {
  const Check check("superpoint");
  const Choice choice = KP_CHOICE;
  SuperPointOptions options{
      threshold, radius, rounds, ties_of(check, ties), sampling_of(check, sampling), max_side};
  options.color = color_of(check, color);
  return for_each_image(check, images, [&](nb::handle image, const auto& part) {
    Session session(check, "image", image, choice.where);
    const Chosen chosen(session, choice, part);
    const OptionalMap scores(session, "scores_out", scores_out, part);
    const OptionalMap suppressed(session, "suppressed_out", suppressed_out, part);
    const auto detect = [&](Context& on, const ImageView& view, const PointsOutput& out) {
      options.selection = chosen.selection();
      options.maps = {scores.view(), suppressed.view()};
      superpoint(on, weights, view, out, options);
    };
    return chosen.run(std::cref(detect), session.shape());
  });
}

nb::object call_decode(nb::handle logits, nb::handle descriptors, Word sampling,
                       KP_DECODE_PARAMETERS, KP_CHOICE_PARAMETERS) {
  const Check check("superpoint_decode");
  layout = layout.value_or("CHW");
  const Choice choice = KP_CHOICE;
  const Sampling rule = sampling_of(check, sampling);
  DecodeOptions options{threshold, radius, rounds, ties_of(check, ties)};
  return for_each_image(check, logits, [&](nb::handle cells, const auto& part) {
    Session session(check, "logits", cells, choice.where);
    const Array dense(check, "descriptors", part("descriptors", descriptors));
    const ImageView dense_view = session.layout().view(dense);
    const Chosen chosen(session, choice, part);
    const OptionalMap scores(session, "scores_out", scores_out, part);
    const OptionalMap suppressed(session, "suppressed_out", suppressed_out, part);
    const auto detect = [&](Context& on, const ImageView& view, const PointsOutput& out) {
      options.selection = chosen.selection();
      options.maps = {scores.view(), suppressed.view()};
      superpoint_decode(on, {view, session.input(dense, dense_view)}, rule, out, options);
    };
    return chosen.run(std::cref(detect), pixels_of_cells(session.shape()));
  });
}

}  // namespace

void bind_superpoint(nb::module_& module) {
  module.attr("_MAX_WEIGHT_BYTES") = kMaxWeightBytes;
  nb::class_<SuperPoint>(module, "_Weights")
      .def("__init__",
           [](SuperPoint* self, const nb::bytes& file) {
             new (self) SuperPoint(SuperPoint::from_memory(
                 {static_cast<const std::byte*>(file.data()), file.size()}));
           })
      .def_prop_ro("sampling",
                   [](const SuperPoint& self) {
                     return self.sampling() == Sampling::legacy ? "legacy" : "centred";
                   })
      .def("detect", call_superpoint, "image"_a.none(), nb::kw_only(), "sampling"_a,
           "max_side"_a = nb::none(), "color"_a = "rgb", KP_DECODE_KEYWORDS, KP_CHOICE_KEYWORDS);

  module.def(
      "superpoint_decode", call_decode, "logits"_a.none(), "descriptors"_a.none(), nb::kw_only(),
      "sampling"_a, KP_DECODE_KEYWORDS, KP_CHOICE_KEYWORDS,
      with_selection(
          R"(Turns the outputs of a SuperPoint network that ran elsewhere into points, strongest first.

`logits` is (65, h, w) and `descriptors` (256, h, w), unless `layout` says otherwise: float32, float16
or bfloat16. `sampling` is "legacy" for Magic Leap's weights and their matchers, and otherwise
"centred". Points score above `threshold` and survive `nms` with `radius` and `rounds`. `border` is
4 by default. The float32 maps of (8 h, 8 w) go to `scores_out` and `suppressed_out`, if given.)")
          .c_str());
}

}  // namespace keenpoint::python
