// The variant for CPUs: each work-item walks through a chunk of the keys on its own.
//
// Launch:  2 * PASSES times, with a work-item for each chunk. Even steps count the digits of each
//          chunk into `table`, and odd ones move the keys.

#include "sort_keys.h"

// Neighbours with the same digit would each wait for the other's increment.
#define COUNT_WAYS 4

INLINE void count_chunk(const global key_bits* keys, uint first, uint end, uint pass,
                        global uint* row) {
  uint counts[DIGITS][COUNT_WAYS] = {{0}};
  uint index = first;
  for (; index + COUNT_WAYS <= end; index += COUNT_WAYS) {
#pragma unroll
    for (uint way = 0; way < COUNT_WAYS; ++way) {
      ++counts[digit_of(keys[(size_t)index + way], pass)][way];
    }
  }
  for (; index < end; ++index) ++counts[digit_of(keys[index], pass)][0];
  for (uint digit = 0; digit < DIGITS; ++digit) {
    uint sum = 0;
    for (uint way = 0; way < COUNT_WAYS; ++way) sum += counts[digit][way];
    row[digit] = sum;
  }
}

// Where the first key of each digit in this work-item's chunk goes.
INLINE void find_starts(const global uint* table, uint* starts) {
  uint totals[DIGITS] = {0};
  for (uint chunk = 0; chunk < get_global_size(0); ++chunk) {
    if (chunk == get_global_id(0)) {
      for (uint digit = 0; digit < DIGITS; ++digit) starts[digit] = totals[digit];
    }
    for (uint digit = 0; digit < DIGITS; ++digit) totals[digit] += table[chunk * DIGITS + digit];
  }
  uint lower = 0;
  for (uint digit = 0; digit < DIGITS; ++digit) {
    starts[digit] += lower;
    lower += totals[digit];
  }
}

#if LINE_BYTES == 0

INLINE void move_chunk(route way, uint first, uint end, uint pass, uint* next) {
  for (uint index = first; index < end; ++index) {
    const key_bits key = way.from_keys[index];
    const uint place = next[digit_of(key, pass)]++;
    way.to_keys[place] = key;
    if (HAS_VALUES) way.to_values[place] = way.from_values[index];
  }
}

#else

#define LINE (LINE_BYTES / (KEY_BYTES > VALUE_BYTES ? KEY_BYTES : VALUE_BYTES))

// The keys that wait to be written, each at its place modulo LINE.
typedef struct {
  key_bits keys[LINE];
  value_bits values[HAS_VALUES ? LINE : KEY_BYTES];
} line;

INLINE void write_line(route way, const line* waiting, size_t base, uint first, uint end) {
  for (uint slot = first; slot < end; ++slot) way.to_keys[base + slot] = waiting->keys[slot];
  if (!HAS_VALUES) return;
  for (uint slot = first; slot < end; ++slot) way.to_values[base + slot] = waiting->values[slot];
}

// Writing to 256 places at once thrashes a cache wherever they lie a power of two apart.
INLINE void move_chunk(route way, uint first, uint end, uint pass, const uint* starts) {
  line lines[DIGITS];
  uint next[DIGITS];
  for (uint digit = 0; digit < DIGITS; ++digit) next[digit] = starts[digit];
  for (uint index = first; index < end; ++index) {
    const key_bits key = way.from_keys[index];
    const uint digit = digit_of(key, pass);
    const uint place = next[digit]++;
    lines[digit].keys[place % LINE] = key;
    if (HAS_VALUES) lines[digit].values[place % LINE] = way.from_values[index];
    if (place % LINE != LINE - 1) continue;
    const uint base = place - (LINE - 1);
    if (base >= starts[digit]) {
      write_line(way, &lines[digit], base, 0, LINE);
    } else {
      write_line(way, &lines[digit], base, starts[digit] - base, LINE);
    }
  }
  for (uint digit = 0; digit < DIGITS; ++digit) {
    const uint base = next[digit] / LINE * LINE;
    write_line(way, &lines[digit], base, max(starts[digit], base) - base, next[digit] - base);
  }
}

#endif

kernel void sort_serial(SORT_BUFFERS, global uint* table, uint size, uint chunk_size, uint step) {
  const uint pass = step / 2;
  const route way = ROUTE(pass);
  const uint first = min((uint)get_global_id(0) * chunk_size, size);
  const uint end = min(first + chunk_size, size);
  if (step % 2 == 0) {
    count_chunk(way.from_keys, first, end, pass, table + get_global_id(0) * DIGITS);
  } else {
    uint starts[DIGITS];
    find_starts(table, starts);
    move_chunk(way, first, end, pass, starts);
  }
}
