// Gives each tile the result of all earlier tiles within one launch, by Merrill and Garland's
// decoupled look-back ("Single-pass parallel prefix scan with decoupled look-back", 2016).
//
// A work-group spins until earlier ones have published, so the device must keep every started group
// running. Tiles are taken by ticket, which ensures that all earlier ones have started.
//
// Needs:  Partial, combine_partials, no_partial and the collectives `partial_...`

#pragma once

#include "group_kernel.h"

// Each word of a tile's state has the status and 16 bits of the value. A state counts once all its
// words agree, so that neither fences nor atomics wider than 32 bits are needed.
#define STATE_WORDS (sizeof(Partial) / 2)
// The ticket has a cache line to itself.
#define TICKET_WORDS 32

enum { kNothingYet, kOwnResult, kRunningResult };

typedef union {
  Partial whole;
  uint words[sizeof(Partial) / 4];
} PartialWords;

kernel void clear_states(global uint* states, uint tiles) {
  if (get_global_id(0) < TICKET_WORDS + tiles * STATE_WORDS) states[get_global_id(0)] = 0;
}

INLINE uint take_tile(global uint* states, local uint* shared) {
  if (cltune_item() == 0) *shared = atomic_inc(states);
  cltune_group_barrier();
  return *shared;
}

INLINE void publish(global uint* states, uint tile, uint status, Partial partial) {
  global uint* state = states + TICKET_WORDS + tile * STATE_WORDS;
  const PartialWords value = {partial};
#pragma unroll
  for (uint word = 0; word < STATE_WORDS / 2; ++word) {
    const uint low = status << 16 | (value.words[word] & 0xFFFF);
    const uint high = status << 16 | value.words[word] >> 16;
#if CLTUNE_PTX
    __asm__ volatile("st.volatile.global.v2.u32 [%0], {%1, %2};"
                     :
                     : "l"((ulong)(state + 2 * word)), "r"(low), "r"(high)
                     : "memory");
#else
    atomic_xchg(state + 2 * word, low);
    atomic_xchg(state + 2 * word + 1, high);
#endif
  }
}

// Returns the status.
INLINE uint read_state(global uint* states, uint tile, Partial* partial) {
  global uint* state = states + TICKET_WORDS + tile * STATE_WORDS;
  PartialWords value;
  // The two statuses have no bit in common, so any disagreement leaves kNothingYet.
  uint agreed = UINT_MAX;
#pragma unroll
  for (uint word = 0; word < STATE_WORDS / 2; ++word) {
    uint low, high;
#if CLTUNE_PTX
    __asm__ volatile("ld.volatile.global.v2.u32 {%0, %1}, [%2];"
                     : "=r"(low), "=r"(high)
                     : "l"((ulong)(state + 2 * word))
                     : "memory");
#else
    low = atomic_or(state + 2 * word, 0);
    high = atomic_or(state + 2 * word + 1, 0);
#endif
    agreed &= low & high;
    value.words[word] = high << 16 | (low & 0xFFFF);
  }
  *partial = value.whole;
  return agreed >> 16;
}

#if CLTUNE_PTX && CLTUNE_GROUP_SIZE >= 32

#define LOOKERS 32

INLINE uint lanes_where(bool holds) {
  uint lanes;
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                   : "=r"(lanes)
                   : "r"((uint)holds));
  return lanes;
}

// The first sub-group looks at 32 tiles at a time.
INLINE Partial result_before(global uint* states, uint tile, local Partial* scratch) {
  Partial before = no_partial();
  for (int mine = (int)(tile + cltune_lane()) - 32;; mine -= 32) {
    Partial partial = no_partial();
    uint status = kRunningResult;
    do {
      if (mine >= 0) status = read_state(states, mine, &partial);
    } while (lanes_where(status == kNothingYet) != 0);
    const uint finished = lanes_where(status == kRunningResult);
    if (finished >> cltune_lane() > 1) partial = no_partial();
    before = combine_partials(partial_sub_group_reduce(partial, scratch), before);
    if (finished != 0) return before;
  }
}

#else

#define LOOKERS 1

INLINE Partial result_before(global uint* states, uint tile, local Partial* scratch) {
  Partial before = no_partial();
  while (tile > 0) {
    Partial partial;
    const uint status = read_state(states, tile - 1, &partial);
    if (status == kNothingYet) continue;
    before = combine_partials(partial, before);
    tile = status == kRunningResult ? 0 : tile - 1;
  }
  return before;
}

#endif

// Publishes the tile's own result, and gives every work-item that of the tiles before it.
INLINE Partial look_back(global uint* states, uint tile, Partial own, local Partial* scratch) {
  if (cltune_item() < LOOKERS) {
    if (cltune_item() == 0) publish(states, tile, kOwnResult, own);
    const Partial before = result_before(states, tile, scratch);
    if (cltune_item() == 0) {
      publish(states, tile, kRunningResult, combine_partials(before, own));
      scratch[0] = before;
    }
  }
  cltune_group_barrier();
  return scratch[0];
}
