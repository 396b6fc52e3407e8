// Runs an operation on a device in a process of its own, since drivers read their settings once.
// It prints the device and whether the result is the CPU's, or else the error.
//
//   keenpoint_opencl_probe DEVICE sobel|otsu|f64

#include <exception>
#include <iostream>
#include <string_view>

#include "keenpoint/keenpoint.h"
#include "support/pictures.h"

namespace keenpoint::test {
namespace {

Grey sobel_or_otsu(Context& context, std::string_view operation) {
  const Grey image = noise(64, 48);
  Grey out(64, 48);
  if (operation == "otsu") {
    threshold(context, image.view(), out.out(), {.level = LevelMethod::otsu});
    return out;
  }
  Grid<std::int16_t> gx(64, 48);
  Grid<std::int16_t> gy(64, 48);
  sobel(context, image.view(), gx.out(), gy.out());
  return generate<std::uint8_t>(64, 48, [&](int x, int y) { return gx.at(x, y) + gy.at(x, y); });
}

Grid<double> threshold_f64(Context& context) {
  auto values = generate<double>(64, 48, [](int x, int y) { return x - y; });
  threshold(context, values.view(), values.out(), {.level = 0.5});
  return values;
}

void probe(std::string_view device, std::string_view operation) {
  Context context(Device::parse(device));
  std::cout << context.device().name() << " is " << describe(context.device()) << '\n';
  Context cpu;
  const bool is_same = operation == "f64"
                           ? threshold_f64(context) == threshold_f64(cpu)
                           : sobel_or_otsu(context, operation) == sobel_or_otsu(cpu, operation);
  std::cout << (is_same ? "the same bytes" : "other bytes");
}

}  // namespace
}  // namespace keenpoint::test

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  try {
    keenpoint::test::probe(argv[1], argv[2]);
  } catch (const std::exception& error) {
    std::cout << error.what();
  }
}
