// From one input to the bytes of its results: the part of a run that all threads do at once.
#pragma once

#include <optional>
#include <string>

#include "contexts.h"
#include "destination.h"
#include "given_points.h"
#include "operation.h"
#include "source.h"
#include "store.h"

namespace keenpoint::cli {

// With neither a product nor the item's failure, an earlier run has done the work.
struct Work {
  Item item;
  std::optional<Product> product{};
  std::string summary{};
  double milliseconds = 0;  // With --time, the operation's median.
};

class Worker {
 public:
  Worker(const Request& request, const Inputs& inputs, const Operation& operation,
         const Layout& layout, const Destination& destination, const Store& store,
         Contexts& contexts);

  // What is wrong with this image alone becomes the item's failure. What would be wrong with every
  // image, such as an option or the device, is thrown.
  Work operator()(Item item) const;

 private:
  void produce(Work& work) const;
  [[nodiscard]] std::optional<Image> mask_for(const Item& item, Shape shape) const;
  [[nodiscard]] Outcome apply(const Scene& scene, double& milliseconds) const;
  [[nodiscard]] std::string encode_picture(const Outcome& outcome, const Picture& picture) const;

  const Request& request_;
  const Operation& operation_;
  const Layout& layout_;
  const Destination& destination_;
  const Store& store_;
  Contexts& contexts_;
  ReadOptions reading_;
  std::optional<Image> common_mask_;
  std::optional<GivenPoints> given_;
};

}  // namespace keenpoint::cli
