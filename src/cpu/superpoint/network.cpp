// Each layer works through the image in strips of tiles, and pulls from the layer before it only
// the rows that the next strip needs. So a feature map is a ring of a few rows, nothing is computed
// twice, and threads share the tiles of a strip. The first layer is computed patch by patch inside
// the second.

#include "cpu/superpoint/network.h"

#include <algorithm>
#include <array>

#include "core/layout.h"
#include "cpu/superpoint/convolution.h"

namespace keenpoint::cpu {
namespace {

// Chosen with the benchmark's superpoint rows. A block's points should stay in the second-level
// cache, and a strip must keep every thread busy and pay for fetching the layer's weights.
constexpr int kBlockTiles = 18;
constexpr int kStripBlocksPerBand = 2;
constexpr int kLeastStripTiles = 288;
constexpr int kMostStripTiles = 1536;

constexpr int kMostChannels = 256;
using Pixel = std::array<float, kMostChannels>;

struct Tile {
  int x;
  int y;
};

// Rows of features that take turns. Beyond the map's edges patches read zeros.
class FeatureRows {
 public:
  FeatureRows() = default;
  FeatureRows(Workspace& scratch, float* values, Shape shape, int ring_rows)
      : values_(values),
        shape_(shape),
        ring_rows_(ring_rows),
        pitch_(pitch_of(shape)),
        zeros_(scratch.take<float>(pitch_)) {
    std::fill_n(zeros_, pitch_, 0);
  }

  static int padded_width(int width) { return round_up(width, kTileSide) + 2; }
  static std::ptrdiff_t pitch_of(Shape shape) {
    return std::ptrdiff_t{padded_width(shape.width)} * shape.channels;
  }

  [[nodiscard]] Shape shape() const { return shape_; }

  void clear_margins() const {
    for (int y = 0; y < ring_rows_; ++y) {
      std::fill(pixel(-1, y), pixel(0, y), 0);
      std::fill(pixel(shape_.width, y), pixel(-1, y) + pitch_, 0);
    }
  }

  [[nodiscard]] Patch patch(Tile tile) const {
    Patch rows{};
    for (int i = 0; i < kPatchSide; ++i) {
      const int y = tile.y * kTileSide - 1 + i;
      rows[i] = y >= 0 && y < shape_.height ? pixel(tile.x * kTileSide - 1, y) : zeros_;
    }
    return rows;
  }

  // For a tile with `side` outputs a side. Those beyond the map go to `waste`.
  [[nodiscard]] Places places(Tile tile, int side, float* waste) const {
    Places places{};
    for (int row = 0; row < side; ++row) {
      const int y = tile.y * side + row;
      float* const first = pixel(tile.x * side, y);
      for (int i = 0; i < side; ++i) {
        const bool is_inside = y < shape_.height && tile.x * side + i < shape_.width;
        places[row * side + i] = is_inside ? first + i * shape_.channels : waste;
      }
    }
    return places;
  }

 private:
  [[nodiscard]] float* pixel(int x, int y) const {
    return values_ + y % ring_rows_ * pitch_ + std::ptrdiff_t{x + 1} * shape_.channels;
  }

  float* values_ = nullptr;
  Shape shape_;
  int ring_rows_ = 0;
  std::ptrdiff_t pitch_ = 0;
  float* zeros_ = nullptr;
};

FeatureRows whole_map(Workspace& scratch, const ImageView& features) {
  return {scratch, const_cast<float*>(features.row<float>(0)), features.shape,
          features.shape.height};
}

// The first layer's outputs, a patch at a time.
class FirstLayer {
 public:
  FirstLayer(const PackedLayer& layer, const ImageView& image, const LumaPlan& luma)
      : layer_(layer), image_(image), luma_(luma) {}

