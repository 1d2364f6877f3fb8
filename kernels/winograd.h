// The transforms of Winograd's convolution for 3x3 filters (Lavin and Gray, "Fast algorithms for
// convolutional neural networks", 2016). Between them, each of a tile's POINTS is a product.
//
// Tunable:  WINOGRAD_TILE  the side of an output tile: 2 saves 2.25 times the multiplies, and 4
//                          saves 4 times but rounds more
// Launch:   winograd_weights once; winograd_input, product, winograd_output

#pragma once

#define SIDE (WINOGRAD_TILE + 2)
#define FOR_SIDE(index) UNROLLED for (uint index = 0; index < SIDE; ++index)

// Each transforms one line, in place.
INLINE void transform_filter(float* line, uint gap) {
  const float a = line[0], b = line[gap], c = line[2 * gap];
  line[(SIDE - 1) * gap] = c;
#if WINOGRAD_TILE == 2
  line[gap] = (a + c + b) / 2;
  line[2 * gap] = (a + c - b) / 2;
#else
  line[0] = a / 4;
  line[gap] = -(a + c + b) / 6;
  line[2 * gap] = -(a + c - b) / 6;
  line[3 * gap] = (a + 4 * c + 2 * b) / 24;
  line[4 * gap] = (a + 4 * c - 2 * b) / 24;
#endif
}

INLINE void transform_input(Vector* line, uint gap) {
  Vector d[SIDE];
  FOR_SIDE(i) d[i] = line[i * gap];
#if WINOGRAD_TILE == 2
  line[0] = d[0] - d[2];
  line[gap] = d[1] + d[2];
  line[2 * gap] = d[2] - d[1];
  line[3 * gap] = d[1] - d[3];
#else
  line[0] = 4 * d[0] - 5 * d[2] + d[4];
  line[gap] = (d[4] - 4 * d[2]) + (d[3] - 4 * d[1]);
  line[2 * gap] = (d[4] - 4 * d[2]) - (d[3] - 4 * d[1]);
  line[3 * gap] = (d[4] - d[2]) + 2 * (d[3] - d[1]);
  line[4 * gap] = (d[4] - d[2]) - 2 * (d[3] - d[1]);
  line[5 * gap] = 4 * d[1] - 5 * d[3] + d[5];
#endif
}

INLINE void transform_output(Vector* line, uint gap) {
  Vector m[SIDE];
  FOR_SIDE(i) m[i] = line[i * gap];
#if WINOGRAD_TILE == 2
  line[0] = m[0] + m[1] + m[2];
  line[gap] = m[1] - m[2] - m[3];
#else
  line[0] = m[0] + (m[1] + m[2]) + (m[3] + m[4]);
  line[gap] = (m[1] - m[2]) + 2 * (m[3] - m[4]);
  line[2 * gap] = (m[1] + m[2]) + 4 * (m[3] + m[4]);
  line[3 * gap] = (m[1] - m[2]) + 8 * (m[3] - m[4]) + m[5];
#endif
}

// A work-item for each packed weight of one point.
kernel void winograd_weights(global const float* restrict weights, global float* restrict packed) {
  const uint column = get_global_id(0) % (PANELS * PANEL);
  const uint k = get_global_id(0) / (PANELS * PANEL);
  if (k >= PADDED_DEPTH) return;
  float points[SIDE * SIDE];
  UNROLLED for (uint tap = 0; tap < 9; ++tap) {
    const bool is_weight = k < DEPTH && column < COLUMNS;
    points[tap / 3 * SIDE + tap % 3] = is_weight ? weights[(column * DEPTH + k) * 9 + tap] : 0;
  }
  UNROLLED for (uint x = 0; x < 3; ++x) transform_filter(points + x, SIDE);
  FOR_SIDE(y) transform_filter(points + y * SIDE, 1);
  FOR_SIDE(y) FOR_SIDE(x) packed[packed_index(y * SIDE + x, k, column)] = points[y * SIDE + x];
}

#if ON_CPU
// One work-item takes a tile's channels in turn.
#define TRANSFORM_KERNEL \
  kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(float8))) void
#define TILE_OF_ITEM(channels) (uint) get_global_id(0)
#define FOR_CHANNELS(channel, channels) \
  _Pragma("unroll 1") for (uint channel = 0; channel < (channels); channel += VECTOR_WIDTH)
#else
#define TRANSFORM_KERNEL kernel void
#define TILE_OF_ITEM(channels) ((uint)get_global_id(0) / ((channels) / VECTOR_WIDTH))
#define FOR_CHANNELS(channel, channels) \
  const uint channel = (uint)get_global_id(0) % ((channels) / VECTOR_WIDTH) * VECTOR_WIDTH;
#endif

#define IMAGE_OF(tile) ((tile) / (TILES_X * TILES_Y))
#define LEFT_OF(tile) ((tile) % TILES_X * WINOGRAD_TILE)
#define TOP_OF(tile) ((tile) / TILES_X % TILES_Y * WINOGRAD_TILE)

TRANSFORM_KERNEL winograd_input(global const float* restrict input,
                                global float* restrict transformed, uint tiles) {
  const uint tile = TILE_OF_ITEM(CHANNELS);
  if (tile >= tiles) return;
  FOR_CHANNELS(channel, CHANNELS) {
    Vector points[SIDE * SIDE];
    FOR_SIDE(j) FOR_SIDE(i) {
      const uint x = LEFT_OF(tile) + i - PAD_LEFT;
      const uint y = TOP_OF(tile) + j - PAD_TOP;
      const uint at = ((IMAGE_OF(tile) * HEIGHT + y) * WIDTH + x) * CHANNELS + channel;
      points[j * SIDE + i] = (x < WIDTH) & (y < HEIGHT) ? load_whole(input + at) : (Vector)(0);
    }
    FOR_SIDE(x) transform_input(points + x, SIDE);
    global float* to = transformed + (tile * PRODUCTS * CHANNELS + channel);
    FOR_SIDE(y) {
      transform_input(points + y * SIDE, 1);
      FOR_SIDE(x) store_whole(points[y * SIDE + x], to + (y * SIDE + x) * CHANNELS);
    }
  }
}

TRANSFORM_KERNEL winograd_output(global const float* restrict products,
                                 global const float* restrict bias,
                                 global const float* restrict residual,
                                 global float* restrict output, uint tiles) {
  const uint tile = TILE_OF_ITEM(COLUMNS);
  if (tile >= tiles) return;
  FOR_CHANNELS(channel, COLUMNS) {
    Vector points[SIDE * SIDE];
    global const float* from = products + (tile * PRODUCTS * COLUMNS + channel);
    FOR_SIDE(x) {
      FOR_SIDE(y) points[y * SIDE + x] = load_whole(from + (y * SIDE + x) * COLUMNS);
      transform_output(points + x, SIDE);
    }
    UNROLLED for (uint j = 0; j < WINOGRAD_TILE; ++j) {
      transform_output(points + j * SIDE, 1);
      UNROLLED for (uint i = 0; i < WINOGRAD_TILE; ++i) {
        const uint x = LEFT_OF(tile) + i;
        const uint y = TOP_OF(tile) + j;
        const bool is_there = (x < OUT_W) & (y < OUT_H);
        const uint at = is_there ? ((IMAGE_OF(tile) * OUT_H + y) * OUT_W + x) * COLUMNS + channel : 0;
        const Vector result = finished(points[j * SIDE + i], bias, channel, residual, at);
        if (is_there) store_whole(result, output + at);
      }
    }
  }
}
