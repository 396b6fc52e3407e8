// Runs an operation that reads some images and writes others.
#pragma once

#include <deque>
#include <functional>
#include <initializer_list>
#include <span>
#include <vector>

#include "map_output.h"

namespace keenpoint::python {

struct NamedArray {
  const char* name;
  nb::handle array;
};

// The one-channel results of a call: their names, for errors, and their types.
struct GreyOutputs {
  const char* names;
  std::function<std::vector<PixelType>(PixelType first_input)> types;
};

using MapOperation = std::function<void(Context&, const std::vector<ImageView>&,
                                        const std::vector<MutableImageView>&)>;

// Returns one array, or a tuple of several, for the inputs or for each of their lists. `out` has
// the same form. The first input decides where the work runs.
inline nb::object run_maps(const Check& check, std::initializer_list<NamedArray> inputs,
                           nb::handle out, const Where& where, const GreyOutputs& outputs,
                           const MapOperation& operation) {
  const NamedArray& first = *inputs.begin();
  check_out_fits(check, first.array, out);
  return for_each_image(check, first.array, [&](nb::handle image, const auto& part) -> nb::object {
    Session session(check, first.name, image, where);
    std::deque<Array> others;
    std::vector<ImageView> views(1);
    for (const NamedArray& input : std::span(inputs).subspan(1)) {
      views.push_back(session.layout().view(
          others.emplace_back(check, input.name, part(input.name, input.array))));
    }

    const std::vector<PixelType> types = outputs.types(session.type());
    const nb::object given = part("out", out);
    const bool is_tuple = types.size() > 1 && !given.is_none();
    if (is_tuple && (!is_list(given) || nb::len(given) != types.size())) {
      check.refuse("out", types.size() == 2 ? "not a pair" : "not a triple",
                   concat(outputs.names, " for each image"));
    }
    std::vector<MapOutput> results;
    results.reserve(types.size());
    for (const PixelType type : types) {
      results.push_back(
          MapOutput::grey(session, is_tuple ? nb::object(given[results.size()]) : given, type));
    }

    session.run([&](Lane& lane, const ImageView& view) {
      views[0] = view;
      for (std::size_t i = 1; i < views.size(); ++i)
        views[i] = session.input(others[i - 1], views[i]);
      std::vector<MutableImageView> targets;
      for (const MapOutput& result : results) targets.push_back(result.in(session));
      operation(lane.context, views, targets);
    });
    if (results.size() == 1) return results[0].result();
    nb::list arrays;
    for (const MapOutput& result : results) arrays.append(result.result());
    return nb::tuple(arrays);
  });
}

}  // namespace keenpoint::python
