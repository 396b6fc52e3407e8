// The options that every corner response has.
#pragma once

#include <cmath>
#include <optional>

#include "core/check.h"
#include "keenpoint/limits.h"
#include "rules/plans.h"

namespace keenpoint {

// The Sobel size is left for the caller to set.
inline ResponsePlan plan_response(const Check& check, CornerMethod method, int block, double k,
                                  double scale, std::optional<double> threshold) {
  check.choice("method", method, CornerMethod::shi_tomasi);
  check.range("block", block, 1, kMaxBlock);
  check.range("k", k, 0, 1);
  check.number("scale", scale);
  check.number("threshold", threshold.value_or(0));
  return {.method = method,
          .size = 0,
          .block = block,
          .k = static_cast<float>(k),
          .scale = static_cast<float>(method == CornerMethod::harris ? scale : scale / 2),
          .floor = static_cast<float>(threshold.value_or(-INFINITY))};
}

}  // namespace keenpoint
