// What a CUDA caller relies on: its own stream and context, graphs, and memory.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <future>
#include <thread>

#include "gpu/runtime/library.h"
#include "harness/results.h"
#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

constexpr Shape kShape{640, 480};
constexpr int kCapacity = 500;
const CornerOptions kFeatures{.selection = {.max_points = kCapacity, .min_distance = 7}};

class Cuda : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::ranges::contains(tested_devices(), Device::cuda())) GTEST_SKIP() << "no CUDA device";
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), cudaSuccess);
    context_ = Context::on_cuda_stream(stream_);
    image_ = Image(PixelType::u8, kShape, Device::cuda());
    edges_ = Image(PixelType::u8, kShape, Device::cuda());
    xy_ = Array<Point>(kCapacity, Device::cuda());
    score_ = Array<float>(kCapacity, Device::cuda());
    counts_ = Array<PointCount>(1, Device::cuda());
  }

  void TearDown() override {
    context_ = Context();
    if (stream_ != nullptr) cudaStreamDestroy(stream_);
  }

  void detect() {
    canny(context_, image_, edges_);
    shi_tomasi(context_, image_, PointsView{xy_, score_, counts_}, kFeatures);
  }

  void expect_results_of(const Grey& picture) {
    Grey edges(kShape.width, kShape.height);
    copy(context_, edges_, edges.out());
    EXPECT_TRUE(edges == reference::canny(picture, {}));
    PointCount count{};
    copy(context_, counts_.view().data, {&count}, sizeof count);
    Keypoints points{std::vector<Point>(count.size), std::vector<float>(count.size), count.found};
    copy(context_, xy_.view().data, {points.xy.data()}, count.size * sizeof(Point));
    copy(context_, score_.view().data, {points.score.data()}, count.size * sizeof(float));
    expect_same_points(points, reference::corners(picture, CornerMethod::shi_tomasi, kFeatures));
  }

  cudaStream_t stream_ = nullptr;
  Context context_;
  Image image_;
  Image edges_;
  Array<Point> xy_;
  Array<float> score_;
  Array<PointCount> counts_;
};

TEST_F(Cuda, QueuesBehindABlockedStreamWithoutWaiting) {
  const Grey picture = noise(kShape.width, kShape.height);
  copy(context_, Grey(kShape.width, kShape.height).view(), image_);
  detect();
  void* pinned = nullptr;
  ASSERT_EQ(cudaMallocHost(&pinned, picture.values.size()), cudaSuccess);
  std::ranges::copy(picture.values, static_cast<std::uint8_t*>(pinned));

  // The stream stays blocked until the calls have returned. One that waits makes the gate give up.
  struct Gate {
    std::promise<void> open;
    bool gave_up = false;
  } gate;
  const auto block = [](void* data) {
    auto& own = *static_cast<Gate*>(data);
    own.gave_up =
        own.open.get_future().wait_for(std::chrono::seconds(20)) != std::future_status::ready;
  };
  ASSERT_EQ(cudaLaunchHostFunc(stream_, block, &gate), cudaSuccess);
  cudaMemcpyAsync(image_.data.base, pinned, picture.values.size(), cudaMemcpyHostToDevice, stream_);
  detect();
  gate.open.set_value();

  expect_results_of(picture);
  EXPECT_FALSE(gate.gave_up);
  cudaFreeHost(pinned);
}

