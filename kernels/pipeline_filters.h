// The stages that look at a square of pixels, each in two steps.
//
//   digest_NAME   reduces the taps of one row, from left to right, to a few parts
//   combine_NAME  makes the output from the digests of the square's rows, from top to bottom
//
// A work-item walks down its rows, so each digest serves several outputs.

#pragma once

#include "pipeline_pixels.h"

#define MOST_PARTS 5
typedef Pixels Digest[MOST_PARTS];
#define NUMBERS const global float* UNALIASED numbers
#define FOR_EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

#define digest_blur digest_blur3
#define combine_blur combine_blur3
#define digest_median digest_median3
#define combine_median combine_median3

// How many parts each digest has.
enum {
  PARTS_none = 1,
  PARTS_colour = 1,
  PARTS_adjust = 1,
  PARTS_blur = 2,
  PARTS_blur3 = 2,
  PARTS_blur5 = 2,
  PARTS_blur7 = 2,
  PARTS_median = 3,
  PARTS_median3 = 3,
  PARTS_median5 = 5,
  PARTS_sharpen = 4,
  PARTS_sobel = 5
};

// A median repeats the edge; the others reflect.
#define REPLICATES_median 1
#define REPLICATES_median3 1
#define REPLICATES_median5 1

INLINE void digest_none(const Pixels* taps, Digest parts) {
  parts[0] = taps[0];
}
INLINE Pixels combine_none(Digest* rows, NUMBERS) {
  return rows[0][0];
}

INLINE Fields weigh3(Fields a, Fields b, Fields c) {
  return a + c + b + b;
}

INLINE Fields weigh5(Fields a, Fields b, Fields c, Fields d, Fields e) {
  return a + e + times(b + d, 4) + times(c, 6);
}

// Of the weights 2 7 14 18 14 7 2, with each pair of taps already added.
INLINE Fields weigh7(Fields outer, Fields middle, Fields inner, Fields centre) {
  return outer + outer + times(middle + inner + inner, 7) + times(centre, 18);
}

#define TAP(index) fields_of(taps[index], side)
#define ROW(index) rows[index][side]

INLINE void digest_blur3(const Pixels* taps, Digest parts) {
  FOR_EACH(side, 2) parts[side] = weigh3(TAP(0), TAP(1), TAP(2));
}

INLINE Pixels combine_blur3(Digest* rows, NUMBERS) {
  Fields sides[2];
  FOR_EACH(side, 2) sides[side] = shifted(weigh3(ROW(0), ROW(1), ROW(2)) + FIELDS(8), 4);
  return pixels_of(sides[0], sides[1]);
}

INLINE void digest_blur5(const Pixels* taps, Digest parts) {
  FOR_EACH(side, 2) parts[side] = weigh5(TAP(0), TAP(1), TAP(2), TAP(3), TAP(4));
}

INLINE Pixels combine_blur5(Digest* rows, NUMBERS) {
  Fields sums[2];
  FOR_EACH(side, 2) sums[side] = weigh5(ROW(0), ROW(1), ROW(2), ROW(3), ROW(4)) + FIELDS(128);
  return shifted(sums[0], 8) | (sums[1] & FIELDS(0xFF00u));
}

INLINE void digest_blur7(const Pixels* taps, Digest parts) {
  FOR_EACH(side, 2) parts[side] = weigh7(TAP(0) + TAP(6), TAP(1) + TAP(5), TAP(2) + TAP(4), TAP(3));
}

// The sum has 20 bits, so its terms' low six bits are weighed apart from the rest.
INLINE Pixels combine_blur7(Digest* rows, NUMBERS) {
  Fields sides[2];
  FOR_EACH(side, 2) {
    const Fields a = ROW(0) + ROW(6), b = ROW(1) + ROW(5), c = ROW(2) + ROW(4), d = ROW(3);
    const Fields high = weigh7(shifted(a, 6), shifted(b, 6), shifted(c, 6), shifted(d, 6));
    const Fields low = weigh7(a & FIELDS(63), b & FIELDS(63), c & FIELDS(63), d & FIELDS(63));
    sides[side] = shifted(high + shifted(low, 6) + FIELDS(32), 6);
  }
  return pixels_of(sides[0], sides[1]);
}

// Fields have no sign, so differences are kept above zero by a bias.
#define BIAS FIELDS(1020)

