#include "npp_peers.h"

#if KEENPOINT_HAS_NPP

#include <cuda_runtime_api.h>
#include <nppcore.h>
#include <nppi_filtering_functions.h>
#include <nppi_threshold_and_compare_operations.h>

#include <stdexcept>

namespace keenpoint::bench {
namespace {

void check(NppStatus status) {
  if (status != NPP_SUCCESS) throw std::runtime_error("NPP: status " + std::to_string(status));
}

NppStreamContext default_stream() {
  cudaDeviceProp gpu{};
  cudaGetDeviceProperties(&gpu, 0);
  NppStreamContext stream{};
  stream.nMultiProcessorCount = gpu.multiProcessorCount;
  stream.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
  stream.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
  stream.nSharedMemPerBlock = gpu.sharedMemPerBlock;
  stream.nCudaDevAttrComputeCapabilityMajor = gpu.major;
  stream.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
  return stream;
}

}  // namespace

std::function<void()> npp_peer(const std::string& operation, const ImageView& image) {
  const NppStreamContext stream = default_stream();
  const int width = image.shape.width;
  const NppiSize size{width, image.shape.height};
  const Npp8u* in = image.row<Npp8u>(0);
  const Image out(PixelType::f32, image.shape, image.device());
  const auto scratch_for = [&](NppStatus (*query)(NppiSize, int*)) {
    int bytes = 0;
    check(query(size, &bytes));
    return Buffer(bytes, image.device());
  };

  if (operation == "threshold") {
    return [=] {
      check(nppiCompareC_8u_C1R_Ctx(in, width, 127, out.row<Npp8u>(0), width, size, NPP_CMP_GREATER,
                                    stream));
    };
  }
  if (operation == "sobel") {
    return [=] {
      auto* gx = out.row<Npp16s>(0);
      check(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
          in, width, size, {0, 0}, gx, 2 * width, gx + std::ptrdiff_t{width} * size.height,
          2 * width, nullptr, 0, nullptr, 0, size, NPP_MASK_SIZE_3_X_3, nppiNormL1,
          NPP_BORDER_REPLICATE, stream));
    };
  }
  if (operation == "canny_3") {
    return [=, scratch = scratch_for(nppiFilterCannyBorderGetBufferSize)] {
      check(nppiFilterCannyBorder_8u_C1R_Ctx(in, width, size, {0, 0}, out.row<Npp8u>(0), width,
                                             size, NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, 50, 150,
                                             nppiNormL1, NPP_BORDER_REPLICATE,
                                             scratch.address().as<Npp8u>(), stream));
    };
  }
  if (operation == "harris_response") {
    return [=, scratch = scratch_for(nppiFilterHarrisCornersBorderGetBufferSize)] {
      check(nppiFilterHarrisCornersBorder_8u32f_C1R_Ctx(
          in, width, size, {0, 0}, out.row<Npp32f>(0), 4 * width, size, NPP_FILTER_SOBEL,
          NPP_MASK_SIZE_3_X_3, NPP_MASK_SIZE_3_X_3, 0.04F, 1, NPP_BORDER_REPLICATE,
          scratch.address().as<Npp8u>(), stream));
    };
  }
  return {};
}

std::string npp_version() {
  const NppLibraryVersion* version = nppGetLibVersion();
  return std::to_string(version->major) + "." + std::to_string(version->minor) + "." +
         std::to_string(version->build);
}

}  // namespace keenpoint::bench

#else

std::function<void()> keenpoint::bench::npp_peer(const std::string& /*operation*/,
                                                 const ImageView& /*image*/) {
  return {};
}
std::string keenpoint::bench::npp_version() { return "not installed"; }

#endif
