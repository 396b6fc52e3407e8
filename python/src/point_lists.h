// Runs a detector and hands its points to Python.
#pragma once

#include <bitset>
#include <functional>
#include <initializer_list>
#include <utility>

#include "choice.h"
#include "core/point_sink.h"
#include "jobs.h"

namespace keenpoint::python {

// Called by the job's work, perhaps twice.
using Detect = std::function<void(Context&, const PointsOutput&, const Selection&)>;

// Its levels and its scale.
using Pyramid = std::pair<int, double>;

struct ListForm {
  ListForm(Shape shape, std::initializer_list<Field> extras) : frame(shape) {
    for (const Field field : extras) fields.set(field);
  }

  Shape frame;  // The image that the points lie in.
  std::bitset<kFieldCount> fields{1U << kXy | 1U << kScore};
  Pyramid pyramid{};  // For points that have a level.
};

// Its result is a Keypoints, a list of them for a batch, or a PaddedKeypoints.
Job list_points(Session& session, const Choice& choice, const ListForm& form, Detect detect);

// A new array of `like`'s kind for a field. `batch` is 0 for one without that axis.
Array make_field(const Array& like, Field field, std::size_t batch, std::size_t points,
                 bool zeroed = false);

// A Keypoints of the arrays that are valid.
nb::object make_keypoints(const Fields<nb::object>& arrays, std::size_t found,
                          const ListForm& form);

}  // namespace keenpoint::python