INLINE void digest_sharpen(const Pixels* taps, Digest parts) {
  FOR_EACH(side, 2) {
    parts[side] = TAP(1);
    parts[2 + side] = times(TAP(1), 5) + BIAS - TAP(0) - TAP(2);
  }
}

INLINE Pixels combine_sharpen(Digest* rows, NUMBERS) {
  Fields sides[2];
  FOR_EACH(side, 2) {
    const Fields biased = rows[1][2 + side] - ROW(0) - ROW(2);
    sides[side] = least_fields(most_fields(biased, BIAS) - BIAS, FIELDS(255));
  }
  return pixels_of(sides[0], sides[1]);
}

INLINE void digest_sobel(const Pixels* taps, Digest parts) {
  FOR_EACH(side, 2) {
    parts[side] = TAP(2) + FIELDS(255) - TAP(0);
    parts[2 + side] = weigh3(TAP(0), TAP(1), TAP(2));
  }
  parts[4] = taps[1];
}

INLINE Fields distance_of(Fields one, Fields other) {
  return most_fields(one, other) - least_fields(one, other);
}

INLINE Pixels combine_sobel(Digest* rows, NUMBERS) {
  Fields sides[2];
  FOR_EACH(side, 2) {
    const Fields across = distance_of(weigh3(ROW(0), ROW(1), ROW(2)), BIAS);
    const Fields down = distance_of(rows[0][2 + side], rows[2][2 + side]);
    sides[side] = least_fields(across + down, FIELDS(255));
  }
  return with_alpha_of(pixels_of(sides[0], sides[1]), rows[1][4]);
}

INLINE void order(Pixels* values, int low, int high) {
  const Pixels lower = least_bytes(values[low], values[high]);
  values[high] = most_bytes(values[low], values[high]);
  values[low] = lower;
}

INLINE void sort3(Pixels* values) {
  order(values, 0, 1);
  order(values, 1, 2);
  order(values, 0, 1);
}

// The compiler drops the comparisons of ranks that are not used.
INLINE void sort5(Pixels* values) {
  order(values, 0, 1);
  order(values, 3, 4);
  order(values, 2, 4);
  order(values, 2, 3);
  order(values, 0, 3);
  order(values, 0, 2);
  order(values, 1, 4);
  order(values, 1, 3);
  order(values, 1, 2);
}

INLINE Pixels middle_of(Pixels a, Pixels b, Pixels c) {
  return most_bytes(least_bytes(a, b), least_bytes(most_bytes(a, b), c));
}

INLINE void digest_median3(const Pixels* taps, Digest parts) {
  FOR_EACH(i, 3) parts[i] = taps[i];
  sort3(parts);
}

// With its rows and columns sorted, a square has its median on the rising diagonal.
INLINE Pixels combine_median3(Digest* rows, NUMBERS) {
  return middle_of(most_bytes(most_bytes(rows[0][0], rows[1][0]), rows[2][0]),
                   middle_of(rows[0][1], rows[1][1], rows[2][1]),
                   least_bytes(least_bytes(rows[0][2], rows[1][2]), rows[2][2]));
}

INLINE void digest_median5(const Pixels* taps, Digest parts) {
  FOR_EACH(i, 5) parts[i] = taps[i];
  sort5(parts);
}

// Here it is the middle of three: that diagonal's median, the most of the diagonal before it, and
// the least of the one after.
INLINE Pixels combine_median5(Digest* rows, NUMBERS) {
  Pixels diagonal[5];
  Pixels before = 0u;
  Pixels after = 0xFFFFFFFFu;
  FOR_EACH(rank, 5) {
    Pixels column[5];
    FOR_EACH(row, 5) column[row] = rows[row][rank];
    sort5(column);
    diagonal[rank] = column[4 - rank];
    if (rank < 4) before = most_bytes(before, column[3 - rank]);
    if (rank > 0) after = least_bytes(after, column[5 - rank]);
  }
  // Neither the least nor the most of four can be the median of five.
  order(diagonal, 0, 1);
  order(diagonal, 2, 3);
  const Pixels middle = middle_of(most_bytes(diagonal[0], diagonal[2]),
                                  least_bytes(diagonal[1], diagonal[3]), diagonal[4]);
  return middle_of(before, middle, after);
}
