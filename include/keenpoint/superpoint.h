// SuperPoint: learned keypoints with descriptors.
//
// The network sees an image as cells of 8x8 pixels. The last columns and rows, which fill no cell,
// are seen but hold no points.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"
#include "keenpoint/modes.h"

namespace keenpoint {

class Model;

/// The network's weights. Copies share them, and any number of threads and devices may use them at
/// once. A device's first call prepares its own copy.
class SuperPoint {
 public:
  /// Reads a safetensors file with the tensor names of Magic Leap's, Hugging Face's or rpautrat's
  /// checkpoint. Throws InvalidArgument for any other, and std::filesystem::filesystem_error if it
  /// cannot be read.
  explicit SuperPoint(const std::filesystem::path& file);
  /// The same from such a file's bytes, which are not needed afterwards.
  static SuperPoint from_memory(std::span<const std::byte> file);

  /// What the matchers for this family of weights expect.
  [[nodiscard]] Sampling sampling() const;

  /// For the library's own use.
  [[nodiscard]] const Model& model() const;

 private:
  explicit SuperPoint(std::shared_ptr<const Model> model);

  std::shared_ptr<const Model> model_;
};

/// Dense f32 results, 8 pixels a side for each cell. Each is made only if it is given.
struct ScoreMaps {
  std::optional<MutableImageView> scores{};
  std::optional<MutableImageView> suppressed{};  ///< What `nms` makes of the scores.
};

struct SuperPointOptions {
  double threshold = 0.005;  ///< A point's score is above this.
  int radius = 4;            ///< As in NmsOptions.
  int rounds = 3;            ///< As in NmsOptions.
  Ties ties = Ties::last;
  std::optional<Sampling> sampling{};  ///< By default, the weights' own.
  /// A larger image is shrunk to this first. `radius`, `border` and the maps are then in its
  /// pixels; the points and the rest of the selection stay in the caller's.
  std::optional<int> max_side{};
  Selection selection{};  ///< Its border is 4 by default.
  ColorOrder color = ColorOrder::rgb;
  ScoreMaps maps{};
};

/// Finds points in rank order, and their descriptors. The image is grey or colour: u8, u16, or any
/// float type with values from 0 to 1.
///
/// A device gives the same bytes on every run, but devices differ slightly: NVIDIA GPUs hold the
/// network's values in f16.
void superpoint(Context& context, const SuperPoint& weights, const ImageView& image,
                const PointsOutput& out, const SuperPointOptions& options = {});
Keypoints superpoint(const SuperPoint& weights, const ImageView& image,
                     const SuperPointOptions& options = {});

/// As in SuperPointOptions.
struct DecodeOptions {
  double threshold = 0.005;
  int radius = 4;
  int rounds = 3;
  Ties ties = Ties::last;
  Selection selection{};  ///< A mask has the size of the scores, or of their image.
  ScoreMaps maps{};
};

/// The outputs of a network that ran elsewhere, with a pixel for each cell. Each is f32, f16 or
/// bf16, with any strides: see Strides::planar for channels that come first.
struct NetworkOutput {
  ImageView logits;       ///< 65 channels.
  ImageView descriptors;  ///< 256 channels.
};

/// Turns them into points in rank order, with the same bytes on every device.
void superpoint_decode(Context& context, const NetworkOutput& network, Sampling sampling,
                       const PointsOutput& out, const DecodeOptions& options = {});
Keypoints superpoint_decode(const NetworkOutput& network, Sampling sampling,
                            const DecodeOptions& options = {});

}  // namespace keenpoint
