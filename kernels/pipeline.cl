// A chain of filters on 8-bit RGBA pixels. Each stage is one of OpenCV's, bit for bit.
//
// Problem:  STAGE_1 to STAGE_6  the stages' names; STAGE_COUNT of them are used
// Tunable:  GROUP_X, GROUP_Y    work-group shape
//           VECTOR_WIDTH        pixels in one load, operation or store
//           VECTORS, ROWS       a work-item's vectors across, and its rows
//           FUSED               the most stages in one launch, which meet in local memory
//           STORAGE             whether launches read buffers or image objects
//           STORES              streaming writes the output past a CPU's cache
//           PREFETCH            how many rows ahead a CPU asks its cache for the source
// Derived:  RADII, PASSES, HALOS  a hexadecimal digit for each stage: its radius, its launch, and
//                               the sum of the radii of the later stages of that launch
// Launch:   pass_N for each launch in turn, with a work-group for each tile. The tiles of a fused
//           launch overlap by its halo, since each stage spoils the rim that it cannot see beyond.

#include "pipeline_colour.h"
#include "pipeline_filters.h"
#include "pipeline_memory.h"
#include "pipeline_numbers.h"
#include "pipeline_warp.h"

#define DIGIT(digits, stage) (((digits) >> 4 * (stage)) & 15)
#define STARTS_PASS(stage) ((stage) == 0 || DIGIT(PASSES << 4, stage) != DIGIT(PASSES, stage))
#define ENDS_PASS(stage) ((stage) == STAGE_COUNT - 1 || STARTS_PASS((stage) + 1))

#define STAGE 0
#define NAME STAGE_1
#include "pipeline_stage.h"
#define STAGE 1
#define NAME STAGE_2
#include "pipeline_stage.h"
#define STAGE 2
#define NAME STAGE_3
#include "pipeline_stage.h"
#define STAGE 3
#define NAME STAGE_4
#include "pipeline_stage.h"
#define STAGE 4
#define NAME STAGE_5
#include "pipeline_stage.h"
#define STAGE 5
#define NAME STAGE_6
#include "pipeline_stage.h"

// Stages take turns to write the two tiles. The conditions are constants.
#define RUN_STAGE(pass, stage)                                                                \
  if (stage < STAGE_COUNT && DIGIT(PASSES, stage) == pass) {                                  \
    if (STARTS_PASS(stage)) {                                                                 \
      halo = DIGIT(HALOS, stage);                                                             \
      left = get_group_id(0) * (TILE_WIDTH - 2 * MARGIN(halo)) - MARGIN(halo);                \
      top = first_row + get_group_id(1) * (TILE_HEIGHT - 2 * halo) - halo;                    \
    } else {                                                                                  \
      barrier(CLK_LOCAL_MEM_FENCE);                                                           \
    }                                                                                         \
    stage_##stage(source, next, output, TILE(stage + 1),                                      \
                  TILE(stage), numbers, width, height, first_row, end_row, left, top, halo,   \
                  get_local_id(0), get_local_id(1));                                          \
  }

// A spare vector at each end of a tile lets its rim read sideways without a test.
#define TILE_VECTORS (TILE_WIDTH * TILE_HEIGHT / VECTOR_WIDTH + 2)

#if TILES == 0
#define DECLARE_TILES
#define TILE(stage) 0
#else
#ifdef CLANG_FOR_CPU
// PoCL crashes if the array's address is folded into a function that is not inlined.
#define HIDDEN volatile
#else
#define HIDDEN
#endif
#define DECLARE_TILES                        \
  local Pixels memory[TILES * TILE_VECTORS]; \
  local Pixels* HIDDEN tiles = memory
#define TILE(stage) ((local uint*)(tiles + (stage) % TILES * TILE_VECTORS + 1))
#endif

// Computes the rows from first_row up to end_row. `output` holds only those.
#define DEFINE_PASS(pass)                                                                     \
  kernel VECTOR_HINT __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void          \
  pass_##pass(SOURCE source, TARGET next, global uint* restrict output,                       \
              const global float* restrict numbers, int width, int height, int first_row,     \
              int end_row) {                                                                  \
    DECLARE_TILES;                                                                            \
    int halo = 0, left = 0, top = 0;                                                          \
    RUN_STAGE(pass, 0) RUN_STAGE(pass, 1) RUN_STAGE(pass, 2)                                  \
    RUN_STAGE(pass, 3) RUN_STAGE(pass, 4) RUN_STAGE(pass, 5)                                  \
  }

DEFINE_PASS(0)
#if PASS_COUNT > 1
DEFINE_PASS(1)
#endif
#if PASS_COUNT > 2
DEFINE_PASS(2)
#endif
#if PASS_COUNT > 3
DEFINE_PASS(3)
#endif
#if PASS_COUNT > 4
DEFINE_PASS(4)
#endif
#if PASS_COUNT > 5
DEFINE_PASS(5)
#endif

#ifdef STORAGE_IS_IMAGE
kernel void fill_image(const global uint* input, write_only image2d_t image, int width,
                       int height) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x < width && y < height) write_pixel(image, width, x, y, input[y * width + x]);
}
#endif
