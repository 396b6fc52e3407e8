// SuperPoint's 3x3 layers on Hopper's warpgroup instructions, which read both operands from shared
// memory. A block keeps the weights of its 64 outputs there for all of its tiles. Its teams take
// turns at the tensor cores: while one multiplies, the others write their last tile and fetch, or
// compute, their next.

#include "gpu/kernels/dialect.h"

#if defined(__CUDA_ARCH_FEAT_SM90_ALL)

#include "gpu/kernels/tensor.h"

namespace keenpoint::gpu {

// An operand made of 8x8 matrices without swizzling. The steps are in bytes, along the inputs and
// along the other axis.
KP_INLINE u64 describe_operand(const void* first, u64 input_step, u64 other_step) {
  return (shared_address(first) & 0x3FFFF) >> 4 | input_step >> 4 << 16 | other_step >> 4 << 32;
}

// clang-format off
#define KP_NAMES(tens) "%" #tens "0, %" #tens "1, %" #tens "2, %" #tens "3, %" #tens "4, %" #tens "5, %" #tens "6, %" #tens "7, %" #tens "8, %" #tens "9"
#define KP_NAMES_40 KP_NAMES() ", " KP_NAMES(1) ", " KP_NAMES(2) ", " KP_NAMES(3)
#define KP_NAMES_80 KP_NAMES_40 ", " KP_NAMES(4) ", " KP_NAMES(5) ", " KP_NAMES(6) ", " KP_NAMES(7)
#define KP_NAMES_120 KP_NAMES_80 ", " KP_NAMES(8) ", " KP_NAMES(9) ", " KP_NAMES(10) ", " KP_NAMES(11)
#define KP_ROW(y) KP_FOUR_SUMS(sums[y])
#define KP_FIVE_ROWS(y) KP_ROW(y), KP_ROW((y) + 1), KP_ROW((y) + 2), KP_ROW((y) + 3), KP_ROW((y) + 4)
#define KP_ROWS(y) KP_FIVE_ROWS(y), KP_FIVE_ROWS((y) + 5)
#define KP_MULTIPLY(pixels, names, operands, ...)                                                \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #pixels "k16.f32.f16.f16 {" names "}, " operands \
               ", 1, 1, 1, 0, 0;" : __VA_ARGS__ : "l"(weights), "l"(inputs))
// clang-format on

// Starts to add the products of two groups of inputs.
template <int Height>
KP_INLINE void multiply_add(float (&sums)[Height][4], u64 weights, u64 inputs) {
  if constexpr (Height == 10) {
    KP_MULTIPLY(80, KP_NAMES_40, "%40, %41", KP_ROWS(0));
  } else if constexpr (Height == 20) {
    KP_MULTIPLY(160, KP_NAMES_80, "%80, %81", KP_ROWS(0), KP_ROWS(10));
  } else {
    static_assert(Height == 30);
    KP_MULTIPLY(240, KP_NAMES_120, "%120, %121", KP_ROWS(0), KP_ROWS(10), KP_ROWS(20));
  }
}

// Keeps the compiler from moving the sums' uses past this point.
template <int Height>
KP_INLINE void pin(float (&sums)[Height][4]) {
  KP_UNROLL
  for (int y = 0; y < Height; ++y) asm volatile("" : KP_ROW(y)::"memory");
}

// The weights, which one bulk copy for each chunk brings to shared memory.
class ResidentWeights {
 public:
  // They never change, so this need not wait for the layer before.
  KP_INLINE ResidentWeights(const Block& block, const LayerArg& layer, u8* room, u64* arrivals)
      : room_(room), arrivals_(shared_address(arrivals)) {
    if (block.thread == 0) {
      const u8* const from =
          open(block, layer.weights) + block.y * layer.chunks * kChunkWeightBytes;
      KP_NO_UNROLL
      for (int chunk = 0; chunk < layer.chunks; ++chunk) {
        asm volatile(
            "mbarrier.init.shared.b64 [%2], 1;\n"
            "fence.proxy.async.shared::cta;\n"
            "mbarrier.arrive.expect_tx.shared.b64 _, [%2], %3;\n"
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %3, "
            "[%2];" ::"r"(shared_address(room + chunk * kChunkWeightBytes)),
            "l"(from + chunk * kChunkWeightBytes), "r"(arrival(chunk)), "n"(kChunkWeightBytes)
            : "memory");
      }
    }
    block.barrier();
  }

  KP_INLINE u64 await(int chunk) const {
    // NOLINTNEXTLINE(bugprone-infinite-loop,misc-const-correctness): the assembly writes it.
    for (u32 has_arrived = 0; has_arrived == 0;) {
      asm volatile(
          "{.reg .pred done; mbarrier.try_wait.parity.shared.b64 done, [%1], 0; selp.u32 %0, 1, 0, "
          "done;}"
          : "=r"(has_arrived)
          : "r"(arrival(chunk))
          : "memory");
    }
    return describe_operand(room_ + chunk * kChunkWeightBytes, kChunk * sizeof(Halves),
                            8 * sizeof(Halves));
  }

