// One array of images in a call from Python: where its work runs, and how its arrays get there.
#pragma once

#include <list>
#include <optional>
#include <string_view>
#include <utility>

#include "array.h"
#include "context_pool.h"
#include "layout.h"

namespace keenpoint::python {

// The keywords that every operation has.
struct Where {
  std::optional<std::string_view> layout;
  nb::handle device;
  ContextPool* context;

  [[nodiscard]] ContextPool& pool() const {
    return context != nullptr ? *context : ContextPool::of_this_thread();
  }
};

// Whether an argument holds one value for each image of a list.
inline bool is_list(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

// Where an image is in the caller's list.
struct Place {
  std::size_t index;
  std::size_t count;
};

// An array that the work reads or writes.
struct Operand {
  enum class Role { input, callers_output, new_output };

  Array array;
  Role role;
  // Without one the array is flat: its values are adjacent.
  std::optional<MutableImageView> own_view;
  // For the work: the array's own memory, or a stand-in that the work can reach.
  MutableImageView view = own_view.value_or(MutableImageView(array.data, {}, {}, {}));
  std::optional<Buffer> stand_in{};

  template <typename T>
  [[nodiscard]] ArrayView<T> values() const {
    return {view.data, array.bytes() / sizeof(T)};
  }
};

class Session {
 public:
  Session(const Check& check, const char* image_name, nb::handle image, const Where& where,
          std::optional<Place> place);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() = default;

  [[nodiscard]] const Check& check() const { return image().check; }
  [[nodiscard]] const Array& image() const { return image_.array; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] Shape shape() const { return image_.view.shape; }
  [[nodiscard]] PixelType type() const { return image_.view.type; }
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] const std::optional<Place>& place() const { return place_; }
  // For the work.
  [[nodiscard]] ImageView view() const { return image_.view; }

  // This image's element of a list. Any other argument serves all images.
  [[nodiscard]] nb::object share(const char* name, nb::handle argument) const;
  // Likewise, but one array cannot take the results of several images.
  [[nodiscard]] nb::object share_of_output(const char* name, nb::handle argument) const;

  // The reference lasts as long as the session.
  const Operand& add(Operand::Role role, Array&& array, std::optional<MutableImageView> view = {});
  // Likewise, with the view that `view_of` gives.
  const Operand& add(Operand::Role role, Array&& array, const Layout& layout,
                     MutableImageView (Layout::*view_of)(const Array&) const = &Layout::view);
  [[nodiscard]] const std::list<Operand>& operands() const { return operands_; }

  // Sessions with equal keys run on one lane.
  [[nodiscard]] std::pair<Device, std::optional<void*>> lane_key() const;

  // These two go around the work, with the pool locked and without the GIL.
  Lane& begin();
  void end();

  // The context that is ordered with an array's stream. The pool must be locked.
  Context& context_of(const Array& array) {
    return pool_.lane(array.data.device, array.stream).context;
  }

 private:
  // Whether the work can use an array in place. If another stream has it, this waits for that.
  bool join(const Array& array);
  void stage(Operand& operand);

  Operand image_;
  Layout layout_;
  std::list<Operand> operands_;
  std::optional<Place> place_;
  ContextPool& pool_;
  Device device_;
  Lane* lane_ = nullptr;
  bool must_wait_ = false;
};

}  // namespace keenpoint::python
