// SuperPoint's weights.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "keenpoint/device.h"
#include "superpoint/forms.h"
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
  // model. Threads that ask at once may each make one, since a fork could leave a lock held.
  template <typename Make>
  const auto& prepared(Device device, int form, const Make& make) const {
    using Prepared = decltype(make());
    const Forms::Key key{device.kind, device.index, form};
    const void* known = forms_.find(key);
    if (known == nullptr) known = forms_.add(key, std::make_shared<Prepared>(make()));
    return *static_cast<const Prepared*>(known);
  }

 private:
  std::array<Layer, kLayers.size()> layers_;
  Family family_;
  mutable Forms forms_;
};

}  // namespace keenpoint
