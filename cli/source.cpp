#include "source.h"

#include <functional>

#include "text.h"

namespace keenpoint::cli {
namespace {

std::span<char> bytes_of(const Image& frame) {
  return {frame.row<char>(0), static_cast<std::size_t>(frame.strides.image)};
}

}  // namespace

Stamp Item::stamp() const {
  if (!frame) return stamp_of(path);
  return std::hash<std::string_view>()({bytes_of(*frame).data(), bytes_of(*frame).size()});
}

Source::Source(const Request& request, const Inputs& inputs) : request_(request), inputs_(inputs) {
  if (request.raw) {
    check_size(request.raw->shape, request.reading);
    stream_ = File::to_read(inputs.path_of(request.inputs[0]));
  } else {
    position_ = request.shard.index;
  }
}

std::optional<std::size_t> Source::size() const {
  if (stream_) return std::nullopt;
  const auto [index, count] = request_.shard;
  return (inputs_.names.size() + count - 1 - index) / count;
}

std::optional<Item> Source::next() {
  if (stream_) return next_frame();
  if (position_ >= inputs_.names.size()) return std::nullopt;
  const std::string& name = inputs_.names[position_];
  position_ += request_.shard.count;
  return Item{name, inputs_.path_of(name)};
}

std::optional<Item> Source::next_frame() {
  const Image frame(request_.raw->type, request_.raw->shape);
  const std::span<char> bytes = bytes_of(frame);
  while (const std::size_t filled = stream_->read(bytes)) {
    const std::size_t position = position_++;
    Item item{.name = "frame-" + zero_padded(position), .frame = frame};
    // Every shard reports this, since a wrong size spoils every frame.
    if (filled < bytes.size()) {
      item.failure = "the stream ends after " + std::to_string(filled) + " of the frame's " +
                     count_of(bytes.size(), "byte") + "; are --raw and --pixel-format right?";
    }
    if (!item.failure.empty() || position % request_.shard.count == request_.shard.index) {
      return item;
    }
  }
  return std::nullopt;
}

}  // namespace keenpoint::cli
