// Each operation's own options, as the command line spells them.
#pragma once

#include <string>
#include <variant>

#include "command.h"
#include "request.h"

namespace keenpoint::cli {

inline void add_size(Command& command, int& size) {
  command.add_number("--size", size, "The side of the Sobel filter: 3, 5 or 7");
}

template <typename Options>
void add_pyramid(Command& command, Options& options) {
  command.add_number("--levels", options.levels, "Of the pyramid: 1 to 32");
  command.add_number("--scale", options.scale, "How many times smaller each level is");
}

template <typename Options>
void add_selection(Command& command, Options& options) {
  Selection& selection = options.selection;
  command.add_choice("--ties", options.ties,
                     {{"last", Ties::last}, {"strict", Ties::strict}, {"all", Ties::all}},
                     "Which of equal neighbours survive suppression");
  command.add_number("--max-points", selection.max_points, "Keep the best so many");
  command.add_number("--min-distance", selection.min_distance,
                     "Keep points this many pixels apart");
  command.add_number("--cell", selection.cell, "The side of the squares for the next two");
  command.add_number("--per-cell", selection.per_cell, "Keep the best so many of each square");
  command.add_number("--fallback-threshold", selection.fallback_threshold,
                     "The threshold in a square that is left empty");
  command.add_number("--border", selection.border, "Drop points this near the edge");
}

inline void add_options(Command& command, FastOptions& options) {
  command.add_number("--threshold", options.threshold,
                     "The contrast that an arc must exceed, in the pixels' own units");
  command.parser().add_flag_callback(
      "--no-nms", [&] { options.nms = false; }, "Keep neighbouring corners too");
  command.add_setting("nms", [&] { return options.nms; });
  add_pyramid(command, options);
  add_selection(command, options);
}

inline void add_options(Command& command, Corners& corners) {
  CornerOptions& options = corners.options;
  command.add_number("--block", options.block, "The side of the summing window: 1 to 15");
  add_size(command, options.size);
  if (corners.method == CornerMethod::harris) {
    command.add_number("-k,--k", options.k, "The weight on the trace: 0 to 1");
  }
  CLI::Option* quality = command.add_number("--quality", options.quality,
                                            "The share of the greatest response to exceed: 0 to 1");
  command.add_number("--threshold", options.threshold, "The response to exceed")->excludes(quality);
  add_pyramid(command, options);
  add_selection(command, options);
}

inline void add_options(Command& command, OrbOptions& options) {
  command.add_number("--threshold", options.threshold, "FAST's: 0 to 255");
  add_pyramid(command, options);
  add_selection(command, options);
}

inline void add_options(Command& command, Learned& learned) {
  SuperPointOptions& options = learned.options;
  command.add_file("--weights", learned.weights, "The network, as safetensors")->required();
  command.add_number("--threshold", options.threshold, "The score to exceed");
  command.add_number("--radius", options.radius, "Of the window in which points compete");
  command.add_number("--rounds", options.rounds, "Of suppression; 0 is until none is left");
  command.add_choice("--sampling", options.sampling,
                     {{"legacy", Sampling::legacy}, {"centred", Sampling::centred}},
                     "Where descriptors are taken; by default, as the weights' matchers expect");
  add_selection(command, options);
}

inline void add_options(Command& command, RefineOptions& options) {
  command.add_number("--radius", options.radius, "Of the window around a point: 1 to 31");
}

inline void add_options(Command& command, DescribeOrbOptions& options) {
  add_pyramid(command, options);
}

inline void add_options(Command& command, CannyOptions& options) {
  command.add_number("--low", options.low, "An edge continues while its gradient is above this");
  command.add_number("--high", options.high, "An edge starts where its gradient is above this");
  add_size(command, options.size);
  command.add_choice("--norm", options.norm, {{"l1", Norm::l1}, {"l2", Norm::l2}},
                     "The gradient's length");
}

inline void add_options(Command& command, ThresholdOptions& options) {
  const auto set_level = [&](const std::string& text) {
    double level = 0;
    if (text == "otsu" || text == "triangle") {
      options.level = text == "otsu" ? LevelMethod::otsu : LevelMethod::triangle;
    } else if (CLI::detail::lexical_cast(text, level)) {
      options.level = level;
    } else {
      refuse_option("--level", text, "a number, otsu or triangle");
    }
  };
  options.level = LevelMethod::otsu;
  command.parser()
      .add_option_function<std::string>("--level", set_level, "A number, otsu or triangle")
      ->default_str("otsu");
  command.add_setting("level", [&]() -> Setting {
    const auto* method = std::get_if<LevelMethod>(&options.level);
    if (method == nullptr) return std::get<double>(options.level);
    return std::string(*method == LevelMethod::otsu ? "otsu" : "triangle");
  });
  command.parser().add_option_function<double>(
      "--max-value", [&](double value) { options.max_value = value; },
      "What the binary modes write; white by default");
  command.add_setting("max_value", [&] {
    return options.max_value ? std::get<double>(*options.max_value) : Setting();
  });
  command.add_choice("--mode", options.mode,
                     {{"binary", ThresholdMode::binary},
                      {"binary_inv", ThresholdMode::binary_inv},
                      {"trunc", ThresholdMode::trunc},
                      {"to_zero", ThresholdMode::to_zero},
                      {"to_zero_inv", ThresholdMode::to_zero_inv}},
                     "What pixels above and below the level become");
}

inline void add_options(Command& command, SobelOptions& options) {
  add_size(command, options.size);
  command.add_choice("--border", options.border,
                     {{"reflect101", Border::reflect101},
                      {"reflect", Border::reflect},
                      {"replicate", Border::replicate},
                      {"constant", Border::zeros}},
                     "What stands beyond the edge");
}

}  // namespace keenpoint::cli
