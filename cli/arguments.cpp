#include <deque>
#include <iostream>
#include <sstream>

#include "command.h"
#include "operation_options.h"
#include "request.h"
#include "text.h"

namespace keenpoint::cli {
namespace {

constexpr const char* kInputs = "Inputs";
constexpr const char* kOutputs = "Outputs";
constexpr const char* kGeneral = "General";

// Reads such as "640x480" or "0/4".
std::optional<std::pair<int, int>> pair_in(const std::string& text, char separator) {
  std::istringstream stream(text);
  std::pair<int, int> numbers;
  char found = 0;
  if (stream >> numbers.first >> found >> numbers.second && stream.eof() && found == separator) {
    return numbers;
  }
  return std::nullopt;
}

const PointFormat& format_implied_by(const std::filesystem::path& path) {
  for (const PointFormat& format : point_formats()) {
    if (std::ranges::contains(format.endings, ending_of(path.native()))) return format;
  }
  return point_formats().front();
}

// Last first. CLI11 would take a name such as [Raw] for a list, so that becomes ./[Raw].
std::vector<std::string> words_for_cli11(int argc, char** argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    std::string& word = words.emplace_back(argv[i]);
    if (word.starts_with('[') && word.ends_with(']')) word.insert(0, "./");
  }
  return words;
}

class Parser {
 public:
  Parser() : app_("Finds edges, corners and learned keypoints.", "keenpoint") {
    app_.option_defaults()->always_capture_default();
    app_.set_version_flag("--version", KEENPOINT_VERSION);
    app_.require_subcommand(0, 1);
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
    // An example that is wrapped cannot be pasted.
    app_.get_formatter()->enable_footer_formatting(false);
#endif
    app_.footer(
        "Examples:\n"
        "  keenpoint fast photo.jpg --draw corners.png > corners.csv\n"
        "  keenpoint canny photos -o edges\n"
        "  keenpoint shi-tomasi --help");
    add_detector("fast", "FAST-9 corners", "photo.jpg --threshold 30 --draw corners.png", fast_);
    constexpr const char* kSpaced = "photos --max-points 500 --min-distance 10 -o corners.csv";
    add_detector("harris", "Harris corners, strongest first", kSpaced, harris_);
    add_detector("shi-tomasi", "Shi-Tomasi corners (good features), strongest first", kSpaced,
                 shi_tomasi_);
    add_detector("orb", "ORB keypoints and descriptors, strongest first",
                 "photos --cell 32 --per-cell 4 --fallback-threshold 7 -o features.h5", orb_);
    add_detector("superpoint", "SuperPoint keypoints and descriptors, strongest first",
                 "photos --weights superpoint.safetensors --max-side 1024 -o features.h5",
                 superpoint_);
    add_given_points_command("refine", "Sub-pixel positions of your own points",
                             "photo.jpg --points tracks.csv", refine_);
    add_given_points_command("describe-orb", "ORB angles and descriptors of your own points",
                             "photo.jpg --points tracks.csv -o described.jsonl", describe_orb_);
    add_picture_command("canny", "Canny edges, white on black",
                        "photo.jpg --low 50 --high 150 -o edges.png", canny_, "png");
    add_picture_command("threshold", "A thresholded image, of the input's depth",
                        "photo.jpg --level otsu -o binary.png", threshold_, "png");
    add_picture_command("sobel", "Sobel gradients, as a TIFF with the bands gx and gy",
                        "photo.jpg --size 5 -o gradients.tif", sobel_, "tif");
    add_command("check", "Decode each image, and name those that fail", "photos", decode_only_);
    app_.add_subcommand("devices", "List the devices that --device can name");
  }

  std::variant<Request, ListDevices, ExitStatus> parse(int argc, char** argv) {
    try {
      app_.parse(words_for_cli11(argc, argv));
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? ExitStatus::success : ExitStatus::usage;
    }
    if (!request_.command.empty()) return request_;
    if (!app_.get_subcommands().empty()) return ListDevices();
    std::cerr << app_.help();
    return ExitStatus::usage;
  }

