// SuperPoint and shrinking as the manual states them, in double precision.
#pragma once

#include "reference/reference.h"
#include "support/weights.h"

namespace keenpoint::reference {

Grid<double> shrink(const Grid<double>& image, int width, int height);

struct Cells {
  Grid<double> logits;
  Grid<double> descriptors;
};

Cells run_network(const test::Tensors& weights, test::Naming naming, const Grid<double>& grey);

Grid<double> scores_of(const Grid<double>& logits);

std::vector<double> describe(const Grid<double>& descriptors, Point point, Sampling sampling);

}  // namespace keenpoint::reference
