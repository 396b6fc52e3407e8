// Runs an operation that reads some images and writes others.
#pragma once

#include <array>
#include <functional>
#include <initializer_list>
#include <vector>

#include "jobs.h"

namespace keenpoint::python {

// These add the caller's `out` or, for None, a new array. The first has the image's axes.
const Operand& add_output_like_image(Session& session, nb::handle out);
const Operand& add_grey_output(Session& session, nb::handle out, PixelType type);

// Its result is the session's one output, or a tuple of several.
Job map_job(const Session& session, std::function<void(Context&)> work);

struct NamedArray {
  const char* name;
  nb::handle array;
};

// The one-channel results of a call: their names, for errors, and their types.
struct GreyOutputs {
  const char* names;
  std::function<std::vector<PixelType>(PixelType first_input)> types;
};

template <typename View>
using MapViews = std::array<View, 3>;
using MapOperation =
    std::function<void(Context&, const MapViews<ImageView>&, const MapViews<MutableImageView>&)>;

// Returns one array, or a tuple of several, for the inputs or for each of their lists. `out` has
// the same form. The first input decides where the work runs.
nb::object run_maps(const Check& check, std::initializer_list<NamedArray> inputs, nb::handle out,
                    const Where& where, const GreyOutputs& outputs, const MapOperation& operation);

}  // namespace keenpoint::python
