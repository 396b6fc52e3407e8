// The runtime of CUDA and HIP, whose drivers have the same streams, modules and graphs.
//
// `Driver` is a Library that gives the vendor's types and functions the names used here: see
// cuda.cpp and hip.cpp. Its Scope makes a device current, and puts the thread's own back
// afterwards.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "core/platform.h"
#include "gpu/kernels/jobs.h"
#include "gpu/runtime.h"
#include "gpu/runtime/library.h"

namespace keenpoint::gpu {

template <typename Driver>
class DriverUser {
 public:
  static const Driver& driver() {
    static const Driver loaded;
    return loaded;
  }

  // In a forked child even the calls that free things can crash.
  static bool is_forked() {
    static constinit ForkWatch started;
    return !started.claim();
  }

  static void check_not_forked() {
    if (is_forked()) refuse_forked(Driver::kName);
  }

  template <typename... Parts>
  static void check(typename Driver::Result result, const Parts&... action) {
    if (result == Driver::kSuccess) return;
    throw DeviceError(
        concat(Driver::kName, " could not ", action..., ": ", driver().explain(result)));
  }
};

// Makes a device current. It also lets this thread allocate and load while a stream is being
// captured, which is safe here because no graph depends on those.
template <typename Driver>
class DeviceScope {
 public:
  explicit DeviceScope(typename Driver::Context context) : current_(context) { swap_mode(); }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() { swap_mode(); }

 private:
  void swap_mode() { std::ignore = DriverUser<Driver>::driver().exchange_capture_mode(&mode_); }

  typename Driver::Scope current_;
  std::remove_const_t<decltype(Driver::kRelaxedCapture)> mode_ = Driver::kRelaxedCapture;
};

// What the contexts on one device share. It lasts as long as the process.
template <typename Driver>
class StreamDevice {
  using Use = DriverUser<Driver>;

 public:
  explicit StreamDevice(int index) {
    Use::check(Use::driver().get_device(&device_, index), "find device ", index);
  }

  [[nodiscard]] std::string name() const {
    std::array<char, 256> name{};
    Use::check(Use::driver().get_name(name.data(), name.size() - 1, device_), "name a device");
    return name.data();
  }

  [[nodiscard]] int multiprocessors() const {
    int count = 0;
    Use::check(Use::driver().get_attribute(&count, Driver::kMultiprocessors, device_),
               "describe a device");
    return count;
  }

  typename Driver::Context context() {
    const std::scoped_lock lock(mutex_);
    if (!context_) context_ = Use::driver().start(device_, name());
    return *context_;
  }

  // None if the kernel was not compiled for this device, which is current.
  std::optional<typename Driver::Kernel> find(std::string_view kernel) {
    const std::scoped_lock lock(mutex_);
    const std::span<const Module> files = Driver::modules();
    const auto file = std::ranges::find(files, module_name_of(kernel), &Module::name);
    if (file == files.end()) return {};
    auto& module = modules_[file->name];
    if (module == nullptr) {
      Use::check(Use::driver().load_module(&module, file->begin), "load kernels on ", name());
    }
    typename Driver::Function function = nullptr;
    const auto found = Use::driver().get_function(&function, module, std::string(kernel).c_str());
    if (found == Driver::kNotFound) return {};
    Use::check(found, "find ", kernel);
    return Use::driver().prepare(function, device_);
  }

 private:
  int device_ = 0;
  std::mutex mutex_;
  std::optional<typename Driver::Context> context_;
  std::map<std::string_view, typename Driver::LoadedModule> modules_;
};

template <typename Driver>
class StreamRuntime final : public Runtime {
  using Use = DriverUser<Driver>;
  using Scope = DeviceScope<Driver>;
  using Kernel = std::optional<typename Driver::Kernel>;

 public:
  StreamRuntime(StreamDevice<Driver>& device, std::optional<void*> stream)
      : device_(device),
        context_(device.context()),
        stream_(static_cast<typename Driver::Stream>(stream.value_or(nullptr))),
        owns_stream_(!stream) {
    if (!owns_stream_) return;
    const Scope scope(context_);
    Use::check(driver_.create_stream(&stream_, Driver::kOrderedStream), "make a stream");
  }

  ~StreamRuntime() override {
    if (Use::is_forked()) return;
    const Scope scope(context_);
    if (mailbox_ != nullptr) std::ignore = driver_.unpin(mailbox_);
    if (owns_stream_) std::ignore = driver_.destroy_stream(stream_);
  }

  void begin_call() override {
    Use::check_not_forked();
    call_.emplace(context_);
  }
  void end_call() noexcept override { call_.reset(); }

