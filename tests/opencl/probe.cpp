// Runs an operation on a device in a process of its own, since drivers read their settings once.
// It prints the device and whether the result is the CPU's, or else the error.
//
//   keenpoint_opencl_probe DEVICE sobel|otsu|f64|retry

#include <exception>
#include <iostream>
#include <string_view>

#include "harness/results.h"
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

// Calls of every kind, tried again after each error.
bool is_same_at_last(Context& context) {
  const Grey image = noise(90, 80);
  Results results(image.shape());
  for (int attempt = 0; attempt < 200; ++attempt) {
    try {
      results.compute(context, image, 20);
      break;
    } catch (const DeviceError& error) {
      std::cout << error.what() << '\n';
    }
  }
  return results == results_on_the_cpu(image, 20);
}

bool is_as_on_the_cpu(Context& context, std::string_view operation) {
  if (operation == "retry") return is_same_at_last(context);
  Context cpu;
  if (operation == "f64") return threshold_f64(context) == threshold_f64(cpu);
  return sobel_or_otsu(context, operation) == sobel_or_otsu(cpu, operation);
}

void probe(std::string_view device, std::string_view operation) {
  Context context(Device::parse(device));
  std::cout << context.device().name() << " is " << describe(context.device()) << '\n';
  const bool is_same = is_as_on_the_cpu(context, operation);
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
