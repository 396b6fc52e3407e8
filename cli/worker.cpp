#include "worker.h"

#include <algorithm>
#include <chrono>
#include <climits>
#include <stdexcept>
#include <utility>
#include <vector>

#include "pictures/bilevel_png.h"
#include "pictures/draw.h"
#include "pictures/write.h"
#include "text.h"

namespace keenpoint::cli {
namespace {

class BadOption : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The library refuses a bad option and an unfit image alike. A plain image tells them apart.
void check_options(Context& context, const Operation& operation, const Scene& scene) {
  const Keypoints none;
  const Image plain(scene.pixels.type, {64, 64});
  std::fill_n(plain.row<char>(0), plain.strides.image, 0);
  try {
    operation.apply(context, {.pixels = plain, .given = scene.given != nullptr ? &none : nullptr});
  } catch (const InvalidType&) {
    return;
  } catch (const InvalidArgument& error) {
    throw BadOption(error.what());
  }
}

double median_milliseconds(const std::function<void()>& call) {
  using Clock = std::chrono::steady_clock;
  std::vector<std::chrono::duration<double, std::milli>> times;
  for (const auto end = Clock::now() + std::chrono::milliseconds(100);
       times.empty() || Clock::now() < end;) {
    const auto start = Clock::now();
    call();
    times.emplace_back(Clock::now() - start);
  }
  std::ranges::sort(times);
  return times[times.size() / 2].count();
}

}  // namespace

Worker::Worker(const Request& request, const Inputs& inputs, const Operation& operation,
               const Layout& layout, const Destination& destination, const Store& store,
               Contexts& contexts)
    : request_(request),
      operation_(operation),
      layout_(layout),
      destination_(destination),
      store_(store),
      contexts_(contexts),
      reading_(request.reading) {
  if (request.format != nullptr && destination.has_pictures()) reading_.planes = Planes::both;
  if (!request.mask.empty()) common_mask_ = read_mask(request.mask, reading_);
  if (!request.given_points.empty()) given_.emplace(request.given_points, inputs.names);
}

Work Worker::operator()(Item item) const {
  Work work{std::move(item)};
  try {
    if (work.item.failure.empty()) produce(work);
  } catch (const BadOption&) {
    throw;
  } catch (const DeviceError&) {
    throw;
  } catch (const std::exception& error) {
    work.item.failure = cause_of(error);
  }
  work.item.frame.reset();
  return work;
}

void Worker::produce(Work& work) const {
  const Item& item = work.item;
  Product product{.input = item.stamp()};
  if (product.input != kNoStamp && !request_.mask_folder.empty()) {
    product.input += stamp_of(mask_path_of(request_.mask_folder, item.name));
  }
  if (store_.has_finished(item.name, product.input)) return;
  if (destination_.picture_of(item.name).filename().native().size() > NAME_MAX) {
    throw std::runtime_error("its name is too long to take another ending");
  }

  const Picture picture =
      item.frame ? Picture{*item.frame, *item.frame} : read_picture(item.path, reading_);
  const Shape shape = picture.pixels.shape;
  const Scene scene{picture.pixels, mask_for(item, shape),
                    given_ ? &given_->of(item.name) : nullptr};
  Outcome outcome = apply(scene, work.milliseconds);
  work.summary = size_text(shape) + ": " + outcome.summary;

  if (destination_.has_pictures()) product.picture = encode_picture(outcome, picture);
  if (request_.format != nullptr) {
    Record& record = product.record.emplace(
        Record{as_utf8(item.name), shape, picture.focal_length_35mm, std::move(outcome.features)});
    if (const auto to_text = request_.format->to_text) record.text = to_text(record, layout_);
  }
  work.product = std::move(product);
}

std::optional<Image> Worker::mask_for(const Item& item, Shape shape) const {
  std::optional<Image> mask =
      request_.mask_folder.empty()
          ? common_mask_
          : read_mask(mask_path_of(request_.mask_folder, item.name), reading_);
  if (mask && mask->shape != Shape{shape.width, shape.height}) {
    throw std::runtime_error("the image is " + size_text(shape) + ", and its mask is " +
                             size_text(mask->shape));
  }
  return mask;
}

Outcome Worker::apply(const Scene& scene, double& milliseconds) const {
  const auto context = contexts_.borrow();
  try {
    Outcome outcome = operation_.apply(*context, scene);
    if (request_.time) {
      milliseconds = median_milliseconds([&] { operation_.apply(*context, scene); });
    }
    return outcome;
  } catch (const InvalidArgument&) {
    check_options(*context, operation_, scene);
    throw;
  }
}

std::string Worker::encode_picture(const Outcome& outcome, const Picture& picture) const {
  const std::string& ending = destination_.picture_ending();
  const Image image =
      outcome.picture ? *outcome.picture : draw_points(picture.colour, outcome.features);
  return outcome.is_bilevel && ending == "png" ? encode_bilevel_png(image, layout_.settings)
                                               : encode(image, ending, layout_.settings);
}

}  // namespace keenpoint::cli
