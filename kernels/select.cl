// The elements that pass a test, in their order, and how many they are.
//
// Problem:  PRECISION
//           KEEP          greater, less or not_equal than threshold[0]; or flagged
// Tunable:  as in scan.cl
// Launch:   single_pass: clear_states, then select_tiles with a work-group for each tile
//           two_pass: select_counts, then select_chunks, with one for each `chunk` elements

#include "group_kernel.h"
#include "tile_runs.h"

typedef uint Partial;
#define no_partial() 0u
#define combine_partials CLTUNE_ADD
CLTUNE_DEFINE_COLLECTIVES(partial, Partial, CLTUNE_ADD, 0u)

// The tile passes through here twice: on its way to the runs, and packed on its way out.
#define STAGING_VECTORS (GROUP * (VECTORS | 1) + 1)

#if KEEP_IS_FLAGGED
typedef uchar Criterion;
typedef WIDE(uchar) CriterionVector ALIGNED_AS(uchar);
DEFINE_RUN_LOAD(flags, Criterion, CriterionVector)
#define CRITERIA global const Stored *no_threshold, global const uchar *restrict criterion
#else
typedef Stored Criterion;
#define CRITERIA global const Stored *restrict criterion, global const uchar *no_flags
#endif

#if KEEP_IS_GREATER
#define PASSES(value, threshold) ((value) > (threshold))
#elif KEEP_IS_LESS
#define PASSES(value, threshold) ((value) < (threshold))
#else
#define PASSES(value, threshold) ((value) != (threshold))
#endif

// A work-item's elements, and for each vector a bit for each lane that is kept.
typedef struct {
  StoredVector elements[VECTORS];
  uint kept[VECTORS];
  uint kept_count;
} Run;

INLINE uint lane_bits(FlagVector passes) {
  const union {
    FlagVector whole;
    Flag at[VECTOR_WIDTH];
  } parts = {passes};
  uint bits = 0;
#pragma unroll
  for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) bits |= (uint)(parts.at[lane] != 0) << lane;
  return bits;
}

INLINE void judge_run(global const Stored* input, global const Criterion* criterion, uint first,
                      uint count, Run* run, local StoredVector* staging) {
  stored_load_run(input + first, count, run->elements, staging);
#if KEEP_IS_FLAGGED
  CriterionVector flags[VECTORS];
  flags_load_run(criterion + first, count, flags, (local CriterionVector*)staging);
#else
  const Vector threshold = (Vector)(number_of(*criterion));
#endif
  run->kept_count = 0;
  CLTUNE_UNROLL for (uint k = 0; k < VECTORS; ++k) {
#if KEEP_IS_FLAGGED
    uint kept = lane_bits(PASTE(convert_, WIDE(FLAG))(flags[k]));
#else
    uint kept = lane_bits(PASSES(vector_of(run->elements[k]), threshold));
    if (count < TILE) {
      const int left = (int)count - (int)(cltune_item() * RUN + k * VECTOR_WIDTH);
      kept &= (1u << clamp(left, 0, VECTOR_WIDTH)) - 1;
    }
#endif
    run->kept[k] = kept;
    run->kept_count += popcount(kept);
  }
}

// Packs the tile's kept elements in `staging`, and returns their number.
INLINE uint pack_tile(const Run* run, local StoredVector* staging, local uint* scratch) {
  local Stored* packed = (local Stored*)staging;
  uint total;
  uint place = partial_group_scan_exclusive(run->kept_count, &total, scratch);
  CLTUNE_UNROLL for (uint k = 0; k < VECTORS; ++k) {
    const StoredParts parts = {run->elements[k]};
    const uint kept = run->kept[k];
#pragma unroll
    for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
      const uint is_kept = kept >> lane & 1;
      // A lone work-item overwrites what it drops, which costs less than a mispredicted branch.
      if (GROUP == 1 || is_kept) packed[place] = parts.at[lane];
      place += is_kept;
    }
  }
  return total;
}

INLINE void write_packed(global Stored* output, uint total, local StoredVector* staging) {
  local const Stored* packed = (local const Stored*)staging;
  uint index = cltune_item();
#if GROUP == 1 && ON_CPU
  for (; index + VECTOR_WIDTH <= total; index += VECTOR_WIDTH) {
    *(global StoredVector*)(output + index) = staging[index / VECTOR_WIDTH];
  }
#endif
#pragma unroll 4
  for (; index < total; index += GROUP) output[index] = packed[index];
}

#if VARIANT_IS_SINGLE_PASS

#include "look_back.h"

GROUP_KERNEL select_tiles(global const Stored* restrict input, CRITERIA,
                          global Stored* restrict output, global uint* count, global uint* states,
                          uint size) {
  local StoredVector staging[STAGING_VECTORS];
  local uint scratch[CLTUNE_SCRATCH];
  local uint ticket;
  const uint tile = take_tile(states, &ticket);
  Run run;
  judge_run(input, criterion, tile * TILE, min((uint)TILE, size - tile * TILE), &run, staging);
  const uint total = pack_tile(&run, staging, scratch);
  const uint before = look_back(states, tile, total, scratch);
  write_packed(output + before, total, staging);
  if (tile + 1 == get_num_groups(0) && cltune_item() == 0) *count = before + total;
}

#else

GROUP_KERNEL select_counts(global const Stored* restrict input, CRITERIA, global uint* counts,
                           uint chunk) {
  local uint scratch[CLTUNE_SCRATCH];
  // The last chunk's count is never needed, so each of these is whole.
  const uint first = get_group_id(0) * (chunk / VECTOR_WIDTH);
  uint mine = 0;
#pragma unroll 4
  for (uint index = first + cltune_item(); index < first + chunk / VECTOR_WIDTH; index += GROUP) {
#if KEEP_IS_FLAGGED
    const CriterionVector flags = ((global const CriterionVector*)criterion)[index];
    mine += popcount(lane_bits(PASTE(convert_, WIDE(FLAG))(flags)));
#else
    const Vector threshold = (Vector)(number_of(*criterion));
    mine += popcount(lane_bits(PASSES(load_vector(input, index), threshold)));
#endif
  }
  const uint total = partial_group_reduce(mine, scratch);
  if (cltune_item() == 0) counts[get_group_id(0)] = total;
}

GROUP_KERNEL select_chunks(global const Stored* restrict input, CRITERIA,
                           global Stored* restrict output, global uint* count,
                           global const uint* counts, uint size, uint chunk) {
  local StoredVector staging[STAGING_VECTORS];
  local uint scratch[CLTUNE_SCRATCH];
  uint before = 0;
  for (uint other = cltune_item(); other < get_group_id(0); other += GROUP) before += counts[other];
  before = partial_group_reduce(before, scratch);

  const uint start = get_group_id(0) * chunk;
  const uint end = start + min(chunk, size - start);
  for (uint first = start; first < end; first += TILE) {
    Run run;
    judge_run(input, criterion, first, min((uint)TILE, end - first), &run, staging);
    const uint total = pack_tile(&run, staging, scratch);
    cltune_group_barrier();
    write_packed(output + before, total, staging);
    cltune_group_barrier();
    before += total;
  }
  if (end == size && cltune_item() == 0) *count = before;
}

#endif
