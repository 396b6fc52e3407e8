// Runs a call on one array of images, or on each of a list in one batch.
#pragma once

#include <functional>

#include "core/task.h"
#include "session.h"

namespace keenpoint::python {

// What a call does for one session.
struct Job {
  // Runs without the GIL, perhaps beside other jobs. On a GPU, what it writes is there only later.
  std::function<void(Context&)> work;
  std::function<nb::object()> result;
  // If set, it is asked before and after the work, without the GIL, whether that has still to run.
  std::function<bool(Lane&)> make_room{};
};

// Returns the result of the job that `prepare` makes for an image, or a list of them for a list.
nb::object for_each_image(const Check& check, const char* image_name, nb::handle images,
                          const Where& where, Borrowed<Job, Session&> prepare);

}  // namespace keenpoint::python
