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

/// Chooses among a detector's candidates. `border` and `mask` act first, after suppression, so the
/// pixels that they exclude still suppress their neighbours.
///
/// Rank order is by falling score, the later raster position first among equals.
struct Selection {
  /// Keeps the best so many, in rank order.
  std::optional<std::int64_t> max_points{};
  /// In rank order, drops each point that is nearer than this to one already kept.
  double min_distance = 0;
  /// Drops points where this u8 image is 0. It has the image's size, and its batch or a batch of 1.
  std::optional<ImageView> mask{};
  /// Drops points in this many outermost rows and columns: by default none, unless the detector
  /// says otherwise.
  std::optional<int> border{};
};

/// One image's points, in host memory.
struct Keypoints {
  std::vector<Point> xy;
  std::vector<float> score;
  /// The candidates that passed `border` and `mask`, however many of them were kept.
  std::size_t found = 0;
  /// From SuperPoint: kDescriptorSize values of unit length for each point.
  std::vector<float> descriptors{};

  [[nodiscard]] std::size_t size() const { return xy.size(); }
  [[nodiscard]] bool empty() const { return xy.empty(); }

  friend bool operator==(const Keypoints&, const Keypoints&) = default;
};

struct PointCount {
  std::uint32_t size;   ///< The points written.
  std::uint32_t found;  ///< As in Keypoints.
};

/// The caller's arrays for a batch of lists. Each image has an equal share of `xy` and `score`, of
/// which it writes the first `size` entries. A share that is too small receives the strongest
/// points, in the order that the options imply.
///
/// All but `counts` live on one device. With them on a GPU and `counts` on the host, a call waits
/// for the counts alone; with everything on the GPU it does not wait.
struct PointsView {
  ArrayView<Point> xy;
  ArrayView<float> score;
  ArrayView<PointCount> counts;  ///< One for each image.
  /// For SuperPoint: kDescriptorSize values for each entry of `xy`. Without it none are computed.
  ArrayView<float> descriptors{};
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
