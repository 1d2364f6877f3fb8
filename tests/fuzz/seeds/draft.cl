#ifndef TILE
#define TILE 16
#endif
#define AT(row, column) ((row) * width + (column))
#define JOIN(a, b) a##b
#if defined(FAST) && WIDTH > 2 || SETTLED == 1
typedef JOIN(float, WIDTH) real;
#elif !(MODE % 2)
typedef half real;
#else
typedef double real;
#endif
typedef struct { int count; float2 scale; } Options;
enum { kHalo = 1 << 1 };

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void work(global const real* restrict in, global real* out, constant uchar4* table,
                 local float* staged, read_only image2d_t image, sampler_t sampler,
                 Options options, const uint width, int height) {
  local float tile[TILE][TILE + kHalo];
  const int x = get_group_id(0) * TILE + get_local_id(0), y = get_global_id(1) * ROWS;
  if (x >= width || y >= height) return;
#pragma unroll UNROLL
  for (int i = 0; i < ROWS; i += 1) out[AT(y + i, x)] += in[mad24(x, height, y)] * table[3].x;
  atomic_add(staged + 1, vload4(x / 4, in).s0);
}

kernel void work_reference(global const real* in, global real* out) { *out = in['a' - 0x61u]; }
