// The running sum, least or greatest of an array.
//
// Problem:  PRECISION, OP, MODE
// Tunable:  VARIANT       single_pass reads the input once, and needs forward progress between
//                         work-groups; two_pass reduces chunks first, and runs anywhere
//           GROUP         work-items of a work-group
//           VECTOR_WIDTH  elements of a load
//           VECTORS       vectors of a work-item; a tile has GROUP times as many
//           COLLECTIVES   native or local: how work-items exchange values
// Launch:   single_pass: clear_states, then scan_tiles with a work-group for each tile
//           two_pass: scan_totals, then scan_chunks, with one for each `chunk` elements

#include "group_kernel.h"
#include "tile_runs.h"

// The totals need only a few loads in flight, however long a run is.
#define SPAN_VECTORS 4
#include "reduce_span.h"

CLTUNE_DEFINE_TILES(results, Vector, VECTORS)

// The vector moved up by `gap` lanes, with the identity in those below.
INLINE Vector shifted(Vector vector, uint gap) {
  const VectorParts from = {vector};
  VectorParts to;
#pragma unroll
  for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
    to.at[lane] = lane < gap ? IDENTITY : from.at[(lane - gap) % VECTOR_WIDTH];
  }
  return to.whole;
}

INLINE Vector scan_vector(Vector vector) {
#pragma unroll
  for (uint gap = 1; gap < VECTOR_WIDTH; gap *= 2) {
    vector = combine_vectors(shifted(vector, gap), vector);
  }
  return vector;
}

// Scans the work-item's run by itself, and returns its total. What lies past the input's end
// changes only results that are never written.
INLINE Number scan_run(global const Stored* tile, uint count, Vector* run, local Vector* staging) {
  StoredVector stored[VECTORS];
  stored_load_run(tile, count, stored, (local StoredVector*)staging);
  Vector total = (Vector)(IDENTITY);
  CLTUNE_UNROLL for (uint k = 0; k < VECTORS; ++k) {
    const VectorParts scanned = {scan_vector(vector_of(stored[k]))};
    run[k] = combine_vectors(total, MODE_IS_INCLUSIVE ? scanned.whole : shifted(scanned.whole, 1));
    total = combine_vectors(total, (Vector)(scanned.at[VECTOR_WIDTH - 1]));
  }
  const VectorParts parts = {total};
  return parts.at[0];
}

INLINE void store_run(global Number* tile, uint count, Number before, Vector* run,
                      local Vector* staging) {
  CLTUNE_UNROLL for (uint k = 0; k < VECTORS; ++k) {
    run[k] = combine_vectors((Vector)(before), run[k]);
  }
  const uint whole = count / VECTOR_WIDTH;
  if (count % VECTOR_WIDTH != 0 && whole / VECTORS == cltune_item()) {
    VectorParts last = {run[0]};
    CLTUNE_UNROLL for (uint k = 1; k < VECTORS; ++k) {
      last.whole = select(last.whole, run[k], (FlagVector)(k == whole % VECTORS ? -1 : 0));
    }
#pragma unroll
    for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
      if (lane < count % VECTOR_WIDTH) tile[whole * VECTOR_WIDTH + lane] = last.at[lane];
    }
  }
  results_sub_group_store((global Vector*)tile + PART_START, PART_VECTORS(count), run, staging);
}

#if VARIANT_IS_SINGLE_PASS

#include "look_back.h"

GROUP_KERNEL scan_tiles(global const Stored* restrict input, global Number* restrict output,
                        global uint* states, uint size) {
  local Vector staging[CLTUNE_STAGING(VECTORS)];
  local Number scratch[CLTUNE_SCRATCH];
  local uint ticket;
  const uint tile = take_tile(states, &ticket);
  const uint first = tile * TILE;
  const uint count = min((uint)TILE, size - first);

  Vector run[VECTORS];
  Number own;
  const Number mine = scan_run(input + first, count, run, staging);
  const Number within = partial_group_scan_exclusive(mine, &own, scratch);
  const Number before = look_back(states, tile, own, scratch);
  store_run(output + first, count, combine(before, within), run, staging);
}

#else

GROUP_KERNEL scan_totals(global const Stored* restrict input, global Number* totals, uint size,
                         uint chunk) {
  local Number scratch[CLTUNE_SCRATCH];
  const Number total = reduce_chunk(input, size, chunk, scratch);
  if (cltune_item() == 0) totals[get_group_id(0)] = total;
}

GROUP_KERNEL scan_chunks(global const Stored* restrict input, global Number* restrict output,
                         global const Number* totals, uint size, uint chunk) {
  local Vector staging[CLTUNE_STAGING(VECTORS)];
  local Number scratch[CLTUNE_SCRATCH];
  const uint start = get_group_id(0) * chunk;
  const uint end = start + min(chunk, size - start);
  const Number before_chunk = reduce_partials(totals, get_group_id(0), scratch);
  // Kept apart from the large sum before it, which would round each tile's total.
  Number within_chunk = IDENTITY;
  for (uint first = start; first < end; first += TILE) {
    const uint count = min((uint)TILE, end - first);
    Vector run[VECTORS];
    Number own;
    const Number mine = scan_run(input + first, count, run, staging);
    const Number within = combine(within_chunk, partial_group_scan_exclusive(mine, &own, scratch));
    store_run(output + first, count, combine(before_chunk, within), run, staging);
    within_chunk = combine(within_chunk, own);
  }
}

#endif
