// NPP's nearest call for each operation that it has.
#pragma once

#include <functional>
#include <string>

#include "keenpoint/image.h"

namespace keenpoint::bench {

// Queues the call for one image, which outlives it, on the default stream. It is empty if NPP lacks
// the operation, or the build lacks NPP.
std::function<void()> npp_peer(const std::string& operation, const ImageView& image);

std::string npp_version();

}  // namespace keenpoint::bench
