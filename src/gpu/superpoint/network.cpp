#include "gpu/superpoint/network.h"

#include <algorithm>
#include <array>
#include <utility>

namespace keenpoint::gpu {
namespace {

// Gathering pays once the map has this many cells for each tap. Chosen with gpu/superpoint.
constexpr std::size_t kCellsPerTap = 6;

Convolver choose_convolver(Runtime& runtime, Convolver best) {
  if (best >= Convolver::hopper && runtime.has_kernel("hopper_20_2")) return Convolver::hopper;
  return best >= Convolver::tensor && runtime.has_kernel("tensor_3x3") ? Convolver::tensor
                                                                       : Convolver::portable;
}

u32 output_blocks(const LayerArg& layer) { return divide_up(layer.outputs, kChunk); }

u32 count_tiles(const LayerArg& layer, int width, int height) {
  return divide_up<u32>(layer.width, width) * divide_up<u32>(layer.height, height);
}

template <int Height, int Teams>
void launch_resident(const Launcher& gpu, const char* kernel, const LayerArg& layer, int batch) {
  using Args = HopperArgs<Height, Teams>;
  const u32 tiles = count_tiles(layer, TensorArgs::kWidth, Height) * batch;
  const u32 blocks =
      std::clamp<u32>(gpu.runtime().multiprocessors() / output_blocks(layer), 1, tiles);
  gpu.launch(kernel, {blocks, output_blocks(layer), 1}, Args{layer, batch},
             Teams * Args::kTeamBytes + layer.chunks * kChunkWeightBytes);
}

// Tall tiles read the weights least often, and short ones spread a small map. A third team pays
// where a block has many tiles, and fits beside only one chunk. Chosen with gpu/superpoint.
void launch_hopper(const Launcher& gpu, const LayerArg& layer, int batch) {
  if (layer.first.address != 0) return launch_resident<30, 3>(gpu, "hopper_first", layer, batch);
  const u64 tiles_each =
      divide_up<u64>(u64{count_tiles(layer, TensorArgs::kWidth, 20)} * batch * output_blocks(layer),
                     gpu.runtime().multiprocessors());
  if (tiles_each == 1) return launch_resident<10, 2>(gpu, "hopper_10_2", layer, batch);
  if (tiles_each > 4 && layer.chunks == 1)
    return launch_resident<20, 3>(gpu, "hopper_20_3", layer, batch);
  launch_resident<20, 2>(gpu, "hopper_20_2", layer, batch);
}

}  // namespace

Network::Network(const Launcher& gpu, const Model& model, Convolver best)
    : gpu_(gpu),
      model_(model),
      convolver_(choose_convolver(gpu.runtime(), best)),
      type_(convolver_ == Convolver::portable ? PixelType::f32 : PixelType::f16),
      weights_(device_weights(model, gpu.workspace().device(), convolver_ != Convolver::portable)) {
  gpu.workspace().keep_if_captured(weights_.buffer);
}

ImageView Network::take_map(Shape shape) const {
  return map_at(gpu_.workspace().take_bytes(dense_bytes(type_, shape)), shape);
}

ImageView Network::map_at(Address memory, Shape shape) const {
  return {memory, type_, shape, {.image = Strides::planar(type_, shape).image}};
}

LayerArg Network::describe(int index, const ImageView& in, const ImageView& out) const {
  const Address weights = weights_.buffer.address();
  LayerArg layer{};
  layer.in = gpu_.array<const u8>(in.data, in.strides.image);
  layer.width = in.shape.width;
  layer.height = in.shape.height;
  layer.chunks = divide_up(in.shape.channels, kChunk);
  layer.outputs = kLayers[index].outputs;
  layer.pools = kLayers[index].pools ? 1 : 0;
  layer.weights = gpu_.array<const u8>(weights + weights_.layers[index].weights, 0);
  layer.activations = gpu_.array<const Activation>(weights + weights_.layers[index].activations, 0);
  layer.out = gpu_.array<u8>(out.data, out.strides.image);
  return layer;
}

void Network::launch_3x3(const LayerArg& layer, int batch) const {
  const auto launch = [&]<typename Args>(const char* kernel, const Args& args) {
    gpu_.launch(kernel,
                {count_tiles(layer, Args::kWidth, Args::kHeight), output_blocks(layer),
                 static_cast<u32>(batch)},
                args);
  };
  switch (convolver_) {
    case Convolver::portable: return launch("network_3x3", PortableArgs{layer});
    case Convolver::tensor:
      return launch(layer.first.address != 0 ? "tensor_first" : "tensor_3x3", TensorArgs{layer});
    case Convolver::hopper: return launch_hopper(gpu_, layer, batch);
  }
}

void Network::launch_1x1(LayerArg layer, int batch) const {
  layer.width *= std::exchange(layer.height, 1);
  const auto grid = [&](int cells) {
    return Grid{count_tiles(layer, cells, 1), output_blocks(layer), static_cast<u32>(batch)};
  };
  if (convolver_ == Convolver::portable) {
    gpu_.launch("network_1x1", grid(PortableArgs::kWidth * PortableArgs::kHeight),
                PortableArgs{layer});
  } else {
    gpu_.launch("tensor_1x1", grid(TensorArgs::kPointwiseCells), TensorArgs{layer});
  }
}

Cells Network::run(const ImageView& image, const LumaPlan& luma) const {
  // No later map is larger than the second layer's, so two of that size take turns.
  const Shape largest = output_of(image.shape, kLayers[1]);
  const std::array rooms{take_map(largest).data, take_map(largest).data};
  ImageView features = image;
  ImageView map = image;
  for (int index = 1; index <= kDetectorHead; ++index) {
    features = std::exchange(map, map_at(rooms[index % 2], output_of(map.shape, kLayers[index])));
    LayerArg layer = describe(index, features, map);
    if (index == 1) {
      layer.first = gpu_.array<const u8>(weights_.buffer.address() + weights_.layers[0].weights, 0);
      layer.image = gpu_.plane<const u8>(image);
      layer.luma = luma;
      if (type_ == PixelType::f16) layer.luma.scale *= TensorFirstLayer::kWhite;
    }
    launch_3x3(layer, image.shape.batch);
  }

  MutableImageView logits =
      gpu_.workspace().take_image(PixelType::f32, cells_of(image.shape, kLogits));
  logits.strides = Strides::planar(logits.type, logits.shape);
  LayerArg last = describe(kDetectorHead + 1, map, logits);
  last.is_planar = 1;
  launch_1x1(last, image.shape.batch);
  return {logits, features, &model_};
}

void Network::run_descriptor_head(const ImageView& features, const Destination& list,
                                  DescribeArgs& args) const {
  const Shape cells = features.shape;
  const std::size_t taps = std::size_t{list.limit()} * rules::Taps::kCount;
  args.are_taps = taps * kCellsPerTap <= pixel_count(cells) ? 1 : 0;
  const Shape wanted =
      args.are_taps != 0 ? Shape{static_cast<int>(taps), 1, 1, cells.batch} : cells;
  const ImageView hidden = take_map(output_of(wanted, kLayers[kDescriptorHead]));
  const ImageView out = take_map(output_of(wanted, kLayers[kDescriptorHead + 1]));

  if (args.are_taps != 0) {
    const ImageView patches = take_map({wanted.width, 1, kTaps * kFeatures, cells.batch});
    gpu_.launch("network_gather",
                {divide_up<u32>(wanted.width, GatherArgs::kThreads), kTaps * kFeatures / kChunk,
                 static_cast<u32>(cells.batch)},
                GatherArgs{gpu_.array<const u8>(features.data, features.strides.image), cells.width,
                           cells.height, kGroup * size_of(type_), args.taps, list.points(),
                           wanted.width, gpu_.array<u8>(patches.data, patches.strides.image)});
    launch_1x1(describe(kDescriptorHead, patches, hidden), cells.batch);
  } else {
    launch_3x3(describe(kDescriptorHead, features, hidden), cells.batch);
  }
  launch_1x1(describe(kDescriptorHead + 1, hidden, out), cells.batch);

  const s64 group_bytes = kGroup * size_of(type_);
  args.descriptors = {{gpu_.runtime().bind(out.data), cells.width * group_bytes, out.strides.image,
                       cells.width, cells.height},
                      group_bytes,
                      size_of(type_),
                      static_cast<s64>(pixel_count(wanted)) * group_bytes,
                      type_};
}

}  // namespace keenpoint::gpu
