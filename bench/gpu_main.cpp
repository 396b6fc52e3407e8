// A CUDA GPU beside NPP. A measurement is named gpu/OPERATION/INPUT/ours|peer/wall|kernel.
// The floors come from gpu/copy.

#include <algorithm>
#include <iostream>
#include <map>
#include <memory>

#include "gpu.h"
#include "gpu_operations.h"
#include "inputs.h"
#include "kernel_clock.h"
#include "npp_peers.h"
#include "timing.h"

namespace keenpoint::bench {
namespace {

constexpr int kBatch = 32;
constexpr Shape kFrame{1920, 1080};

// What each operation that has run must move for a pixel.
std::map<std::string, double> bytes_per_pixel;

std::vector<Input> frames() {
  std::vector<Input> inputs;
  for (const test::Photo* photo : chosen_photos())
    inputs.push_back(tiled(*photo, kFrame.width, kFrame.height));
  return inputs;
}

// Distinct frames, one below the other.
Input batch() {
  return {"batch", [] {
            static const Grey stacked = [] {
              Grey all(kFrame.width, kFrame.height * kBatch);
              const auto photos = chosen_photos();
              for (int i = 0; i < kBatch; ++i) {
                const Grey wider = test::mirror_tiled(photos[i % photos.size()]->grey,
                                                      kFrame.width + 7 * i, kFrame.height);
                copy(default_context(), wider.view().crop(7 * i, 0, kFrame.width, kFrame.height),
                     all.out().crop(0, i * kFrame.height, kFrame.width, kFrame.height));
              }
              return all;
            }();
            return stacked;
          }};
}

// Five times the cache of an H100.
constexpr std::size_t kCopiedBytes = std::size_t{1} << 28;
constexpr int kCopies = 8;

Job prepare_copy() {
  const auto context = std::make_shared<Context>(Context::on_cuda_stream(nullptr));
  const Buffer from(kCopiedBytes, Device::cuda());
  const Buffer to(kCopiedBytes, Device::cuda());
  return {[=] {
            // Several hide the cost of the wait.
            for (int i = 0; i < kCopies; ++i)
              copy(*context, from.address(), to.address(), kCopiedBytes);
            context->wait();
          },
          {}};
}

Job prepare_job(const GpuOperation& operation, const Input& input, bool is_ours) {
  struct Stage {
    Grey pixels;
    ImageView on_host;
    Image image;
    Context context = Context::on_cuda_stream(nullptr);
  };
  const auto stage = std::make_shared<Stage>();
  stage->pixels = input.make();
  stage->on_host = stage->pixels.view();
  if (input.name == "batch")
    stage->on_host = {stage->pixels.values.data(), {kFrame.width, kFrame.height, 1, kBatch}};
  stage->image = copy_to(stage->on_host, Device::cuda());

  Prepared prepared = operation.prepare(stage->context, stage->image);
  if (!is_ours) prepared.queue = npp_peer(operation.name, prepared.input);
  Job job{[=] {
            prepared.queue();
            stage->context.wait();
          },
          {}};
  if (is_ours) {
    bytes_per_pixel[operation.name] =
        static_cast<double>(prepared.bytes) / static_cast<double>(stage->pixels.values.size());
    job.check = [=, &operation] {
      const Prepared on_cpu = operation.prepare(default_context(), stage->on_host);
      on_cpu.queue();
      return prepared.result() == on_cpu.result();
    };
  }
  return job;
}

void add_measurements(const GpuOperation& operation, const std::string& clock) {
  const auto add = [&](const Input& input, const std::string& side) {
    add_measurement(
        "gpu/" + operation.name + "/" + input.name + "/" + side + "/" + clock,
        [=, &operation] { return prepare_job(operation, input, side == "ours"); },
        clock == "wall" ? wall_clock : kernel_clock);
  };
  std::vector<Input> inputs = frames();
  if (operation.is_headline) {
    // Of their wall times only the first, on the smallest, says more than the kernel time.
    const std::vector<Input> unusual = unusual_inputs();
    inputs.insert(inputs.end(), unusual.begin(),
                  clock == "wall" ? unusual.begin() + 1 : unusual.end());
  }
  for (const Input& input : inputs) {
    add(input, "ours");
    if (has_npp_peer(operation.name)) add(input, "peer");
  }
  if (clock == "wall" || operation.is_headline) add(batch(), "ours");
}

// The mean of each part over the frames.
Parts mean_over_frames(const GpuOperation& operation, const std::string& suffix) {
  Parts mean;
  const std::vector<Input> inputs = frames();
  for (const Input& input : inputs) {
    const Parts* parts = parts_of("gpu/" + operation.name + "/" + input.name + suffix);
    if (parts == nullptr) return {};
    for (const auto& [part, time] : *parts) mean[part] += time / static_cast<double>(inputs.size());
  }
  return mean;
}

std::string listed(const Parts& parts, int frames) {
  std::string text;
  for (const auto& [part, time] : parts) {
    if (!part.empty()) text += (text.empty() ? "" : ", ") + part + " " + figure(time / frames, 1);
  }
  return text;
}

std::string beside_peer(const std::string& prefix, const std::string& clock) {
  const std::string peer = figure(microseconds(prefix + "/peer/" + clock), 1, ")");
  return figure(microseconds(prefix + "/ours/" + clock), 1) + (peer.empty() ? "" : " (" + peer);
}

void print_tables() {
  // In bytes a microsecond.
  const auto copy_time = microseconds("gpu/copy");
  const double bandwidth = copy_time ? 2.0 * kCopiedBytes * kCopies / *copy_time : 0;
  if (copy_time)
    std::cout << "A copy reads and writes " << figure(bandwidth / 1e6, 2) << " TB/s.\n";

  std::vector<std::vector<std::string>> photos{{"operation", "wall", "kernel", "batch, a frame",
                                                "floor", "wall at 64x64", "NPP wall", "NPP kernel",
                                                "kernel ratio"}};
  std::vector<std::vector<std::string>> kernels{
      {"operation", "a frame alone", "a frame of a batch"}};
  std::vector<std::vector<std::string>> unusual{{"operation"}};
  for (const Input& input : unusual_inputs()) unusual[0].push_back(input.name);

  for (const GpuOperation& operation : gpu_operations()) {
    const auto mean = [&](const char* suffix) {
      Parts parts = mean_over_frames(operation, suffix);
      return parts.empty() ? std::nullopt : std::optional(parts[""]);
    };
    const auto ours = mean("/ours/kernel");
    const auto peer = mean("/peer/kernel");
    const auto batched = microseconds("gpu/" + operation.name + "/batch/ours/wall");
    const auto bytes = bytes_per_pixel.find(operation.name);
    const bool has_floor = copy_time && bytes != bytes_per_pixel.end();
    const std::string tiny = "gpu/" + operation.name + "/64x64";
    photos.push_back(
        {operation.name, figure(mean("/ours/wall"), 1), figure(ours, 1),
         batched ? figure(*batched / kBatch, 1) : "",
         has_floor ? figure(bytes->second * kFrame.width * kFrame.height / bandwidth, 1) : "",
         beside_peer(tiny, "wall"), figure(mean("/peer/wall"), 1), figure(peer, 1),
         ours && peer ? figure(*peer / *ours, 1, "x") : ""});

    const Parts* const in_batch = parts_of("gpu/" + operation.name + "/batch/ours/kernel");
    kernels.push_back({operation.name, listed(mean_over_frames(operation, "/ours/kernel"), 1),
                       in_batch != nullptr ? listed(*in_batch, kBatch) : ""});

    unusual.emplace_back(1, operation.name);
    for (const Input& input : unusual_inputs()) {
      unusual.back().push_back(beside_peer("gpu/" + operation.name + "/" + input.name, "kernel"));
    }
  }
  print_table(
      "Microseconds at 1080p, on photos. The floor is a frame's bytes at the speed of a copy",
      photos);
  print_table("Where the kernel time goes", kernels);
  print_table("Kernel microseconds on other inputs (NPP's in brackets)", unusual);
}

}  // namespace
}  // namespace keenpoint::bench

int main(int argc, char** argv) {
  using namespace keenpoint;  // NOLINT
  if (bench::lacks_gpu()) return 0;
  bench::add_measurement("gpu/copy", bench::prepare_copy);
  for (const char* clock : {"wall", "kernel"}) {
    for (const auto& operation : bench::gpu_operations()) bench::add_measurements(operation, clock);
  }
  const bool right = bench::run_measurements(argc, argv);
  std::cout << "GPU: " << describe(Device::cuda()) << ". NPP: " << bench::npp_version() << ".\n";
  bench::print_tables();
  return right ? 0 : 1;
}
