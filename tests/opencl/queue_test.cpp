// What an OpenCL caller relies on: its own context, queue and buffers.

#include <gmock/gmock.h>

#include <algorithm>

#include "gpu/runtime/opencl_driver.h"
#include "harness/refusal.h"
#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

namespace opencl = gpu::opencl;
using opencl::cl;
using testing::HasSubstr, testing::ThrowsMessage;

// NOLINTBEGIN(readability-identifier-naming)
struct Events : gpu::Library {
  Events() : Library("libOpenCL.so.1") {}
  KP_IMPORT(clCreateUserEvent);
  KP_IMPORT(clEnqueueBarrierWithWaitList);
  KP_IMPORT(clReleaseEvent);
  KP_IMPORT(clSetUserEventStatus);
};
// NOLINTEND(readability-identifier-naming)

using Memory = opencl::Owned<cl_mem, &opencl::Driver::clReleaseMemObject>;

constexpr Shape kShape{200, 100};
constexpr std::size_t kBytes = std::size_t{200} * 100;
constexpr std::size_t kOffset = 13;

class OpenClQueue : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::ranges::contains(tested_devices(), Device::opencl())) {
      GTEST_SKIP() << "no OpenCL device";
    }
    const Buffer theirs(1, Device::opencl());
    auto* const their_context = opencl::value_of<cl_context>(
        cl().clGetMemObjectInfo, static_cast<cl_mem>(theirs.address().base), CL_MEM_CONTEXT);
    const auto get_context_info = cl().find<decltype(&clGetContextInfo)>("clGetContextInfo");
    id_ = opencl::value_of<cl_device_id>(get_context_info, their_context, CL_CONTEXT_DEVICES);
    own_ = cl().clCreateContext(nullptr, 1, &id_, nullptr, nullptr, nullptr);
    queue_ = make_queue(0);
    ASSERT_TRUE(queue_);
  }

  [[nodiscard]] opencl::Queue make_queue(cl_queue_properties flags) const {
    const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, flags, 0};
    return opencl::Queue(cl().clCreateCommandQueueWithProperties(own_, id_, list.data(), nullptr));
  }

  [[nodiscard]] Memory make_buffer() const {
    return Memory(cl().clCreateBuffer(own_, CL_MEM_READ_WRITE, kOffset + kBytes, nullptr, nullptr));
  }

  static MutableImageView view_of(const Memory& buffer, Device device) {
    return {{buffer.get(), kOffset, device},
            PixelType::u8,
            kShape,
            Strides::interleaved(PixelType::u8, kShape)};
  }

  cl_device_id id_ = nullptr;
  cl_context own_ = nullptr;
  opencl::Queue queue_;
};

TEST_F(OpenClQueue, QueuesBehindTheCallersWorkWithoutWaiting) {
  Context context = Context::on_opencl_queue(queue_.get());
  const Memory image = make_buffer();
  const Memory edges = make_buffer();
  const auto detect = [&] {
    canny(context, view_of(image, context.device()), view_of(edges, context.device()));
  };
  copy(context, Grey(kShape.width, kShape.height).view(), view_of(image, context.device()));
  detect();

  // The queue stays blocked until the call has returned, so one that waited would never return.
  const Events events;
  cl_event gate = events.clCreateUserEvent(own_, nullptr);
  ASSERT_EQ(events.clEnqueueBarrierWithWaitList(queue_.get(), 1, &gate, nullptr), CL_SUCCESS);
  const Grey picture = noise(kShape.width, kShape.height);
  cl().clEnqueueWriteBuffer(queue_.get(), image.get(), CL_FALSE, kOffset, kBytes,
                            picture.values.data(), 0, nullptr, nullptr);
  detect();
  events.clSetUserEventStatus(gate, CL_COMPLETE);
  events.clReleaseEvent(gate);

  Grey result(kShape.width, kShape.height);
  cl().clEnqueueReadBuffer(queue_.get(), edges.get(), CL_TRUE, kOffset, kBytes,
                           result.values.data(), 0, nullptr, nullptr);
  EXPECT_TRUE(result == reference::canny(picture, {}));
}

TEST_F(OpenClQueue, MakesOneUnlistedDeviceOfEachContext) {
  const std::vector<Device> listed = devices();
  Context context = Context::on_opencl_queue(queue_.get());
  queue_.reset();
  EXPECT_EQ(Context::on_opencl_queue(make_queue(0).get()).device(), context.device());
  EXPECT_EQ(devices(), listed);
  EXPECT_THAT(listed, testing::Not(testing::Contains(context.device())));

  const Grey picture = noise(kShape.width, kShape.height);
  const Image image(PixelType::u8, kShape, context.device());
  copy(context, picture.view(), image);
  expect_same_points(fast(image), reference::fast(picture, {}));
}

TEST_F(OpenClQueue, RefusesWhatItCannotUse) {
  const auto refusal = [](const char* words) {
    return ThrowsMessage<InvalidArgument>(HasSubstr(words));
  };
  EXPECT_THAT([] { Context::on_opencl_queue(nullptr); }, refusal("allowed: a cl_command_queue"));
  if (const opencl::Queue unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    EXPECT_THAT([&] { Context::on_opencl_queue(unordered.get()); }, refusal("is out of order"));
  }
  const Memory image = make_buffer();
  EXPECT_THAT([&] { fast(view_of(image, Device::opencl())); }, refusal("of another cl_context"));
}

TEST_F(OpenClQueue, RefusesAViewThatLeavesItsBuffer) {
  Context context = Context::on_opencl_queue(queue_.get());
  const Memory buffer = make_buffer();
  const MutableImageView whole = view_of(buffer, context.device());
  const Grey picture = noise(kShape.width, kShape.height);
  MutableImageView late = whole;
  ++late.data.offset;
  expect_refusal("fast: image is bytes 14 to 20013 of a buffer; allowed: its 20013 bytes",
                 [&] { fast(late); });
  expect_refusal("out is bytes 14", [&] { canny(context, picture.view(), late); });
  expect_refusal("mask is bytes 14", [&] { fast(whole, {.selection = {.mask = late}}); });
  MutableImageView flipped = whole;
  flipped.strides.row *= -1;
  expect_refusal("to is bytes -19787 to 212", [&] { copy(context, picture.view(), flipped); });

  const Array<Point> xy(4, context.device());
  const Array<float> score(3, context.device());
  std::vector<PointCount> counts(1);
  expect_refusal("out.score is bytes 0 to 15",
                 [&] { fast(context, whole, PointsView{xy, {score.view().data, 4}, counts}); });
  const ArrayView<Point> longer(xy.view().data, 5);
  expect_refusal("xy is bytes 0 to 39", [&] { refine(context, whole, longer, longer); });
}

}  // namespace
}  // namespace keenpoint::test
