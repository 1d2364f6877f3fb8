// Where the filter lies over the image, and which of its loops are unrolled, on every device.
// The including kernel defines ROLLED and UNROLLED.

#ifndef CONV2D_FILTER_H
#define CONV2D_FILTER_H

#ifdef BORDER_IS_VALID
#define ANCHOR_X 0
#define ANCHOR_Y 0
#define OUTPUT_LENGTH(length, filter) ((length) - (filter) + 1)
#else
#define ANCHOR_X (FILTER_W / 2)
#define ANCHOR_Y (FILTER_H / 2)
#define OUTPUT_LENGTH(length, filter) (length)
#endif

#ifdef UNROLL_IS_NONE
#define COLUMN_LOOP ROLLED
#else
#define COLUMN_LOOP UNROLLED
#endif

#ifdef UNROLL_IS_ALL
#define ROW_LOOP UNROLLED
#else
#define ROW_LOOP ROLLED
#endif

#endif
