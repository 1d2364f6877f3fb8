// Sorts each row's k entries. A pass merges WAYS sorted runs into one, and a work-item finds the
// place of one entry: its rank in its own run plus those in the others.
//
// Problem:  FIRST_RUN  the length of the first pass's runs, within which it counts
//           WAYS       the runs that each further pass merges
// Launch:   rows * k work-items for each pass. `entries` has two halves, which take turns.

#pragma once

#include "topk_keys.h"

INLINE uint rank_in_run(Entry entry, global const Entry* run, uint length) {
  uint rank = 0;
  while (length > 0) {
    const uint half_length = length / 2;
    const bool is_later = precedes(run[rank + half_length], entry);
    rank += is_later ? length - half_length : 0;
    length = half_length;
  }
  return rank;
}

// `run` is the length of the runs that are sorted already. The last pass writes the results.
kernel void topk_sort(global const Raw* restrict input, global Raw* restrict values,
                      global uint* restrict indices, global Entry* entries, uint columns, uint rows,
                      uint k, uint pass, uint run) {
  const uint count = rows * k;
  const uint item = get_global_id(0);
  if (item >= count) return;
  const uint row = item / k;
  const uint own = item % k;
  global const Entry* from = entries + (pass % 2 * (size_t)count + row * k);
  const Entry entry = from[own];

  const uint merged = min((size_t)run * (pass == 0 ? FIRST_RUN : WAYS), (size_t)k);
  const uint first = own - own % merged;
  const uint end = min(first + merged, k);
  uint place = row * k + first;
  if (pass == 0) {
    for (uint other = first; other < end; ++other) place += precedes(from[other], entry);
  } else {
    for (uint start = first; start < end; start += run) {
      const uint length = min(run, end - start);
      place += own - start < length ? own - start : rank_in_run(entry, from + start, length);
    }
  }

  if (merged == k) {
    write_result(entry, input + (size_t)row * columns, values, indices, place);
  } else {
    entries[(pass + 1) % 2 * (size_t)count + place] = entry;
  }
}
