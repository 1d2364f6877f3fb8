// The variant in the style known as Onesweep: one read of the keys counts the digits of all
// passes, and each pass then reads and writes them once. A tile learns where its keys go by looking
// back at the tiles before it, so a work-group that has started must keep running while others
// spin.
//
// `table` holds the counts of each pass's digits, then a ticket counter for each pass, and then two
// sets of states with a row for each tile. Passes use the sets by turns, and clear the other.
//
// Launch:  sort_clear with DIGITS work-items, sort_count with any number of groups, and sort_pass
//          PASSES times with a group for each tile.

#include "sort_tile.h"

#define TICKETS_AT (PASSES * DIGITS)
#define STATES_AT (TICKETS_AT + DIGITS)

// A state is one word, so it needs no fence. It is 0 at first, then the tile's count of the digit
// plus 1, and at last SETTLED plus the place after the tile's last such key, which is below 2^31.
#define SETTLED 0x80000000u

#ifdef MATCH_IS_BALLOT
// On NVIDIA's GPUs a volatile access is coherent, and cheaper than an atomic one.
#define READ_STATE(state) (*(volatile global uint*)(state))
#define WRITE_STATE(state, value) (*(volatile global uint*)(state) = (value))
#else
#define READ_STATE(state) atomic_or(state, 0)
#define WRITE_STATE(state, value) atomic_xchg(state, value)
#endif

kernel void sort_clear(global uint* table) {
  for (uint row = 0; row <= PASSES; ++row) table[row * DIGITS + get_global_id(0)] = 0;
}

#define WORD_KEYS (16 / KEY_BYTES)
#define WORDS_AT_ONCE 4

typedef union {
  uint4 bits;
  key_bits keys[WORD_KEYS];
} key_word;

INLINE void count_key(local uint* counts, key_bits key) {
#pragma unroll
  for (uint pass = 0; pass < PASSES; ++pass) {
    atomic_add(counts + (pass * DIGITS + digit_of(key, pass)) * COUNT_COPIES, 1);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sort_count(
    const global key_bits* keys, global uint* table, uint size, uint tiles) {
  local uint counts[PASSES * DIGITS * COUNT_COPIES];
  const uint id = get_global_id(0);
  const uint stride = get_global_size(0);
  for (uint index = ITEM; index < PASSES * DIGITS * COUNT_COPIES; index += GROUP) counts[index] = 0;
  for (uint index = id; index < tiles * DIGITS; index += stride) table[STATES_AT + index] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  local uint* copy = counts + ITEM % COUNT_COPIES;
  const uint words = size / WORD_KEYS;
  for (uint first = id; first < words; first += WORDS_AT_ONCE * stride) {
    key_word loaded[WORDS_AT_ONCE];
#pragma unroll
    for (uint word = 0; word < WORDS_AT_ONCE; ++word) {
      loaded[word].bits = ((const global uint4*)keys)[min(first + word * stride, words - 1)];
    }
#pragma unroll
    for (uint word = 0; word < WORDS_AT_ONCE; ++word) {
      if (first + word * stride >= words) continue;
#pragma unroll
      for (uint key = 0; key < WORD_KEYS; ++key) count_key(copy, loaded[word].keys[key]);
    }
  }
  if (id < size % WORD_KEYS) count_key(copy, keys[words * WORD_KEYS + id]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint index = ITEM; index < PASSES * DIGITS; index += GROUP) {
    uint sum = 0;
    for (uint turn = 0; turn < COUNT_COPIES; ++turn) {
      sum += counts[index * COUNT_COPIES + (turn + ITEM) % COUNT_COPIES];
    }
    if (sum > 0) atomic_add(table + index, sum);
  }
}

// Where a tile's first key of a digit goes, given that digit's column of states. The first tile
// has no state but a settled one, so the walk ends there at the latest.
INLINE uint look_back(global uint* column, int tile) {
  uint place = 0;
  bool is_settled = false;
  while (!is_settled) {
    uint states[LOOK_BACK];
#pragma unroll
    for (int back = 0; back < LOOK_BACK; ++back) {
      states[back] = READ_STATE(column + (uint)max(tile - 1 - back, 0) * DIGITS);
    }
    bool goes_on = true;
#pragma unroll
    for (int back = 0; back < LOOK_BACK; ++back) {
      goes_on &= states[back] != 0;
      if (goes_on) {
        place += states[back] - 1;
        --tile;
        is_settled = states[back] >= SETTLED;
        goes_on = !is_settled;
      }
    }
  }
  return place + 1 - SETTLED;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sort_pass(SORT_BUFFERS,
                                                                         global uint* table,
                                                                         uint size, uint pass) {
  local tile_memory tile;
  local uint ticket;
  // Groups may start in any order. With tickets, a tile waits only for those that have started.
  if (ITEM == 0) ticket = atomic_inc(table + TICKETS_AT + pass);
  clear_counts(&tile);
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint index = ticket;
  const uint length = min(size - index * TILE, (uint)TILE);
  const route way = ROUTE(pass);
  const uint set_size = get_num_groups(0) * DIGITS;
  global uint* states = table + STATES_AT + pass % 2 * set_size;
  global uint* next_states = table + STATES_AT + (pass + 1) % 2 * set_size;
  held_items held;
  uint counts[OWNED], starts[OWNED], places[OWNED];
  load_tile(way, index * TILE, length, &held);
  if (index == 0) scan_totals(&tile, table + pass * DIGITS, places);
  count_tile(&tile, &held, pass, counts);
  FOR_OWNED(own, digit) {
    const uint state = index == 0 ? SETTLED + places[own] + counts[own] : counts[own] + 1;
    WRITE_STATE(states + index * DIGITS + digit, state);
    if (pass + 1 < PASSES) next_states[index * DIGITS + digit] = 0;
  }
  plan_tile(&tile, counts, starts);
  regroup_tile(&tile, &held, pass);
  FOR_OWNED(own, digit) {
    if (index > 0) {
      places[own] = look_back(states + digit, index);
      WRITE_STATE(states + index * DIGITS + digit, SETTLED + places[own] + counts[own]);
    }
    tile.shifts[digit] = places[own] - starts[own];
  }
  store_tile(&tile, way, length, pass);
}
