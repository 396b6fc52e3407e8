#include "gpu/runtime/opencl_device.h"

#include <algorithm>
#include <functional>
#include <span>

#include "gpu/runtime/program_cache.h"

namespace keenpoint::gpu {
std::span<const Module> opencl_modules();
}

namespace keenpoint::gpu::opencl {
namespace {

// A kernel that needs more is launched only where `has_kernel` says so.
constexpr std::size_t kLeastThreads = 256;
constexpr cl_ulong kLeastLocalBytes = 32 << 10;

std::string device_text(cl_device_id device, cl_device_info what) {
  return text_of(cl().clGetDeviceInfo, device, what);
}

std::string platform_text(cl_device_id device, cl_platform_info what) {
  return text_of(cl().clGetPlatformInfo, property<cl_platform_id>(device, CL_DEVICE_PLATFORM),
                 what);
}

// Version 3 made optional what version 2 required.
bool is_version_2(cl_device_id device) {
  return device_text(device, CL_DEVICE_VERSION).starts_with("OpenCL 2.");
}

bool has_f32_feature(cl_device_id device, cl_device_fp_config feature) {
  return (property<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & feature) != 0;
}

std::string build_options(cl_device_id device) {
  return concat(is_version_2(device) ? "-cl-std=CL2.0" : "-cl-std=CL3.0",
                has_f32_feature(device, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
                    ? " -cl-fp32-correctly-rounded-divide-sqrt"
                    : "");
}

std::optional<SpirvKernel> find_kernel(std::string_view name) {
  const std::span<const Module> files = opencl_modules();
  const auto file = std::ranges::find(files, module_name_of(name), &Module::name);
  return file == files.end() ? std::nullopt : find_spirv_kernel(*file, name);
}

}  // namespace

std::string description_of(cl_device_id device) {
  return concat(device_text(device, CL_DEVICE_NAME), ", on ",
                platform_text(device, CL_PLATFORM_NAME));
}

std::string lack_of(cl_device_id device) {
  if (!device_text(device, CL_DEVICE_IL_VERSION).contains("SPIR-V")) {
    return concat("a driver that takes SPIR-V (it has version ",
                  device_text(device, CL_DRIVER_VERSION), ")");
  }
  if (property<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) != 64) return "64-bit addresses";
  if (!is_version_2(device) &&
      property<cl_bool>(device, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT) == CL_FALSE) {
    return "the generic address space";
  }
  if (!has_f32_feature(device, CL_FP_DENORM)) return "f32 denormals";
  if (property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE) < kLeastThreads) {
    return concat("work-groups of ", kLeastThreads);
  }
  if (property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) < kLeastLocalBytes) {
    return concat(kLeastLocalBytes >> 10, " KiB of local memory");
  }
  return {};
}

Kernel make_kernel(cl_program program, std::string_view name) {
  cl_int status = CL_SUCCESS;
  Kernel kernel(cl().clCreateKernel(program, std::string(name).c_str(), &status));
  check(status, "find ", name);
  return kernel;
}

SharedDevice::SharedDevice(cl_device_id id, cl_context context)
    : id_(id), options_(build_options(id)), context_(context) {
  if (context != nullptr) check(cl().clRetainContext(context), "keep the caller's context");
}

cl_context SharedDevice::context() {
  const std::scoped_lock lock(mutex_);
  cl_int status = CL_SUCCESS;
  if (context_ == nullptr) {
    context_ = cl().clCreateContext(nullptr, 1, &id_, nullptr, nullptr, &status);
  }
  check(status, "make a context");
  return context_;
}

bool SharedDevice::is(cl_device_id id, cl_context context) {
  const std::scoped_lock lock(mutex_);
  return id == id_ && context == context_;
}

const SharedDevice::Built& SharedDevice::program_of(std::string_view kernel) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = programs_.find(kernel); known != programs_.end()) return known->second;
  return programs_[kernel] = build(kernel);
}

