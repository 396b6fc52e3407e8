#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "csv.h"
#include "output_files.h"
#include "picture.h"
#include "request.h"

namespace keenpoint::cli {
namespace {

void list_devices() {
  std::string text;
  for (const Device device : devices()) text += device.name() + "\t" + describe(device) + "\n";
  OutputFiles().write({}, text);
}

// One operation on one picture.
class Job {
 public:
  explicit Job(const Request& request)
      : request_(request),
        // For one image, starting a GPU takes longer than the CPU takes for the whole job.
        context_({request.device == "auto" ? Device::cpu() : Device::parse(request.device),
                  request.threads}),
        picture_(read_picture(request.input)) {}

  void operator()(ListDevices /*unused*/) {}

  void operator()(const FastOptions& options) { find_points(fast, options); }

  void operator()(const Corners& corners) {
    if (corners.method == CornerMethod::harris) {
      find_points(harris, corners.options);
    } else {
      find_points(shi_tomasi, corners.options);
    }
  }

  void operator()(const CannyOptions& options) {
    const Image grey = grey_of_8_bits();
    const Image edges(PixelType::u8, grey.shape);
    work([&] { canny(context_, grey, edges, options); });
    finish_with(edges, "edges");
  }

  void operator()(const ThresholdOptions& options) {
    const Image input = grey();
    const Image out(input.type, input.shape);
    work([&] { threshold(context_, input, out, options); });
    const auto* method = std::get_if<LevelMethod>(&options.level);
    finish_with(out,
                method == nullptr
                    ? "threshold"
                    : "level " + std::to_string(static_cast<int>(threshold_level(input, *method))));
  }

  void operator()(const SobelOptions& options) {
    const Image grey = grey_of_8_bits();
    const Image planes(sobel_type(options.size), {grey.shape.width, grey.shape.height, 1, 2});
    work([&] { sobel(context_, grey, planes.image(0), planes.image(1), options); });
    const Image both(planes.type, {grey.shape.width, grey.shape.height, 2});
    for (const int axis : {0, 1}) copy(context_, planes.image(axis), both.channel(axis));
    finish_with(both, "gradients");
  }

 private:
  void report(const std::string& line) const {
    if (!request_.quiet) std::cerr << line << '\n';
  }

  Image grey() {
    if (picture_.shape.channels == 1) return picture_;
    Image out(picture_.type, {picture_.shape.width, picture_.shape.height});
    to_grey(context_, picture_, out);
    return out;
  }

  Image grey_of_8_bits() {
    if (picture_.type == PixelType::u16) {
      report(request_.input.string() + " has 16 bits; this command uses the top 8");
      picture_ = to_8_bits(picture_);
    }
    return grey();
  }

  template <typename Work>
  void work(const Work& once) {
    once();
    if (!request_.time) return;
    using Clock = std::chrono::steady_clock;
    std::vector<std::chrono::duration<double, std::milli>> times;
    for (const auto end = Clock::now() + std::chrono::milliseconds(100);
         times.empty() || Clock::now() < end;) {
      const auto start = Clock::now();
      once();
      times.emplace_back(Clock::now() - start);
    }
    std::ranges::sort(times);
    std::ostringstream text;
    text << " in " << std::fixed << std::setprecision(3) << times[times.size() / 2].count()
         << " ms";
    timing_ = text.str();
  }

  template <typename Options>
  void find_points(void (*detect)(Context&, const ImageView&, const PointsOutput&, const Options&),
                   Options options) {
    const Image grey = grey_of_8_bits();
    Image mask;
    if (!request_.mask.empty()) options.selection.mask = mask = read_mask(request_.mask);
    Keypoints points;
    work([&] { detect(context_, grey, points, options); });

    if (!request_.drawing.empty()) {
      files_.write(request_.drawing, encode(draw_points(picture_, points), request_.drawing));
    }
    files_.write(request_.output, to_csv(points));
    finish(std::to_string(points.size()) +
           (points.size() < points.found ? " of " + std::to_string(points.found) : "") + " points");
  }

  void finish_with(const ImageView& result, const std::string& summary) {
    files_.write(request_.output, encode(result, request_.output));
    finish(summary);
  }

  void finish(const std::string& summary) {
    files_.commit();
    const Device device = context_.device();
    report(std::to_string(picture_.shape.width) + "x" + std::to_string(picture_.shape.height) +
           ": " + summary + timing_ + " on " + device.name() +
           (request_.device == "auto" ? " (the fastest for one image)" : ""));
  }

  const Request& request_;
  Context context_;
  Image picture_;
  OutputFiles files_;
  std::string timing_;
};

}  // namespace

void run(const Request& request) {
  if (std::holds_alternative<ListDevices>(request.operation)) {
    list_devices();
    return;
  }
  check_outputs(request);
  std::visit(Job(request), request.operation);
}

}  // namespace keenpoint::cli
