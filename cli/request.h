// What the command line asks for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "formats/format.h"
#include "keenpoint/keenpoint.h"
#include "pictures/read.h"

namespace keenpoint::cli {

struct ListDevices {};

struct DecodeOnly {};

struct Corners {
  CornerMethod method;
  CornerOptions options{};
};

struct Learned {
  std::filesystem::path weights{};
  SuperPointOptions options{};
};

using OperationOptions =
    std::variant<DecodeOnly, FastOptions, Corners, OrbOptions, Learned, RefineOptions,
                 DescribeOrbOptions, CannyOptions, ThresholdOptions, SobelOptions>;

struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

struct RawFormat {
  PixelType type = PixelType::u8;
  Shape shape;
};

// The value of an option that bears on the results. A path stands for that file's contents.
using Setting =
    std::variant<std::monostate, bool, std::int64_t, double, std::string, std::filesystem::path>;

// An empty path is an option that was not given.
struct Request {
  std::string command;
  OperationOptions operation;
  std::optional<int> max_side;
  std::filesystem::path mask;
  std::filesystem::path mask_folder;
  std::filesystem::path given_points;  // For a detector to avoid, or else to refine or describe.
  bool refines = false;                // What a detector finds.
  RefineOptions refining;

  std::vector<std::filesystem::path> inputs;
  std::filesystem::path list;
  std::filesystem::path root;
  std::optional<RawFormat> raw;
  Shard shard;
  ReadOptions reading;

  const PointFormat* format = nullptr;  // Set for the commands that find points.
  std::filesystem::path points;         // If empty, they go to standard output.
  std::filesystem::path pictures;       // A file or a folder, for results or for drawings.
  std::string ending;                   // Of the pictures in a folder, without the dot.
  bool overwrite = false;

  std::string device = "auto";
  int threads = 0;
  bool time = false;
  bool quiet = false;

  std::vector<std::pair<std::string, Setting>> settings;
};

enum class ExitStatus { success, failure, usage, skipped_some };

// Returns an exit status if it has printed help or an error.
std::variant<Request, ListDevices, ExitStatus> parse_arguments(int argc, char** argv);

}  // namespace keenpoint::cli