  [[nodiscard]] bool is_capturing() const override {
    auto status = Driver::kNotCapturing;
    if (!owns_stream_) std::ignore = driver_.get_capture_status(stream_, &status);
    return status != Driver::kNotCapturing;
  }

  [[nodiscard]] bool has_kernel(std::string_view kernel) override {
    return kernel_named(kernel).has_value();
  }
  [[nodiscard]] std::size_t job_bytes() const override { return Driver::kJobBytes; }
  [[nodiscard]] int multiprocessors() const override { return multiprocessors_; }

  u64 bind(Address address) override {
    return reinterpret_cast<u64>(address.base) + address.offset;
  }

  void copy(Address from, MutableAddress to, std::size_t bytes) override {
    if (from.device.is_cpu() || to.device.is_cpu()) refuse_capture();
    Use::check(driver_.copy(pointer_of(to), pointer_of(from), bytes, stream_), "copy ", bytes,
               " bytes");
  }

  void launch(const Launch& launch, std::span<const std::byte> arguments) override {
    const Kernel& kernel = kernel_named(launch.kernel);
    Use::check(kernel ? driver_.launch(*kernel, launch, arguments, stream_) : Driver::kNotFound,
               "launch ", launch.kernel);
  }

  void wait() override {
    Use::check_not_forked();
    const Scope scope(context_);
    refuse_capture();
    Use::check(driver_.synchronize(stream_), "finish its work");
  }

  // The caller's stream may be gone by now. Freeing the workspace waits for the device anyway.
  void close() override {
    if (owns_stream_) wait();
  }

  // Pinned host memory, which kernels write directly.
  MutableAddress mailbox() override {
    refuse_capture();
    if (mailbox_ == nullptr) Use::check(driver_.pin(&mailbox_, kMailboxBytes), "pin memory");
    return {mailbox_};
  }

  const void* collect(std::size_t /*bytes*/) override {
    wait();
    return mailbox_;
  }

 private:
  typename Driver::Pointer pointer_of(Address address) {
    return bits_as<typename Driver::Pointer>(bind(address));
  }

  const Kernel& kernel_named(std::string_view name) {
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    return kernels_.emplace(name, device_.find(name)).first->second;
  }

  // Going on would spoil the caller's capture.
  void refuse_capture() const {
    if (!is_capturing()) return;
    throw DeviceError(
        "a stream that is being captured cannot wait for the host: keep images, points and counts "
        "on the device");
  }

  const Driver& driver_ = Use::driver();
  StreamDevice<Driver>& device_;
  typename Driver::Context context_;
  typename Driver::Stream stream_;
  bool owns_stream_;
  std::optional<Scope> call_;
  int multiprocessors_ = device_.multiprocessors();
  std::unordered_map<std::string_view, Kernel> kernels_;
  void* mailbox_ = nullptr;
};

template <typename Driver>
class StreamPlatform final : public Platform {
  using Use = DriverUser<Driver>;
  using Pointer = typename Driver::Pointer;

 public:
  static Platform& instance() {
    // Never destroyed, since other threads and static objects may still hold contexts at exit.
    static auto* const platform = new StreamPlatform;
    Use::check_not_forked();
    return *platform;
  }

  [[nodiscard]] int device_count() const override { return static_cast<int>(devices_.size()); }
  [[nodiscard]] std::string describe(int index) const override { return devices_[index].name(); }

  std::shared_ptr<void> allocate(int index, std::size_t bytes) override {
    const auto context = devices_[index].context();
    const DeviceScope<Driver> scope(context);
    Pointer memory{};
    Use::check(Use::driver().allocate(&memory, bytes), "allocate ", bytes, " bytes on ",
               Device{Driver::kKind, index}.name());
    return {bits_as<void*>(memory), [context](void* pointer) {
              if (Use::is_forked()) return;
              const DeviceScope<Driver> freeing(context);
              std::ignore = Use::driver().release(bits_as<Pointer>(pointer));
            }};
  }

  std::unique_ptr<Backend> make_backend(int index, const BackendOptions& options) override {
    return gpu::make_backend({Driver::kKind, index}, std::make_unique<StreamRuntime<Driver>>(
                                                         devices_[index], options.stream));
  }

 private:
  StreamPlatform() {
    Use::check(Use::driver().initialize(0), "start");
    int count = 0;
    Use::check(Use::driver().count_devices(&count), "count its devices");
    for (int index = 0; index < count; ++index) devices_.emplace_back(index);
  }

  std::deque<StreamDevice<Driver>> devices_;
};

}  // namespace keenpoint::gpu
