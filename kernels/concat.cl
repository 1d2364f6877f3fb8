// Joins the rows of two to four matrices, as the channels of images that lie channels last.
//
// Tunable:  VECTOR_BYTES  moved in one access; every width is a multiple of it
//           GROUP         work-items in a group
//           PER_ITEM      vectors for each work-item
// Launch:   a work-group for each GROUP * PER_ITEM vectors of the output

#if VECTOR_BYTES == 1
#define PIECE uchar
#elif VECTOR_BYTES == 2
#define PIECE ushort
#elif VECTOR_BYTES == 4
#define PIECE uint
#elif VECTOR_BYTES == 8
#define PIECE uint2
#elif VECTOR_BYTES == 16
#define PIECE uint4
#elif VECTOR_BYTES == 32
#define PIECE uint8
#else
#define PIECE uint16
#endif

#if ON_CPU
// A host's buffer may start at any element.
typedef PIECE Piece __attribute__((aligned(1)));
#else
typedef PIECE Piece;
#endif

#define SOURCE_OF(row, column)                                             \
  (column < widths.s0    ? first + (row * widths.s0 + column)              \
   : column < second_end ? second + (row * widths.s1 + column - widths.s0) \
   : column < third_end  ? third + (row * widths.s2 + column - second_end) \
                         : fourth + (row * widths.s3 + column - third_end))

// `widths` and `count` are in vectors.
__attribute__((reqd_work_group_size(GROUP, 1, 1))) kernel void concat(
    global const Piece* first, global const Piece* second, global const Piece* third,
    global const Piece* fourth, global Piece* restrict output, uint4 widths, uint count) {
  const uint second_end = widths.s0 + widths.s1;
  const uint third_end = second_end + widths.s2;
  const uint total = third_end + widths.s3;
  const uint start = get_group_id(0) * (GROUP * PER_ITEM) + get_local_id(0);
#if ON_CPU && GROUP == 1
  // One division, and then plain copies of runs.
  const uint end = min(start + PER_ITEM, count);
  uint row = start / total;
  uint column = start % total;
  for (uint at = start; at < end;) {
    global const Piece* from = SOURCE_OF(row, column);
    const uint stop = column < widths.s0    ? widths.s0
                      : column < second_end ? second_end
                      : column < third_end  ? third_end
                                            : total;
    const uint run = min(stop - column, end - at);
    for (size_t i = 0; i < run; ++i) output[at + i] = from[i];
    at += run;
    row += stop == total;
    column = stop == total ? 0 : stop;
  }
#else
  Piece pieces[PER_ITEM];
#pragma unroll
  for (uint turn = 0; turn < PER_ITEM; ++turn) {
    const uint at = min(start + turn * GROUP, count - 1);
    const uint row = at / total;
    const uint column = at % total;
    pieces[turn] = *SOURCE_OF(row, column);
  }
#pragma unroll
  for (uint turn = 0; turn < PER_ITEM; ++turn) {
    if (start + turn * GROUP < count) output[start + turn * GROUP] = pieces[turn];
  }
#endif
}
