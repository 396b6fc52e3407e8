// What a CUDA caller relies on: its own stream, and graphs.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <future>

#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

constexpr Shape kShape{640, 480};
constexpr int kCapacity = 500;
const CornerOptions kFeatures{.selection = {.max_points = kCapacity, .min_distance = 7}};

class Cuda : public testing::Test {
 protected:
  void SetUp() override {
    if (std::ranges::count(tested_devices(), Device::cuda()) == 0) GTEST_SKIP() << "no CUDA device";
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

TEST_F(Cuda, WorksOnAfterRunningOutOfMemory) {
  EXPECT_THROW(Buffer(std::size_t{1} << 45, Device::cuda()), DeviceError);
  const Grey picture = noise(kShape.width, kShape.height);
  copy(context_, picture.view(), image_);
  detect();
  expect_results_of(picture);
}

}  // namespace
}  // namespace keenpoint::test
