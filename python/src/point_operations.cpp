// The operations on points that the caller gives. Their results are of those points' kind.

#include <nanobind/stl/pair.h>

#include <memory>

#include "given_points.h"
#include "module.h"
#include "point_lists.h"

namespace keenpoint::python {
namespace {

using namespace nb::literals;
using Role = Operand::Role;

// A batch whose images have lists of their own lengths is run as a list of those images.
nb::object unstacked(nb::handle images, std::optional<Word>& layout) {
  if (!layout || !layout->starts_with("N") || Framework::of(images) == nullptr) {
    return nb::borrow(images);
  }
  layout->remove_prefix(1);
  return nb::list(images);
}

void check_not_nested(const Session& session) {
  if (!session.layout().is_batched()) return;
  session.check().refuse("image", "a list of batches", "a list or a batch");
}

nb::object call_refine(nb::handle image, nb::handle xy, int radius, Word color,
                       KP_WHERE_PARAMETERS) {
  const Check check("refine");
  const RefineOptions options{radius, color_of(check, color)};
  const nb::object images = is_list(xy) ? unstacked(image, layout) : nb::borrow(image);
  return for_each_image(check, "image", images, {layout, device, context}, [&](Session& session) {
    const nb::object own = share_of_points(session, "xy", xy);
    if (is_list(own)) check_not_nested(session);
    const Operand& from = session.add(Role::input, read_points(session, "xy", own));
    const std::size_t batch = session.shape().batch;
    const Operand& to = session.add(
        Role::new_output, make_field(from.array, kXy, session.layout().is_batched() ? batch : 0,
                                     from.values<Point>().size / batch));
    return Job{[&](Context& on) {
                 refine(on, session.view(), from.values<const Point>(), to.values<Point>(),
                        options);
               },
               [&] { return from.array.finish(to.array); }};
  });
}

// One image's points, and the arrays for what describes them.
class Description {
 public:
  Description(Session& session, nb::handle points)
      : session_(session),
        given_(nb::borrow(points)),
        xy_(session.add(Role::input, read_points(session, "keypoints", points))),
        size_(xy_.values<Point>().size),
        level_(add_column("level", "keypoints.level", PixelType::s32)),
        angle_(add_column("angle", "keypoints.angle", PixelType::f32)),
        used_angle_(add_result(kAngle)),
        descriptors_(add_result(kBinaryDescriptors)) {}

  // That of the detector, if the points remember it.
  [[nodiscard]] Pyramid pyramid_or(Pyramid fallback) const {
    const nb::object own = column("pyramid");
    return own.is_none() ? fallback : nb::cast<Pyramid>(own);
  }

  void describe(Context& on, const DescribeOrbOptions& options) const {
    OrbPoints points{xy_.values<const Point>()};
    if (level_ != nullptr) points.level = level_->values<const s32>();
    if (angle_ != nullptr) points.angle = angle_->values<const float>();
    describe_orb(on, session_.view(), points,
                 {descriptors_.values<u8>(), used_angle_.values<float>()}, options);
  }

  [[nodiscard]] nb::object result(Pyramid pyramid) const {
    const Array& xy = xy_.array;
    const bool is_plain = column("score").is_none();
    Fields<nb::object> arrays;
    arrays[kXy] =
        xy.axes == 2 && xy.shape[1] == 2 ? xy.object : xy.object.attr("reshape")(size_, 2);
    arrays[kScore] = is_plain ? xy.finish(make_field(xy, kScore, 0, size_, true)) : column("score");
    if (level_ != nullptr) arrays[kLevel] = level_->array.object;
    arrays[kAngle] = xy.finish(used_angle_.array);
    arrays[kBinaryDescriptors] = xy.finish(descriptors_.array);
    ListForm form(session_.shape(), {});
    form.pyramid = pyramid;
    return make_keypoints(arrays, is_plain ? size_ : nb::cast<std::size_t>(column("found")), form);
  }

 private:
  // None for plain coordinates.
  [[nodiscard]] nb::object column(const char* name) const {
    static const nb::handle keypoints = attribute_of("keenpoint._points", "Keypoints");
    return nb::isinstance(given_, keypoints) ? nb::object(given_.attr(name)) : nb::none();
  }

  const Operand* add_column(const char* name, const char* full_name, PixelType type) {
    const nb::object values = column(name);
    if (values.is_none()) return nullptr;
    Array array(session_.check(), full_name, values);
    if (array.size() != size_) {
      array.check.refuse(concat(full_name, ".shape"), array.shape_text(), concat("(", size_, ",)"));
    }
    return &session_.add(Role::input, std::move(array).packed(type));
  }

  const Operand& add_result(Field field) {
    return session_.add(Role::new_output, make_field(xy_.array, field, 0, size_));
  }

  Session& session_;
  nb::object given_;
  const Operand& xy_;
  std::size_t size_;
  const Operand* level_;
  const Operand* angle_;
  const Operand& used_angle_;
  const Operand& descriptors_;
};

nb::object call_describe_orb(nb::handle image, nb::handle keypoints, std::optional<int> levels,
                             std::optional<double> scale, Word color, KP_WHERE_PARAMETERS) {
  const Check check("describe_orb");
  const DescribeOrbOptions defaults{.color = color_of(check, color)};
  const nb::object images = unstacked(image, layout);
  return for_each_image(check, "image", images, {layout, device, context}, [&](Session& session) {
    check_not_nested(session);
    const auto points =
        std::make_shared<Description>(session, share_of_points(session, "keypoints", keypoints));
    const Pyramid own = points->pyramid_or({defaults.levels, defaults.scale});
    const DescribeOrbOptions options{levels.value_or(own.first), scale.value_or(own.second),
                                     defaults.color};
    return Job{[=](Context& on) { points->describe(on, options); },
               [=] { return points->result({options.levels, options.scale}); }};
  });
}

}  // namespace

void bind_point_operations(nb::module_& module) {
  module.def("refine", call_refine, "image"_a.none(), "xy"_a.none(), nb::kw_only(), "radius"_a = 5,
             "color"_a = "rgb", KP_WHERE_KEYWORDS,
             R"(Moves each point to where the edges around it meet, as cv2.cornerSubPix does.

`xy` is (N, 2) coordinates or Keypoints, and for a batch one such for each image. The result is
(N, 2) float32, of their kind. The window has 2 `radius` + 1 pixels a side. A point stays as it is if
it lies outside the image, is NaN, or would move by more than `radius` on an axis.)");

  module.def("describe_orb", call_describe_orb, "image"_a.none(), "keypoints"_a.none(),
             nb::kw_only(), "levels"_a = nb::none(), "scale"_a = nb::none(), "color"_a = "rgb",
             KP_WHERE_KEYWORDS,
             R"(Returns Keypoints with an ORB angle and descriptor for each point, in order.

`keypoints` is Keypoints or (N, 2) coordinates, and for a batch one such for each image. Their `level`
and `angle` are used where they have them. `levels` and `scale` are by default those that they were
found with, or else 8 and 1.2. Past its edges the uint8 image is mirrored. A point that is NaN or
outside it gets a descriptor of zeros and a NaN angle.)");
}

}  // namespace keenpoint::python
