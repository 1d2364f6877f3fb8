// conv2d-batch by its defining sum.
//
// Tunable:  VECTOR_WIDTH, ROWS  a work-item's tile of outputs, across and down
//           STAGING             local first copies the images, with their borders, to local memory;
//                               registers reads global memory, and so fits any device
//
// For each column of the filter, a window of ROWS input rows slides up the image, so that one new
// row and one weight feed the whole tile.

#define TILES_X CEIL_DIV(OUTPUT_W, VECTOR_WIDTH)
#define TILES_Y CEIL_DIV(OUTPUT_H, ROWS)
#define MARGIN_VECTORS CEIL_DIV(FILTER_W - 1, VECTOR_WIDTH)
#define STAGE_VECTORS (MARGIN_VECTORS + TILES_X)
#define STAGE_H (FILTER_H - 1 + TILES_Y * ROWS)
// The stage holds all real parts, then all imaginary parts.
#define STAGE_PART (PLANES * STAGE_H * STAGE_VECTORS)

// Small filters are unrolled whole. Others go ROWS taps at a time, after which the window's
// registers are back in their places.
#if FILTER_W * FILTER_H * ROWS * (COMPLEX ? 4 : 1) <= 400
#define FILTER_LOOP UNROLLED
#else
#define FILTER_LOOP ROLLED
#endif

#if COMPLEX
typedef numbers pixels;
#define PIXEL_REALS PARTS
#else
typedef reals pixels;
#define PIXEL_REALS VECTOR_WIDTH
#endif

#if VECTOR_WIDTH == 1
#define LOAD_REALS(from) (*(from))
#define LOAD_PIXELS(from) (*(from))
#define STORE_PIXELS(value, to) (*(to) = (value))
#else
#define LOAD_REALS(from) PASTE(vload, VECTOR_WIDTH)(0, from)
#define LOAD_PIXELS(from) PASTE(vload, PIXEL_REALS)(0, (const global real*)(from))
#define STORE_PIXELS(value, to) PASTE(vstore, PIXEL_REALS)(value, 0, (global real*)(to))
#endif

// `reach` is how far below zero the index can be.
INLINE int wrap(int index, int length, int reach) {
  return (uint)(index + CEIL_DIV(reach, length) * length) % length;
}

INLINE element load_element(const global element* row, int x) {
  if (CIRCULAR) return row[wrap(x, IMAGE_W, MARGIN_VECTORS * VECTOR_WIDTH)];
  return (uint)x < IMAGE_W ? row[x] : (element)(0);
}

// The pixels from (x, y) rightwards, which may lie outside the image.
INLINE pixels load_pixels(const global element* image, int x, int y) {
  if (!CIRCULAR && (uint)y >= IMAGE_H) return (pixels)(0);
  const global element* row = image + (CIRCULAR ? wrap(y, IMAGE_H, FILTER_H - 1) : y) * IMAGE_W;
#if CIRCULAR && VECTOR_WIDTH > 1
  x = wrap(x, IMAGE_W, MARGIN_VECTORS * VECTOR_WIDTH);
#endif
#define ELEMENT(lane) load_element(row, x + lane)
  const bool inside = VECTOR_WIDTH > 1 && x >= 0 && x + VECTOR_WIDTH <= IMAGE_W;
  const pixels mixed = inside ? LOAD_PIXELS(row + x) : (pixels)(EACH_LANE(ELEMENT));
#if COMPLEX
  return separate(mixed);
#else
  return mixed;
#endif
}

INLINE void store_pixels(pixels sums, global element* row, int x) {
#if COMPLEX
  sums = interleave(sums);
#endif
  if (OUTPUT_W % VECTOR_WIDTH == 0) {
    *(global pixels*)(row + x) = sums;
  } else if (x + VECTOR_WIDTH <= OUTPUT_W) {
    STORE_PIXELS(sums, row + x);
  } else {
    const union {
      pixels vector;
      element lanes[VECTOR_WIDTH];
    } last = {sums};
    UNROLLED for (int i = 0; i < OUTPUT_W % VECTOR_WIDTH; ++i) row[x + i] = last.lanes[i];
  }
}

#ifdef STAGING_IS_LOCAL
// Points at the image's pixel (0, 0) in the stage.
typedef const local real* source;

INLINE pixels read_pixels(source image, int x, int y) {
  const local real* from = image + y * (STAGE_VECTORS * VECTOR_WIDTH) + x;
#if COMPLEX
  return (pixels)(LOAD_REALS(from), LOAD_REALS(from + STAGE_PART * VECTOR_WIDTH));
#else
  return LOAD_REALS(from);
#endif
}

