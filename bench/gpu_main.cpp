// A CUDA GPU beside NPP. A measurement is named gpu/OPERATION/INPUT/ours|peer/wall|kernel.

#include <algorithm>
#include <iostream>
#include <memory>

#include "gpu_operations.h"
#include "inputs.h"
#include "kernel_clock.h"
#include "npp_peers.h"
#include "timing.h"

namespace keenpoint::bench {
namespace {

constexpr int kBatch = 32;
constexpr Shape kFrame{1920, 1080};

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

  const Prepared prepared = is_ours ? operation.prepare(stage->context, stage->image)
                                    : Prepared{npp_peer(operation.name, stage->image), {}};
  Job job{[=] {
            prepared.queue();
            stage->context.wait();
          },
          {}};
  if (is_ours) {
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
  const bool has_peer =
      static_cast<bool>(npp_peer(operation.name, Image(PixelType::u8, kFrame, Device::cuda())));
  for (const auto& inputs :
       {frames(), clock == "kernel" ? unusual_inputs() : std::vector<Input>{}}) {
    for (const Input& input : inputs) {
      add(input, "ours");
      if (has_peer) add(input, "peer");
    }
  }
  if (clock != "wall") return;
  add(batch(), "ours");
  add(unusual_inputs().front(), "ours");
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

void print_tables() {
  std::vector<std::vector<std::string>> photos{{"operation", "wall", "kernel", "batch, a frame",
                                                "wall at 64x64", "NPP wall", "NPP kernel",
                                                "kernel ratio"}};
  std::vector<std::vector<std::string>> kernels{{"operation", "kernels"}};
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
    photos.push_back({operation.name, figure(mean("/ours/wall"), 1), figure(ours, 1),
                      batched ? figure(*batched / kBatch, 1) : "",
                      figure(microseconds("gpu/" + operation.name + "/64x64/ours/wall"), 1),
                      figure(mean("/peer/wall"), 1), figure(peer, 1),
                      ours && peer ? figure(*peer / *ours, 1, "x") : ""});

    std::string parts;
    for (const auto& [part, time] : mean_over_frames(operation, "/ours/kernel")) {
      if (!part.empty()) parts += (parts.empty() ? "" : ", ") + part + " " + figure(time, 1);
    }
    kernels.push_back({operation.name, parts});

    unusual.emplace_back(1, operation.name);
    for (const Input& input : unusual_inputs()) {
      const std::string prefix = "gpu/" + operation.name + "/" + input.name;
      const std::string npp = figure(microseconds(prefix + "/peer/kernel"), 1, ")");
      unusual.back().push_back(figure(microseconds(prefix + "/ours/kernel"), 1) +
                               (npp.empty() ? "" : " (" + npp));
    }
  }
  print_table("Microseconds at 1080p, on photos", photos);
  print_table("Where the kernel time goes", kernels);
  print_table("Kernel microseconds on other inputs (NPP's in brackets)", unusual);
}

}  // namespace
}  // namespace keenpoint::bench

int main(int argc, char** argv) {
  using namespace keenpoint;  // NOLINT
  if (std::ranges::count(devices(), Device::cuda()) == 0) {
    std::cout << "There is no CUDA GPU to time.\n";
    return 0;
  }
  for (const char* clock : {"wall", "kernel"}) {
    for (const auto& operation : bench::gpu_operations()) bench::add_measurements(operation, clock);
  }
  const bool right = bench::run_measurements(argc, argv);
  std::cout << "GPU: " << describe(Device::cuda()) << ". NPP: " << bench::npp_version() << ".\n";
  bench::print_tables();
  return right ? 0 : 1;
}
