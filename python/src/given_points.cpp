#include "given_points.h"

#include <utility>

namespace keenpoint::python {
namespace {

// Not kept in a static: the first import lets other threads in, which would then wait on its guard.
nb::object helper(const char* name) { return nb::module_::import_("keenpoint._given").attr(name); }

// (N, 2) or cv2's (N, 1, 2), from this axis on. No points may have any shape that starts with 0.
bool holds_pairs(const Array& array, int axis) {
  const int axes = array.axes - axis;
  if (axes > 0 && array.shape[axis] == 0) return true;
  return (axes == 2 || (axes == 3 && array.shape[axis + 1] == 1)) &&
         array.shape[array.axes - 1] == 2;
}

Array as_array(const Check& check, const char* name, nb::handle points) {
  if (Framework::of(points) != nullptr) return {check, name, points};
  const nb::object array = helper("coordinates_of")(points);
  if (array.is_none()) {
    check.refuse<InvalidType>(name,
                              is_list(points) ? "a list of other things"
                                              : concat("of type ", nb::inst_name(points).c_str()),
                              "an array of (x, y), a list of such pairs, or a Keypoints");
  }
  return {check, name, array};
}

// `batch` is the length of an axis in front, if there is one.
Array read(const Check& check, const char* name, nb::handle points, std::optional<int> batch) {
  Array array = as_array(check, name, points);
  if (!array.dtype.is_real()) {
    check.refuse<InvalidType>(concat(name, ".dtype"), array.dtype.name(),
                              "an integer or a float type");
  }
  if (!holds_pairs(array, batch ? 1 : 0) || (batch && std::cmp_not_equal(array.shape[0], *batch))) {
    check.refuse(concat(name, ".shape"), array.shape_text(),
                 batch ? concat("(", *batch, ", N, 2), or a list with points for each image")
                       : "(N, 2) or (N, 1, 2)");
  }
  return std::move(array).packed(PixelType::f32);
}

void check_one_each(const Check& check, const char* name, nb::handle argument, std::size_t count) {
  const bool is_stack = Framework::of(argument) != nullptr && Array(check, name, argument).axes > 2;
  const bool is_many = is_stack || is_list(argument);
  if (is_many && nb::len(argument) == count) return;
  check.refuse(name, is_many ? concat("a list of ", nb::len(argument)) : "one set of points",
               concat("one for each of the ", count, " images"));
}

void check_not_padded(const Check& check, const char* name, nb::handle points) {
  static const nb::handle padded = attribute_of("keenpoint._points", "PaddedKeypoints");
  if (!points.type().is(padded)) return;
  check.refuse<InvalidType>(name, "a PaddedKeypoints", "its xy, cut to size or padded with NaN");
}

}  // namespace

nb::object share_of_points(const Session& session, const char* name, nb::handle argument) {
  nb::object own = nb::borrow(argument);
  check_not_padded(session.check(), name, own);
  if (const auto place = session.place()) {
    check_one_each(session.check(), name, argument, place->count);
    own = argument[nb::int_(place->index)];
    check_not_padded(session.check(), name, own);
  }
  return is_list(own) ? helper("unless_of_cv2")(own) : own;
}

Array read_points(const Session& session, const char* name, nb::handle points) {
  const Check& check = session.check();
  if (!session.layout().is_batched()) return read(check, name, points, std::nullopt);
  const int batch = session.shape().batch;
  if (!is_list(points)) return read(check, name, points, batch);

  check_one_each(check, name, points, batch);
  nb::list shares;
  for (const nb::handle share : points) {
    shares.append(share.is_none() ? nb::none() : read(check, name, share, std::nullopt).object);
  }
  return {check, name, helper("stack_with_nan")(shares)};
}

}  // namespace keenpoint::python
