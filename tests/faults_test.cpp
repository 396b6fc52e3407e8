// What a process that runs for weeks meets: memory that runs out, forks, and an exit at any time.

#include <gmock/gmock.h>
#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "cpu/backend.h"
#include "harness/allocations.h"
#include "harness/child.h"
#include "harness/results.h"
#include "harness/sweep.h"
#include "support/weights.h"

namespace keenpoint::test {
namespace {

// On the CPU it uses its threads for the smallest job.
Context eager_context(Device device) {
  return device.is_cpu() ? Context(cpu::make_backend(3, true)) : Context(device);
}

// Lets `compute(context)` run out of memory at each of its allocations in turn, on a new context
// each time, and then run again on that context.
template <typename Compute>
void expect_to_outlive_each_allocation(const Compute& compute) {
  for (const Device device : tested_devices()) {
    // PoCL's compiler shares operator new, and cannot bear its failure.
    if (device.kind == Device::Kind::opencl) continue;
    const auto expected = compute(default_context(device));
    std::int64_t granted = 0;
    for (bool has_failed = true; has_failed; granted += 1 + granted / 200) {
      Context context = eager_context(device);
      try {
        with_few_allocations(granted, [&] { compute(context); });
        has_failed = false;
      } catch (const std::bad_alloc&) {
        ASSERT_TRUE(compute(context) == expected) << device.name() << ", after " << granted;
      }
    }
    EXPECT_GT(granted, 10);
  }
}

TEST(Faults, CallsOutliveALackOfHostMemory) {
  const Grey image = noise(90, 80);
  expect_to_outlive_each_allocation([&](Context& context) {
    Results results(image.shape());
    results.compute(context, image, 20);
    return results;
  });
}

TEST(Faults, BatchesOutliveALackOfHostMemory) {
  const Grey image = noise(60, 40);
  expect_to_outlive_each_allocation([&](Context& context) {
    const Image there = copy_to(image.view(), context.device());
    std::vector<Keypoints> lists(3);
    run_batch(context, lists.size(), [&](Context& on, std::size_t i) {
      peaks(on, there, lists[i], {.rounds = static_cast<int>(i)});
    });
    return lists;
  });
}

TEST(Faults, SuperPointOutlivesALackOfHostMemory) {
  const Grey image = noise(16, 16);
  const SuperPoint model =
      SuperPoint::from_memory(safetensors_of(random_weights(Naming::magic_leap)));
  expect_to_outlive_each_allocation([&](Context& context) {
    Keypoints points;
    superpoint(context, model, image.view(), points);
    return points;
  });
}

TEST(Faults, AContextOutlivesACallThatNoMemoryCouldHold) {
  const Grey image = noise(90, 80);
  const Results expected = results_on_the_cpu(image, 20);
  for (const Device device : tested_devices()) {
    Context context(device);
    Results results(image.shape());
    results.compute(context, image, 10);
    // Packing this one pixel's repetitions takes 2^50 bytes.
    const Buffer pixel(sizeof(float), device);
    const ImageView vast(pixel.address(), PixelType::f32, {65535, 65535, 1, kMaxBatch}, {});
    std::vector<Keypoints> lists;
    if (device.is_cpu()) {
      EXPECT_THROW(fast(context, vast, lists), std::bad_alloc);
    } else {
      EXPECT_THAT([&] { fast(context, vast, lists); },
                  testing::ThrowsMessage<DeviceError>(testing::HasSubstr("could not allocate")));
    }
    results.compute(context, image, 20);
    EXPECT_TRUE(results == expected) << device.name();
  }
}

// Drivers' memory included.
std::size_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// KEENPOINT_TEST_CALLS sets the number of calls.
TEST(Faults, MemoryStaysFlatAsSizesChange) {
  constexpr int kWarmingRounds = 100;
  constexpr int kLongest = 96;
  for (const Device device : tested_devices()) {
    const std::uint64_t calls =
        number_in("KEENPOINT_TEST_CALLS", device.kind == Device::Kind::opencl ? 2000 : 30'000);
    Context context({.device = device, .threads = 1});
    Random random(1);
    const auto heap_after = [&](std::uint64_t rounds) {
      for (std::uint64_t round = 0; round < rounds; ++round) {
        const Grey image = round == 0 ? noise(kLongest, kLongest)
                                      : any_picture(random.between(1, kLongest),
                                                    random.between(1, kLongest), random);
        Results(image.shape()).compute(context, image, random.between(1, 60));
      }
      return heap_bytes();
    };
    const std::size_t when_warm = heap_after(kWarmingRounds);
    const std::size_t at_last = heap_after(calls / Results::kCalls);
    std::cout << device.name() << ": " << when_warm << " bytes, and " << at_last << " after "
              << calls << " calls\n";
    // The allocator's own caches count as used.
    EXPECT_LT(at_last, when_warm + (256 << 10));
  }
}

TEST(Faults, AForkedChildWorksOnTheCpuAndIsRefusedAGpu) {
  const Grey image = noise(300, 200);
  const Results expected = results_on_the_cpu(image, 20);
  for (const Device device : tested_devices()) {
    std::optional<Context> inherited = eager_context(device);
    Results results(image.shape());
    results.compute(*inherited, image, 10);
    // The fork finds oneTBB's threads at work.
    const std::jthread busy([&](const std::stop_token& stop) {
      Context context = eager_context(Device::cpu());
      while (!stop.stop_requested()) Results(image.shape()).compute(context, image, 10);
    });
    for (int round = 0; round < 5; ++round) {
      in_a_child([&] {
        if (!device.is_cpu()) {
          EXPECT_THAT([&] { results.compute(*inherited, image, 20); },
                      testing::ThrowsMessage<DeviceError>(testing::HasSubstr("was forked")));
          inherited = eager_context(Device::cpu());
        }
        results.compute(*inherited, image, 20);
        EXPECT_TRUE(results == expected);
        inherited.reset();
      });
    }
  }
}

bool lingers = false;

// Runs after every static object has been destroyed, and gives the threads time to meet them.
[[gnu::destructor]] void linger() {
  if (lingers) std::this_thread::sleep_for(std::chrono::milliseconds(300));
}

[[noreturn]] void exit_amid_work() {
  alarm(300);
  static std::atomic<std::size_t> working = 0;
  const auto work = [](Device device) {
    const Grey image = noise(300, 200);
    for (int round = 0;; ++round) {
      try {
        Context context = eager_context(device);
        Results(image.shape()).compute(context, image, 20);
      } catch (const DeviceError&) {
        // A driver may stop before the process does.
        if (round == 0) throw;
      }
      if (round == 0) ++working;
    }
  };
  for (const Device device : tested_devices()) {
    for (int i = 0; i < 2; ++i) std::thread(work, device).detach();
  }
  while (working < 2 * tested_devices().size()) std::this_thread::yield();
  lingers = true;
  std::exit(0);
}

TEST(Faults, AProcessExitsWhileItsThreadsAreAtWork) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_amid_work(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace keenpoint::test
