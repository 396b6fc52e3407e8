// The JSON that records how results were made.
#pragma once

#include <string>

#include "request.h"

namespace keenpoint::cli {

// UTF-8 text, quoted.
std::string json_string(const std::string& text);

// One line of ASCII with the version, the command and every option that bears on the results.
std::string settings_of(const Request& request);

// Such as "border was 2 and is now 3".
std::string describe_change(const std::string& settings_before, const std::string& settings);

}  // namespace keenpoint::cli
