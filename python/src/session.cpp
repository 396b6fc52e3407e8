#include "session.h"

namespace keenpoint::python {
namespace {

Device choose_device(const Array& image, const Where& where, const ContextPool& pool) {
  if (where.device.is_none()) return pool.device().value_or(image.data.device);
  // Through str(), so that a torch.device names one too.
  const nb::str name(where.device);
  const Device device = Device::parse(name.c_str());
  const bool is_any_of_its_kind =
      std::string_view(name.c_str()).find(':') == std::string_view::npos;
  return is_any_of_its_kind && device.kind == image.data.device.kind ? image.data.device : device;
}

}  // namespace

Session::Session(const Check& check, const char* image_name, nb::handle image, const Where& where)
    : image_(check, image_name, image),
      layout_(image_, where.layout),
      view_(layout_.view(image_)),
      pool_(where.context != nullptr ? *where.context : ContextPool::of_this_thread()),
      device_(choose_device(image_, where, pool_)) {}

void Session::begin() {
  lock_ = std::unique_lock(pool_.mutex());
  const bool is_at_home = device_ == image_.data.device;
  lane_ = &pool_.lane(device_, is_at_home ? std::optional(image_.stream) : std::nullopt);
}

bool Session::join(const Array& array) {
  if (array.data.device.is_cpu()) return true;
  if (array.data.device != device_) return false;
  if (lane_->stream != array.stream) context_of(array).wait();
  must_wait_ = must_wait_ || lane_->stream != array.stream || !array.framework->is_native;
  return true;
}

ImageView Session::input(const Array& array, const ImageView& view) {
  if (join(array)) return view;
  const Image stand_in(view.type, view.shape);
  copy(context_of(array), view, stand_in);
  staged_.push_back({&array, stand_in, std::nullopt});
  return stand_in;
}

MutableImageView Session::output(const Array& array, const MutableImageView& view) {
  if (!array.is_writable) array.check.refuse(array.name, "read-only", "a writable array");
  if (join(array)) return view;
  staged_.push_back({&array, Image(view.type, view.shape), view});
  return staged_.back().stand_in;
}

void Session::end() {
  for (const Staged& staged : staged_) {
    if (staged.output) copy(context_of(*staged.array), staged.stand_in, *staged.output);
  }
  staged_.clear();
  if (must_wait_) lane_->context.wait();
}

}  // namespace keenpoint::python
