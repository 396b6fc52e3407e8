// The words that stand for the library's enumerations, and the keywords that operations share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "core/check.h"
#include "keenpoint/modes.h"

// The last arguments of each operation, which make a Where.
#define KP_WHERE_PARAMETERS std::optional<Word> layout, nb::handle device, ContextPool *context
#define KP_WHERE_KEYWORDS "layout"_a = nb::none(), "device"_a = nb::none(), "context"_a = nb::none()

namespace keenpoint::python {

using Word = std::string_view;

// `words` are in the enumeration's order.
template <typename Enum>
Enum choose(const Check& check, const char* name, Word word, std::initializer_list<Word> words) {
  for (const Word& known : words) {
    if (known == word) return static_cast<Enum>(&known - words.begin());
  }
  std::string allowed;
  for (const Word known : words) allowed += concat(allowed.empty() ? "" : ", ", '"', known, '"');
  check.refuse(name, concat('"', word, '"'), allowed);
}

inline Ties ties_of(const Check& check, Word word) {
  return choose<Ties>(check, "ties", word, {"last", "strict", "all"});
}

inline Norm norm_of(const Check& check, Word word) {
  return choose<Norm>(check, "norm", word, {"l1", "l2"});
}

inline CornerMethod method_of(const Check& check, Word word) {
  return choose<CornerMethod>(check, "method", word, {"harris", "shi_tomasi"});
}

inline ColorOrder color_of(const Check& check, Word word) {
  return choose<ColorOrder>(check, "color", word, {"rgb", "bgr"});
}

}  // namespace keenpoint::python
