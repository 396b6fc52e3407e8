// The options that every corner response has.
#pragma once

#include <cmath>
#include <optional>

#include "core/check.h"
#include "keenpoint/corners.h"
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

// For the response of an image.
inline ResponsePlan plan_response(const Check& check, PixelType type,
                                  const ResponseOptions& options) {
  check.one_of("size", options.size, {3, 5, 7});
  const double white = white_of(type);
  const double unit = 1 / (white * options.block * (1 << (options.size - 1)));
  const double squared = unit * unit;
  const double scale = options.method == CornerMethod::harris ? squared * squared : squared;
  ResponsePlan plan =
      plan_response(check, options.method, options.block, options.k, scale, options.threshold);
  plan.size = options.size;
  return plan;
}

}  // namespace keenpoint
