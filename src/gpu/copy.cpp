#include "gpu/kernels/copy.h"
#include "gpu/backend.h"

namespace keenpoint::gpu {

void GpuBackend::copy(Address from, MutableAddress to, std::size_t bytes) {
  // A launch costs the host less than a copy does, which is what counts for a list of points.
  constexpr std::size_t kShortRun = 1 << 20;
  const auto holds_words = [](Address side) {
    return !side.device.is_cpu() && is_aligned({side, PixelType::u32, {1, 1}, {}});
  };
  if (bytes > kShortRun || bytes % sizeof(u32) != 0 || !holds_words(from) || !holds_words(to)) {
    runtime_->copy(from, to, bytes);
    return;
  }
  gpu_.copy_words(gpu_.array<const u32>(from, 0), to, bytes / sizeof(u32));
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
