#include "gpu/destination.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "gpu/deliveries.h"

namespace keenpoint::gpu {
namespace {

// Up to so many bytes of points come with the counts, which spares a copy for each field.
constexpr std::size_t kMostMailed = 1 << 18;
static_assert(kMostMailed + kMaxBatch * sizeof(PointCount) <= kMailboxBytes);

// Those whose room is known from the start.
constexpr std::array kPlainFields{kXy, kScore, kLevel, kAngle, kBinaryDescriptors};

}  // namespace

Destination::Destination(const Launcher& gpu, const PointSink& sink, u32 limit, int batch,
                         bool is_pyramid)
    : gpu_(gpu),
      sink_(sink),
      batch_(batch),
      limit_(limit),
      points_on_host_(!sink.arrays() || sink.arrays()->xy.data.device.is_cpu()),
      counts_on_host_(!sink.arrays() || sink.arrays()->counts.data.device.is_cpu()) {
  std::size_t point_bytes = 0;
  for (const Field field : kPlainFields) point_bytes += sink.wants(field) ? kFieldBytes[field] : 0;
  point_bytes *= std::size_t{limit} * batch;
  points_in_mail_ = points_on_host_ && !sink.wants(kDescriptors) && point_bytes <= kMostMailed;

  MutableAddress counts = counts_on_host_ ? gpu.runtime().mailbox() : sink.arrays()->counts.data;
  if (counts_on_host_) {
    mail_offset_ =
        gpu.deliveries().reserve(batch * sizeof(PointCount) + (points_in_mail_ ? point_bytes : 0));
    counts = counts + static_cast<s64>(mail_offset_);
  }
  if (points_on_host_) {
    MutableAddress next = counts + static_cast<s64>(batch * sizeof(PointCount));
    for (const Field field : kPlainFields) {
      if (!sink.wants(field)) continue;
      // Taken either way, so that a list that outgrows the mailbox finds its memory there.
      take_scratch(field);
      if (points_in_mail_)
        fields_[field] = std::exchange(next, next + static_cast<s64>(shares_[field] * batch));
    }
  } else {
    for_each_field(*sink.arrays(), [&](Field field, const auto& array) {
      fields_[field] = array.data;
      shares_[field] = sink.wants(field) ? sink.capacity() * kFieldBytes[field] : 0;
    });
  }
  if (is_pyramid && !sink.wants(kLevel)) take_scratch(kLevel);
  points_ = {array<float>(kXy), array<float>(kScore), array<s32>(kLevel), gpu.array<u32>(counts, 2),
             gpu.scratch<u32>(1, batch)};
}

void Destination::take_scratch(Field field) {
  shares_[field] = limit_ * kFieldBytes[field];
  fields_[field] = gpu_.workspace().take_bytes(shares_[field] * batch_);
}

const PointCount* Destination::counts_in(const std::byte* mail) const {
  return reinterpret_cast<const PointCount*>(mail + mail_offset_);
}

ArrayArg<float> Destination::take_descriptors() {
  constexpr u32 kMostUnseen = 4096;
  if (counts_on_host_ && limit_ > kMostUnseen) {
    limit_ = 1;
    for (const PointCount count : std::span(counts_in(gpu_.deliveries().collect()), batch_)) {
      limit_ = std::max(limit_, count.size);
    }
  }
  if (points_on_host_) take_scratch(kDescriptors);
  return array<float>(kDescriptors);
}

void Destination::deliver() const {
  if (counts_on_host_) gpu_.deliveries().add(*this);
}

void Destination::hand_over(const std::byte* mail) const {
  for (int image = 0; image < batch_; ++image) {
    const PointCount count = counts_in(mail)[image];
    if (!points_on_host_) {
      sink_.record(image, count);
      continue;
    }
    const HostPoints out = sink_.accept(image, count);
    for (int field = 0; field < kFieldCount && count.size > 0; ++field) {
      if (out.fields[field] == nullptr) continue;
      const Address from = fields_[field] + static_cast<s64>(image * shares_[field]);
      const std::size_t bytes = count.size * kFieldBytes[field];
      if (points_in_mail_) {
        std::memcpy(out.fields[field], mail + from.offset, bytes);
      } else {
        gpu_.runtime().copy(from, {out.fields[field]}, bytes);
      }
    }
  }
}

}  // namespace keenpoint::gpu
