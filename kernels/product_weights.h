// The weights, packed in the order in which the product reads them:
//
//   packed[product][panel][k][PANEL columns], with zeros up to PADDED_DEPTH and a whole panel
//
// PADDED_DEPTH more zeros follow, which the direct product reads in place of an image's padding.

#pragma once

#define PANELS (COLUMN_TILES * TILE_N / PANEL)
#define PACKED_WEIGHTS ((uint)PRODUCTS * PANELS * PADDED_DEPTH * PANEL)

// The direct product multiplies what it loads, so it is spared the conversion.
#if IS_DIRECT
typedef float Weight;
#define weight_of number_of
#else
typedef Stored Weight;
#define weight_of(stored) (stored)
#endif

INLINE uint packed_index(uint product, uint k, uint column) {
  return ((product * PANELS + column / PANEL) * PADDED_DEPTH + k) * PANEL + column % PANEL;
}

// A tensor core gives each lane two columns out of every eight. Packed like this, those of four
// instructions are eight neighbours, which one store takes.
INLINE uint column_in_slot(uint slot) {
#if VARIANT_IS_TENSOR_CORE
  return (slot & ~30u) | (slot & 6) << 2 | (slot & 24) >> 2;
#else
  return slot;
#endif
}

// A work-item for each vector of the packed weights.
kernel void pack_weights(global const Stored* restrict weights, global Weight* restrict packed,
                         global uint* arrivals) {
#if JOIN_IS_LAST
  for (uint tile = get_global_id(0); tile < MOST_SPLIT_TILES; tile += get_global_size(0)) {
    arrivals[tile] = 0;
  }
#endif
  const uint first = get_global_id(0) * VECTOR_WIDTH;
  if (first >= PACKED_WEIGHTS + PADDED_DEPTH) return;
  const uint k = first / PANEL % PADDED_DEPTH;
  const uint panel = first / (PANEL * PADDED_DEPTH);
  const uint product = panel / PANELS;
  union {
#if IS_DIRECT
    Vector whole;
#else
    StoredVector whole;
#endif
    Weight at[VECTOR_WIDTH];
  } parts;
  UNROLLED for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
    const uint column = column_in_slot(panel % PANELS * PANEL + first % PANEL + lane);
    const bool is_weight = product < PRODUCTS && k < DEPTH && column < COLUMNS;
    parts.at[lane] = is_weight ? weight_of(weights[WEIGHT_AT(product, k, column)]) : 0;
  }
#if IS_DIRECT
  *(global Vector*)(packed + first) = parts.whole;
#else
  *(global StoredVector*)(packed + first) = parts.whole;
#endif
}
