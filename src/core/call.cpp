#include "core/call.h"

#include <span>
#include <utility>

#include "core/layout.h"
#include "core/platform.h"

namespace keenpoint {

Call::Call(Context& context, const Check& check) : check_(check), backend_(context.backend()) {
  backend_.begin_call();
}

Call::~Call() { backend_.end_call(); }

void Call::reach(Name name, const Footprint& memory) {
  const Device device = memory.data().device;
  if (device.is_cpu()) {
    touches_host_ = true;
    return;
  }
  if (const Device own = backend_.device(); device != own) {
    check_.refuse(concat(name, ".device"), device.name(),
                  concat(own.is_cpu() ? "" : "cpu or ", own.name(), ", where the context runs"));
  }
  const std::optional<std::size_t> size = platform_of(device).buffer_size(memory.data().base);
  if (size && (memory.begin() < 0 || std::cmp_greater(memory.end(), *size))) {
    check_.refuse(name, concat("bytes ", memory.begin(), " to ", memory.end() - 1, " of a buffer"),
                  concat("its ", *size, " bytes"));
  }
}

bool Call::is_ready(const ImageView& view) const {
  return view.device() == backend_.device() && has_packed_rows(view) && is_aligned(view);
}

ImageView Call::input(Name name, const ImageView& view) {
  reach(name, view);
  if (is_ready(view)) return view;
  const MutableImageView stand_in = backend_.workspace().take_image(view.type, view.shape);
  backend_.copy(view, stand_in);
  return stand_in;
}

MutableImageView Call::output(Name name, const MutableImageView& view) {
  reach(name, view);
  if (is_ready(view)) return view;
  const MutableImageView stand_in = backend_.workspace().take_image(view.type, view.shape);
  staged_.at(staged_count_++) = {stand_in, view};
  return stand_in;
}

ImageView Call::strided_input(Name name, const ImageView& view) {
  reach(name, view);
  if (view.device() == backend_.device() && is_aligned(view)) return view;
  if (view.strides != Strides::planar(view.type, view.shape)) return input(name, view);
  // Its bytes move as they are, without being interleaved first.
  const std::size_t bytes = dense_bytes(view.type, view.shape);
  const MutableAddress stand_in = backend_.workspace().take_bytes(bytes);
  backend_.copy(view.data, stand_in, bytes);
  return {stand_in, view.type, view.shape, view.strides};
}

ImageView Call::in_working_type(const ImageView& pixels) {
  if (pixels.type == working_type(pixels.type)) return pixels;
  MutableImageView floats = backend_.workspace().take_image(PixelType::f32, pixels.shape);
  if (has_packed_rows(pixels)) {
    backend_.to_f32(as_one_channel(pixels), as_one_channel(floats));
    return floats;
  }
  floats.strides = Strides::planar(floats.type, floats.shape);
  for (int i = 0; i < pixels.shape.channels; ++i)
    backend_.to_f32(pixels.channel(i), floats.channel(i));
  return floats;
}

ImageView Call::colour_input(Name name, const ImageView& view) {
  const bool is_planar = view.strides.pixel == size_of(view.type);
  return in_working_type(is_planar ? strided_input(name, view) : input(name, view));
}

ImageView Call::grey_input(Name name, const ImageView& view, ColorOrder order) {
  check_.choice("color", order, ColorOrder::bgr);
  const ImageView pixels = working_input(name, view);
  if (view.shape.channels == 1) return pixels;
  const MutableImageView grey =
      backend_.workspace().take_image(pixels.type, grey_shape(view.shape));
  backend_.to_grey(pixels, grey, order);
  return grey;
}

Address Call::input(Name name, Address data, std::size_t bytes) {
  if (bytes > 0) reach(name, {data, bytes});
  if (data.device == backend_.device()) return data;
  // Taken for an empty list too, so that the later buffers keep their places from call to call.
  const MutableAddress stand_in = backend_.workspace().take_bytes(bytes);
  if (bytes > 0) backend_.copy(data, stand_in, bytes);
  return stand_in;
}

MutableAddress Call::output(Name name, MutableAddress data, std::size_t bytes) {
  if (bytes == 0) return data;
  reach(name, {data, bytes});
  if (data.device == backend_.device()) return data;
  const MutableAddress stand_in = backend_.workspace().take_bytes(bytes);
  staged_bytes_.at(staged_bytes_count_++) = {stand_in, data, bytes};
  return stand_in;
}

void Call::finish() {
  for (const StagedOutput& staged : std::span(staged_).first(staged_count_)) {
    backend_.copy(staged.stand_in, staged.output);
  }
  for (const StagedBytes& staged : std::span(staged_bytes_).first(staged_bytes_count_)) {
    backend_.copy(staged.stand_in, staged.output, staged.bytes);
  }
  if (touches_host_) backend_.wait();
}

}  // namespace keenpoint
