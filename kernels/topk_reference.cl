// What topk must give, with one work-item for each row. It compares the numbers themselves, and
// keeps the best columns in `indices` as a heap, which grows from its end and is then sorted.

#if PRECISION_IS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if PRECISION_IS_FP16
typedef ushort element;
typedef float number;
#define LOAD(from, index) vload_half(index, (global const half*)(from))
#else
#if PRECISION_IS_FP32
typedef float element;
#elif PRECISION_IS_FP64
typedef double element;
#elif PRECISION_IS_I32
typedef int element;
#elif PRECISION_IS_U32
typedef uint element;
#elif PRECISION_IS_I64
typedef long element;
#else
typedef ulong element;
#endif
typedef element number;
#define LOAD(from, index) (from)[index]
#endif

static bool is_above(number left, number right) {
  return left > right || (left != left && right == right);
}

// Whether column `left` comes before column `right` in the results.
static bool beats(global const element* row, uint left, uint right) {
  const bool above = is_above(LOAD(row, left), LOAD(row, right));
  const bool below = is_above(LOAD(row, right), LOAD(row, left));
#if ORDER_IS_LARGEST
  return above || (!below && left < right);
#else
  return below || (!above && left < right);
#endif
}

static void swap(global uint* heap, uint one, uint other) {
  const uint column = heap[one];
  heap[one] = heap[other];
  heap[other] = column;
}

// Moves heap[node] down until it beats neither child.
static void settle(global const element* row, global uint* heap, uint size, uint node) {
  for (;;) {
    uint worst = node;
    for (uint child = 2 * node + 1; child <= 2 * node + 2 && child < size; ++child) {
      if (beats(row, heap[worst], heap[child])) worst = child;
    }
    if (worst == node) return;
    swap(heap, node, worst);
    node = worst;
  }
}

kernel void topk_reference(global const element* input, global element* values,
                           global uint* indices, uint columns, uint rows, uint k) {
  if (get_global_id(0) >= rows) return;
  global const element* row = input + get_global_id(0) * columns;
  global uint* heap = indices + get_global_id(0) * k;
  for (uint node = k; node-- > 0;) {
    heap[node] = node;
    settle(row, heap, k, node);
  }
  for (uint column = k; column < columns; ++column) {
    if (!beats(row, column, heap[0])) continue;
    heap[0] = column;
    settle(row, heap, k, 0);
  }
  for (uint size = k - 1; size > 0; --size) {
    swap(heap, 0, size);
    settle(row, heap, size, 0);
  }
  for (uint place = 0; place < k; ++place) values[get_global_id(0) * k + place] = row[heap[place]];
}
