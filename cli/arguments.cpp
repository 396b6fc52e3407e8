#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "request.h"

namespace keenpoint::cli {
namespace {

template <typename Enum>
using Words = std::vector<std::pair<std::string, Enum>>;

// The first word is the default.
template <typename Enum>
void add_choice(CLI::App& command, const char* name, Enum& value, const Words<Enum>& words,
                const char* help) {
  std::vector<std::string> names;
  for (const auto& word : words) names.push_back(word.first);
  const auto choose = [&value, words](const std::string& chosen) {
    value = std::ranges::find(words, chosen, &Words<Enum>::value_type::first)->second;
  };
  command.add_option_function<std::string>(name, choose, help)
      ->check(CLI::IsMember(names))
      ->type_name("")
      ->default_str(names.front());
}

template <typename T, typename Target>
CLI::Option* add_optional(CLI::App& command, const char* name, Target& target, const char* help) {
  return command.add_option_function<T>(name, [&target](T value) { target = value; }, help);
}

class Parser {
 public:
  Parser() : app_("Finds edges and corners, with the same answer on every device.", "keenpoint") {
    app_.option_defaults()->always_capture_default();
    app_.set_version_flag("--version", KEENPOINT_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Examples:\n"
        "  keenpoint fast photo.jpg --draw corners.png > corners.csv\n"
        "  keenpoint canny photo.jpg -o edges.png\n"
        "  keenpoint shi-tomasi --help");
    add_fast();
    add_corners("harris", "Harris corners, as CSV, strongest first", harris_);
    add_corners("shi-tomasi", "Shi-Tomasi corners (good features), as CSV, strongest first",
                shi_tomasi_);
    add_canny();
    add_threshold();
    add_sobel();
    app_.add_subcommand("devices", "List the devices that --device can name");
    read_integers_as_decimal();
  }

  std::variant<Request, int> parse(int argc, char** argv) {
    constexpr int kUsageError = 2;
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kUsageError;
    }
    if (!app_.get_subcommands().empty()) return request_;
    std::cerr << app_.help();
    return kUsageError;
  }

 private:
  template <typename Options>
  CLI::App& add_command(const std::string& name, const char* summary, const char* example,
                        const Options& options) {
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.footer("Example:\n  keenpoint " + name + " photo.jpg " + example);
    command.callback([this, &options] { request_.operation = options; });
    command.add_option("input", request_.input, "An image file. Colour is turned to grey")
        ->required()
        ->type_name("FILE")
        ->default_str("");
    const auto general = [](CLI::Option* option) { option->group("General"); };
    general(command.add_option("--device", request_.device, "auto, cpu, cuda[:N] or opencl[:N]"));
    general(command.add_option("--threads", request_.threads,
                               "The most CPU threads; 0 is one for each core"));
    general(command.add_flag("--overwrite", request_.overwrite, "Replace output files that exist"));
    general(
        command.add_flag("--time", request_.time, "Repeat the work and report its median time"));
    general(command.add_flag("-q,--quiet", request_.quiet, "Report nothing but errors"));
    return command;
  }

  static CLI::Option* add_file(CLI::App& command, const char* name, std::filesystem::path& path,
                               const char* help) {
    const auto is_named = [](const std::string& text) {
      return text.empty() ? "the name is empty" : "";
    };
    return command.add_option(name, path, help)
        ->type_name("FILE")
        ->default_str("")
        ->check(is_named);
  }

  // CLI11 would read 020 as octal.
  void read_integers_as_decimal() {
    const auto without_zeros = [](const std::string& text) {
      return text.substr(std::min(text.find_first_not_of('0'), text.empty() ? 0 : text.size() - 1));
    };
    for (CLI::App* command : app_.get_subcommands({})) {
      for (CLI::Option* option : command->get_options()) {
        if (option->get_type_name() == "INT") option->transform(without_zeros);
      }
    }
  }

  static void add_size(CLI::App& command, int& size) {
    command.add_option("--size", size, "The side of the Sobel filter: 3, 5 or 7");
  }

  void add_point_options(CLI::App& command, Ties& ties, Selection& selection) {
    add_choice(command, "--ties", ties,
               {{"last", Ties::last}, {"strict", Ties::strict}, {"all", Ties::all}},
               "Which of equal neighbours survive suppression");
    add_optional<std::int64_t>(command, "--max-points", selection.max_points,
                               "Keep the best so many");
    command.add_option("--min-distance", selection.min_distance,
                       "Keep points this many pixels apart");
    command.add_option("--border", selection.border, "Drop points this near the edge");
    add_file(command, "--mask", request_.mask, "Drop points where this image is black");
    add_file(command, "-o,--output", request_.output, "Write the CSV here, not to standard output");
    add_file(command, "--draw", request_.drawing, "Write the picture with its points ringed");
  }

