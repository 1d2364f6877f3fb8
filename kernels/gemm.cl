// A row-major matrix product, with a bias for each column, a residual and an activation.
//
// Problem:  TRANSPOSED  1 if the right matrix is given as [column][k], as a layer's weights are
// Tunable:  see product.h

#if TRANSPOSED
#define WEIGHT_AT(product, k, column) ((column)*DEPTH + (k))
#else
#define WEIGHT_AT(product, k, column) ((k)*COLUMNS + (column))
#endif

#include "product.h"
