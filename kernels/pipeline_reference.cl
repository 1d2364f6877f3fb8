// The pipeline written plainly: a launch for each stage, and a work-item for each pixel.

#include "pipeline_numbers.h"

enum { none, blur, blur3, blur5, blur7, sharpen, sobel, median, median3, median5 };
enum { colour = median5 + 1, adjust, warp, warp32 };

constant int kStages[] = {STAGE_1, STAGE_2, STAGE_3, STAGE_4, STAGE_5, STAGE_6};
// By radius. Each row adds up to 64.
constant int kGaussians[3][7] = {{16, 32, 16}, {4, 16, 24, 16, 4}, {2, 7, 14, 18, 14, 7, 2}};

typedef struct {
  const global uchar4* pixels;
  int width;
  int height;
} Picture;

static int reflect(int place, int size) {
  if (size == 1) return 0;
  while (place < 0 || place >= size) place = place < 0 ? -place : 2 * size - 2 - place;
  return place;
}

static int4 reflected(Picture from, int x, int y) {
  return convert_int4(from.pixels[reflect(y, from.height) * from.width + reflect(x, from.width)]);
}

static int4 replicated(Picture from, int x, int y) {
  return reflected(from, clamp(x, 0, from.width - 1), clamp(y, 0, from.height - 1));
}

static int4 zero_outside(Picture from, int x, int y) {
  return x < 0 || y < 0 || x >= from.width || y >= from.height ? (int4)(0) : reflected(from, x, y);
}

static int4 blurred(Picture from, int x, int y, int radius) {
  int4 sum = 2048;
  for (int j = 0; j <= 2 * radius; ++j) {
    for (int i = 0; i <= 2 * radius; ++i) {
      const int weight = kGaussians[radius - 1][j] * kGaussians[radius - 1][i];
      sum += weight * reflected(from, x + i - radius, y + j - radius);
    }
  }
  return sum >> 12;
}

static int4 edges(Picture from, int x, int y) {
  int4 across = 0;
  int4 down = 0;
  for (int i = -1; i <= 1; ++i) {
    const int weight = i == 0 ? 2 : 1;
    across += weight * (reflected(from, x + 1, y + i) - reflected(from, x - 1, y + i));
    down += weight * (reflected(from, x + i, y + 1) - reflected(from, x + i, y - 1));
  }
  return (int4)((max(across, -across) + max(down, -down)).xyz, reflected(from, x, y).w);
}

// The highest level that most of the square reaches, found bit by bit.
static int4 median_of(Picture from, int x, int y, int radius) {
  const int side = 2 * radius + 1;
  int4 square[25];
  for (int i = 0; i < side * side; ++i) {
    square[i] = replicated(from, x + i % side - radius, y + i / side - radius);
  }
  int4 level = 0;
  for (int bit = 128; bit > 0; bit /= 2) {
    int4 reached = 0;
    for (int i = 0; i < side * side; ++i) reached -= square[i] >= level + bit;
    level += bit & (reached > side * side / 2);
  }
  return level;
}

static int recoloured(float4 pixel, const global float* row) {
  const float green = fma(row[1], pixel.y, row[EARLY_OFFSET]);
  const float level = fma(row[2], pixel.z, fma(row[0], pixel.x, green)) + row[LATE_OFFSET];
  return (int)rint(fmin(fmax(level, 0.0f), 255.0f));
}

static int4 transformed(int4 pixel, const global float* rows) {
  const float4 levels = convert_float4(pixel);
  return (int4)(recoloured(levels, rows), recoloured(levels, rows + COLOUR_ROW),
                recoloured(levels, rows + 2 * COLOUR_ROW), pixel.w);
}

static float float_place(const global float* row, int x, int y, int size) {
  const float place = fma(row[0], (float)x, fma(row[1], (float)y, 0.0f) + row[2]);
  return fmin(fmax(place, -2.0f), size + 1.0f);
}

