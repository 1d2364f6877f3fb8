// What the references of softmax and layernorm share: plain sums.

#pragma once

#include "reference_elements.h"

// A compensated sum, since rows may be long.
typedef struct {
  real value;
  real lost;
} Sum;

static inline void add(Sum* sum, real term) {
  const real before = sum->value;
  term += sum->lost;
  sum->value += term;
  sum->lost = term - (sum->value - before);
}
