// Reductions and scans over a sub-group or a work-group, for any type and associative operator.
//
//   #define CLTUNE_GROUP_SIZE 256
//   #include <cltune/collectives.h>
//   CLTUNE_DEFINE_COLLECTIVES(sum, float, CLTUNE_ADD, 0.0f)
//   ...
//   local float scratch[CLTUNE_SCRATCH];
//   const float total = sum_group_reduce(mine, scratch);
//
// CLTUNE_DEFINE_COLLECTIVES(name, Type, combine, identity) defines these, which all return a Type:
//
//   name_sub_group_reduce(value, scratch)                  name_group_reduce(value, scratch)
//   name_sub_group_scan_inclusive(value, scratch)          name_group_scan_inclusive(...)
//   name_sub_group_scan_exclusive(value, &total, scratch)  name_group_scan_exclusive(...)
//   name_team_reduce(value, team, scratch)   over runs of `team` work-items, a power of two
//
// Every work-item of the group must make the call. Each gets its result, and `scratch` is free
// again afterwards. combine(left, right) keeps the work-items' order, so it need not commute.

#ifndef CLTUNE_COLLECTIVES_H
#define CLTUNE_COLLECTIVES_H

#include "sub_groups.h"
#include "tiles.h"

#define CLTUNE_ADD(left, right) ((left) + (right))

#if CLTUNE_PTX
#define CLTUNE_SCRATCH ((CLTUNE_GROUP_SIZE + 31) / 32)
#else
#define CLTUNE_SCRATCH (CLTUNE_GROUP_SIZE)
#endif

// A power of two that holds the whole group.
#define CLTUNE_WHOLE_TEAM \
  ((CLTUNE_GROUP_SIZE) & ((CLTUNE_GROUP_SIZE)-1) ? 1u << 30 : (uint)(CLTUNE_GROUP_SIZE))

// Each way defines name_team_reduce, and name_scan_among, which scans the whole group or each
// sub-group and returns the exclusive result.
#if CLTUNE_LOCAL

#define CLTUNE_DEFINE_CORE(name, Type, combine, identity)                                       \
  /* Leaves in scratch the inclusive scan of each run of `width` work-items. */                 \
  CLTUNE_FUNCTION void name##_scan_runs(Type value, uint width, local Type* scratch) {          \
    const uint item = cltune_item();                                                            \
    scratch[item] = value;                                                                      \
    cltune_group_barrier();                                                                     \
    const uint end = item % width == 0 ? min(item + width, (uint)(CLTUNE_GROUP_SIZE)) : 0;      \
    for (uint next = item + 1; next < end; ++next) {                                            \
      const Type other = scratch[next];                                                         \
      scratch[next] = value = combine(value, other);                                            \
    }                                                                                           \
    cltune_group_barrier();                                                                     \
  }                                                                                             \
                                                                                                \
  /* Of the work-items from `first`, where a run starts, to before `end`. */                    \
  CLTUNE_FUNCTION Type name##_sum_runs(uint first, uint end, uint width, local Type* scratch) { \
    Type sum = identity;                                                                        \
    end = min(end, (uint)(CLTUNE_GROUP_SIZE));                                                  \
    for (uint run = first; run < end; run += width) {                                           \
      const Type other = scratch[min(run + width, end) - 1];                                    \
      sum = run == first ? other : combine(sum, other);                                         \
    }                                                                                           \
    return sum;                                                                                 \
  }                                                                                             \
                                                                                                \
  CLTUNE_FUNCTION Type name##_team_reduce(Type value, uint team, local Type* scratch) {         \
    const uint width = min(team, cltune_lanes());                                               \
    const uint first = cltune_item() & ~(team - 1);                                             \
    name##_scan_runs(value, width, scratch);                                                    \
    value = name##_sum_runs(first, first + team, width, scratch);                               \
    cltune_group_barrier();                                                                     \
    return value;                                                                               \
  }                                                                                             \
                                                                                                \
  CLTUNE_FUNCTION Type name##_scan_among(Type value, bool is_whole, Type* total,                \
                                         local Type* scratch) {                                 \
    const uint first = is_whole ? 0 : cltune_item() - cltune_lane();                            \
    const uint end = is_whole ? CLTUNE_GROUP_SIZE : first + cltune_lanes();                     \
    name##_scan_runs(value, cltune_lanes(), scratch);                                           \
    value = name##_sum_runs(first, cltune_item(), cltune_lanes(), scratch);                     \
    *total = name##_sum_runs(first, end, cltune_lanes(), scratch);                              \
    cltune_group_barrier();                                                                     \
    return value;                                                                               \
  }

#else