SharedDevice::Built SharedDevice::build(std::string_view kernel) const {
  const auto refuse = [](const auto&... parts) { return Built{nullptr, concat(parts...)}; };
  const std::optional<SpirvKernel> code = find_kernel(kernel);
  if (!code) return refuse("it is not written for OpenCL");
  if (code->needs_f64 && property<cl_device_fp_config>(id_, CL_DEVICE_DOUBLE_FP_CONFIG) == 0) {
    return refuse("it needs f64, which the device lacks");
  }
  if (code->threads > property<std::size_t>(id_, CL_DEVICE_MAX_WORK_GROUP_SIZE)) {
    return refuse("it needs work-groups of ", code->threads);
  }

  const ProgramCache cache(cache_key(*code));
  Program program = load(cache.read());
  if (!program) {
    cl_int status = CL_SUCCESS;
    program.reset(
        cl().clCreateProgramWithIL(context_, code->bytes.data(), code->bytes.size(), &status));
    check(status, "read the SPIR-V of ", kernel);
    status = cl().clBuildProgram(program.get(), 1, &id_, options_.c_str(), nullptr, nullptr);
    // Some drivers find here that a kernel is too large.
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      return refuse("the driver could not build it: ",
                    text_of(cl().clGetProgramBuildInfo, program.get(), id_, CL_PROGRAM_BUILD_LOG));
    }
    check(status, "build ", kernel);
    if (cache.make_folder()) cache.write(binary_of(program.get()));
  }
  if (const std::string excess = excess_of(program.get(), *code); !excess.empty()) {
    return refuse("it needs ", excess);
  }
  return {std::move(program), {}};
}

std::string SharedDevice::cache_key(const SpirvKernel& code) const {
  return concat(description_of(id_), "\n", platform_text(id_, CL_PLATFORM_VERSION), "\n",
                device_text(id_, CL_DEVICE_VERSION), "\n", device_text(id_, CL_DRIVER_VERSION),
                "\n", options_, "\n", code.name, " ", std::hash<std::string_view>()(code.bytes));
}

// Null unless the driver takes the binary.
Program SharedDevice::load(std::string_view binary) const {
  if (binary.empty()) return {};
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  Program program(
      cl().clCreateProgramWithBinary(context_, 1, &id_, &size, &bytes, nullptr, nullptr));
  const bool is_built = program && cl().clBuildProgram(program.get(), 1, &id_, options_.c_str(),
                                                       nullptr, nullptr) == CL_SUCCESS;
  return is_built ? std::move(program) : nullptr;
}

// Empty if the driver gives none. A program has a binary for each device of its context.
std::string SharedDevice::binary_of(cl_program program) const {
  const auto count = value_of<cl_uint>(cl().clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
  const auto ask = [&](cl_program_info what, auto& answers) {
    return cl().clGetProgramInfo(program, what, std::span(answers).size_bytes(),
                                 static_cast<void*>(answers.data()), nullptr) == CL_SUCCESS;
  };
  std::vector<cl_device_id> devices(count);
  std::vector<std::size_t> sizes(count);
  if (!ask(CL_PROGRAM_DEVICES, devices) || !ask(CL_PROGRAM_BINARY_SIZES, sizes)) return {};
  std::vector<std::string> binaries(count);
  std::vector<char*> places(count);
  for (cl_uint i = 0; i < count; ++i) {
    binaries[i].resize(sizes[i]);
    places[i] = binaries[i].data();
  }
  const auto own = std::ranges::find(devices, id_);
  if (own == devices.end() || !ask(CL_PROGRAM_BINARIES, places)) return {};
  return binaries[own - devices.begin()];
}

// The limits that show only once a kernel is built. Its registers may allow fewer threads than the
// device's greatest work-group.
std::string SharedDevice::excess_of(cl_program program, const SpirvKernel& code) const {
  const Kernel kernel = make_kernel(program, code.name);
  const auto query = cl().clGetKernelWorkGroupInfo;
  if (code.threads > value_of<std::size_t>(query, kernel.get(), id_, CL_KERNEL_WORK_GROUP_SIZE)) {
    return concat("more registers than the device has for ", code.threads, " work-items");
  }
  const auto bytes = value_of<cl_ulong>(query, kernel.get(), id_, CL_KERNEL_LOCAL_MEM_SIZE);
  if (bytes > property<cl_ulong>(id_, CL_DEVICE_LOCAL_MEM_SIZE)) {
    return concat(bytes, " bytes of local memory");
  }
  return {};
}

}  // namespace keenpoint::gpu::opencl
