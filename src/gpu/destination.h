// Where kernels write a batch of point lists: to the caller's arrays if they can reach them.
#pragma once

#include <cstddef>

#include "core/point_sink.h"
#include "gpu/kernels/points_arg.h"
#include "gpu/launcher.h"

namespace keenpoint::gpu {

class Destination {
 public:
  // No list is longer than `limit`.
  Destination(const Launcher& gpu, const PointSink& sink, u32 limit, int batch);

  [[nodiscard]] const PointsArg& points() const { return points_; }
  // No list is longer.
  [[nodiscard]] u32 limit() const { return limit_; }

  // Room for the descriptors. If that would be large and the host must wait anyway, it waits now,
  // and the limit falls to the longest list's size.
  ArrayArg<float> take_descriptors();

  // Brings to the host what the caller wants there.
  void deliver() const;

 private:
  [[nodiscard]] const PointCount* collect_counts() const;

  const Launcher& gpu_;
  const PointSink& sink_;
  int batch_;
  u32 limit_;
  std::size_t capacity_;
  bool points_on_host_;
  bool counts_on_host_;
  MutableAddress xy_;
  MutableAddress score_;
  MutableAddress descriptors_;
  PointsArg points_{};
};

}  // namespace keenpoint::gpu
