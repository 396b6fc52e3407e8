#include "session.h"

namespace keenpoint::python {
namespace {

Device choose_device(const Array& image, const Where& where, const ContextPool& pool) {
  if (where.device.is_none()) return pool.device().value_or(image.data.device);
  // Through str(), so that a torch.device names one too.
  const nb::str name(where.device);
  const Device device = Device::parse(name.c_str());
  const bool is_any_of_its_kind = !std::string_view(name.c_str()).contains(':');
  return is_any_of_its_kind && device.kind == image.data.device.kind ? image.data.device : device;
}

}  // namespace

Session::Session(const Check& check, const char* image_name, nb::handle image, const Where& where,
                 std::optional<Place> place)
    : image_{Array(check, image_name, image), Operand::Role::input, std::nullopt},
      layout_(image_.array, where.layout),
      place_(place),
      pool_(where.pool()),
      device_(choose_device(image_.array, where, pool_)) {
  image_.view = image_.own_view.emplace(layout_.view(image_.array));
}

nb::object Session::share(const char* name, nb::handle argument) const {
  if (!place_ || !is_list(argument)) return nb::borrow(argument);
  if (nb::len(argument) != place_->count) {
    check().refuse(name, concat("a list of ", nb::len(argument)),
                   concat("one for each of the ", place_->count, " images"));
  }
  return argument[place_->index];
}

nb::object Session::share_of_output(const char* name, nb::handle argument) const {
  if (place_ && !argument.is_none() && !is_list(argument)) {
    check().refuse(name, "one array", "a list, with one for each image");
  }
  return share(name, argument);
}

const Operand& Session::add(Operand::Role role, Array&& array,
                            std::optional<MutableImageView> view) {
  if (role != Operand::Role::input && !array.is_writable) {
    check().refuse(array.name, "read-only", "a writable array");
  }
  return operands_.emplace_back(std::move(array), role, view);
}

const Operand& Session::add(Operand::Role role, Array&& array, const Layout& layout,
                            MutableImageView (Layout::*view_of)(const Array&) const) {
  const MutableImageView view = (layout.*view_of)(array);
  return add(role, std::move(array), view);
}

std::pair<Device, std::optional<void*>> Session::lane_key() const {
  const bool has_stream = !device_.is_cpu() && device_ == image().data.device;
  return {device_, has_stream ? std::optional(image().stream) : std::nullopt};
}

Lane& Session::begin() {
  lane_ = &pool_.lane(device_, lane_key().second);
  stage(image_);
  for (Operand& operand : operands_) stage(operand);
  return *lane_;
}

bool Session::join(const Array& array) {
  if (array.data.device.is_cpu()) return true;
  if (array.data.device != device_) return false;
  if (lane_->stream != array.stream) context_of(array).wait();
  must_wait_ = must_wait_ || lane_->stream != array.stream || !array.framework->is_native;
  return true;
}

void Session::stage(Operand& operand) {
  const Array& array = operand.array;
  if (join(array)) return;
  MutableImageView& view = operand.view;
  view.data = operand.stand_in.emplace(array.bytes()).address();
  view.strides = Strides::interleaved(view.type, view.shape);
  if (operand.role != Operand::Role::input) return;
  if (operand.own_view) return copy(context_of(array), *operand.own_view, view);
  copy(context_of(array), array.data, view.data, array.bytes());
}

void Session::end() {
  for (const Operand& operand : operands_) {
    if (!operand.stand_in || operand.role == Operand::Role::input) continue;
    const Array& array = operand.array;
    if (operand.own_view) {
      copy(context_of(array), operand.view, *operand.own_view);
    } else {
      copy(context_of(array), operand.view.data, array.data, array.bytes());
    }
  }
  if (must_wait_) lane_->context.wait();
}

}  // namespace keenpoint::python
