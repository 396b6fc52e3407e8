#pragma once

#include <string>

#include "keenpoint/keypoints.h"

namespace keenpoint::cli {

// The header x,y,score and a line for each point. Numbers read back as the same f32.
std::string to_csv(const Keypoints& points);

}  // namespace keenpoint::cli
