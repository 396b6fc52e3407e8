#include "gpu/destination.h"

#include <algorithm>
#include <span>

namespace keenpoint::gpu {

Destination::Destination(const Launcher& gpu, const PointSink& sink, u32 limit, int batch)
    : gpu_(gpu), sink_(sink), batch_(batch), limit_(limit), capacity_(limit) {
  const std::optional<PointsView>& arrays = sink.arrays();
  points_on_host_ = !arrays || arrays->xy.data.device.is_cpu();
  counts_on_host_ = !arrays || arrays->counts.data.device.is_cpu();
  if (arrays && !points_on_host_) {
    capacity_ = sink.capacity();
    xy_ = arrays->xy.data;
    score_ = arrays->score.data;
  } else {
    xy_ = gpu.workspace().take_bytes(capacity_ * batch * sizeof(Point));
    score_ = gpu.workspace().take_bytes(capacity_ * batch * sizeof(float));
  }
  const MutableAddress counts = arrays && !counts_on_host_
                                    ? arrays->counts.data
                                    : gpu.runtime().mailbox(batch * sizeof(PointCount));
  points_ = {gpu.array<float>(xy_, 2 * capacity_), gpu.array<float>(score_, capacity_),
             gpu.array<u32>(counts, 2), gpu.scratch<u32>(1, batch)};
}

const PointCount* Destination::collect_counts() const {
  return static_cast<const PointCount*>(gpu_.runtime().collect(batch_ * sizeof(PointCount)));
}

ArrayArg<float> Destination::take_descriptors() {
  constexpr u32 kMostUnseen = 4096;
  if (counts_on_host_ && limit_ > kMostUnseen) {
    limit_ = 1;
    for (const PointCount count : std::span(collect_counts(), batch_)) {
      limit_ = std::max(limit_, count.size);
    }
  }
  if (!points_on_host_) {
    return gpu_.array<float>(sink_.arrays()->descriptors.data, capacity_ * kDescriptorSize);
  }
  const std::size_t values = std::size_t{limit_} * kDescriptorSize;
  descriptors_ = gpu_.workspace().take_bytes(values * batch_ * sizeof(float));
  return gpu_.array<float>(descriptors_, values);
}

void Destination::deliver() const {
  if (!counts_on_host_) return;
  const PointCount* counts = collect_counts();
  for (int image = 0; image < batch_; ++image) {
    const PointCount count = counts[image];
    if (!points_on_host_) {
      sink_.record(image, count);
      continue;
    }
    const HostPoints out = sink_.accept(image, count);
    if (count.size == 0) continue;
    const auto download = [&](Address from, std::size_t share, void* to, std::size_t entry_bytes) {
      gpu_.runtime().copy(from + static_cast<s64>(image * share * entry_bytes), {to},
                          count.size * entry_bytes);
    };
    download(xy_, capacity_, out.xy, sizeof(Point));
    download(score_, capacity_, out.score, sizeof(float));
    if (sink_.wants_descriptors()) {
      download(descriptors_, limit_, out.descriptors, kDescriptorSize * sizeof(float));
    }
  }
  if (points_on_host_) gpu_.runtime().wait();
}

}  // namespace keenpoint::gpu
