// One public call: it brings the caller's views into the form that back ends take, and back.
#pragma once

#include <array>
#include <cstddef>

#include "core/backend.h"
#include "core/check.h"
#include "core/float_mode.h"
#include "keenpoint/context.h"
#include "keenpoint/image.h"

namespace keenpoint {

class Call {
 public:
  using Name = Check::Name;

  Call(Context& context, const Check& check);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  [[nodiscard]] Backend& backend() const { return backend_; }

  // Refuses memory that the back end cannot reach, and notes whether the call must wait.
  void reach(Name name, const Footprint& memory);

  // Each returns its argument or, if a back end cannot take that, a stand-in in the workspace.
  ImageView input(Name name, const ImageView& view);
  MutableImageView output(Name name, const MutableImageView& view);
  // As `input`, for back ends that take any strides.
  ImageView strided_input(Name name, const ImageView& view);
  // As `input`, in the image's working type.
  ImageView working_input(Name name, const ImageView& view) {
    return in_working_type(input(name, view));
  }
  // As `working_input`, but channels that are planes stay so.
  ImageView colour_input(Name name, const ImageView& view);
  // As `working_input`, with colour turned to grey.
  ImageView grey_input(Name name, const ImageView& view, ColorOrder order);

  template <typename T>
  ArrayView<const T> input(Name name, ArrayView<const T> values) {
    return {input(name, values.data, values.size * sizeof(T)), values.size};
  }
  template <typename T>
  ArrayView<T> output(Name name, ArrayView<T> values) {
    return {output(name, values.data, values.size * sizeof(T)), values.size};
  }

  // Copies the stand-ins to the outputs, and waits if the call touched host memory.
  void finish();

 private:
  struct StagedOutput {
    ImageView stand_in;
    MutableImageView output;
  };

  struct StagedBytes {
    Address stand_in;
    MutableAddress output;
    std::size_t bytes = 0;
  };

  Address input(Name name, Address data, std::size_t bytes);
  MutableAddress output(Name name, MutableAddress data, std::size_t bytes);
  [[nodiscard]] bool is_ready(const ImageView& view) const;
  ImageView in_working_type(const ImageView& pixels);

  DefaultFloatMode float_mode_;
  Check check_;
  Backend& backend_;
  std::array<StagedOutput, 3> staged_;
  std::size_t staged_count_ = 0;
  std::array<StagedBytes, 2> staged_bytes_;
  std::size_t staged_bytes_count_ = 0;
  bool touches_host_ = false;
};

// Runs a call that makes a new result on this thread's default context, and waits for it.
template <typename Run>
void run_by_default(const ImageView& image, const Run& run) {
  Context& context = default_context(image.device());
  run(context);
  context.wait();
}

// The same for a result that is one map of the input's size, which `run(context, out)` fills. The
// input and the options must have been checked, so that a refusal never waits for an allocation.
template <typename Run>
Image map_by_default(const ImageView& input, PixelType type, const Run& run) {
  Image out(type, grey_shape(input.shape), input.device());
  run_by_default(input, [&](Context& context) { run(context, out); });
  return out;
}

}  // namespace keenpoint