static int4 warped(Picture from, int x, int y, const global float* inverse) {
  const float2 place = (float2)(float_place(inverse, x, y, from.width),
                                float_place(inverse + 3, x, y, from.height));
  const int2 corner = convert_int2(floor(place));
  const float2 share = place - floor(place);
  float4 rows[2];
  for (int j = 0; j < 2; ++j) {
    const float4 left = convert_float4(zero_outside(from, corner.x, corner.y + j));
    const float4 right = convert_float4(zero_outside(from, corner.x + 1, corner.y + j));
    rows[j] = fma((float4)(share.x), right - left, left);
  }
  return convert_int4(rint(fma((float4)(share.y), rows[1] - rows[0], rows[0])));
}

static int in_1024ths(Precise pixels) {
  const Precise value = pixels * 1024.0f;
  const float whole = rint(fmin(fmax(value.x, -0x1p29f), 0x1p29f));
  if (fabs(whole) == 0x1p29f) return (int)whole;
  const float fraction = value.x - whole;
  // Only the remainder can break a tie.
  if (fabs(fraction) == 0.5f && sign(fraction) == sign(value.y)) return (int)(whole + 2 * fraction);
  return (int)whole + (int)rint(value.y);
}

static int place_in_32nds(const global float* row, int x, int y) {
  Precise terms[3];
  for (int i = 0; i < 3; ++i) terms[i] = (Precise)(row[i], row[i + WARP_REMAINDERS]);
  const Precise across = precise_product(terms[0], (Precise)((float)x, 0.0f));
  const Precise start = precise_sum(precise_product(terms[1], (Precise)((float)y, 0.0f)), terms[2]);
  return (in_1024ths(across) + in_1024ths(start) + 16) >> 5;
}

static int4 warped_on_grid(Picture from, int x, int y, const global float* inverse) {
  const int2 place = (int2)(place_in_32nds(inverse, x, y), place_in_32nds(inverse + 3, x, y));
  const int2 share = place & 31;
  int4 sum = 512;
  for (int j = 0; j < 2; ++j) {
    for (int i = 0; i < 2; ++i) {
      const int weight = (i == 1 ? share.x : 32 - share.x) * (j == 1 ? share.y : 32 - share.y);
      sum += weight * zero_outside(from, (place.x >> 5) + i, (place.y >> 5) + j);
    }
  }
  return sum >> 10;
}

#define USES(name)                                                             \
  (STAGE_1 == name || STAGE_2 == name || STAGE_3 == name || STAGE_4 == name || \
   STAGE_5 == name || STAGE_6 == name)
// Leaves the other stages out of the build.
#define IS(name) (USES(name) && stage == name)

static int4 result_of(int stage, Picture from, int x, int y, const global float* numbers) {
  const int4 pixel = reflected(from, x, y);
  if (IS(blur) || IS(blur3)) return blurred(from, x, y, 1);
  if (IS(blur5)) return blurred(from, x, y, 2);
  if (IS(blur7)) return blurred(from, x, y, 3);
  if (IS(sharpen)) {
    return 5 * pixel - reflected(from, x - 1, y) - reflected(from, x + 1, y) -
           reflected(from, x, y - 1) - reflected(from, x, y + 1);
  }
  if (IS(sobel)) return edges(from, x, y);
  if (IS(median) || IS(median3)) return median_of(from, x, y, 1);
  if (IS(median5)) return median_of(from, x, y, 2);
  if (IS(colour)) return transformed(pixel, numbers + COLOUR_NUMBERS);
  if (IS(adjust)) return transformed(pixel, numbers + ADJUST_NUMBERS);
  if (IS(warp)) return warped(from, x, y, numbers + WARP_NUMBERS);
  if (IS(warp32)) return warped_on_grid(from, x, y, numbers + WARP_NUMBERS);
  return pixel;
}

// `output` holds the rows from first_row up to end_row.
kernel void pipeline_reference(const global uchar4* input, global uchar4* even, global uchar4* odd,
                               global uchar4* output, const global float* numbers, int width,
                               int height, int first_row, int end_row, int step) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= width || y >= height) return;
  Picture from = {input, width, height};
  if (step > 0) from.pixels = step % 2 == 1 ? even : odd;
  const uchar4 pixel = convert_uchar4_sat(result_of(kStages[step], from, x, y, numbers));
  if (step < STAGE_COUNT - 1) {
    (step % 2 == 0 ? even : odd)[y * width + x] = pixel;
  } else if (y >= first_row && y < end_row) {
    output[(y - first_row) * width + x] = pixel;
  }
}
