// The stages that multiply each pixel by a matrix, as filters of radius 0.

#pragma once

#include "pipeline_filters.h"
#include "pipeline_numbers.h"

// In the order in which OpenCV rounds.
INLINE Pixels transformed(Pixels pixels, const global float* UNALIASED matrix) {
  Pixels result = pixels & 0xFF000000u;
  FOR_EACH(component, 3) {
    const global float* row = matrix + component * COLOUR_ROW;
    Reals level = multiply_add(row[1], level_of(pixels, 1), row[EARLY_OFFSET]);
    level = multiply_add(row[0], level_of(pixels, 0), level);
    level = multiply_add(row[2], level_of(pixels, 2), level) + row[LATE_OFFSET];
    result |= nearest_level(within(level, 0, 255)) << 8 * component;
  }
  return result;
}

#define digest_colour digest_none
#define digest_adjust digest_none

INLINE Pixels combine_colour(Digest* rows, NUMBERS) {
  return transformed(rows[0][0], numbers + COLOUR_NUMBERS);
}

INLINE Pixels combine_adjust(Digest* rows, NUMBERS) {
  return transformed(rows[0][0], numbers + ADJUST_NUMBERS);
}
