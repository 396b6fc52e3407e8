// Lets the interpreter exit while daemon threads make calls.
//
// Python ends such a thread where it next takes the GIL. Inside a call that would abort the
// process. So the exit waits for the calls in flight, and later ones never start.
#pragma once

namespace keenpoint::python {

// Lasts for a call. It is made and destroyed with the GIL held.
class InFlight {
 public:
  InFlight();
  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;
  ~InFlight();

  static void watch_for_exit();
};

}  // namespace keenpoint::python
