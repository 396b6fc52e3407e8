#include "npp_peers.h"

#if KEENPOINT_HAS_NPP

#include <cuda_runtime_api.h>
#include <nppcore.h>
#include <nppi_color_conversion.h>
#include <nppi_filtering_functions.h>
#include <nppi_threshold_and_compare_operations.h>

#include <map>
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

using Call = std::function<void()>;

// An image as NPP takes it, and room for two results of 32 bits.
struct Frame {
  explicit Frame(const ImageView& view) : image(view) {}

  template <typename T>
  [[nodiscard]] const T* in() const {
    return image.row<T>(0);
  }
  template <typename T>
  [[nodiscard]] T* out(int which = 0) const {
    return results.image(which).row<T>(0);
  }
  template <typename T>
  [[nodiscard]] int out_step() const {
    return size.width * static_cast<int>(sizeof(T));
  }
  [[nodiscard]] Buffer scratch(NppStatus (*query)(NppiSize, int*)) const {
    int bytes = 0;
    check(query(size, &bytes));
    return Buffer(bytes, image.device());
  }

  ImageView image;
  NppiSize size{image.shape.width, image.shape.height};
  int step = static_cast<int>(image.strides.row);
  Image results{PixelType::f32, {size.width, size.height, 1, 2}, image.device()};
  NppStreamContext stream = default_stream();
};

Call threshold(const Frame& f) {
  return [f] {
    check(nppiCompareC_8u_C1R_Ctx(f.in<Npp8u>(), f.step, 127, f.out<Npp8u>(), f.size.width, f.size,
                                  NPP_CMP_GREATER, f.stream));
  };
}

Call truncate(const Frame& f) {
  return [f] {
    check(nppiThreshold_GT_8u_C1R_Ctx(f.in<Npp8u>(), f.step, f.out<Npp8u>(), f.size.width, f.size,
                                      127, f.stream));
  };
}

template <typename T, auto Convert>
Call to_grey(const Frame& f) {
  return [f] { check(Convert(f.in<T>(), f.step, f.out<T>(), f.out_step<T>(), f.size, f.stream)); };
}

template <typename T, typename Out, auto Filter, NppiMaskSize Size>
Call sobel(const Frame& f) {
  return [f] {
    check(Filter(f.in<T>(), f.step, f.size, {0, 0}, f.out<Out>(0), f.out_step<Out>(), f.out<Out>(1),
                 f.out_step<Out>(), nullptr, 0, nullptr, 0, f.size, Size, nppiNormL1,
                 NPP_BORDER_REPLICATE, f.stream));
  };
}

template <NppiMaskSize Size, NppiNorm Length>
Call canny(const Frame& f) {
  return [f, scratch = f.scratch(nppiFilterCannyBorderGetBufferSize)] {
    check(nppiFilterCannyBorder_8u_C1R_Ctx(f.in<Npp8u>(), f.step, f.size, {0, 0}, f.out<Npp8u>(),
                                           f.size.width, f.size, NPP_FILTER_SOBEL, Size, 50, 150,
                                           Length, NPP_BORDER_REPLICATE,
                                           scratch.address().as<Npp8u>(), f.stream));
  };
}

template <NppiMaskSize Size>
Call harris(const Frame& f) {
  return [f, scratch = f.scratch(nppiFilterHarrisCornersBorderGetBufferSize)] {
    check(nppiFilterHarrisCornersBorder_8u32f_C1R_Ctx(
        f.in<Npp8u>(), f.step, f.size, {0, 0}, f.out<Npp32f>(), f.out_step<Npp32f>(), f.size,
        NPP_FILTER_SOBEL, Size, Size, 0.04F, 1, NPP_BORDER_REPLICATE, scratch.address().as<Npp8u>(),
        f.stream));
  };
}

const std::map<std::string, Call (*)(const Frame&)>& peers() {
  constexpr NppiMaskSize kThree = NPP_MASK_SIZE_3_X_3;
  constexpr NppiMaskSize kFive = NPP_MASK_SIZE_5_X_5;
  constexpr auto kSobelU8 = nppiGradientVectorSobelBorder_8u16s_C1R_Ctx;
  constexpr auto kSobelU16 = nppiGradientVectorSobelBorder_16u32f_C1R_Ctx;
  constexpr auto kSobelF32 = nppiGradientVectorSobelBorder_32f_C1R_Ctx;
  static const std::map<std::string, Call (*)(const Frame&)> all{
      {"threshold", threshold},
      {"threshold_trunc", truncate},
      {"to_grey", to_grey<Npp8u, nppiRGBToGray_8u_C3C1R_Ctx>},
      {"to_grey_rgba", to_grey<Npp8u, nppiRGBToGray_8u_AC4C1R_Ctx>},
      {"to_grey_u16", to_grey<Npp16u, nppiRGBToGray_16u_C3C1R_Ctx>},
      {"to_grey_f32", to_grey<Npp32f, nppiRGBToGray_32f_C3C1R_Ctx>},
      {"sobel", sobel<Npp8u, Npp16s, kSobelU8, kThree>},
      {"sobel_5", sobel<Npp8u, Npp16s, kSobelU8, kFive>},
      {"sobel_u16", sobel<Npp16u, Npp32f, kSobelU16, kThree>},
      {"sobel_5_u16", sobel<Npp16u, Npp32f, kSobelU16, kFive>},
      {"sobel_f32", sobel<Npp32f, Npp32f, kSobelF32, kThree>},
      {"sobel_5_f32", sobel<Npp32f, Npp32f, kSobelF32, kFive>},
      {"canny_3", canny<kThree, nppiNormL1>},
      {"canny_3_l2", canny<kThree, nppiNormL2>},
      {"canny_5", canny<kFive, nppiNormL1>},
      {"harris_response", harris<kThree>},
      {"harris_size_5_block_5", harris<kFive>}};
  return all;
}

}  // namespace

bool has_npp_peer(const std::string& operation) { return peers().contains(operation); }

Call npp_peer(const std::string& operation, const ImageView& image) {
  return peers().at(operation)(Frame(image));
}

std::string npp_version() {
  const NppLibraryVersion* version = nppGetLibVersion();
  return std::to_string(version->major) + "." + std::to_string(version->minor) + "." +
         std::to_string(version->build);
}

}  // namespace keenpoint::bench

#else

bool keenpoint::bench::has_npp_peer(const std::string& /*operation*/) { return false; }
std::function<void()> keenpoint::bench::npp_peer(const std::string& /*operation*/,
                                                 const ImageView& /*image*/) {
  return {};
}
std::string keenpoint::bench::npp_version() { return "not installed"; }

#endif
