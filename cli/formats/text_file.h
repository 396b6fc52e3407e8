// The file of a text format.
#pragma once

#include <memory>
#include <string_view>

#include "formats/format.h"

namespace keenpoint::cli {

// Writes `header` and then each record's text.
std::unique_ptr<PointWriter> create_text_file(const std::filesystem::path& path,
                                              std::string_view header);

}  // namespace keenpoint::cli
