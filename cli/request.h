// What the command line asks for.
#pragma once

#include <filesystem>
#include <string>
#include <variant>

#include "keenpoint/keenpoint.h"

namespace keenpoint::cli {

struct ListDevices {};

struct Corners {
  CornerMethod method;
  CornerOptions options{};
};

struct Request {
  std::variant<ListDevices, FastOptions, Corners, CannyOptions, ThresholdOptions, SobelOptions>
      operation;
  std::filesystem::path input;
  std::filesystem::path output;  // If empty, points go to standard output.
  std::filesystem::path drawing;
  std::filesystem::path mask;
  std::string device = "auto";
  int threads = 0;
  bool overwrite = false;
  bool time = false;
  bool quiet = false;
};

// Returns an exit status instead if it has printed help or an error.
std::variant<Request, int> parse_arguments(int argc, char** argv);

void run(const Request& request);

}  // namespace keenpoint::cli
