// Several levels in one launch. A block keeps its region of each level in shared memory for the
// next. Regions overlap by a few pixels, of which only one block writes each.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/pyramid.h"

namespace keenpoint::gpu {

// A block's pixels along one axis of a level.
struct Stretch {
  int begin;
  int own_end;  // Of those that it writes.
  int end;      // Of those that it needs.
};

template <typename Pixel>
struct ChainShared {
  Pixel regions[2][ChainArgs::kMaxRegionBytes / sizeof(Pixel)];
  Stretch stretches[2][ChainArgs::kMaxSteps];
};

KP_INLINE void trace_back(const ChainArgs& args, bool is_down, int tile, Stretch* stretches) {
  const auto axis_of = [&](int step) -> const rules::LevelAxis& {
    return is_down ? args.steps[step].down : args.steps[step].across;
  };
  const int side = is_down ? args.tile_height : args.tile_width;
  int begin = tile * side;
  int own_end = rules::Min<int>(begin + side, axis_of(args.step_count - 1).size);
  int end = own_end;
  for (int step = args.step_count - 1; step >= 0; --step) {
    stretches[step] = {begin, own_end, end};
    const rules::LevelAxis& axis = axis_of(step);
    begin = begin == 0 ? 0 : axis.taps(begin).first;
    own_end = own_end == axis.size ? axis.source_size : axis.taps(own_end).first;
    end = rules::Max<int>(axis.taps(end - 1).second + 1, own_end);
  }
}

// `pixel(x, y)` reads the level before.
template <typename Pixel, typename Source>
KP_INLINE void make_region(const Block& block, const ChainArgs& args, ChainShared<Pixel>& shared,
                           int index, const Source& pixel) {
  using Sum = rules::BlendSum<Pixel>;
  const ChainStep& step = args.steps[index];
  const Stretch& columns = shared.stretches[0][index];
  const Stretch& rows = shared.stretches[1][index];
  // A thread keeps to one column.
  const u32 width = columns.end - columns.begin;
  const int rows_per_turn = ChainArgs::kThreads / width;
  const int first_row = block.thread / width;
  const int x = columns.begin + block.thread - first_row * width;
  const int top = rows.begin + first_row;
  const int bottom = first_row < rows_per_turn ? rows.end : 0;
  const int written_bottom = x < columns.own_end ? rows.own_end : 0;

  const rules::BlendTaps across = step.across.taps(x);
  const auto blend_in = [&](int y) -> Sum {
    return rules::blend<Sum>(pixel(across.first, y), pixel(across.second, y), across.weight);
  };
  const s64 pitch = level_pitch(step.across.size, sizeof(Pixel));
  u8* written = open(block, args.levels) + step.offset + top * pitch + x * sizeof(Pixel);
  Pixel* kept = shared.regions[index % 2] + block.thread;
  // All of a turn's loads come before its stores, which might otherwise have changed them.
  constexpr int kUnrolled = 4;
  for (int y = top; y < bottom;) {
    Pixel values[kUnrolled];
    KP_UNROLL
    for (int i = 0; i < kUnrolled; ++i) {
      const rules::BlendTaps down =
          step.down.taps(rules::Min<int>(y + i * rows_per_turn, bottom - 1));
      values[i] = rules::blended_pixel<Pixel>(
          rules::blend<Sum>(blend_in(down.first), blend_in(down.second), down.weight));
    }
    KP_UNROLL
    for (const Pixel value : values) {
      if (y < bottom) *kept = value;
      if (y < written_bottom) *reinterpret_cast<Pixel*>(written) = value;
      y += rows_per_turn;
      kept += rows_per_turn * width;
      written += rows_per_turn * pitch;
    }
  }
}

template <typename Pixel>
KP_INLINE void make_chain(const Block& block, const ChainArgs& args, ChainShared<Pixel>& shared) {
  const int tiles_across =
      divide_up<int>(args.steps[args.step_count - 1].across.size, args.tile_width);
  if (block.thread == 0) trace_back(args, false, block.x % tiles_across, shared.stretches[0]);
  if (block.thread == 64) trace_back(args, true, block.x / tiles_across, shared.stretches[1]);
  block.barrier();
  const Plane<const u8> source = open(block, args.source);
  make_region<Pixel>(block, args, shared, 0, [&](int x, int y) {
    return reinterpret_cast<const Pixel*>(source.row(y))[x];
  });
  for (int index = 1; index < args.step_count; ++index) {
    block.barrier();
    const Stretch& columns = shared.stretches[0][index - 1];
    const int width = columns.end - columns.begin;
    const int first = shared.stretches[1][index - 1].begin * width + columns.begin;
    const Pixel* const region = shared.regions[(index - 1) % 2];
    make_region<Pixel>(block, args, shared, index,
                       [&](int x, int y) { return region[y * width + x - first]; });
    block.rejoin();
  }
}

KP_KERNEL(pyramid_u8, ChainArgs, ChainShared<u8>, make_chain<u8>)
KP_KERNEL(pyramid_u16, ChainArgs, ChainShared<u16>, make_chain<u16>)
KP_KERNEL(pyramid_f32, ChainArgs, ChainShared<float>, make_chain<float>)

}  // namespace keenpoint::gpu
