// The language that kernels are written in: C++17 without its library, and the primitives below.
// Every kernel file includes this first.
//
//   KP_KERNEL(name, Args, Shared, function)  An entry point with Args::kThreads threads a block. It
//                                            calls function(block, args, shared). CUDA and HIP
//                                            also get name_jobs, which takes Jobs<Args>.
//   KP_LONE_KERNEL                           The same without that, for work that fills a GPU.
//   KP_TABLE                                 Declares an array of constants.
//   Block                                    A thread's place, and what a block does together.
//                                            A loop that holds a barrier ends with one, or with
//                                            rejoin(), which is one only where a driver needs it.
//   read_now                                 Reads a word whose value must outlast a barrier after
//                                            which it is overwritten.
//   F64                                      A double that is only stored, compared, rounded and
//                                            converted, which needs no f64 of the device.
//   Estimate                                 double where every device has it, and otherwise int.
//   atomic_*                                 Relaxed, on shared or global words.
//   count_bits, lowest_bit, multiply_high    As named.
//   Pair16, byte_differences, bytes_greater, Packed arithmetic.
//   pick_bytes, offset_float
//
// Every device has blocks of 256 threads and 32 KiB of shared memory, of which a kernel that calls
// any, scan or exchange leaves 8 bytes for each thread. A kernel that needs more, or f64, runs
// only where Runtime::has_kernel says so. A block that scans has a multiple of 64 threads.
#pragma once

#if defined(__OPENCL_CPP_VERSION__)
#include "gpu/kernels/dialect_opencl.h"
#elif defined(__HIP__)
#include "gpu/kernels/dialect_hip.h"
#else
#include "gpu/kernels/dialect_cuda.h"
#endif

#include "gpu/kernels/arguments.h"
#include "rules/scalar.h"

namespace keenpoint::gpu {

struct NoShared {};

// How many blocks of the kernel with this shared memory must fit on a multiprocessor at once. It
// caps the registers; 0 leaves them to the compiler.
template <typename Shared>
constexpr int kResidentBlocks = 0;

// This block's image of a batch.
template <typename T>
struct Plane {
  u8* bytes;
  s64 stride;
  int width;
  int height;

  [[nodiscard]] KP_INLINE T* row(int y) const { return reinterpret_cast<T*>(bytes + y * stride); }
  [[nodiscard]] KP_INLINE bool contains(int x, int y) const {
    return static_cast<u32>(x) < static_cast<u32>(width) &&
           static_cast<u32>(y) < static_cast<u32>(height);
  }
};

template <typename T>
KP_INLINE Plane<T> open(const Block& block, const PlaneArg<T>& arg) {
  return {block.resolve(arg.address) + block.image * arg.image_stride, arg.row_stride, arg.width,
          arg.height};
}

template <typename T>
KP_INLINE T* open(const Block& block, const ArrayArg<T>& arg) {
  return reinterpret_cast<T*>(block.resolve(arg.address) + block.image * arg.image_stride);
}

// Keeps the rare branch out of the way: a short kernel runs on a cold instruction cache.
KP_INLINE bool usually(bool condition) { return __builtin_expect(condition ? 1 : 0, 1) != 0; }

// Values that move with one wide access where their place allows it.
template <typename T, int Count>
struct alignas(Count * sizeof(T) < 16 ? Count * sizeof(T) : 16) Pack {
  using Words = Pack<u32, Count * sizeof(T) / 4>;

  T at[Count];

  // Each touches only the first `count` values, if those are fewer. The rest load as 0.
  static KP_INLINE Pack load(const T* from, int count) {
    // Through words, or the compiler takes small values apart and puts them together again.
    Words words{};
    if (usually(count >= Count && is_aligned(from))) {
      words = *reinterpret_cast<const Words*>(from);
    } else {
      Pack pack{};
      KP_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (i < count) pack.at[i] = from[i];
      }
      words = bits_as<Words, Pack>(pack);
    }
    return bits_as<Pack, Words>(words);
  }

  KP_INLINE void store(T* to, int count) const {
    if (usually(count >= Count && is_aligned(to))) {
      *reinterpret_cast<Words*>(to) = bits_as<Words, Pack>(*this);
      return;
    }
    KP_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i < count) to[i] = at[i];
    }
  }

  static KP_INLINE bool is_aligned(const T* place) {
    return reinterpret_cast<u64>(place) % alignof(Pack) == 0;
  }
};

// The bits of a word from `begin` up to `end`, which may be any numbers.
KP_INLINE u32 bit_range(int begin, int end) {
  const auto from = [](int bit) { return bit < 32 ? ~0U << rules::Max(bit, 0) : 0; };
  return from(begin) & ~from(end);
}

// Gives each thread `count` places at the end of a list that all blocks add to. A block asks only
// once, or its threads would queue for the list's size.
template <int Threads>
KP_INLINE u32 take_slots(const Block& block, u32* size, u32 count, u32& shared) {
  const Scanned<u32> place = block.scan<Threads, u32>(count);
  if (block.thread == 0 && place.total > 0) shared = atomic_add(size, place.total);
  block.barrier();
  return place.before + (count > 0 ? read_now(shared) : 0);
}

template <typename Visit>
KP_INLINE void for_each_bit(u32 bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(lowest_bit(bits));
}

}  // namespace keenpoint::gpu