#define CLTUNE_DEFINE_CORE(name, Type, combine, identity)                                       \
  CLTUNE_FUNCTION Type name##_shuffle(Type value, uint lane) {                                  \
    union {                                                                                     \
      Type whole;                                                                               \
      uint words[(sizeof(Type) + 3) / 4];                                                       \
    } parts;                                                                                    \
    parts.whole = value;                                                                        \
    CLTUNE_UNROLL for (uint word = 0; word < (sizeof(Type) + 3) / 4; ++word) {                  \
      parts.words[word] = cltune_shuffle(parts.words[word], lane);                              \
    }                                                                                           \
    return parts.whole;                                                                         \
  }                                                                                             \
                                                                                                \
  /* Only the first lane of each run of `width` gets its result. */                             \
  CLTUNE_FUNCTION Type name##_gather_lanes(Type value, uint width) {                            \
    const bool is_full = cltune_sub_group_size() == cltune_lanes();                             \
    for (uint gap = 1; gap < width; gap *= 2) {                                                 \
      const uint partner = cltune_lane() ^ gap;                                                 \
      const Type other = name##_shuffle(value, partner);                                        \
      if (is_full || partner < cltune_sub_group_size()) value = combine(value, other);          \
    }                                                                                           \
    return value;                                                                               \
  }                                                                                             \
                                                                                                \
  CLTUNE_FUNCTION Type name##_team_reduce(Type value, uint team, local Type* scratch) {         \
    const uint lanes = cltune_lanes();                                                          \
    value = name##_gather_lanes(value, min(team, lanes));                                       \
    if (team <= lanes || cltune_sub_group_count() == 1) {                                       \
      return name##_shuffle(value, cltune_lane() & ~(team - 1));                                \
    }                                                                                           \
    if (cltune_lane() == 0) scratch[cltune_sub_group()] = value;                                \
    cltune_group_barrier();                                                                     \
    const uint first = (cltune_item() & ~(team - 1)) / lanes;                                   \
    const uint parts = team / lanes;                                                            \
    if (parts > 8 && parts <= lanes && (CLTUNE_GROUP_SIZE) % team == 0) {                       \
      value = scratch[first + cltune_lane() % parts];                                           \
      value = name##_shuffle(name##_gather_lanes(value, parts), 0);                             \
    } else {                                                                                    \
      value = scratch[first];                                                                   \
      for (uint part = 1; part < parts; ++part) {                                               \
        if ((CLTUNE_GROUP_SIZE) % team != 0 && first + part >= cltune_sub_group_count()) break; \
        const Type other = scratch[first + part];                                               \
        value = combine(value, other);                                                          \
      }                                                                                         \
    }                                                                                           \
    cltune_group_barrier();                                                                     \
    return value;                                                                               \
  }                                                                                             \
                                                                                                \
  CLTUNE_FUNCTION Type name##_scan_among(Type value, bool is_whole, Type* total,                \
                                         local Type* scratch) {                                 \
    const uint lane = cltune_lane();                                                            \
    const uint last_lane = cltune_sub_group_size() - 1;                                         \
    for (uint gap = 1; gap < cltune_lanes(); gap *= 2) {                                        \
      const Type other = name##_shuffle(value, lane - gap);                                     \
      if (lane >= gap) value = combine(other, value);                                           \
    }                                                                                           \
    Type before = name##_shuffle(value, lane - 1);                                              \
    if (lane == 0) before = identity;                                                           \
    if (!is_whole || cltune_sub_group_count() == 1) {                                           \
      *total = name##_shuffle(value, last_lane);                                                \
      return before;                                                                            \
    }                                                                                           \
    if (lane == last_lane) scratch[cltune_sub_group()] = value;                                 \
    cltune_group_barrier();                                                                     \
    Type sum = scratch[0];                                                                      \
    Type earlier = identity;                                                                    \
    for (uint part = 1; part < cltune_sub_group_count(); ++part) {                              \
      const Type other = scratch[part];                                                         \
      if (part == cltune_sub_group()) earlier = sum;                                            \
      sum = combine(sum, other);                                                                \
    }                                                                                           \
    cltune_group_barrier();                                                                     \
    *total = sum;                                                                               \
    return combine(earlier, before);                                                            \
  }

#endif

#define CLTUNE_DEFINE_SCOPE(name, scope, Type, combine, is_whole)                             \
  CLTUNE_FUNCTION Type scope##_reduce(Type value, local Type* scratch) {                      \
    return name##_team_reduce(value, is_whole ? CLTUNE_WHOLE_TEAM : cltune_lanes(), scratch); \
  }                                                                                           \
                                                                                              \
  CLTUNE_FUNCTION Type scope##_scan_exclusive(Type value, Type* total, local Type* scratch) { \
    return name##_scan_among(value, is_whole, total, scratch);                                \
  }                                                                                           \
                                                                                              \
  CLTUNE_FUNCTION Type scope##_scan_inclusive(Type value, local Type* scratch) {              \
    Type total;                                                                               \
    const Type before = name##_scan_among(value, is_whole, &total, scratch);                  \
    return (is_whole ? cltune_item() : cltune_lane()) == 0 ? value : combine(before, value);  \
  }

#define CLTUNE_DEFINE_COLLECTIVES(name, Type, combine, identity)    \
  CLTUNE_DEFINE_CORE(name, Type, combine, identity)                 \
  CLTUNE_DEFINE_SCOPE(name, name##_sub_group, Type, combine, false) \
  CLTUNE_DEFINE_SCOPE(name, name##_group, Type, combine, true)

#endif