TEST_F(Cuda, ReplaysAColdCaptureEvenAfterTheWorkspaceHasGrown) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), cudaSuccess);
  detect();
  Keypoints on_the_host;
  EXPECT_THROW(fast(context_, image_, on_the_host), DeviceError);
  ASSERT_EQ(cudaStreamEndCapture(stream_, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);

  for (const int seed : {1, 2}) {
    const Grey picture = noise(kShape.width, kShape.height, seed);
    copy(context_, picture.view(), image_);
    ASSERT_EQ(cudaGraphLaunch(replay, stream_), cudaSuccess);
    expect_results_of(picture);
    shi_tomasi(context_, noise(2000, 1500).view(), on_the_host, kFeatures);
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

TEST_F(Cuda, CapturesABatchOfMixedSizesWithPyramids) {
  const Grey picture = noise(kShape.width, kShape.height);
  const auto part = [](const ImageView& image, std::size_t i) {
    return image.crop(0, 0, 200 + 150 * static_cast<int>(i), 400 - 90 * static_cast<int>(i));
  };
  const OrbOptions options{.selection = {.max_points = 100}};
  const Array<std::uint8_t> descriptors(3 * std::size_t{100} * kBinaryDescriptorSize,
                                        Device::cuda());
  counts_ = Array<PointCount>(3, Device::cuda());
  const auto third = []<typename T>(const Array<T>& array, std::size_t i, std::size_t size) {
    return ArrayView<T>(array.view().data + static_cast<std::ptrdiff_t>(i * size * sizeof(T)),
                        size);
  };
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), cudaSuccess);
  run_batch(context_, 3, [&](Context& on, std::size_t i) {
    orb(on, part(image_, i),
        PointsView{
            .xy = third(xy_, i, 100),
            .score = third(score_, i, 100),
            .counts = third(counts_, i, 1),
            .binary_descriptors = third(descriptors, i, std::size_t{100} * kBinaryDescriptorSize)},
        options);
  });
  ASSERT_EQ(cudaStreamEndCapture(stream_, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
  copy(context_, picture.view(), image_);
  ASSERT_EQ(cudaGraphLaunch(replay, stream_), cudaSuccess);

  Keypoints expected;
  for (std::size_t i = 0; i < 3; ++i) append(expected, orb(part(picture.view(), i), options));
  std::vector<std::uint8_t> actual(descriptors.view().size);
  copy(context_, descriptors.view().data, {actual.data()}, actual.size());
  EXPECT_EQ(actual, expected.binary_descriptors);
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

// For a moment this leaves no memory to other processes.
TEST_F(Cuda, WorksOnAfterRunningOutOfMemory) {
  const Grey picture = noise(2000, 1500);
  const Results expected = results_on_the_cpu(picture, 20);
  Results results(picture.shape());
  // Loads the kernels.
  results.compute(default_context(Device::cuda()), picture, 20);

  constexpr std::size_t kCrumb = 2 << 20;
  std::vector<Buffer> spare(256);
  for (Buffer& buffer : spare) buffer = Buffer(kCrumb, Device::cuda());
  std::vector<Buffer> rest;
  for (std::size_t bytes = std::size_t{1} << 38; bytes >= kCrumb;) {
    try {
      rest.emplace_back(bytes, Device::cuda());
    } catch (const DeviceError&) {
      bytes /= 2;
    }
  }

  // Each attempt has a little more memory, and so fails a little later.
  int failures = 0;
  for (results = Results(picture.shape()); !spare.empty(); spare.pop_back(), ++failures) {
    try {
      results.compute(context_, picture, 20);
      break;
    } catch (const DeviceError& error) {
      EXPECT_TRUE(std::string_view(error.what()).ends_with("out of memory")) << error.what();
    }
  }
  EXPECT_GT(failures, 1);
  EXPECT_TRUE(results == expected);
}

// Other processes on the device disturb this test.
TEST_F(Cuda, GivesBackTheMemoryOfItsContextsAndResults) {
  const Grey picture = noise(300, 200);
  const auto free_after = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      Context context(Device::cuda());
      Results(picture.shape()).compute(context, picture, 20);
      canny(copy_to(picture.view(), Device::cuda()));
    }
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return free;
  };
  const std::size_t when_warm = free_after(5);
  EXPECT_GE(free_after(100), when_warm);
}

struct DriverContexts : gpu::Library {
  DriverContexts() : Library("libcuda.so.1") {}
  KP_IMPORT_AS(get_current, cuCtxGetCurrent);
  KP_IMPORT_AS(destroy, cuCtxDestroy);
  // The header's name stands for another function in each version of CUDA.
  CUresult (*create)(CUcontext*, unsigned, CUdevice) = find<decltype(create)>("cuCtxCreate_v2");
};

TEST_F(Cuda, LeavesTheCallersContextCurrent) {
  const DriverContexts driver;
  const Grey picture = noise(300, 200);
  const Results expected = results_on_the_cpu(picture, 20);
  const auto expect_kept = [&](CUcontext callers) {
    const auto is_kept = [&] {
      CUcontext current = nullptr;
      return driver.get_current(&current) == CUDA_SUCCESS && current == callers;
    };
    {
      Context context(Device::cuda());
      Results results(picture.shape());
      results.compute(context, picture, 20);
      EXPECT_TRUE(results == expected);
      EXPECT_TRUE(is_kept()) << "after calls";
      EXPECT_THROW(canny(context, picture.view(), {}), InvalidArgument);
      EXPECT_THROW(Buffer(std::size_t{1} << 45, Device::cuda()), DeviceError);
      EXPECT_TRUE(is_kept()) << "after errors";
    }
    EXPECT_TRUE(is_kept()) << "after the context's end";
  };
  // A new thread has no current context.
  std::jthread([&] {
    expect_kept(nullptr);
    int count = 0;
    ASSERT_EQ(cudaGetDeviceCount(&count), cudaSuccess);
    CUcontext own = nullptr;
    ASSERT_EQ(driver.create(&own, 0, count - 1), CUDA_SUCCESS);
    expect_kept(own);
    driver.destroy(own);
  }).join();
}

}  // namespace
}  // namespace keenpoint::test
