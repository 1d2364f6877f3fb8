// How a work-group orders one tile by one digit in local memory, so that it writes runs of keys.
//
// A team is 32 neighbouring work-items. It holds 32 * ITEMS neighbouring keys, and places 32 of
// them in each round. The whole group calls load_tile, count_tile, plan_tile, regroup_tile and
// store_tile in that order, and sets `shifts` before the last.

#include "sort_keys.h"

#define CLTUNE_GROUP_SIZE GROUP
#include "cltune/collectives.h"

#define LANES 32
#define TEAMS (GROUP / LANES)
#define TILE (GROUP * ITEMS)

// A work-item looks after OWNED neighbouring digits. In a large group some have none.
#define OWNED ((DIGITS + GROUP - 1) / GROUP)
#define ITEM ((uint)get_local_id(0))
#define FOR_OWNED(own, digit)                                             \
  _Pragma("unroll") for (uint own = 0, digit = ITEM * OWNED; own < OWNED; \
                         ++own, ++digit) if (GROUP <= DIGITS || digit < DIGITS)

#if ON_CPU
#define FOR_ITEMS(item) _Pragma("unroll 1") for (uint item = 0; item < ITEMS; ++item)
#else
#define FOR_ITEMS(item) _Pragma("unroll") for (uint item = 0; item < ITEMS; ++item)
#endif

CLTUNE_DEFINE_COLLECTIVES(sum, uint, CLTUNE_ADD, 0)

typedef struct {
  key_bits keys[TILE];
#if HAS_VALUES
  value_bits values[TILE];
#endif
  uint places[TEAMS][DIGITS];  // A team's count of a digit, and then where its next such key goes.
#ifdef MATCH_IS_LOCAL
  uint peers[TEAMS][DIGITS];  // A bit for each lane that has the digit in this round.
#endif
  uint shifts[DIGITS];  // What turns a place in the tile into one in the output.
  uint scratch[CLTUNE_SCRATCH];
} tile_memory;

typedef struct {
  key_bits keys[ITEMS];
  value_bits values[ITEMS];
} held_items;

// A short tile is filled with keys that stay at its end. Only the last tile can be short, so no
// other sees that they were counted.
INLINE void load_tile(route way, uint first, uint length, held_items* held) {
  const uint offset = ITEM / LANES * (LANES * ITEMS) + ITEM % LANES;
  const size_t mine = (size_t)first + offset;
  if (length == TILE) {
    FOR_ITEMS(item) held->keys[item] = way.from_keys[mine + item * LANES];
    if (HAS_VALUES) FOR_ITEMS(item) held->values[item] = way.from_values[mine + item * LANES];
    return;
  }
  FOR_ITEMS(item) {
    const bool is_inside = offset + item * LANES < length;
    held->keys[item] = is_inside ? way.from_keys[mine + item * LANES] : LAST_KEY;
    if (HAS_VALUES) held->values[item] = is_inside ? way.from_values[mine + item * LANES] : 0;
  }
}

INLINE void clear_counts(local tile_memory* tile) {
#pragma unroll
  for (uint part = 0; part < DIGITS / LANES; ++part) {
    tile->places[ITEM / LANES][part * LANES + ITEM % LANES] = 0;
#ifdef MATCH_IS_LOCAL
    tile->peers[ITEM / LANES][part * LANES + ITEM % LANES] = 0;
#endif
  }
}

// Adds up the teams' counts of the digits that this work-item looks after.
INLINE void sum_counts(local tile_memory* tile, uint* counts) {
  for (uint own = 0; own < OWNED; ++own) counts[own] = 0;
  FOR_OWNED(own, digit) {
#pragma unroll
    for (uint team = 0; team < TEAMS; ++team) counts[own] += tile->places[team][digit];
  }
}

