// NPP's nearest call for each operation that it has.
#pragma once

#include <functional>
#include <string>

#include "keenpoint/image.h"

namespace keenpoint::bench {

// False for all if the build lacks NPP.
bool has_npp_peer(const std::string& operation);

// Queues the call for one image, which outlives it, on the default stream.
std::function<void()> npp_peer(const std::string& operation, const ImageView& image);

std::string npp_version();

}  // namespace keenpoint::bench
