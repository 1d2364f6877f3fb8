// A work-group's tile, of which each work-item holds a run of VECTORS vectors.

#pragma once

#include "elements.h"
#include "group_kernel.h"

#define RUN (VECTORS * VECTOR_WIDTH)
#define TILE (CLTUNE_GROUP_SIZE * RUN)

// Each sub-group moves its own part of the tile, which starts at this vector.
#define PART_START ((cltune_item() - cltune_lane()) * VECTORS)
#define PART_VECTORS(count) (max((count) / VECTOR_WIDTH, PART_START) - PART_START)

// Defines name_load_run for a tile of which `count` elements exist. The rest of the run is 0.
#define DEFINE_RUN_LOAD(name, Element, ElementVector)                                          \
  CLTUNE_DEFINE_TILES(name, ElementVector, VECTORS)                                            \
                                                                                               \
  INLINE void name##_load_run(global const Element* tile, uint count, ElementVector* run,      \
                              local ElementVector* staging) {                                  \
    name##_sub_group_load((global const ElementVector*)tile + PART_START, PART_VECTORS(count), \
                          (ElementVector)(0), run, staging);                                   \
    const uint whole = count / VECTOR_WIDTH;                                                   \
    if (count % VECTOR_WIDTH == 0 || whole / VECTORS != cltune_item()) return;                 \
    union {                                                                                    \
      ElementVector whole;                                                                     \
      Element at[VECTOR_WIDTH];                                                                \
    } last;                                                                                    \
    _Pragma("unroll") for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {                       \
      last.at[lane] = lane < count % VECTOR_WIDTH ? tile[whole * VECTOR_WIDTH + lane] : 0;     \
    }                                                                                          \
    CLTUNE_UNROLL for (uint k = 0; k < VECTORS; ++k) {                                         \
      /* An `if` would become an index, which moves the run out of registers. */               \
      run[k] = k == whole % VECTORS ? last.whole : run[k];                                     \
    }                                                                                          \
  }

DEFINE_RUN_LOAD(stored, Stored, StoredVector)
