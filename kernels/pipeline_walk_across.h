// The body of a stage on a CPU: a work-item runs along each row of its strip in turn, so that it
// reads and writes memory in order. What must outlast a row waits in the first-level cache.

const int item_left = left + item_x * VECTORS * VECTOR_WIDTH;
const int strip_left = most(item_left, begin_x);
const int strip_end = least(item_left + VECTORS * VECTOR_WIDTH, end_x);
const int vectors = (strip_end - strip_left + VECTOR_WIDTH - 1) / VECTOR_WIDTH;

#if JOIN(WARPS_, NAME)

const bool is_gridded = JOIN(IS_GRIDDED_, NAME);
const global float* inverse = numbers + WARP_NUMBERS;
const int2 drift = convert_int2_sat((float2)(inverse[1], inverse[4]) * (4 * PREFETCH));
const int ahead = (uint)drift.y * width + drift.x;
Integers columns[VECTORS][2];
for (int vector = 0; vector < vectors; ++vector) {
  const int x = strip_left + vector * VECTOR_WIDTH;
  FOR_EACH(axis, 2) columns[vector][axis] = column_term(inverse + 3 * axis, x, is_gridded);
}
for (int y = begin_y; y < end_y; ++y) {
  Lookup lookups[VECTORS];
#pragma unroll 1
  for (int vector = 0; vector < vectors; ++vector) {
    lookups[vector] = lookup_of(numbers, columns[vector], width, height, y, is_gridded);
  }
#pragma unroll 1
  for (int vector = 0; vector < vectors; ++vector) {
    const Pixels pixels = looked_up(source, lookups + vector, width, height, y, ahead, is_gridded);
    STORE(strip_left + vector * VECTOR_WIDTH, y, pixels, false);
  }
}

#else

// Digests the taps into the ring, and completes the row that they end the square of.
#define TAKE_TAPS(is_whole)                                                            \
  Digest square[TAPS];                                                                 \
  JOIN(digest_, NAME)(taps, square[TAPS - 1]);                                         \
  FOR_EACH(part, RADIUS > 0 ? JOIN(PARTS_, NAME) : 0) {                                \
    FOR_EACH(line, TAPS - 1) square[line][part] = ring[vector][slots[line]][part];     \
    ring[vector][slots[0]][part] = square[TAPS - 1][part];                             \
  }                                                                                    \
  if (y >= begin_y) STORE(x, y, JOIN(combine_, NAME)(square, numbers), is_whole)

#define RING_ROWS (RADIUS > 0 ? 2 * RADIUS : 1)
Pixels ring[VECTORS][RING_ROWS][JOIN(PARTS_, NAME)];

for (int y = begin_y - 2 * RADIUS; y < end_y; ++y) {
  const int row = ROW_AT(y + RADIUS);
  // The oldest row comes first, and makes way for the new one.
  size_t slots[RING_ROWS];
  FOR_EACH(line, RING_ROWS) slots[line] = (uint)(y + RING_ROWS + line) % RING_ROWS;
  ptrdiff_t vector = 0;
  ptrdiff_t x = strip_left;
  while (x < strip_end) {
    Pixels taps[TAPS];
#if defined(STORAGE_IS_BUFFER) || !STARTS_PASS(STAGE)
    const int inner_end = x < RADIUS ? 0 : least(strip_end, width - VECTOR_WIDTH - RADIUS + 1);
#pragma unroll 1
    for (; x < inner_end; ++vector, x += VECTOR_WIDTH) {
      const SPACE uint* from = PIXELS_AT(x, row);
#if STARTS_PASS(STAGE)
      prefetch_pixel(from, PREFETCH * width);
#endif
      FOR_EACH(tap, TAPS) taps[tap] = LOAD_UNALIGNED(SPACE, from + tap - RADIUS);
      TAKE_TAPS(true);
    }
    if (x >= strip_end) break;
#endif
    // At an edge, each pixel goes through the border rule.
    uint pixels[VECTOR_WIDTH + 2 * RADIUS];
    FOR_EACH(i, VECTOR_WIDTH + 2 * RADIUS) pixels[i] = PIXEL_AT(COLUMN_AT(x + i - RADIUS), row);
    FOR_EACH(tap, TAPS) taps[tap] = LOAD_UNALIGNED(private, pixels + tap);
    TAKE_TAPS(false);
    ++vector;
    x += VECTOR_WIDTH;
  }
}

#undef TAKE_TAPS

#endif