  void add_fast() {
    CLI::App& command =
        add_command("fast", "FAST-9 corners, as CSV", "--threshold 30 --draw corners.png", fast_);
    command.add_option("--threshold", fast_.threshold,
                       "The contrast that an arc must exceed: 0 to 255");
    command.add_flag_callback(
        "--no-nms", [this] { fast_.nms = false; }, "Keep neighbouring corners too");
    add_point_options(command, fast_.ties, fast_.selection);
  }

  void add_corners(const char* name, const char* summary, Corners& corners) {
    CLI::App& command =
        add_command(name, summary, "--max-points 500 --min-distance 10 -o corners.csv", corners);
    CornerOptions& options = corners.options;
    command.add_option("--block", options.block, "The side of the summing window: 1 to 15");
    add_size(command, options.size);
    if (corners.method == CornerMethod::harris) {
      command.add_option("-k,--k", options.k, "The weight on the trace: 0 to 1");
    }
    CLI::Option* quality = command.add_option(
        "--quality", options.quality, "The share of the greatest response to exceed: 0 to 1");
    add_optional<double>(command, "--threshold", options.threshold, "The response to exceed")
        ->excludes(quality);
    add_point_options(command, options.ties, options.selection);
  }

  void add_canny() {
    CLI::App& command = add_command("canny", "Canny edges, white on black",
                                    "--low 50 --high 150 -o edges.png", canny_);
    add_file(command, "-o,--output", request_.output, "The image to write")->required();
    command.add_option("--low", canny_.low, "An edge continues while its gradient is above this");
    command.add_option("--high", canny_.high, "An edge starts where its gradient is above this");
    add_size(command, canny_.size);
    add_choice(command, "--norm", canny_.norm, {{"l1", Norm::l1}, {"l2", Norm::l2}},
               "The gradient's length");
  }

  void add_threshold() {
    CLI::App& command = add_command("threshold", "A thresholded image, of the input's depth",
                                    "--level otsu -o binary.png", threshold_);
    add_file(command, "-o,--output", request_.output, "The image to write")->required();
    const auto set_level = [this](const std::string& text) {
      double level = 0;
      if (text == "otsu" || text == "triangle") {
        threshold_.level = text == "otsu" ? LevelMethod::otsu : LevelMethod::triangle;
      } else if (CLI::detail::lexical_cast(text, level)) {
        threshold_.level = level;
      } else {
        throw CLI::ValidationError("--level is \"" + text +
                                   "\"; allowed: a number, otsu or triangle");
      }
    };
    threshold_.level = LevelMethod::otsu;
    command.add_option_function<std::string>("--level", set_level, "A number, otsu or triangle")
        ->default_str("otsu");
    add_optional<double>(command, "--max-value", threshold_.max_value,
                         "What the binary modes write; white by default");
    add_choice(command, "--mode", threshold_.mode,
               {{"binary", ThresholdMode::binary},
                {"binary_inv", ThresholdMode::binary_inv},
                {"trunc", ThresholdMode::trunc},
                {"to_zero", ThresholdMode::to_zero},
                {"to_zero_inv", ThresholdMode::to_zero_inv}},
               "What pixels above and below the level become");
  }

  void add_sobel() {
    CLI::App& command = add_command("sobel", "Sobel gradients, as a TIFF with the bands gx and gy",
                                    "--size 5 -o gradients.tif", sobel_);
    add_file(command, "-o,--output", request_.output, "The TIFF to write")->required();
    add_size(command, sobel_.size);
    add_choice(command, "--border", sobel_.border,
               {{"reflect101", Border::reflect101},
                {"reflect", Border::reflect},
                {"replicate", Border::replicate},
                {"constant", Border::zeros}},
               "What stands beyond the edge");
  }

  CLI::App app_;
  Request request_;
  FastOptions fast_;
  Corners harris_{CornerMethod::harris};
  Corners shi_tomasi_{CornerMethod::shi_tomasi};
  CannyOptions canny_;
  ThresholdOptions threshold_;
  SobelOptions sobel_;
};

}  // namespace

std::variant<Request, int> parse_arguments(int argc, char** argv) {
  return Parser().parse(argc, argv);
}

}  // namespace keenpoint::cli
