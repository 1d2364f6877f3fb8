// Multiplies a stage on NVIDIA's tensor cores: half operands and float sums, in blocks of 16 rows, 8
// columns and a depth of 16. The PTX manual's "Matrix fragments for mma.m16n8k16" has the layout.

#pragma once

#define LANE_ROW(item) ((item) % 32 / 4)
#define LANE_VECTOR(item) ((item) % 4)

// Four matrices of 8 by 8, each lane giving the address of one row.
#define LOAD_FRAGMENTS(words, from, order)                                                  \
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" order ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                   : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])         \
                   : "r"((uint)(size_t)(from))                                              \
                   : "memory")

// Adds to lanes `pair` and `pair` + 1 of two vectors, whose rows are eight apart.
INLINE void multiply_block(VectorParts* upper, VectorParts* lower, uint pair, const uint* left,
                           const uint* right) {
  __asm__(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(upper->at[pair]), "+f"(upper->at[pair + 1]), "+f"(lower->at[pair]),
        "+f"(lower->at[pair + 1])
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
}

INLINE void multiply_stage(local const uint4* stage, uint item, Vector sums[ITEM_M][ITEM_VECTORS]) {
  const uint line = item % 16;
  const uint side = item % 32 / 16;
  local const uint4* lefts = stage + (BLOCK_ROW(item) + line) * LEFT_STRIDE + side;
  local const uint4* rights =
      stage + RIGHT_START + line * RIGHT_STRIDE + BLOCK_COLUMN(item) / CHUNK + side;
  UNROLLED for (uint slice = 0; slice < STEP / 16; ++slice) {
    uint left[ITEM_M / 2][4];
    uint right[2 * ITEM_VECTORS][4];
    UNROLLED for (uint i = 0; i < ITEM_M / 2; ++i) {
      LOAD_FRAGMENTS(left[i], lefts + 16 * i * LEFT_STRIDE + 2 * slice, "");
    }
    UNROLLED for (uint j = 0; j < 2 * ITEM_VECTORS; ++j) {
      LOAD_FRAGMENTS(right[j], rights + 16 * slice * RIGHT_STRIDE + 2 * j, ".trans");
    }
    FOR_ITEM_VECTORS(j) UNROLLED for (uint i = 0; i < ITEM_M / 2; ++i) {
      VectorParts upper = {sums[2 * i][j]};
      VectorParts lower = {sums[2 * i + 1][j]};
      UNROLLED for (uint block = 0; block < 4; ++block) {
        multiply_block(&upper, &lower, 2 * block, left[i], right[2 * j + block / 2] + block % 2 * 2);
      }
      sums[2 * i][j] = upper.whole;
      sums[2 * i + 1][j] = lower.whole;
    }
  }
}
