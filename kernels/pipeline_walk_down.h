// The body of a stage on a GPU: each vector walks down its rows, with the digests in registers.
// Neighbouring work-items take neighbouring vectors, so that their accesses coalesce.

#pragma unroll 1
for (int vector = 0; vector < VECTORS; ++vector) {
  const int x = left + (vector * GROUP_X + item_x) * VECTOR_WIDTH;
  if (x < begin_x || x >= end_x) continue;

#if JOIN(WARPS_, NAME)

  const bool is_gridded = JOIN(IS_GRIDDED_, NAME);
  const global float* inverse = numbers + WARP_NUMBERS;
  const Integers columns[2] = {column_term(inverse, x, is_gridded),
                               column_term(inverse + 3, x, is_gridded)};
  FOR_EACH(step, ROWS) {
    const int y = item_top + step;
    const Place across = place_of(inverse, columns[0], y, width, is_gridded);
    const Place down = place_of(inverse + 3, columns[1], y, height, is_gridded);
    Pixels corners[4];
    gather_corners(source, width, height, across.pixel, down.pixel, corners);
    const Pixels pixels = blended(corners, across.share, down.share, is_gridded);
    if (y >= begin_y && y < end_y) STORE(x, y, pixels, false);
  }

#else

  // All the loads come first, so that they are in flight together.
  uint lines[ROWS + 2 * RADIUS][VECTOR_WIDTH + 2 * RADIUS];
  int rows[ROWS + 2 * RADIUS];
  FOR_EACH(line, ROWS + 2 * RADIUS) rows[line] = ROW_AT(item_top + line - RADIUS);
#if defined(STORAGE_IS_BUFFER) || !STARTS_PASS(STAGE)
  // A GPU loads a vector only from an aligned address.
  if (STARTS_PASS(STAGE) ? width % VECTOR_WIDTH == 0 : x + VECTOR_WIDTH <= width) {
    FOR_EACH(line, ROWS + 2 * RADIUS) {
      const PixelParts centre = {*(const SPACE Pixels*)PIXELS_AT(x, rows[line])};
      FOR_EACH(lane, VECTOR_WIDTH) lines[line][RADIUS + lane] = centre.at[lane];
    }
  } else
#endif
  {
    FOR_EACH(lane, VECTOR_WIDTH) {
      const int column = COLUMN_AT(x + lane);
      FOR_EACH(line, ROWS + 2 * RADIUS) lines[line][RADIUS + lane] = PIXEL_AT(column, rows[line]);
    }
  }
  FOR_EACH(side, 2 * RADIUS) {
    const int lane = side < RADIUS ? side : VECTOR_WIDTH + side;
    const int column = COLUMN_AT(x + lane - RADIUS);
    FOR_EACH(line, ROWS + 2 * RADIUS) lines[line][lane] = PIXEL_AT(column, rows[line]);
  }

  Digest digests[ROWS + 2 * RADIUS];
  FOR_EACH(line, ROWS + 2 * RADIUS) {
    Pixels taps[TAPS];
    FOR_EACH(tap, TAPS) {
      PixelParts parts;
      FOR_EACH(lane, VECTOR_WIDTH) parts.at[lane] = lines[line][tap + lane];
      taps[tap] = parts.whole;
    }
    JOIN(digest_, NAME)(taps, digests[line]);
    const int step = line - 2 * RADIUS;
    const int y = item_top + step;
    if (step >= 0 && y >= begin_y && y < end_y) {
      STORE(x, y, JOIN(combine_, NAME)(digests + step, numbers), false);
    }
  }

#endif
}
