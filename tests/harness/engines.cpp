#include "harness/engines.h"

#include <gtest/gtest.h>
#include <hwy/detect_targets.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "cpu/backend.h"
#include "keenpoint/error.h"
#include "keenpoint/threshold.h"

namespace keenpoint::test {
namespace {

struct Engine {
  std::string name;
  Context context;
  std::int64_t target = 0;
};

// The items of a variable, which has commas between them.
std::vector<std::string> list_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream text(value != nullptr ? value : "");
  std::vector<std::string> items;
  for (std::string item; std::getline(text, item, ',');) items.push_back(item);
  return items;
}

void add_cpu_engines(std::vector<Engine>& all) {
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  const auto add = [&](std::int64_t target, int threads, bool eager) {
    all.push_back({std::string(hwy::TargetName(target)) + "/" + std::to_string(threads) +
                       (eager ? "-eager" : ""),
                   Context(cpu::make_backend(threads, eager)), target});
  };
  const std::vector<std::string> names = list_in("KEENPOINT_TEST_TARGETS");
  for (const std::string& name : names) {
    const auto target = std::ranges::find(targets, name, hwy::TargetName);
    if (target == targets.end()) throw std::runtime_error("no instruction set is named " + name);
    add(*target, 3, true);
  }
  if (!names.empty()) return;
  for (const std::int64_t target : targets) {
    add(target, 1, false);
    add(target, 3, true);
  }
  add(targets.front(), 2, false);
  add(targets.front(), 16, true);
}

std::vector<Engine>& engines() {
  static std::vector<Engine> all = [] {
    std::vector<Engine> made;
    for (const Device device : tested_devices()) {
      if (device.is_cpu()) {
        add_cpu_engines(made);
      } else {
        made.push_back({device.name(), Context(device)});
      }
    }
    return made;
  }();
  return all;
}

// 0 allows them all.
void use_target(std::int64_t target) {
  static const std::int64_t all = hwy::SupportedTargets();
  hwy::SetSupportedTargetsForTest(target != 0 ? target : all);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

const Engine* only_cpu_engine = nullptr;

}  // namespace

const std::vector<Device>& tested_devices() {
  static const std::vector<Device> all = [] {
    std::vector<Device> named;
    for (const std::string& name : list_in("KEENPOINT_TEST_DEVICES")) {
      named.push_back(Device::parse(name));
    }
    return named.empty() ? devices() : named;
  }();
  return all;
}

std::vector<std::string> engine_names() {
  std::vector<std::string> names;
  for (const Engine& engine : engines()) names.push_back(engine.name);
  return names;
}

bool lacks_f64(Device device) {
  double pixel = 0;
  const MutableImageView image(&pixel, {1, 1});
  try {
    threshold(default_context(device), image, image, {.level = 0.0});
  } catch (const DeviceError& error) {
    if (std::string_view(error.what()).ends_with("needs f64, which the device lacks")) return true;
    throw;
  }
  return false;
}

void with_one_cpu_engine(std::uint64_t draw, const std::function<void()>& test) {
  std::vector<const Engine*> on_cpu;
  for (const Engine& engine : engines()) {
    if (engine.target != 0) on_cpu.push_back(&engine);
  }
  if (!on_cpu.empty()) only_cpu_engine = on_cpu[draw % on_cpu.size()];
  test();
  only_cpu_engine = nullptr;
}

void on_every_engine(const std::function<void(Context&)>& test) {
  for (Engine& engine : engines()) {
    if (testing::Test::HasFailure()) break;
    if (engine.target != 0 && only_cpu_engine != nullptr && &engine != only_cpu_engine) continue;
    SCOPED_TRACE(engine.name);
    use_target(engine.target);
    test(engine.context);
  }
  use_target(0);
}

}  // namespace keenpoint::test