  Patch patch(Tile tile) {
    constexpr int kSide = kPatchSide + 2;
    const int left = tile.x * kTileSide - 1;
    const int top = tile.y * kTileSide - 1;
    std::array<float, kSide * kSide> grey{};
    for (int y = std::max(top - 1, 0); y < std::min(top - 1 + kSide, image_.height); ++y) {
      for (int x = std::max(left - 1, 0); x < std::min(left - 1 + kSide, image_.width); ++x) {
        grey[(y - top + 1) * kSide + x - left + 1] = rules::luma(image_.row(y), x, luma_);
      }
    }
    first_layer(layer_, grey.data(), values_.data());

    Patch rows{};
    for (int i = 0; i < kPatchSide; ++i) {
      float* const row = &values_[i * kPatchSide * kChannels];
      const bool is_inside = top + i >= 0 && top + i < image_.height;
      const int columns = is_inside ? std::min(image_.width - left, kPatchSide) : 0;
      if (left < 0) std::fill_n(row, kChannels, 0);
      std::fill(row + columns * kChannels, row + kPatchSide * kChannels, 0);
      rows[i] = row;
    }
    return rows;
  }

 private:
  static constexpr int kChannels = kLayers[0].outputs;

  alignas(64) std::array<float, kPatchPoints * kChannels> values_;
  const PackedLayer& layer_;
  Plane<const u8> image_;
  LumaPlan luma_;
};

// Calls `work(first, block, worker)` for blocks that share `count` tiles.
template <typename Work>
void for_each_block(const Team& team, const PackedLayer& layer, int count, const Work& work) {
  const int size =
      std::clamp(round_up(2 * count / team.band_count(), kRowGroup), kRowGroup, kBlockTiles);
  team.for_each_part(divide_up(count, size), [&](int part, Worker& worker) {
    const int first = part * size;
    work(first, TileBlock(worker.scratch, layer, std::min(size, count - first)), worker);
  });
}

class Backbone {
 public:
  Backbone(const Team& team, const PackedModel& model, const ImageView& image, const LumaPlan& luma,
           const MutableImageView& features)
      : team_(team), model_(model), image_(image), luma_(luma) {
    const int strip_tiles = std::clamp(kBlockTiles * kStripBlocksPerBand * team.band_count(),
                                       kLeastStripTiles, kMostStripTiles);
    std::array<Shape, kBackboneLayers> shapes{image.shape};
    for (int i = 1; i < kBackboneLayers; ++i) {
      shapes[i] = output_of(shapes[i - 1], kLayers[i]);
      Stage& stage = stages_[i];
      stage.side = kTileSide / kLayers[i].step();
      stage.across = divide_up(shapes[i].width, stage.side);
      stage.down = divide_up(shapes[i].height, stage.side);
      stage.strip = divide_up(strip_tiles, stage.across);
    }

    Workspace& scratch = team.lead().scratch;
    for (int i = 1; i + 1 < kBackboneLayers; ++i) {
      // What the next layer's strip reads, and what is left over of this one's last.
      const int rows =
          std::min(stages_[i + 1].strip * kTileSide + 2 + stages_[i].strip * stages_[i].side,
                   shapes[i].height);
      stages_[i].out = {scratch, scratch.take<float>(FeatureRows::pitch_of(shapes[i]) * rows),
                        shapes[i], rows};
    }
    stages_.back().out = whole_map(scratch, features);
    for (const Stage& stage : stages_) stage.out.clear_margins();
  }

  // Runs a layer until it has given so many rows.
  void pull(int index, int rows) {
    Stage& stage = stages_[index];
    while (stage.done * stage.side < std::min(rows, stage.out.shape().height)) {
      const int end = std::min(stage.done + stage.strip, stage.down);
      if (index > 1) pull(index - 1, end * kTileSide + 1);
      run_strip(index, end);
      stage.done = end;
    }
  }

 private:
  struct Stage {
    FeatureRows out;
    int side;  // Of a tile's outputs.
    // In tiles.
    int across;
    int down;
    int strip;
    int done;
  };

  void run_strip(int index, int end) const {
    const Stage& stage = stages_[index];
    const auto tile = [&](int i) { return Tile{i % stage.across, stage.done + i / stage.across}; };
    for_each_block(team_, model_[index], (end - stage.done) * stage.across,
                   [&](int first, const TileBlock& block, Worker&) {
                     FirstLayer first_layer(model_[0], image_, luma_);
                     for (int i = 0; i < block.tiles; ++i) {
                       block.put(i, index == 1 ? first_layer.patch(tile(first + i))
                                               : stages_[index - 1].out.patch(tile(first + i)));
                     }
                     block.multiply();
                     alignas(64) Pixel waste;
                     for (int i = 0; i < block.tiles; ++i)
                       block.get(i, stage.out.places(tile(first + i), stage.side, waste.data()));
                   });
  }

