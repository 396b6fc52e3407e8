#include "map_call.h"

#include <span>
#include <utility>

namespace keenpoint::python {
namespace {

using Role = Operand::Role;

const Operand& add_output(Session& session, const Layout& layout, nb::handle out, PixelType type,
                          Shape shape) {
  if (out.is_none()) {
    return session.add(Role::new_output, layout.make(session.image(), type, shape), layout);
  }
  return session.add(Role::callers_output, Array(session.check(), "out", out), layout);
}

nb::object outputs_of(const Session& session) {
  MapViews<nb::object> all;
  std::size_t count = 0;
  for (const Operand& operand : session.operands()) {
    if (operand.role == Role::input) continue;
    const Array& array = operand.array;
    all.at(count++) =
        operand.role == Role::new_output ? session.image().finish(array) : array.object;
  }
  if (count == 1) return all[0];
  return count == 2 ? nb::make_tuple(all[0], all[1]) : nb::make_tuple(all[0], all[1], all[2]);
}

}  // namespace

const Operand& add_output_like_image(Session& session, nb::handle out) {
  return add_output(session, session.layout(), out, session.type(), session.shape());
}

const Operand& add_grey_output(Session& session, nb::handle out, PixelType type) {
  return add_output(session, session.layout().grey(), out, type, grey_shape(session.shape()));
}

Job map_job(const Session& session, std::function<void(Context&)> work) {
  return {std::move(work), [&session] { return outputs_of(session); }};
}

nb::object run_maps(const Check& check, std::initializer_list<NamedArray> inputs, nb::handle out,
                    const Where& where, const GreyOutputs& outputs, const MapOperation& operation) {
  const NamedArray& first = *inputs.begin();
  return for_each_image(check, first.name, first.array, where, [&](Session& session) {
    for (const auto [name, array] : std::span(inputs).subspan(1)) {
      session.add(Role::input, Array(check, name, session.share(name, array)), session.layout());
    }

    const std::vector<PixelType> types = outputs.types(session.type());
    const nb::object given = session.share_of_output("out", out);
    const bool is_tuple = types.size() > 1 && !given.is_none();
    if (is_tuple && (!is_list(given) || nb::len(given) != types.size())) {
      check.refuse("out", types.size() == 2 ? "not a pair" : "not a triple",
                   concat(outputs.names, " for each image"));
    }
    for (std::size_t i = 0; i < types.size(); ++i) {
      add_grey_output(session, is_tuple ? nb::object(given[i]) : given, types[i]);
    }

    return map_job(session, [&](Context& on) {
      MapViews<ImageView> sources{session.view()};
      MapViews<MutableImageView> targets;
      auto* source = sources.begin();
      auto* target = targets.begin();
      for (const Operand& operand : session.operands()) {
        if (operand.role == Role::input) {
          *++source = operand.view;
        } else {
          *target++ = operand.view;
        }
      }
      operation(on, sources, targets);
    });
  });
}

}  // namespace keenpoint::python
