// A team of work-items reduces a span of the input, which may start and end anywhere.
//
// Takes:    SPAN_VECTORS  the loads that a work-item has in flight
// Defines:  Partial  what work-items hand each other, with the collectives `partial_...`
//           Result   what is written

#pragma once

#include "group_kernel.h"
#include "operation.h"

#if OP_IS_ARGMAX

typedef uint Result;

// `index` is the greatest uint until something above the lowest value has been seen.
typedef struct {
  Number value;
  uint index;
} Partial;

// For each lane, its best and where that one's vector starts.
typedef struct {
  Vector values;
  BitsVector starts;
} Lanes;

// The first NaN beats every number and every later NaN.
#define BEATS(one, other) ((one > other) | ((one != one) & (other == other)))

INLINE Partial no_partial(void) {
  const Partial none = {IDENTITY, UINT_MAX};
  return none;
}

INLINE Partial combine_partials(Partial left, Partial right) {
  const bool is_right_better = BEATS(right.value, left.value) |
                               (!BEATS(left.value, right.value) & (right.index < left.index));
  left.value = is_right_better ? right.value : left.value;
  left.index = is_right_better ? right.index : left.index;
  return left;
}

INLINE Lanes lanes_of(Vector values, uint start) {
  const Lanes lanes = {values, (BitsVector)(start)};
  return lanes;
}

INLINE Lanes combine_lanes(Lanes earlier, Lanes later) {
  const FlagVector is_better = BEATS(later.values, earlier.values);
  earlier.values = is_better ? later.values : earlier.values;
  earlier.starts = is_better ? later.starts : earlier.starts;
  return earlier;
}

INLINE Partial partial_of(Lanes lanes) {
  const VectorParts values = {lanes.values};
  const union {
    BitsVector whole;
    Bits at[VECTOR_WIDTH];
  } starts = {lanes.starts};
  Partial best = no_partial();
#pragma unroll
  for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
    const uint index = values.at[lane] == IDENTITY ? UINT_MAX : (uint)starts.at[lane] + lane;
    const Partial candidate = {values.at[lane], index};
    best = combine_partials(best, candidate);
  }
  return best;
}

// If all have the lowest value, the first of them is the answer.
INLINE Result result_of(Partial partial, uint first) {
  return partial.index == UINT_MAX ? 0 : partial.index - first;
}

#else

typedef Number Result;
typedef Number Partial;
typedef Vector Lanes;

#define no_partial() IDENTITY
#define combine_partials combine
#define lanes_of(values, start) (values)
#define combine_lanes combine_vectors
#define result_of(partial, first) (partial)

INLINE Partial partial_of(Lanes lanes) {
  VectorParts parts = {lanes};
#pragma unroll
  for (uint gap = VECTOR_WIDTH / 2; gap > 0; gap /= 2) {
#pragma unroll
    for (uint lane = 0; lane < gap; ++lane) {
      parts.at[lane] = combine(parts.at[lane], parts.at[lane + gap]);
    }
  }
  return parts.at[0];
}

#endif

CLTUNE_DEFINE_COLLECTIVES(partial, Partial, combine_partials, no_partial())

// A running sum is set aside after so many rounds, before it dwarfs its terms and rounds them away.
#define ROUNDS_PER_BATCH 128

#define LANES_AT(index) lanes_of(load_vector(input, index), (index)*VECTOR_WIDTH)
#define LANES_BETWEEN(from, to) lanes_of(load_partial_vector(input, from, to, IDENTITY), from)

// The share of the work-item `rank` among `team`.
INLINE Partial reduce_span(global const Stored* input, uint first, uint end, uint rank, uint team) {
  const Lanes nothing = lanes_of((Vector)(IDENTITY), 0);
  const uint first_vector = (first + VECTOR_WIDTH - 1) / VECTOR_WIDTH;
  const uint end_vector = max(first_vector, end / VECTOR_WIDTH);
  Lanes lanes = nothing;
  if (rank == 0 && first % VECTOR_WIDTH != 0) {
    lanes = LANES_BETWEEN(first, min(end, first_vector * VECTOR_WIDTH));
  }

  uint index = first_vector + rank;
  const uint reach = (SPAN_VECTORS - 1) * team;
  while (index + reach < end_vector) {
    const uint batch_end = min(end_vector - reach, index + ROUNDS_PER_BATCH * SPAN_VECTORS * team);
    Lanes batch = nothing;
    for (; index < batch_end; index += SPAN_VECTORS * team) {
      Lanes loaded = LANES_AT(index);
#pragma unroll
      for (uint k = 1; k < SPAN_VECTORS; ++k)
        loaded = combine_lanes(loaded, LANES_AT(index + k * team));
      batch = combine_lanes(batch, loaded);
    }
    lanes = combine_lanes(lanes, batch);
  }
#pragma unroll
  for (uint k = 0; k + 1 < SPAN_VECTORS; ++k, index += team) {
    if (index < end_vector) lanes = combine_lanes(lanes, LANES_AT(index));
  }

  if (rank == team - 1 && end_vector * VECTOR_WIDTH < end) {
    lanes = combine_lanes(lanes, LANES_BETWEEN(end_vector * VECTOR_WIDTH, end));
  }
  return partial_of(lanes);
}

// The work-group's result for the first `count` partials.
INLINE Partial reduce_partials(global const Partial* partials, uint count, local Partial* scratch) {
  Partial mine = no_partial();
#pragma unroll 4
  for (uint index = cltune_item(); index < count; index += CLTUNE_GROUP_SIZE) {
    mine = combine_partials(mine, partials[index]);
  }
  return partial_group_reduce(mine, scratch);
}

// The work-group's result for its own `chunk` elements.
INLINE Partial reduce_chunk(global const Stored* input, uint size, uint chunk,
                            local Partial* scratch) {
  const uint first = get_group_id(0) * chunk;
  const uint end = first + min(chunk, size - first);
  return partial_group_reduce(reduce_span(input, first, end, cltune_item(), CLTUNE_GROUP_SIZE),
                              scratch);
}
