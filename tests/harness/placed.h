// Images laid out in awkward ways, between bytes that must neither matter nor change.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "keenpoint/keenpoint.h"
#include "support/grid.h"
#include "support/random.h"

namespace keenpoint::test {

template <typename T>
using Batch = std::vector<Grid<T>>;

template <typename T>
std::vector<ImageView> views_of(const Batch<T>& batch) {
  std::vector<ImageView> views;
  for (const Grid<T>& grid : batch) views.push_back(grid.view());
  return views;
}

// Room for a batch like `images`, which must outlive it, on the context's device or on the host.
// The layout is drawn at random, and every byte starts as noise. On the host, a view may begin or
// end at an unmapped page.
class Placed {
 public:
  enum class Role { input, output };

  Placed(Context& context, std::vector<ImageView> images, Role role, Random& random);

  template <typename T>
  static Placed input(Context& context, const Batch<T>& images, Random& random) {
    return {context, views_of(images), Role::input, random};
  }
  template <typename T>
  static Placed output(Context& context, const Batch<T>& expected, Random& random) {
    return {context, views_of(expected), Role::output, random};
  }

  [[nodiscard]] const MutableImageView& view() const { return view_; }

  // Expects the view to hold `images`, and every other byte to be as it was.
  void expect(const std::vector<ImageView>& images) const;
  void expect() const { expect(images_); }

 private:
  template <typename Visit>
  void for_each_value(const std::vector<ImageView>& images, const Visit& visit) const;

  Context& context_;
  std::vector<ImageView> images_;
  std::vector<std::uint8_t> start_;
  Buffer buffer_;
  std::shared_ptr<void> fenced_;
  MutableAddress memory_;  // In one of those two.
  MutableImageView view_;
};

// A copy of some values, on the context's device or on the host.
template <typename T>
class PlacedArray {
 public:
  PlacedArray(Context& context, const std::vector<T>& values, Random& random)
      : context_(context),
        array_(values.size(), random.one_in(3) ? Device::cpu() : context.device()) {
    copy(context, {values.data()}, view().data, values.size() * sizeof(T));
  }

  [[nodiscard]] ArrayView<T> view() const { return array_.view(); }

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(view().size);
    copy(context_, view().data, {values.data()}, values.size() * sizeof(T));
    return values;
  }

 private:
  Context& context_;
  Array<T> array_;
};

}  // namespace keenpoint::test
