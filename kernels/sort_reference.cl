// The plain merge sort that candidates of sort.cl are checked against. It shares no code with them,
// and compares keys instead of taking them apart. Each key finds its place in a merged pair of
// runs by a binary search in the other run.
//
// Problem:  PRECISION, ORDER, KEY_BYTES, VALUE_BYTES  as in sort.cl
// Launch:   a work-item for each key, or more. It runs `steps` times, and each doubles the runs.

#if defined(PRECISION_IS_U8)
typedef uchar key;
#elif defined(PRECISION_IS_I8)
typedef char key;
#elif defined(PRECISION_IS_U16)
typedef ushort key;
#elif defined(PRECISION_IS_U32)
typedef uint key;
#elif defined(PRECISION_IS_U64)
typedef ulong key;
#elif KEY_BYTES == 2
typedef short key;
#elif KEY_BYTES == 4
typedef int key;
#else
typedef long key;
#endif

#if VALUE_BYTES == 8
typedef ulong value;
#elif VALUE_BYTES == 4
typedef uint value;
#elif VALUE_BYTES == 2
typedef ushort value;
#else
typedef uchar value;
#endif

#if defined(PRECISION_IS_FP16)
#define MAGNITUDE(bits) ((bits)&SHRT_MAX)
#define INFINITE (31 << 10)
#elif defined(PRECISION_IS_FP32)
#define MAGNITUDE(bits) ((bits)&INT_MAX)
#define INFINITE (255 << 23)
#elif defined(PRECISION_IS_FP64)
#define MAGNITUDE(bits) ((bits)&LONG_MAX)
#define INFINITE (2047L << 52)
#endif

bool is_less(key left, key right) {
#ifdef INFINITE
  if (MAGNITUDE(left) > INFINITE) return false;
  if (MAGNITUDE(right) > INFINITE) return true;
  if (left < 0) left = -MAGNITUDE(left);
  if (right < 0) right = -MAGNITUDE(right);
#endif
  return left < right;
}

bool precedes(key left, key right) {
#ifdef ORDER_IS_DESCENDING
  return is_less(right, left);
#else
  return is_less(left, right);
#endif
}

kernel void sort_reference(const global key* keys, const global value* values,
                           global key* sorted_keys, global value* sorted_values,
                           global key* spare_keys, global value* spare_values, uint size, uint step,
                           uint steps) {
  const uint index = get_global_id(0);
  if (index >= size) return;
  const bool writes_spare = (steps - step) % 2 == 0;
  if (step > 0) {
    keys = writes_spare ? sorted_keys : spare_keys;
    values = writes_spare ? sorted_values : spare_values;
  }

  const uint run = 1u << step;
  const uint own_start = index / run * run;
  const uint other_start = own_start ^ run;
  const bool is_left = own_start < other_start;
  uint low = other_start;
  uint high = min(other_start + run, size);
  while (low < high) {
    const uint middle = low + (high - low) / 2;
    // Of equal keys, those of the left run come first.
    if (is_left ? precedes(keys[middle], keys[index]) : !precedes(keys[index], keys[middle])) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const uint place = min(own_start, other_start) + (index - own_start) + (low - other_start);
  (writes_spare ? spare_keys : sorted_keys)[place] = keys[index];
  if (VALUE_BYTES > 0) (writes_spare ? spare_values : sorted_values)[place] = values[index];
}
