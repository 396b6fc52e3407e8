#include "reference/superpoint.h"

#include <numeric>

namespace keenpoint::reference {
namespace {

using test::Tensor;

Grid<double> convolve(const Grid<double>& in, const Tensor& weight, const Tensor& bias) {
  const int side = weight.shape[2];
  Grid<double> out(in.width, in.height, weight.shape[0]);
  std::vector<double> window(static_cast<std::size_t>(in.channels) * side * side);
  for (int y = 0; y < in.height; ++y) {
    for (int x = 0; x < in.width; ++x) {
      for (int i = 0; i < std::ssize(window); ++i) {
        const int u = x + i % side - side / 2;
        const int v = y + i / side % side - side / 2;
        window[i] = in.contains(u, v) ? in.at(u, v, i / side / side) : 0;
      }
      for (int channel = 0; channel < out.channels; ++channel) {
        out.at(x, y, channel) = std::transform_reduce(window.begin(), window.end(),
                                                      &weight.values[channel * window.size()],
                                                      double{bias.values[channel]});
      }
    }
  }
  return out;
}

Grid<double> pool(const Grid<double>& in) {
  Grid<double> out(in.width / 2, in.height / 2, in.channels);
  for (int y = 0; y < out.height; ++y) {
    for (int x = 0; x < out.width; ++x) {
      for (int c = 0; c < in.channels; ++c) {
        out.at(x, y, c) = std::max({in.at(2 * x, 2 * y, c), in.at(2 * x + 1, 2 * y, c),
                                    in.at(2 * x, 2 * y + 1, c), in.at(2 * x + 1, 2 * y + 1, c)});
      }
    }
  }
  return out;
}

void normalise(std::vector<double>& values) {
  const double length =
      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  for (double& value : values) value /= std::max(length, 1e-12);
}

}  // namespace

Grid<double> shrink(const Grid<double>& image, int width, int height) {
  const auto overlap = [](int pixel, int index, double step) {
    return std::max(0.0, std::min(pixel + 1.0, (index + 1) * step) -
                             std::max<double>(pixel, index * step)) /
           step;
  };
  const double across = 1.0 * image.width / width;
  const double down = 1.0 * image.height / height;
  Grid<double> out(width, height, image.channels);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (auto v = static_cast<int>(y * down); v < std::min<double>((y + 1) * down, image.height);
           ++v) {
        for (auto u = static_cast<int>(x * across);
             u < std::min<double>((x + 1) * across, image.width); ++u) {
          for (int c = 0; c < image.channels; ++c)
            out.at(x, y, c) += overlap(u, x, across) * overlap(v, y, down) * image.at(u, v, c);
        }
      }
    }
  }
  return out;
}

Cells run_network(const test::Tensors& weights, test::Naming naming, const Grid<double>& grey) {
  const std::vector<std::string> names = test::layer_names(naming);
  const bool has_norms = naming == test::Naming::rpautrat;
  const auto layer = [&](int index, const Grid<double>& in) {
    const auto tensor = [&](const std::string& part) -> const Tensor& {
      return weights.at(names[index] + part);
    };
    Grid<double> out = convolve(in, tensor(has_norms ? ".conv.weight" : ".weight"),
                                tensor(has_norms ? ".conv.bias" : ".bias"));
    if (index != 9 && index != 11) {
      for (double& value : out.values) value = std::max(value, 0.0);
    }
    if (!has_norms) return out;
    for (int c = 0; c < out.channels; ++c) {
      const auto norm = [&](const char* part) -> double {
        return tensor(std::string(".bn.") + part).values[c];
      };
      const double mean = norm("running_mean");
      const double gain = norm("weight") / std::sqrt(norm("running_var") + 0.001);
      const double offset = norm("bias");
      for (std::size_t i = c; i < out.values.size(); i += out.channels)
        out.values[i] = (out.values[i] - mean) * gain + offset;
    }
    return out;
  };
  Grid<double> features = grey;
  for (int block = 0; block < 4; ++block) {
    features = layer(2 * block + 1, layer(2 * block, features));
    if (block < 3) features = pool(features);
  }
  return {layer(9, layer(8, features)), layer(11, layer(10, features))};
}

Grid<double> scores_of(const Grid<double>& logits) {
  Grid<double> scores(8 * logits.width, 8 * logits.height);
  for (int y = 0; y < logits.height; ++y) {
    for (int x = 0; x < logits.width; ++x) {
      double greatest = logits.at(x, y);
      for (int c = 1; c < 65; ++c) greatest = std::max(greatest, logits.at(x, y, c));
      double total = 0;
      for (int c = 0; c < 65; ++c) total += std::exp(logits.at(x, y, c) - greatest);
      for (int c = 0; c < 64; ++c)
        scores.at(8 * x + c % 8, 8 * y + c / 8) = std::exp(logits.at(x, y, c) - greatest) / total;
    }
  }
  return scores;
}

std::vector<double> describe(const Grid<double>& descriptors, Point point, Sampling sampling) {
  const auto coordinate = [&](double pixel, int cells) {
    return sampling == Sampling::legacy ? (2 * pixel - 7) * (cells - 1) / (16 * cells - 9)
                                        : (2 * pixel - 7) / 16;
  };
  const double u = coordinate(point.x, descriptors.width);
  const double v = coordinate(point.y, descriptors.height);
  std::vector<double> blend(descriptors.channels);
  // Padded with zeros, as the published code has it.
  for (auto y = static_cast<int>(std::floor(v)); y <= v + 1; ++y) {
    for (auto x = static_cast<int>(std::floor(u)); x <= u + 1; ++x) {
      if (!descriptors.contains(x, y)) continue;
      std::vector<double> cell(descriptors.channels);
      for (int c = 0; c < descriptors.channels; ++c) cell[c] = descriptors.at(x, y, c);
      normalise(cell);
      for (int c = 0; c < descriptors.channels; ++c)
        blend[c] += (1 - std::abs(u - x)) * (1 - std::abs(v - y)) * cell[c];
    }
  }
  normalise(blend);
  return blend;
}

}  // namespace keenpoint::reference
