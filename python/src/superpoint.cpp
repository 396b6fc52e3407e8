// SuperPoint, and its decoding alone. keenpoint/_superpoint.py puts a class around the first.

#include "core/backend.h"
#include "module.h"
#include "point_lists.h"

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
const Operand* add_map(Session& session, const char* name, nb::handle argument) {
  const nb::object given = session.share_of_output(name, argument);
  if (given.is_none()) return nullptr;
  return &session.add(Operand::Role::callers_output, Array(session.check(), name, given),
                      session.layout(), &Layout::view_of_map);
}

// `run` takes a context, an output, and `options` with their selection and maps filled in.
template <typename Options, typename Run>
Job list_learned(Session& session, const Choice& choice, Shape frame, const Options& options,
                 nb::handle scores_out, nb::handle suppressed_out, const Run& run) {
  const Operand* scores = add_map(session, "scores_out", scores_out);
  const Operand* suppressed = add_map(session, "suppressed_out", suppressed_out);
  return list_points(
      session, choice, {frame, {kDescriptors}},
      [=, &options](Context& on, const PointsOutput& out, const Selection& selection) {
        Options own = options;
        own.selection = selection;
        if (scores != nullptr) own.maps.scores = scores->view;
        if (suppressed != nullptr) own.maps.suppressed = suppressed->view;
        run(on, out, own);
      });
}

nb::object call_superpoint(const SuperPoint& weights, nb::handle images, Word sampling,
                           std::optional<int> max_side, Word color, KP_DECODE_PARAMETERS,
                           MaxPoints max_points, KP_CHOICE_PARAMETERS) {
  const Check check("superpoint");
  const Choice choice = KP_CHOICE;
  SuperPointOptions options{
      threshold, radius, rounds, ties_of(check, ties), sampling_of(check, sampling), max_side};
  options.color = color_of(check, color);
  return for_each_image(check, "image", images, choice.where, [&](Session& session) {
    return list_learned(session, choice, session.shape(), options, scores_out, suppressed_out,
                        [&](Context& on, const PointsOutput& out, const SuperPointOptions& own) {
                          superpoint(on, weights, session.view(), out, own);
                        });
  });
}

nb::object call_decode(nb::handle logits, nb::handle descriptors, Word sampling,
                       KP_DECODE_PARAMETERS, MaxPoints max_points, KP_CHOICE_PARAMETERS) {
  const Check check("superpoint_decode");
  layout = layout.value_or("CHW");
  const Choice choice = KP_CHOICE;
  const Sampling rule = sampling_of(check, sampling);
  const DecodeOptions options{threshold, radius, rounds, ties_of(check, ties)};
  return for_each_image(check, "logits", logits, choice.where, [&](Session& session) {
    const Operand& dense = session.add(
        Operand::Role::input,
        Array(check, "descriptors", session.share("descriptors", descriptors)), session.layout());
    return list_learned(session, choice, pixels_of_cells(session.shape()), options, scores_out,
                        suppressed_out,
                        [&](Context& on, const PointsOutput& out, const DecodeOptions& own) {
                          superpoint_decode(on, {session.view(), dense.view}, rule, out, own);
                        });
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
           "max_side"_a = nb::none(), "color"_a = "rgb", KP_DECODE_KEYWORDS,
           "max_points"_a = nb::none(), KP_CHOICE_KEYWORDS);

  module.def(
      "superpoint_decode", call_decode, "logits"_a.none(), "descriptors"_a.none(), nb::kw_only(),
      "sampling"_a, KP_DECODE_KEYWORDS, "max_points"_a = nb::none(), KP_CHOICE_KEYWORDS,
      with_selection(
          R"(Turns the outputs of a SuperPoint network that ran elsewhere into points, strongest first.

`logits` is (65, h, w) and `descriptors` (256, h, w), unless `layout` says otherwise: float32, float16
or bfloat16. `sampling` is "legacy" for Magic Leap's weights and their matchers, and otherwise
"centred". Points score above `threshold` and survive `nms` with `radius` and `rounds`. `border` is
4 by default. The float32 maps of (8 h, 8 w) go to `scores_out` and `suppressed_out`, if given.)")
          .c_str());
}

}  // namespace keenpoint::python
