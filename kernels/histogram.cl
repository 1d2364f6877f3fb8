// Counts the samples in each of BINS equal bins over [low, high), and leaves out the others.
//
// Problem:  PRECISION      the samples' type, of SAMPLE_BYTES
//           BINS           how many bins
//           SLOTS          counters in one copy: see histogram_bins.h
// Device:   ON_CPU         1 lets vectors lie at any element
//           HAS_INT64      0 keeps to 32-bit integers, in the range too
// Tunable:  VARIANT        where the counts are gathered: in local memory for each group, in the
//                          global output at once, or in a private table for each work-item
//           GROUP          work-items in a group; 1 for private
//           COPIES         of each counter, so that neighbouring samples do not wait for each other
//           LOADS          vectors that a work-item reads before it counts them
//           VECTOR_WIDTH   samples in a vector; follows from the above
// Launch:   histogram_prepare with a work-item for each bin or more, and then histogram with any
//           number of groups. On a GPU the samples start on a multiple of 16 bytes.

#include "histogram_bins.h"

kernel void histogram_prepare(const global Bound* range, global Scale* scale, global uint* counts) {
  const uint bin = get_global_id(0);
  if (bin < BINS) counts[bin] = 0;
  if (bin == 0) *scale = scale_of(range[0], range[1]);
}

INLINE void add_to_bin(global uint* counts, const Scale* scale, uint slot, uint count) {
  if (count == 0) return;
  const uint bin = bin_of_slot(scale, slot);
  if (bin < BINS) atomic_add(counts + bin, count);
}

#if defined(VARIANT_IS_PRIVATE)

// The tables are in global memory, as they may be larger than a stack.
kernel void histogram(const global Stored* input, const global Scale* prepared, global uint* counts,
                      global uint* tables, uint size) {
  const Scale scale = *prepared;
  const uint id = get_global_id(0);
  global uint* table = tables + (size_t)id * TABLE_SIZE;
  for (uint index = 0; index < SLOTS * COPIES; ++index) table[index] = 0;

  const uint vectors = size / VECTOR_WIDTH;
  const uint share = (vectors + get_global_size(0) - 1) / get_global_size(0);
  const uint end = min((id + 1) * share, vectors);
  for (uint index = id * share; index < end; ++index) {
    const Slots slots = slots_of(&scale, ((const global StoredVector*)input)[index]);
#pragma unroll
    for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
      ++(table + lane % COPIES)[(size_t)slots.at[lane] * COPIES];
    }
  }
  if (id == 0) {
    for (uint index = vectors * VECTOR_WIDTH; index < size; ++index) {
      ++table[slot_of(&scale, input[index]) * COPIES];
    }
  }

  for (uint slot = 0; slot < SLOTS; ++slot) {
    uint sum = 0;
    for (uint copy = 0; copy < COPIES; ++copy) sum += table[slot * COPIES + copy];
    add_to_bin(counts, &scale, slot, sum);
  }
}

#else

#if defined(VARIANT_IS_LOCAL)

// The copies of a counter are neighbours, so that each lies in a bank of its own.
typedef struct {
  local uint* copy;
} Tally;

INLINE void count_slot(Tally* tally, const Scale* scale, uint slot) {
  atomic_add(tally->copy + slot * COPIES, 1);
}

#else

// A run of equal samples costs one atomic operation, or they would all queue for one address.
typedef struct {
  global uint* counts;
  uint slot, run;
} Tally;

INLINE void count_slot(Tally* tally, const Scale* scale, uint slot) {
  if (slot != tally->slot) {
    add_to_bin(tally->counts, scale, tally->slot, tally->run);
    tally->slot = slot;
    tally->run = 0;
  }
  ++tally->run;
}

#endif

// NVIDIA's compiler would split the load of a vector of narrow samples, so those come as words.
#if SAMPLE_BYTES < 4 && !ON_CPU
typedef uint4 Packet;

INLINE StoredVector unpack(Packet packet) {
  const uint words[4] = {packet.x, packet.y, packet.z, packet.w};
  StoredParts parts;
#pragma unroll
  for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
    parts.at[lane] = words[lane % 4] >> (lane / 4 * 8 * SAMPLE_BYTES);
  }
  return parts.whole;
}
#else
typedef StoredVector Packet;

INLINE StoredVector unpack(Packet packet) {
  return packet;
}
#endif

INLINE void count_vector(Tally* tally, const Scale* scale, Packet packet) {
  const Slots slots = slots_of(scale, unpack(packet));
#pragma unroll
  for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) count_slot(tally, scale, slots.at[lane]);
}

// Counts this work-item's share of the samples.
INLINE void count_samples(Tally* tally, const Scale* scale, const global Stored* input, uint size) {
  const global Packet* from = (const global Packet*)input;
  const uint vectors = size / VECTOR_WIDTH;
  const uint whole = vectors / (GROUP * LOADS) * (GROUP * LOADS);
  const uint stride = get_global_size(0);
  for (uint first = get_group_id(0) * (GROUP * LOADS) + get_local_id(0); first < whole;
       first += stride * LOADS) {
    Packet loaded[LOADS];
#pragma unroll
    for (uint load = 0; load < LOADS; ++load) loaded[load] = (from + first)[load * GROUP];
#pragma unroll
    for (uint load = 0; load < LOADS; ++load) count_vector(tally, scale, loaded[load]);
  }
#pragma unroll 1
  for (uint index = whole + get_global_id(0); index < vectors; index += stride) {
    count_vector(tally, scale, from[index]);
  }
#pragma unroll 1
  for (uint index = vectors * VECTOR_WIDTH + get_global_id(0); index < size; index += stride) {
    count_slot(tally, scale, slot_of(scale, input[index]));
  }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void histogram(
    const global Stored* input, const global Scale* prepared, global uint* counts,
    global uint* tables, uint size) {
  const Scale scale = *prepared;
#if defined(VARIANT_IS_LOCAL)
  local uint table[SLOTS * COPIES];
  const uint item = get_local_id(0);
  for (uint index = item; index < SLOTS * COPIES; index += GROUP) table[index] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  Tally tally = {table + item % COPIES};
  count_samples(&tally, &scale, input, size);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint slot = item; slot < SLOTS; slot += GROUP) {
    uint sum = 0;
    for (uint turn = 0; turn < COPIES; ++turn) sum += table[slot * COPIES + (turn + item) % COPIES];
    add_to_bin(counts, &scale, slot, sum);
  }
#else
  Tally tally = {counts, 0, 0};
  count_samples(&tally, &scale, input, size);
  add_to_bin(counts, &scale, tally.slot, tally.run);
#endif
}

#endif
