// Copies STEP columns of the left matrix and as many rows of the weights into a stage in local
// memory, 16 bytes at a time.
//
// Problem:  CHUNK   the elements in 16 bytes
// Tunable:  STAGES  1 passes through registers. With more, NVIDIA's cp.async fills later stages
//                   while the first is multiplied

#pragma once

#define WORK_ITEMS (GROUP_M * GROUP_N)

// These count chunks. The odd strides spread eight rows over the banks.
#define LEFT_WIDTH (STEP / CHUNK)
#define LEFT_STRIDE (LEFT_WIDTH | 1)
#define RIGHT_WIDTH (TILE_N / CHUNK)
#define RIGHT_STRIDE (RIGHT_WIDTH | TENSOR_CORE)
#define RIGHT_START (TILE_M * LEFT_STRIDE)
#define STAGE_CHUNKS (RIGHT_START + STEP * RIGHT_STRIDE)

#define LEFT_COPIES ((TILE_M * LEFT_WIDTH + WORK_ITEMS - 1) / WORK_ITEMS)
#define RIGHT_COPIES ((STEP * RIGHT_WIDTH + WORK_ITEMS - 1) / WORK_ITEMS)

// Else a chunk may span taps or rows, and is put together from its elements.
#define HAS_WHOLE_CHUNKS (GROUP_CHANNELS % CHUNK == 0)

// A work-item's copies: its chunks are number `item`, `item` + WORK_ITEMS, ... of each side.
typedef struct {
  Place windows[LEFT_COPIES];
  uint4 left[LEFT_COPIES];
  uint4 right[RIGHT_COPIES];
} Copier;

#define FOR_COPIES(copy, chunk, copies, chunks)                                                \
  UNROLLED for (uint copy = 0, chunk = item; copy < (copies); ++copy, chunk += WORK_ITEMS) if ( \
      (copy + 1) * WORK_ITEMS <= (chunks) || chunk < (chunks))
#define FOR_LEFT_COPIES(copy, chunk) FOR_COPIES(copy, chunk, LEFT_COPIES, TILE_M* LEFT_WIDTH)
#define FOR_RIGHT_COPIES(copy, chunk) FOR_COPIES(copy, chunk, RIGHT_COPIES, STEP* RIGHT_WIDTH)

#define LEFT_SLOT(copy) \
  (item / LEFT_WIDTH * LEFT_STRIDE + item % LEFT_WIDTH + (copy) * (WORK_ITEMS / LEFT_WIDTH * LEFT_STRIDE))
#define RIGHT_SLOT(chunk) (RIGHT_START + (chunk) + (chunk) / RIGHT_WIDTH * (RIGHT_STRIDE - RIGHT_WIDTH))

INLINE void start_copier(Copier* copier, Tile tile, uint item, uint rows) {
  UNROLLED for (uint copy = 0; copy < LEFT_COPIES; ++copy) {
    const uint row = tile.row + (item + copy * WORK_ITEMS) / LEFT_WIDTH;
    copier->windows[copy] = place_of_row(min(row, rows - 1), tile.product);
  }
}

#define IS_WITHIN_DEPTH(k) ((DEPTH % STEP == 0) | ((k) < DEPTH))

INLINE uint4 gather_chunk(global const Stored* input, Place window, uint first_k) {
  union {
    uint4 whole;
    Stored at[CHUNK];
  } parts;
  UNROLLED for (uint lane = 0; lane < CHUNK; ++lane) {
    const Place tap = place_of_k(first_k + lane);
    const bool is_there = IS_WITHIN_DEPTH(first_k + lane) & exists(window, tap);
    parts.at[lane] = is_there ? input[window.offset + tap.offset] : 0;
  }
  return parts.whole;
}

#if STAGES > 1
// Writes zeros, and reads nothing, unless `is_there`.
INLINE void copy_async(local uint4* to, global const void* from, bool is_there) {
  __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                   :
                   : "r"((uint)(size_t)to), "l"(from), "r"(is_there ? 16 : 0));
}
#endif

// Starts the copies of a step. With one stage, store_stage completes them.
INLINE void fetch_stage(Copier* copier, uint item, uint step, global const Stored* input,
                        global const uint4* panel, local uint4* stage) {
  const uint k = step * STEP + item % LEFT_WIDTH * CHUNK;
  const Place tap = place_of_k(k);
  FOR_LEFT_COPIES(copy, chunk) {
    const Place window = copier->windows[copy];
    const bool is_there = IS_WITHIN_DEPTH(k) & exists(window, tap);
    global const uint4* from =
        (global const uint4*)(input + (is_there ? window.offset + tap.offset : 0));
#if !HAS_WHOLE_CHUNKS
    copier->left[copy] = gather_chunk(input, window, k);
#elif STAGES > 1
    copy_async(stage + LEFT_SLOT(copy), from, is_there);
#else
    copier->left[copy] = is_there ? *from : (uint4)(0);
#endif
  }
  panel += step * (STEP * RIGHT_WIDTH) + item;
  FOR_RIGHT_COPIES(copy, chunk) {
#if STAGES > 1
    copy_async(stage + RIGHT_SLOT(chunk), panel + copy * WORK_ITEMS, true);
#else
    copier->right[copy] = panel[copy * WORK_ITEMS];
#endif
  }
}

// Stores what fetch_stage has left in registers.
INLINE void store_stage(const Copier* copier, uint item, local uint4* stage) {
#if STAGES == 1 || !HAS_WHOLE_CHUNKS
  FOR_LEFT_COPIES(copy, chunk) stage[LEFT_SLOT(copy)] = copier->left[copy];
#endif
#if STAGES == 1
  FOR_RIGHT_COPIES(copy, chunk) stage[RIGHT_SLOT(chunk)] = copier->right[copy];
#endif
}