INLINE void fill_stage(local reals* stage, const global element* input, uint images) {
  FOR_TASKS(task, STAGE_PART) {
    const uint line = task / STAGE_VECTORS;
    const uint plane = min(line / STAGE_H, images - 1);
    const int x = ((int)(task % STAGE_VECTORS) - MARGIN_VECTORS) * VECTOR_WIDTH;
    const int y = (int)(line % STAGE_H) - (FILTER_H - 1);
    const pixels loaded = load_pixels(input + plane * (IMAGE_W * IMAGE_H), x, y);
#if COMPLEX
    stage[task] = loaded.lo;
    stage[STAGE_PART + task] = loaded.hi;
#else
    stage[task] = loaded;
#endif
  }
}
#else
typedef const global element* source;
#define read_pixels load_pixels
#endif

INLINE pixels add_product(pixels sum, pixels in, element weight) {
#if COMPLEX
  return (pixels)(sum.lo + weight.x * in.lo - weight.y * in.hi,
                  sum.hi + weight.x * in.hi + weight.y * in.lo);
#else
  return sum + weight * in;
#endif
}

// Adds `count` taps of a filter column, from row `first`, a multiple of ROWS. Input row y + r is
// kept in window[r mod ROWS].
INLINE void add_taps(pixels* sums, pixels* window, source image, const global element* column,
                     int x, int y, int first, int count) {
  UNROLLED for (int j = 0; j < ROWS; ++j) {
    if (j >= count) continue;
    window[(ROWS - j) % ROWS] = read_pixels(image, x, y - first - j);
    const element weight = column[(first + j) * FILTER_W];
    UNROLLED for (int row = 0; row < ROWS; ++row) {
      sums[row] = add_product(sums[row], window[(ROWS + row - j) % ROWS], weight);
    }
  }
}

INLINE void convolve_tile(source image, const global element* filter, global element* output, int x,
                          int y) {
  pixels sums[ROWS];
  UNROLLED for (int row = 0; row < ROWS; ++row) sums[row] = (pixels)(0);
  FILTER_LOOP for (int i = 0; i < FILTER_W; ++i) {
#if !CIRCULAR && FILTER_W > 16
    // Under a wide filter, many columns meet only the zeros beside the image.
    if (x - i >= IMAGE_W || x - i + VECTOR_WIDTH <= 0) continue;
#endif
    pixels window[ROWS];
    UNROLLED for (int row = 1; row < ROWS; ++row) window[row] = read_pixels(image, x - i, y + row);
    FILTER_LOOP for (int j = 0; j < FILTER_H / ROWS * ROWS; j += ROWS) {
      add_taps(sums, window, image, filter + i, x - i, y, j, ROWS);
    }
    add_taps(sums, window, image, filter + i, x - i, y, FILTER_H / ROWS * ROWS, FILTER_H % ROWS);
  }
  UNROLLED for (int row = 0; row < ROWS; ++row) {
    if (OUTPUT_H % ROWS != 0 && y + row >= OUTPUT_H) continue;
    store_pixels(sums[row], output + (y + row) * OUTPUT_W, x);
  }
}

GROUP_KERNEL void conv2d_batch_direct(const global element* restrict input,
                                      const global element* restrict weights,
                                      global element* restrict output, int batch) {
  const size_t first = get_group_id(0) * PLANES;
  const uint images = min((uint)(batch - first), (uint)PLANES);
  input += first * (IMAGE_W * IMAGE_H);
  weights += first * FILTER_STRIDE;
  output += first * (OUTPUT_W * OUTPUT_H);
#ifdef STAGING_IS_LOCAL
  local reals stage[(COMPLEX ? 2 : 1) * STAGE_PART];
  fill_stage(stage, input, images);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  ROLLED FOR_TASKS(task, PLANES * TILES_Y * TILES_X) {
    const uint plane = task / (TILES_Y * TILES_X);
    if (plane >= images) continue;
#ifdef STAGING_IS_LOCAL
    const source image =
        (source)(stage + (plane * STAGE_H + FILTER_H - 1) * STAGE_VECTORS + MARGIN_VECTORS);
#else
    const source image = input + plane * (IMAGE_W * IMAGE_H);
#endif
    convolve_tile(image, weights + plane * FILTER_STRIDE, output + plane * (OUTPUT_W * OUTPUT_H),
                  task % TILES_X * VECTOR_WIDTH, task / TILES_X % TILES_Y * ROWS);
  }
}
