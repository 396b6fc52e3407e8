// Each CPU operation beside its peer.
#pragma once

#include <functional>
#include <optional>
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
  // The ratio to the peer that is aimed at. Rows with one are timed on every photo and size.
  std::optional<double> target{};
};

std::vector<Operation> corner_operations();
std::vector<Operation> edge_operations();
std::vector<Operation> peak_operations();
std::vector<Operation> pixel_operations();
std::vector<Operation> slam_operations();

}  // namespace keenpoint::bench
