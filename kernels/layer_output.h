// What follows a layer's sums: the bias, the residual, the activation, and the store.
//
// Problem:  ACTIVATION  none, relu or relu6
//           RESIDUAL    1 adds a tensor of the output's shape before the activation

#pragma once

#include "vector_access.h"

#define UNROLLED _Pragma("unroll")

// NaN stays NaN, as it does in ONNX.
INLINE Vector activated(Vector values) {
#if ACTIVATION_IS_RELU || ACTIVATION_IS_RELU6
  values = values < 0.0f ? (Vector)(0.0f) : values;
#endif
#if ACTIVATION_IS_RELU6
  values = values > 6.0f ? (Vector)(6.0f) : values;
#endif
  return values;
}

// The results for a whole vector of channels, from `channel` on, whose place in the output is `at`.
INLINE Vector finished(Vector sums, global const float* bias, uint channel,
                       global const Stored* residual, uint at) {
  sums += *(global const Vector*)(bias + channel);
#if RESIDUAL
  sums += load_whole(residual + at);
#endif
  return activated(sums);
}

// Finishes and stores the first `count` lanes, which may lie anywhere.
INLINE void store_lanes(Vector sums, uint count, global const float* bias, uint channel,
                        global const Stored* residual, global Stored* output, uint at) {
  VectorParts parts = {sums};
  UNROLLED for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
    if (lane < count) parts.at[lane] += bias[channel + lane];
#if RESIDUAL
    if (lane < count) parts.at[lane] += number_of(residual[at + lane]);
#endif
  }
  parts.whole = activated(parts.whole);
  UNROLLED for (uint lane = 0; lane < VECTOR_WIDTH; ++lane) {
#if PRECISION_IS_FP16
    if (lane < count) vstore_half(parts.at[lane], at + lane, (global half*)output);
#else
    if (lane < count) output[at + lane] = parts.at[lane];
#endif
  }
}