// Needs clear_counts and a barrier before it.
INLINE void count_tile(local tile_memory* tile, const held_items* held, uint pass, uint* counts) {
  FOR_ITEMS(item) atomic_add(&tile->places[ITEM / LANES][digit_of(held->keys[item], pass)], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  sum_counts(tile, counts);
}

// For each owned digit, the sum of the counts of all lower digits.
INLINE void scan_digits(local tile_memory* tile, const uint* counts, uint* starts) {
  uint mine = 0;
  for (uint own = 0; own < OWNED; ++own) mine += counts[own];
  uint total;
  uint lower = sum_group_scan_exclusive(mine, &total, tile->scratch);
  for (uint own = 0; own < OWNED; ++own) {
    starts[own] = lower;
    lower += counts[own];
  }
}

// The same for the counts of all keys, which are in global memory.
INLINE void scan_totals(local tile_memory* tile, const global uint* totals, uint* starts) {
  uint counts[OWNED] = {0};
  FOR_OWNED(own, digit) counts[own] = totals[digit];
  scan_digits(tile, counts, starts);
}

// Finds where each digit starts in the tile, and each team's keys within that.
INLINE void plan_tile(local tile_memory* tile, const uint* counts, uint* starts) {
  scan_digits(tile, counts, starts);
  FOR_OWNED(own, digit) {
    uint place = starts[own];
#pragma unroll
    for (uint team = 0; team < TEAMS; ++team) {
      const uint count = tile->places[team][digit];
      tile->places[team][digit] = place;
      place += count;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#ifdef MATCH_IS_BALLOT

INLINE void team_barrier(void) {
  __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

// The lanes that agree with this one on a bit of the digit.
INLINE uint agreeing_lanes(uint digit, uint bit) {
  uint lanes;
  __asm__ volatile(
      "{ .reg .pred set;\n"
      "  setp.ne.u32 set, %1, 0;\n"
      "  vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
      "  @!set not.b32 %0, %0; }"
      : "=r"(lanes)
      : "r"(digit & bit));
  return lanes;
}

INLINE uint find_peers(local tile_memory* tile, uint digit) {
  uint peers = ~0u;
#pragma unroll
  for (uint bit = 1; bit < DIGITS; bit *= 2) peers &= agreeing_lanes(digit, bit);
  return peers;
}

#else

INLINE void team_barrier(void) {
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE uint find_peers(local tile_memory* tile, uint digit) {
  atomic_or(&tile->peers[ITEM / LANES][digit], 1u << ITEM % LANES);
  team_barrier();
  return tile->peers[ITEM / LANES][digit];
}

#endif

INLINE void regroup_tile(local tile_memory* tile, const held_items* held, uint pass) {
  const uint team = ITEM / LANES;
  const uint lower_lanes = (1u << ITEM % LANES) - 1;
  FOR_ITEMS(item) {
    const uint digit = digit_of(held->keys[item], pass);
    const uint peers = find_peers(tile, digit);
    const uint place = tile->places[team][digit] + popcount(peers & lower_lanes);
    team_barrier();
    if (peers <= 2 * lower_lanes + 1) {  // The last of the peers.
      tile->places[team][digit] = place + 1;
#ifdef MATCH_IS_LOCAL
      tile->peers[team][digit] = 0;
#endif
    }
    tile->keys[place] = held->keys[item];
#if HAS_VALUES
    tile->values[place] = held->values[item];
#endif
    team_barrier();
  }
}

INLINE void store_item(local tile_memory* tile, route way, uint pass, uint place) {
  const key_bits key = tile->keys[place];
  const uint target = place + tile->shifts[digit_of(key, pass)];
  way.to_keys[target] = key;
#if HAS_VALUES
  way.to_values[target] = tile->values[place];
#endif
}

INLINE void store_tile(local tile_memory* tile, route way, uint length, uint pass) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if (length == TILE) {
    FOR_ITEMS(item) store_item(tile, way, pass, item * GROUP + ITEM);
  } else {
#pragma unroll 1
    for (uint place = ITEM; place < length; place += GROUP) store_item(tile, way, pass, place);
  }
}
