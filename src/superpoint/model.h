// SuperPoint's weights, and the forms in which devices keep them.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <tuple>
#include <vector>

#include "keenpoint/device.h"
#include "superpoint/layers.h"

namespace keenpoint {

// An output is relu(sum + bias) scale + shift. A batch norm after a ReLU folds into nothing else.
struct Layer {
  LayerSpec spec;
  std::vector<float> weights;
  std::vector<float> bias;
  std::vector<float> scale;
  std::vector<float> shift;

  // Taps are in raster order.
  [[nodiscard]] float weight(int output, int input, int tap) const {
    return weights[(output * spec.inputs + input) * spec.side * spec.side + tap];
  }
};

class Model {
 public:
  // From a safetensors file.
  explicit Model(std::span<const std::byte> file);

  [[nodiscard]] const Layer& layer(int index) const { return layers_[index]; }
  [[nodiscard]] Family family() const { return family_; }

  // What `make` gave the first time that this device asked for this form. It lasts as long as the
  // model.
  template <typename Make>
  const auto& prepared(Device device, int form, const Make& make) const {
    using Prepared = decltype(make());
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const void>& known = prepared_[{device.kind, device.index, form}];
    if (!known) known = std::make_shared<Prepared>(make());
    return *static_cast<const Prepared*>(known.get());
  }

 private:
  std::array<Layer, kLayers.size()> layers_;
  Family family_;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<Device::Kind, int, int>, std::shared_ptr<const void>> prepared_;
};

}  // namespace keenpoint
