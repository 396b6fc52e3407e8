// Point lists, and the selection that every detector applies to them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "keenpoint/array.h"
#include "keenpoint/image.h"

namespace keenpoint {

/// x runs right and y down. Pixel centres are whole numbers.
struct Point {
  float x;
  float y;

  friend constexpr bool operator==(Point, Point) = default;
};

/// Chooses among a detector's candidates, after suppression, in the order of these steps:
///
/// 1. `border`, `mask` and `avoid`. The pixels that they exclude still suppress their neighbours.
/// 2. `fallback_threshold`.
/// 3. `min_distance`, then `per_cell`, then `max_points`, each in rank order: by falling score, and
///    among equals the later level and then the later raster position first.
///
/// An option that cannot act, such as `avoid` without `min_distance`, is refused.
struct Selection {
  /// Keeps the best so many. The levels of a pyramid share them in proportion to scale^-level, and
  /// what a level cannot fill goes to the best of the others' remaining points.
  std::optional<std::int64_t> max_points{};
  /// Drops each point that is nearer than this to one already kept, on any level.
  double min_distance = 0;
  /// Drops points where this u8 image is 0. It has the image's size, and its batch or a batch of 1.
  std::optional<ImageView> mask{};
  /// Drops points in this many outermost rows and columns of their level: by default none, unless
  /// the detector says otherwise.
  std::optional<int> border{};
  /// Drops points nearer than `min_distance` to any of these. Each image of a batch has an equal
  /// share, which may be empty. A NaN point is near nothing, and so can fill a share up.
  std::optional<ArrayView<const Point>> avoid{};
  /// The side of the squares, from the top left, that the next two options act on.
  std::optional<int> cell{};
  /// Keeps the best so many of each square.
  std::optional<int> per_cell{};
  /// A square with no candidate at the detector's threshold takes those at this lower one.
  std::optional<double> fallback_threshold{};
};

/// One image's points, in host memory.
struct Keypoints {
  std::vector<Point> xy;
  std::vector<float> score;
  /// The candidates that the first two steps of the selection left, however many were kept.
  std::size_t found = 0;
  /// From SuperPoint: kDescriptorSize values of unit length for each point.
  std::vector<float> descriptors{};
  /// From a pyramid: the level on which each point was found.
  std::vector<std::int32_t> level{};
  /// From ORB: degrees from 0 up to 360, growing from x towards y.
  std::vector<float> angle{};
  /// From ORB: kBinaryDescriptorSize bytes for each point.
  std::vector<std::uint8_t> binary_descriptors{};

  [[nodiscard]] std::size_t size() const { return xy.size(); }
  [[nodiscard]] bool empty() const { return xy.empty(); }

  friend bool operator==(const Keypoints&, const Keypoints&) = default;
};

struct PointCount {
  std::uint32_t size;   ///< The points written.
  std::uint32_t found;  ///< As in Keypoints.
};

/// The caller's arrays for a batch of lists. Each image has an equal share of each array, of
/// which it writes the first `size` entries. A share that is too small receives the strongest
/// points, in the order that the options imply.
///
/// All but `counts` live on one device. With them on a GPU and `counts` on the host, a call waits
/// for the counts alone; with everything on the GPU it does not wait.
struct PointsView {
  ArrayView<Point> xy;
  ArrayView<float> score;
  ArrayView<PointCount> counts;  ///< One for each image.

  /// The rest are as in Keypoints, for each entry of `xy`. One that is not given is not computed.
  ArrayView<float> descriptors{};
  ArrayView<std::int32_t> level{};
  ArrayView<float> angle{};
  ArrayView<std::uint8_t> binary_descriptors{};
};

/// Where a detector puts its points. It is made implicitly from any of the three.
struct PointsOutput {
  /// The list of a batch of one. It grows as needed and keeps its capacity.
  PointsOutput(Keypoints& list) : target(std::span(&list, 1)) {}
  /// Resized to a list for each image.
  PointsOutput(std::vector<Keypoints>& lists) : target(&lists) {}
  PointsOutput(const PointsView& arrays) : target(arrays) {}

  std::variant<std::span<Keypoints>, std::vector<Keypoints>*, PointsView> target;
};

}  // namespace keenpoint
