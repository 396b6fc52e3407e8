#include "gpu/kernels/copy.h"
#include "gpu/backend.h"

namespace keenpoint::gpu {

void GpuBackend::copy(Address from, MutableAddress to, std::size_t bytes) {
  runtime_->copy(from, to, bytes);
}

MutableImageView GpuBackend::dense_twin(const ImageView& view) {
  Workspace& space = view.device().is_cpu() ? host_workspace_ : workspace();
  return space.take_image(view.type, view.shape);
}

// Only runs without gaps cross the bus. Each side packs and unpacks its own memory.
void GpuBackend::copy(const ImageView& from, const MutableImageView& to) {
  if (from.device().is_cpu() && to.device().is_cpu()) {
    copy_on_host(from, to);
  } else if (is_dense(from) && is_dense(to)) {
    runtime_->copy(from.data, to.data, dense_bytes(from.type, from.shape));
  } else if (from.device() == to.device()) {
    const auto side = [&](const ImageView& view) {
      return CopySide{gpu_.plane<u8>(view), view.strides.pixel, view.strides.channel};
    };
    gpu_.launch("copy_values", tiles_of(from.shape),
                CopyArgs{side(from), side(to), from.shape.channels, size_of(from.type)});
  } else {
    const MutableImageView twin = dense_twin(is_dense(from) ? to : from);
    copy(from, twin);
    copy(twin, to);
  }
}

}  // namespace keenpoint::gpu
