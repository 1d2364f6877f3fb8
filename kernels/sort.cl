// Stable radix sort of keys, or of keys with values, one byte at a time from the least significant.
//
// Problem:  PRECISION   the keys' type; floats are handled as bits
//           ORDER       ascending or descending
//           PAYLOAD     none, or the values' type
//           KEY_BYTES, VALUE_BYTES  their sizes; the latter is 0 without values
// Device:   ON_CPU        1 keeps the loops over a work-item's keys rolled, to build quickly
//           COUNT_COPIES  copies of the digits' counts that single_pass keeps in local memory
// Tunable:  VARIANT     serial, multi_pass or single_pass, each in a file of its own
//           GROUP       work-items in a group, a multiple of 32; 1 for serial
//           ITEMS       keys that a work-item holds; a tile has GROUP * ITEMS
//           MATCH       how neighbours find equal digits: local memory, or NVIDIA's ballot
//           LOOK_BACK   earlier tiles whose state single_pass reads at once
//           LINE_BYTES  what serial collects for a digit before it writes; 0 writes at once
// Launch:   see the variant. The keys start on a multiple of 16 bytes.

#if defined(VARIANT_IS_SERIAL)
#include "sort_serial.h"
#elif defined(VARIANT_IS_MULTI_PASS)
#include "sort_multi_pass.h"
#else
#include "sort_single_pass.h"
#endif
