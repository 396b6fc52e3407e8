// A borrowed callable. Unlike std::function it never allocates.
#pragma once

namespace keenpoint {

template <typename Result, typename... Arguments>
class Borrowed {
 public:
  template <typename Callable>
  Borrowed(const Callable& callable)
      : callable_(&callable), call_([](const void* self, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(self))(arguments...);
        }) {}

  Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

template <typename... Arguments>
using Task = Borrowed<void, Arguments...>;

}  // namespace keenpoint