 private:
  // `complete` fills in the defaults of the command's own, once all options have been read.
  template <typename Options>
  Command& add_command(const std::string& name, const char* summary, const char* example,
                       const Options& options, const std::function<void()>& complete = {}) {
    Command& command = commands_.emplace_back(app_, name, summary);
    command.parser().footer("Example:\n  keenpoint " + name + " " + example);
    command.parser().callback([this, &command, &options, name, complete] {
      if (request_.inputs.empty() && request_.list.empty()) {
        throw CLI::RequiredError("An input or --list");
      }
      request_.command = name;
      request_.operation = options;
      if (complete) complete();
      if (!upright_) upright_ = request_.format == nullptr || request_.format->upright;
      request_.reading.upright = *upright_;
      if (raw_size_) {
        const auto [type, channels] = raw_pixel_;
        request_.raw = {type, {raw_size_->first, raw_size_->second, channels}};
      }
      command.copy_settings_to(request_);
    });
    add_input_options(command);
    add_general_options(command.parser());
    return command;
  }

  void add_input_options(Command& command) {
    CLI::App& parser = command.parser();
    const auto set_inputs = [this](const std::vector<std::string>& inputs) {
      request_.inputs.assign(inputs.begin(), inputs.end());
    };
    parser
        .add_option_function<std::vector<std::string>>("inputs", set_inputs,
                                                       "Images, folders, or - for standard input")
        ->type_name("PATH")
        ->check(Command::is_named);
    command.add_path("--list", request_.list, "FILE", "More inputs, one on each line")
        ->group(kInputs);
    command.add_path("--root", request_.root, "FOLDER", "What names and a list's lines start from")
        ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
        ->group(kInputs);
    command
        .add_choice("--exif", upright_, {{"upright", true}, {"stored", false}},
                    "Whether to turn images by their tag; hloc and colmap default to stored")
        ->group(kInputs);
    Command::decimal(parser.add_option("--max-pixels", request_.reading.max_pixels,
                                       "Skip larger images without decoding them"))
        ->check(CLI::Range(std::int64_t{1}, kMaxPixels).description(""))
        ->group(kInputs);
    add_shard(parser);
    add_raw(command);
  }

  void add_shard(CLI::App& parser) {
    const auto set = [this](const std::string& text) {
      const auto shard = pair_in(text, '/');
      if (!shard || shard->first < 0 || shard->first >= shard->second) {
        refuse_option("--shard", text, "I/N with I from 0 to N - 1");
      }
      request_.shard = {static_cast<std::size_t>(shard->first),
                        static_cast<std::size_t>(shard->second)};
    };
    parser.add_option_function<std::string>("--shard", set, "Take every Nth image, from the Ith")
        ->type_name("I/N")
        ->group(kInputs);
  }

  void add_raw(Command& command) {
    const auto set = [this](const std::string& text) {
      raw_size_ = pair_in(text, 'x');
      if (!raw_size_ || std::min(raw_size_->first, raw_size_->second) < 1) {
        refuse_option("--raw", text, "a size such as 1920x1080");
      }
    };
    CLI::Option* raw =
        command.parser()
            .add_option_function<std::string>("--raw", set, "The input is raw frames of this size")
            ->type_name("WxH")
            ->group(kInputs);
    command
        .add_choice("--pixel-format", raw_pixel_,
                    {{"gray", {PixelType::u8, 1}},
                     {"gray16le", {PixelType::u16, 1}},
                     {"rgb24", {PixelType::u8, 3}}},
                    "Of raw frames, as ffmpeg names it")
        ->needs(raw)
        ->group(kInputs);
  }

  void add_general_options(CLI::App& parser) {
    parser.add_option("--device", request_.device, "auto, cpu, cuda[:N] or opencl[:N]")
        ->group(kGeneral);
    Command::decimal(parser.add_option("--threads", request_.threads,
                                       "The most CPU threads; 0 is one for each core"))
        ->check(CLI::Range(0, kMaxThreads).description(""))
        ->group(kGeneral);
    parser.add_flag("--time", request_.time, "Repeat the work and report its median time")
        ->group(kGeneral);
    parser.add_flag("-q,--quiet", request_.quiet, "Report nothing but errors")->group(kGeneral);
  }

  void add_max_side(Command& command) {
    command.add_number("--max-side", request_.max_side, "Shrink a larger image to this first")
        ->check(CLI::Range(1, kMaxSide).description(""));
  }

