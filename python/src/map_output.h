// An image that a call writes: the caller's `out`, or a new array.
#pragma once

#include "session.h"

namespace keenpoint::python {

class MapOutput {
 public:
  // With the image's axes and channels.
  static MapOutput like_image(const Session& session, nb::handle out) {
    return {session, session.layout(), out, session.type(), session.shape()};
  }

  static MapOutput grey(const Session& session, nb::handle out, PixelType type) {
    return {session, session.layout().grey(), out, type, grey_shape(session.shape())};
  }

  // For the session's work.
  [[nodiscard]] MutableImageView in(Session& session) const {
    return session.output(array_, view_);
  }

  [[nodiscard]] nb::object result() const {
    return is_callers_ ? array_.object : image_.finish(array_);
  }

 private:
  MapOutput(const Session& session, const Layout& layout, nb::handle out, PixelType type,
            Shape shape)
      : image_(session.image()),
        is_callers_(!out.is_none()),
        array_(is_callers_ ? Array(image_.check, "out", out) : layout.make(image_, type, shape)),
        view_(layout.view(array_)) {}

  const Array& image_;
  bool is_callers_;
  Array array_;
  MutableImageView view_;
};

// One array cannot take the results of a list of images.
inline void check_out_fits(const Check& check, nb::handle images, nb::handle out) {
  if (is_list(images) && !out.is_none() && !is_list(out)) {
    check.refuse("out", "one array", "a list, with one for each image");
  }
}

}  // namespace keenpoint::python
