#include "gpu/structure_tensor.h"

#include "gpu/backend.h"
#include "gpu/kernels/structure.h"

namespace keenpoint::gpu {
namespace {

const char* kernel_for(TensorTerms terms) {
  switch (terms[0].type) {
    case PixelType::s16: return "structure_gradients_s16";
    case PixelType::s32: return "structure_gradients_s32";
    case PixelType::s64: return "structure_products_s64";
    default: return terms.size() == 2 ? "structure_gradients_f32" : "structure_products_f32";
  }
}

void launch_on_terms(const Launcher& gpu, TensorTerms terms, StructureArgs args) {
  for (std::size_t i = 0; i < terms.size(); ++i) args.terms[i] = gpu.plane<const u8>(terms[i]);
  gpu.launch(kernel_for(terms), strips_of(terms[0].shape), args);
}

}  // namespace

void respond_to_terms(const Launcher& gpu, TensorTerms terms, const MutableImageView& out,
                      const ResponsePlan& plan, ArrayArg<u32> greatest, PlaneArg<const u8> mask) {
  launch_on_terms(gpu, terms, {{}, {}, gpu.plane<float>(out), plan, greatest, mask});
}

void GpuBackend::structure_tensor(TensorTerms gradients, TensorOutput out, int block) {
  StructureArgs args{};
  args.plan.block = block;
  for (std::size_t i = 0; i < out.size(); ++i) args.sums[i] = gpu_.plane<u8>(out[i]);
  launch_on_terms(gpu_, gradients, args);
}

void GpuBackend::tensor_response(TensorTerms terms, const MutableImageView& out,
                                 const ResponsePlan& plan) {
  respond_to_terms(gpu_, terms, out, plan, {}, {});
}

}  // namespace keenpoint::gpu
