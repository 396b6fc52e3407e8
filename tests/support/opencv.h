// Grids as OpenCV sees them.
#pragma once

#include <opencv2/core.hpp>

#include "support/grid.h"

namespace keenpoint::test {

template <typename T>
cv::Mat as_mat(const Grid<T>& grid) {
  return {grid.height, grid.width, CV_MAKETYPE(cv::DataType<T>::depth, grid.channels),
          const_cast<T*>(grid.values.data())};
}

}  // namespace keenpoint::test
