// Where kernels write a batch of point lists: to the caller's arrays if they can reach them.
#pragma once

#include <cstddef>

#include "core/point_sink.h"
#include "gpu/kernels/points_arg.h"
#include "gpu/launcher.h"

namespace keenpoint::gpu {

class Destination {
 public:
  // No list is longer than `limit`. The levels of a pyramid are written even if nobody wants them.
  Destination(const Launcher& gpu, const PointSink& sink, u32 limit, int batch, bool is_pyramid);

  [[nodiscard]] const PointsArg& points() const { return points_; }
  // No list is longer.
  [[nodiscard]] u32 limit() const { return limit_; }

  // None for a field that is not written.
  template <typename T>
  [[nodiscard]] ArrayArg<T> array(Field field) const {
    if (shares_[field] == 0) return {};
    return gpu_.array<T>(fields_[field], shares_[field] / sizeof(T));
  }

  // Room for SuperPoint's descriptors. If that would be large and the host must wait anyway, it
  // waits now, and the limit falls to the longest list's size.
  ArrayArg<float> take_descriptors();

  // Brings to the host what the caller wants there: at once, or when its batch of tasks ends.
  void deliver() const;

  // Does that from the collected mailbox. Points that are in scratch memory need a wait after it.
  void hand_over(const std::byte* mail) const;
  [[nodiscard]] bool is_in_scratch() const { return points_on_host_ && !points_in_mail_; }

 private:
  void take_scratch(Field field);
  [[nodiscard]] const PointCount* counts_in(const std::byte* mail) const;

  const Launcher& gpu_;
  PointSink sink_;
  int batch_;
  u32 limit_;
  bool points_on_host_;
  bool counts_on_host_;
  bool points_in_mail_ = false;
  std::size_t mail_offset_ = 0;
  Fields<MutableAddress> fields_{};
  Fields<std::size_t> shares_{};  // The bytes of each image.
  PointsArg points_{};
};

}  // namespace keenpoint::gpu