 private:
  [[nodiscard]] KP_INLINE u32 arrival(int chunk) const { return arrivals_ + chunk * sizeof(u64); }

  u8* room_;
  u32 arrivals_;
};

// Named barriers: one for each team alone, and one at which the team before hands it the turn.
template <int Teams>
struct Turns {
  int team;

  KP_INLINE void meet() const {
    asm volatile("bar.sync %0, %1;" ::"r"(1 + team), "n"(kTeam) : "memory");
  }
  // Also brings the team together.
  KP_INLINE void take() const {
    asm volatile("bar.sync %0, %1;" ::"r"(1 + Teams + team), "n"(2 * kTeam) : "memory");
  }
  KP_INLINE void pass() const {
    asm volatile("bar.arrive %0, %1;" ::"r"(1 + Teams + (team + 1) % Teams), "n"(2 * kTeam)
                 : "memory");
  }
};

template <int Height>
KP_INLINE void start_chunk(Sums<Height>& sums, u64 weights, const InputTile<Height>& tile) {
  using Tile = InputTile<Height>;
  const u64 inputs = describe_operand(tile.groups, Tile::kGroupPitch * sizeof(Halves),
                                      Tile::kPitch * sizeof(Halves));
  pin(sums.at);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  KP_UNROLL
  for (int i = 0; i < kTaps * kGroupsPerChunk; i += 2) {
    const int tap = i / kGroupsPerChunk;
    multiply_add(
        sums.at, weights + i * kChunk,
        inputs + (i % kGroupsPerChunk * Tile::kGroupPitch + tap / 3 * Tile::kPitch + tap % 3));
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <bool IsFirst, int Height, int Teams>
KP_INLINE void convolve(const Block& block, const HopperArgs<Height, Teams>& args) {
  constexpr int kTeamBytes = HopperArgs<Height, Teams>::kTeamBytes;
  static_assert(sizeof(InputTile<Height>) <= kTeamBytes);
  extern __shared__ __align__(128) u8 memory[];
  __shared__ u64 arrivals[2];
  const LayerArg& layer = args.layer;
  const Turns<Teams> turns{__shfl_sync(~0U, block.thread / kTeam, 0)};
  auto& tile = *reinterpret_cast<InputTile<Height>*>(memory + turns.team * kTeamBytes);
  const ResidentWeights weights(block, layer, memory + Teams * kTeamBytes, arrivals);
  Sums<Height> sums(block, layer);

  const u32 across = divide_up(layer.width, kWidth);
  const u32 each = across * divide_up(layer.height, Height);
  const u32 tiles = each * args.batch;
  const u32 step = Teams * block.count_x;
  const auto place_of = [&](u32 index) {
    return TilePlace{static_cast<int>(index % each % across * kWidth),
                     static_cast<int>(index % each / across * Height), index / each};
  };
  const auto start_fetching = [&](u32 index, int chunk) {
    if (index >= tiles) return;
    if constexpr (IsFirst) {
      tile.load_grey(block, layer, place_of(index));
    } else {
      tile.start_loading(block, layer, place_of(index), chunk);
    }
  };

  u32 index = block.x + turns.team * block.count_x;
  await_earlier_kernels();
  start_fetching(index, 0);
  if (turns.team == Teams - 1) turns.pass();
  for (; index < tiles; index += step) {
    if constexpr (IsFirst) {
      turns.meet();
      tile.compute_first_layer(block, layer, place_of(index));
    }
    sums.start();
    const int chunks = IsFirst ? 1 : layer.chunks;
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const u64 operand = weights.await(chunk);
      await_copies();
      asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
      turns.take();
      start_chunk(sums, operand, tile);
      turns.pass();
      asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
      pin(sums.at);
      if constexpr (!IsFirst) turns.meet();
      const bool is_last = chunk + 1 == chunks;
      start_fetching(is_last ? index + step : index, is_last ? 0 : chunk + 1);
    }
    sums.write_tile(block, layer, place_of(index));
  }
  // A team without a last tile still hands on the turns that an earlier team needs.
  if (index - turns.team * block.count_x < tiles) {
    KP_NO_UNROLL
    for (int chunk = 0; chunk < layer.chunks; ++chunk) {
      turns.take();
      turns.pass();
    }
  }
}

#define KP_HOPPER_KERNEL(name, is_first, height, teams)              \
  extern "C" __global__ void __launch_bounds__(kTeam*(teams), 1)     \
      name(const __grid_constant__ HopperArgs<height, teams> args) { \
    convolve<is_first>(Block(), args);                               \
  }

KP_HOPPER_KERNEL(hopper_first, true, 30, 3)
KP_HOPPER_KERNEL(hopper_20_3, false, 20, 3)
KP_HOPPER_KERNEL(hopper_20_2, false, 20, 2)
KP_HOPPER_KERNEL(hopper_10_2, false, 10, 2)

}  // namespace keenpoint::gpu

#endif
