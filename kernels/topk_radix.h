// Radix selection by one work-group for each row. It leaves the row's best k entries in any order.
//
// Tunable:  DIGIT_BITS  the bits of the key that one reading of the row settles

#pragma once

#include "topk_keys.h"

#define BINS (1u << DIGIT_BITS)
#define BINS_PER_ITEM ((BINS + TEAM - 1) / TEAM)

CLTUNE_DEFINE_COLLECTIVES(count, uint, CLTUNE_ADD, 0)

// The keys that start with `prefix` and go on for `shift` bits. The k-th is among them: they are
// `tied` in number, and `wanted` of them are winners.
typedef struct {
  Bits prefix;
  uint shift;
  uint tied;
  uint wanted;
} Cut;

// Without a shift by the key's whole width, which is not defined.
INLINE Bits prefix_of(Bits key, uint shift) {
  return shift == KEY_BITS ? 0 : key >> shift;
}

// Settles one more digit. `found` passes the bin, its count and the count before it to the group.
INLINE Cut narrow(Cut cut, global const Raw* row, uint columns, local uint* counts,
                  local uint* found, local uint* scratch) {
  for (uint bin = team_member(); bin < BINS; bin += TEAM) counts[bin] = 0;
  cltune_group_barrier();

  const uint bits = min(cut.shift, (uint)DIGIT_BITS);
  const uint shift = cut.shift - bits;
  for (uint first = 0; first < columns; first += TILE) {
    KeyParts held[HELD];
    load_key_tile(row, first, columns, held);
    FOR_HELD(slot) FOR_LANES(lane) {
      const Bits digit = (held[slot].at[lane] >> shift) - (cut.prefix << bits);
      if (digit < 1u << bits && is_in_row(first + column_of(slot), lane, columns)) {
        if (TEAM == 1) {
          ++counts[digit];
        } else {
          atomic_inc(&counts[digit]);
        }
      }
    }
  }
  cltune_group_barrier();

  const uint first_bin = min(team_member() * BINS_PER_ITEM, BINS);
  const uint end_bin = min(first_bin + BINS_PER_ITEM, BINS);
  uint own = 0;
  for (uint bin = first_bin; bin < end_bin; ++bin) own += counts[bin];
  uint total;
  uint before = count_group_scan_exclusive(own, &total, scratch);
  if (before < cut.wanted && cut.wanted <= before + own) {
    uint bin = first_bin;
    while (before + counts[bin] < cut.wanted) before += counts[bin++];
    found[0] = bin;
    found[1] = counts[bin];
    found[2] = before;
  }
  cltune_group_barrier();
  const Cut narrower = {(cut.prefix << bits) + found[0], shift, found[1], cut.wanted - found[2]};
  return narrower;
}

// Gathers the keys before the cut, and the tied ones if all of them are wanted.
INLINE void gather_winners(Cut cut, global const Raw* row, uint columns, global Entry* winners,
                           local uint* gathered) {
  const bool takes_ties = cut.tied == cut.wanted;
  for (uint first = 0; first < columns; first += TILE) {
    KeyParts held[HELD];
    load_key_tile(row, first, columns, held);
    FOR_HELD(slot) FOR_LANES(lane) {
      const uint column = first + column_of(slot);
      const Bits prefix = prefix_of(held[slot].at[lane], cut.shift);
      const bool wins = takes_ties ? prefix <= cut.prefix : prefix < cut.prefix;
      if (wins && is_in_row(column, lane, columns)) {
        const uint place = TEAM == 1 ? (*gathered)++ : atomic_inc(gathered);
        winners[place] = (Entry)(held[slot].at[lane], column + lane);
      }
    }
  }
}

// Gathers the first `wanted` columns that hold `key`.
INLINE void gather_ties(Bits key, uint wanted, global const Raw* row, uint columns,
                        global Entry* winners, local uint* scratch) {
  uint seen = 0;
  for (uint column = column_of(0); seen < wanted; column += TEAM * VECTOR_WIDTH) {
    KeyParts keys;
    keys.whole = load_keys(row, column, columns);
    uint own = 0;
    FOR_LANES(lane) own += keys.at[lane] == key && is_in_row(column, lane, columns);
    uint total;
    uint place = seen + count_group_scan_exclusive(own, &total, scratch);
    // The wanted ones all come before the row's end.
    FOR_LANES(lane) {
      if (keys.at[lane] == key && place < wanted) winners[place++] = (Entry)(key, column + lane);
    }
    seen += total;
  }
}

ROW_KERNEL topk_select(global const Raw* restrict input, global Entry* restrict winners,
                       uint columns, uint k) {
  local uint counts[BINS];
  local uint scratch[CLTUNE_SCRATCH];
  local uint found[3];
  local uint gathered;
  input += get_group_id(0) * columns;
  winners += get_group_id(0) * k;
  if (team_member() == 0) gathered = 0;
  cltune_group_barrier();

  Cut cut = {0, KEY_BITS, columns, k};
  while (cut.shift > 0 && cut.tied > cut.wanted) {
    cut = narrow(cut, input, columns, counts, found, scratch);
  }
  gather_winners(cut, input, columns, winners, &gathered);
  const uint ties = cut.tied > cut.wanted ? cut.wanted : 0;
  gather_ties(cut.prefix, ties, input, columns, winners + (k - ties), scratch);
}