  const Team& team_;
  const PackedModel& model_;
  ImageView image_;
  LumaPlan luma_;
  std::array<Stage, kBackboneLayers> stages_{};  // The first layer has none.
};

// A head's two layers, of which the second runs on each tile's wanted cells as they come.
class Head {
 public:
  Head(const PackedLayer& last, Shape cells, const u32* slots, float* out)
      : last_(last), cells_(cells), slots_(slots), out_(out) {}

  // Of a cell of the tile, in raster order.
  [[nodiscard]] u32 slot_of(Tile tile, int cell) const {
    const int x = tile.x * kTileSide + cell % kTileSide;
    const int y = tile.y * kTileSide + cell / kTileSide;
    if (x >= cells_.width || y >= cells_.height) return kNoSlot;
    const u32 position = y * cells_.width + x;
    return slots_ != nullptr ? slots_[position] : position;
  }

  [[nodiscard]] bool wants(Tile tile) const {
    for (int cell = 0; cell < kTileCells; ++cell) {
      if (slot_of(tile, cell) != kNoSlot) return true;
    }
    return false;
  }

  void finish(const TileBlock& block, const Tile* tiles, Workspace& scratch) const {
    auto* const hidden = scratch.take<Pixel>(kTileCells + 1);
    auto* const sums = scratch.take<float>(kTileCells * last_.padded_outputs);
    for (int i = 0; i < block.tiles; ++i) {
      std::array<u32, kTileCells> slots{};
      Places places{};
      int count = 0;
      for (int cell = 0; cell < kTileCells; ++cell) {
        slots[count] = slot_of(tiles[i], cell);
        places[cell] = hidden[slots[count] != kNoSlot ? count++ : kTileCells].data();
      }
      block.get(i, places);
      std::fill(hidden + count, hidden + round_up(count, kRowGroup), Pixel{});
      multiply_rows(last_, hidden->data(), round_up(count, kRowGroup), sums);
      for (int row = 0; row < count; ++row) write(sums + row * last_.padded_outputs, slots[row]);
    }
  }

 private:
  void write(const float* sums, std::size_t slot) const {
    const Layer& layer = *last_.plain;
    float* const to = out_ + slot * layer.spec.outputs;
    for (int i = 0; i < layer.spec.outputs; ++i)
      to[i] = (sums[i] + layer.bias[i]) * layer.scale[i] + layer.shift[i];
  }

  const PackedLayer& last_;
  Shape cells_;
  const u32* slots_;
  float* out_;
};

}  // namespace

MutableImageView take_features(Workspace& workspace, Shape cells) {
  MutableImageView features = workspace.take_image(
      PixelType::f32,
      {FeatureRows::padded_width(cells.width), cells.height, kFeatures, cells.batch});
  features.shape.width = cells.width;
  return features;
}

void run_backbone(const Team& team, const Model& model, const ImageView& image,
                  const LumaPlan& luma, const MutableImageView& features) {
  const ScratchScope scope(team.lead());
  Backbone(team, packed(model), image, luma, features)
      .pull(kBackboneLayers - 1, features.shape.height);
}

void run_head(const Team& team, const Model& model, int head, const ImageView& features,
              const u32* slots, float* out) {
  const ScratchScope scope(team.lead());
  const PackedModel& layers = packed(model);
  const FeatureRows rows = whole_map(team.lead().scratch, features);
  const Head outputs(layers[head + 1], features.shape, slots, out);

  const int across = divide_up(features.shape.width, kTileSide);
  const int all = across * divide_up(features.shape.height, kTileSide);
  Tile* const tiles = team.lead().scratch.take<Tile>(all);
  int count = 0;
  for (int i = 0; i < all; ++i) {
    tiles[count] = {i % across, i / across};
    if (outputs.wants(tiles[count])) ++count;
  }
  for_each_block(team, layers[head], count, [&](int first, const TileBlock& block, Worker& worker) {
    for (int i = 0; i < block.tiles; ++i) block.put(i, rows.patch(tiles[first + i]));
    block.multiply();
    outputs.finish(block, tiles + first, worker.scratch);
  });
}

}  // namespace keenpoint::cpu
