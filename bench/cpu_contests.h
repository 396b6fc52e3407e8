// Each CPU operation beside its peer.
#pragma once

#include <functional>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "cpu_floors.h"
#include "inputs.h"
#include "keenpoint/context.h"
#include "timing.h"

namespace keenpoint::bench {

struct Contest {
  std::function<void(Context&)> ours;
  // Empty if there is none.
  std::function<void()> peer;
  // Whether our last result is right. The peer has run.
  std::function<bool()> agree;
  // The same job in Intel's IPP, where that is built in. It checks its own result against ours.
  Job ipp{};
};

struct Operation {
  std::string name;
  // The picture outlives the contest.
  std::function<Contest(const Grey&)> prepare;
  Work work{};
  std::string peer = "OpenCV";
  // Otherwise the photos are taken at 1080p alone, to keep the run short.
  bool at_every_size = true;
};

const std::vector<Operation>& cpu_operations();

// Both sides use the same kind of memory: OpenCV's own, aligned to 64 bytes.
MutableImageView view_of(const cv::Mat& mat);

}  // namespace keenpoint::bench
