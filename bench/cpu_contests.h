// Each CPU operation beside its peer.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "inputs.h"
#include "keenpoint/context.h"

namespace keenpoint::bench {

struct Contest {
  std::function<void(Context&)> ours;
  std::function<void()> peer;
  // Whether the last results of the two agree.
  std::function<bool()> agree;
};

struct Operation {
  std::string name;
  // The picture outlives the contest.
  std::function<Contest(const Grey&)> prepare;
};

const std::vector<Operation>& cpu_operations();

}  // namespace keenpoint::bench
