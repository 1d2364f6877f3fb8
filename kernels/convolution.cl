// A network's convolution on channels-last images, with its bias, residual and activation.
//
// Problem:  the geometry of spaces/convolution.json; weights are [filter][channel][y][x]
// Tunable:  VARIANT  direct, implicit_gemm, tensor_core or winograd; product.h has the rest

#define WEIGHT_AT(product, k, column)                                                 \
  ((((product)*COLUMNS + (column)) * (CHANNELS / GROUPS) + (k) % (CHANNELS / GROUPS)) * \
       (FILTER_W * FILTER_H) +                                                        \
   (k) / (CHANNELS / GROUPS))

#include "product.h"

#if VARIANT_IS_WINOGRAD
#include "winograd.h"
#endif
