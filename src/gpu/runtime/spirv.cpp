#include "gpu/runtime/spirv.h"

#include <span>

namespace keenpoint::gpu {
namespace {

// From the SPIR-V specification. No instruction starts with the magic number.
constexpr u32 kMagic = 0x07230203;
constexpr std::size_t kHeaderWords = 5;
constexpr u32 kOpEntryPoint = 15;
constexpr u32 kOpExecutionMode = 16;
constexpr u32 kOpCapability = 17;
constexpr u32 kLocalSize = 17;
constexpr u32 kFloat64 = 10;

// Reads the first module of `words`.
SpirvKernel read_module(std::span<const u32> words) {
  SpirvKernel kernel;
  std::size_t end = kHeaderWords;
  for (; end < words.size() && words[end] != kMagic; end += words[end] >> 16) {
    const u32 opcode = words[end] & 0xFFFF;
    const std::span<const u32> operands = words.subspan(end + 1);
    if (opcode == kOpEntryPoint) kernel.name = reinterpret_cast<const char*>(&operands[2]);
    if (opcode == kOpExecutionMode && operands[1] == kLocalSize) kernel.threads = operands[2];
    if (opcode == kOpCapability && operands[0] == kFloat64) kernel.needs_f64 = true;
  }
  kernel.bytes = {reinterpret_cast<const char*>(words.data()), end * sizeof(u32)};
  return kernel;
}

}  // namespace

std::optional<SpirvKernel> find_spirv_kernel(const Module& file, std::string_view name) {
  std::span words(reinterpret_cast<const u32*>(file.begin), reinterpret_cast<const u32*>(file.end));
  while (!words.empty()) {
    const SpirvKernel kernel = read_module(words);
    if (kernel.name == name) return kernel;
    words = words.subspan(kernel.bytes.size() / sizeof(u32));
  }
  return {};
}

}  // namespace keenpoint::gpu
