// Moves images and filters between global memory and the points of the FFT's planes.
//
// A plane is FFT_W by FFT_H and holds an image in each vector lane. Where real images share a
// filter it holds two in each, as the real and the imaginary part, which a real filter keeps apart.

#if !COMPLEX && defined(FILTERS_IS_ONE)
#define LANE_IMAGES 2
#else
#define LANE_IMAGES 1
#endif
#define PLANE_IMAGES (VECTOR_WIDTH * LANE_IMAGES)

// A circular filter that is larger than the image wraps round, and adds to itself.
#define FOLDED_W (CIRCULAR && FILTER_W > IMAGE_W ? IMAGE_W : FILTER_W)
#define FOLDED_H (CIRCULAR && FILTER_H > IMAGE_H ? IMAGE_H : FILTER_H)

// The images or filters of one work-group. Reads beyond the last are given the last.
typedef struct {
  const global element* first;
  uint last;
  bool filters;
} operand;

// Whether `index` is past the `used` points of a line. A full line needs no test at run time.
INLINE bool is_beyond(int index, int used, int length) {
  return used < length && index >= used;
}

// The image's index that belongs at `index` of a padded line, or `side` for a zero. The circular
// mode repeats the image's end at the line's end, where the transform's own wrapping finds it.
INLINE int unpadded(int index, int side, int taps, int length) {
  if (!is_beyond(index, side, length)) return index;
  return CIRCULAR && index > length - taps ? index - length + side : side;
}

INLINE number load_number(operand from, uint index, uint stride, int offset) {
  const element value = (from.first + min(index, from.last) * stride)[offset];
#if COMPLEX
  return value;
#else
  const bool paired = LANE_IMAGES == 2 && !from.filters;
  return (number)(value, paired ? (from.first + min(index + 1, from.last) * stride)[offset] : 0);
#endif
}

INLINE numbers load_lanes(operand from, uint plane, uint stride, int offset) {
  const uint first = plane * PLANE_IMAGES;
#define NUMBER(lane) load_number(from, first + (lane)*LANE_IMAGES, stride, offset)
  return separate((numbers)(EACH_LANE(NUMBER)));
}

INLINE numbers load_image_point(operand from, uint plane, int x, int y) {
  const int column = unpadded(x, IMAGE_W, FOLDED_W, FFT_W);
  const int row = unpadded(y, IMAGE_H, FOLDED_H, FFT_H);
  if (is_beyond(column, IMAGE_W, FFT_W) || is_beyond(row, IMAGE_H, FFT_H)) return (numbers)(0);
  return load_lanes(from, plane, IMAGE_W * IMAGE_H, row * IMAGE_W + column);
}

INLINE numbers load_filter_point(operand from, uint plane, int x, int y) {
  if (is_beyond(x, FOLDED_W, FFT_W) || is_beyond(y, FOLDED_H, FFT_H)) return (numbers)(0);
#if FOLDED_W == FILTER_W && FOLDED_H == FILTER_H
  return load_lanes(from, plane, FILTER_STRIDE, y * FILTER_W + x);
#else
  numbers sum = (numbers)(0);
  ROLLED for (int j = y; j < FILTER_H; j += FOLDED_H) {
    ROLLED for (int i = x; i < FILTER_W; i += FOLDED_W) {
      sum += load_lanes(from, plane, FILTER_STRIDE, j * FILTER_W + i);
    }
  }
  return sum;
#endif
}

INLINE numbers load_point(operand from, uint plane, int x, int y) {
  return from.filters ? load_filter_point(from, plane, x, y) : load_image_point(from, plane, x, y);
}

// Takes a point whose parts are still swapped from the inverse transform.
INLINE void store_point(numbers swapped, global element* output, uint last, uint plane, int x,
                        int y) {
  if (is_beyond(x, OUTPUT_W, FFT_W) || is_beyond(y, OUTPUT_H, FFT_H)) return;
  union {
    numbers vector;
    element images[COMPLEX ? VECTOR_WIDTH : PARTS];
  } point = {swap_parts(swapped)};
#if COMPLEX || LANE_IMAGES == 2
  point.vector = interleave(point.vector);
#endif
  UNROLLED for (uint i = 0; i < PLANE_IMAGES; ++i) {
    const uint image = plane * PLANE_IMAGES + i;
    if (image <= last) (output + image * (OUTPUT_W * OUTPUT_H))[y * OUTPUT_W + x] = point.images[i];
  }
}