  // For every command that has results.
  void add_result_options(Command& command, const char* default_ending) {
    const auto set_ending = [this](const std::string& text) { ending_ = ending_of("." + text); };
    command.parser()
        .add_option_function<std::string>("--ending", set_ending, "Of the pictures in a folder")
        ->default_str(default_ending)
        ->group(kOutputs);
    command.parser()
        .add_flag("--overwrite", request_.overwrite, "Replace output files that exist")
        ->group(kOutputs);
  }

  template <typename Options>
  void add_picture_command(const char* name, const char* summary, const char* example,
                           Options& options, const char* default_ending) {
    Command& command = add_command(name, summary, example, options, [this, default_ending] {
      request_.ending = ending_.value_or(default_ending);
    });
    command.add_path("-o,--output", request_.pictures, "PATH", "The picture, or a folder for them")
        ->required()
        ->group(kOutputs);
    add_result_options(command, default_ending);
    add_options(command, options);
    add_max_side(command);
  }

  template <typename Options>
  Command& add_point_command(const char* name, const char* summary, const char* example,
                             Options& options) {
    static constexpr const char* kDrawingEnding = "jpg";
    Command& command = add_command(name, summary, example, options, [this] {
      if (request_.format == nullptr) request_.format = &format_implied_by(request_.points);
      request_.ending = ending_.value_or(kDrawingEnding);
    });
    command.add_path("-o,--output", request_.points, "FILE", "In place of standard output")
        ->group(kOutputs);
    Words<const PointFormat*> formats;
    for (const PointFormat& format : point_formats()) formats.emplace_back(format.name, &format);
    command
        .add_choice("--format", request_.format, formats, "By default, as the file's ending says")
        ->group(kOutputs);
    command
        .add_path("--draw", request_.pictures, "PATH",
                  "The picture with its points ringed, or a folder for them")
        ->group(kOutputs);
    add_result_options(command, kDrawingEnding);
    add_options(command, options);
    return command;
  }

  template <typename Options>
  void add_given_points_command(const char* name, const char* summary, const char* example,
                                Options& options) {
    add_point_command(name, summary, example, options)
        .add_file("--points", request_.given_points, "As CSV, with the columns x and y")
        ->required();
  }

  template <typename Options>
  void add_detector(const char* name, const char* summary, const char* example, Options& options) {
    Command& command = add_point_command(name, summary, example, options);
    command.add_file("--avoid", request_.given_points,
                     "Keep --min-distance from these points: CSV with the columns x and y");
    add_masks(command);
    add_max_side(command);
    CLI::Option* refine =
        command.parser().add_flag("--refine", request_.refines, "Give sub-pixel positions");
    command.add_setting("refine", [this] { return request_.refines; });
    command.add_number("--refine-radius", request_.refining.radius, "Of its window: 1 to 31")
        ->needs(refine);
  }

  void add_masks(Command& command) {
    CLI::Option* mask =
        command.add_file("--mask", request_.mask, "Drop points where this image is black");
    command
        .add_path("--mask-dir", request_.mask_folder, "FOLDER",
                  "The same, with NAME.png for each image")
        ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
        ->excludes(mask);
    command.add_setting("mask_dir", [this] {
      return request_.mask_folder.empty() ? Setting() : request_.mask_folder.string();
    });
  }

  CLI::App app_;
  std::deque<Command> commands_;
  Request request_;
  std::optional<bool> upright_;
  std::optional<std::string> ending_;
  std::optional<std::pair<int, int>> raw_size_;
  std::pair<PixelType, int> raw_pixel_{PixelType::u8, 1};  // With its channels.

  DecodeOnly decode_only_;
  FastOptions fast_;
  Corners harris_{CornerMethod::harris};
  Corners shi_tomasi_{CornerMethod::shi_tomasi};
  OrbOptions orb_{.selection = {.max_points = 1000}};
  Learned superpoint_;
  RefineOptions refine_;
  DescribeOrbOptions describe_orb_;
  CannyOptions canny_;
  ThresholdOptions threshold_;
  SobelOptions sobel_;
};

}  // namespace

std::variant<Request, ListDevices, ExitStatus> parse_arguments(int argc, char** argv) {
  return Parser().parse(argc, argv);
}

}  // namespace keenpoint::cli
