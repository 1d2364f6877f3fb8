// Loads and stores of a tile by a sub-group or a work-group. Neighbouring work-items touch
// neighbouring addresses, and yet each holds a run of consecutive elements.
//
// CLTUNE_DEFINE_TILES(name, Type, ITEMS) defines these, and the same with sub_group for group:
//
//   name_group_load(from, count, fill, items, staging)   work-item i gets the elements from i *
//   ITEMS name_group_store(to, count, items, staging) name_group_load_striped(from, count, fill,
//   items)    it gets i, i + the group's size, ... name_group_store_striped(to, count, items)
//
// `from` and `to` point at the tile, of which `count` elements exist; a load gives `fill` for the
// rest. `items` is a private Type[ITEMS], and `staging` a local Type[CLTUNE_STAGING(ITEMS)], which
// is free again afterwards. A Type may be a vector, for wide accesses. Every work-item of the group
// must make the call.

#ifndef CLTUNE_TILES_H
#define CLTUNE_TILES_H

#include "sub_groups.h"

// An odd stride between work-items' runs spreads them over the banks.
#define CLTUNE_STAGING(ITEMS) \
  ((CLTUNE_GROUP_SIZE) == 1 || (ITEMS) == 1 ? 1 : (CLTUNE_GROUP_SIZE) * ((ITEMS) | 1))
#define CLTUNE_STAGED_AT(index, ITEMS) ((index) + ((ITEMS) % 2 == 0 ? (index) / (ITEMS) : 0))

#define CLTUNE_DEFINE_TILE_SCOPE(scope, Type, ITEMS, rank, members, wait)                        \
  CLTUNE_FUNCTION void scope##_load_striped(global const Type* from, uint count, Type fill,      \
                                            Type* items) {                                       \
    CLTUNE_UNROLL for (uint k = 0; k < (ITEMS); ++k) {                                           \
      items[k] = k * members + rank < count ? from[k * members + rank] : fill;                   \
    }                                                                                            \
  }                                                                                              \
                                                                                                 \
  CLTUNE_FUNCTION void scope##_store_striped(global Type* to, uint count, const Type* items) {   \
    CLTUNE_UNROLL for (uint k = 0; k < (ITEMS); ++k) {                                           \
      if (k * members + rank < count) to[k * members + rank] = items[k];                         \
    }                                                                                            \
  }                                                                                              \
                                                                                                 \
  CLTUNE_FUNCTION void scope##_load(global const Type* from, uint count, Type fill, Type* items, \
                                    local Type* staging) {                                       \
    scope##_load_striped(from, count, fill, items);                                              \
    if (CLTUNE_STAGING(ITEMS) == 1) return;                                                      \
    staging += (cltune_item() - rank) * ((ITEMS) | 1);                                           \
    CLTUNE_UNROLL for (uint k = 0; k < (ITEMS); ++k) {                                           \
      staging[CLTUNE_STAGED_AT(k * members + rank, ITEMS)] = items[k];                           \
    }                                                                                            \
    wait();                                                                                      \
    CLTUNE_UNROLL for (uint k = 0; k < (ITEMS); ++k) {                                           \
      items[k] = staging[rank * ((ITEMS) | 1) + k];                                              \
    }                                                                                            \
    cltune_group_barrier();                                                                      \
  }                                                                                              \
                                                                                                 \
  CLTUNE_FUNCTION void scope##_store(global Type* to, uint count, const Type* items,             \
                                     local Type* staging) {                                      \
    if (CLTUNE_STAGING(ITEMS) == 1) {                                                            \
      scope##_store_striped(to, count, items);                                                   \
      return;                                                                                    \
    }                                                                                            \
    staging += (cltune_item() - rank) * ((ITEMS) | 1);                                           \
    CLTUNE_UNROLL for (uint k = 0; k < (ITEMS); ++k) {                                           \
      staging[rank * ((ITEMS) | 1) + k] = items[k];                                              \
    }                                                                                            \
    wait();                                                                                      \
    CLTUNE_UNROLL for (uint k = 0; k < (ITEMS); ++k) {                                           \
      const uint index = k * members + rank;                                                     \
      if (index < count) to[index] = staging[CLTUNE_STAGED_AT(index, ITEMS)];                    \
    }                                                                                            \
    cltune_group_barrier();                                                                      \
  }

#define CLTUNE_DEFINE_TILES(name, Type, ITEMS)                                                    \
  CLTUNE_DEFINE_TILE_SCOPE(name##_sub_group, Type, ITEMS, cltune_lane(), cltune_sub_group_size(), \
                           cltune_sub_group_barrier)                                              \
  CLTUNE_DEFINE_TILE_SCOPE(name##_group, Type, ITEMS, cltune_item(), (CLTUNE_GROUP_SIZE),         \
                           cltune_group_barrier)

#endif
