// One call from Python, on one array of images: where it runs, and how its arrays get there.
#pragma once

#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "array.h"
#include "context_pool.h"
#include "layout.h"

namespace keenpoint::python {

// The keywords that every operation has.
struct Where {
  std::optional<std::string_view> layout;
  nb::handle device;
  ContextPool* context;
};

class Session {
 public:
  Session(const Check& check, const char* image_name, nb::handle image, const Where& where);

  [[nodiscard]] const Array& image() const { return image_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] Shape shape() const { return view_.shape; }
  [[nodiscard]] PixelType type() const { return view_.type; }
  [[nodiscard]] Device device() const { return device_; }

  // Calls `work(lane, image)` without the GIL.
  template <typename Work>
  void run(const Work& work) {
    const nb::gil_scoped_release released;
    begin();
    work(*lane_, input(image_, view_));
    end();
  }

  // The rest is for `work`. These two return the view, or a copy that the work can reach.
  ImageView input(const Array& array, const ImageView& view);
  MutableImageView output(const Array& array, const MutableImageView& view);

  // Whether the work can use an array in place. If another stream has it, this waits for that.
  bool join(const Array& array);

  // The context that is ordered with an array's stream.
  Context& context_of(const Array& array) {
    return pool_.lane(array.data.device, array.stream).context;
  }

 private:
  struct Staged {
    const Array* array;
    Image stand_in;
    std::optional<MutableImageView> output;
  };

  void begin();
  void end();

  Array image_;
  Layout layout_;
  ImageView view_;
  ContextPool& pool_;
  Device device_;
  std::unique_lock<std::recursive_mutex> lock_;  // From the run until the results are copied.
  Lane* lane_ = nullptr;
  std::vector<Staged> staged_;
  bool must_wait_ = false;
};

// Whether an argument holds one value for each image of a list.
inline bool is_list(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

// Calls `call(image, part)` for an image, or for each of a list, and returns its result or a list
// of them. `part(name, argument)` gives that image's share of another argument.
template <typename Call>
nb::object for_each_image(const Check& check, nb::handle images, const Call& call) {
  const bool is_many = is_list(images);
  std::size_t index = 0;
  const auto part = [&](const char* name, nb::handle argument) -> nb::object {
    if (!is_many || !is_list(argument)) return nb::borrow(argument);
    if (nb::len(argument) != nb::len(images)) {
      check.refuse(name, concat("a list of ", nb::len(argument)),
                   concat("one for each of the ", nb::len(images), " images"));
    }
    return argument[index];
  };
  if (!is_many) return call(images, part);
  nb::list results;
  for (; index < nb::len(images); ++index) results.append(call(nb::object(images[index]), part));
  return results;
}

}  // namespace keenpoint::python
