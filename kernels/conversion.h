// Stores an element of type PRECISION as one of type RESULT, as a cast in C would.
//
// Takes:    RESULT_NUMBER  RESULT's name in OpenCL C
// Defines:  Result         such an element in memory

#pragma once

#define VECTOR_WIDTH 1

#include "elements.h"

#if RESULT_IS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if RESULT_IS_FP16
typedef ushort Result;
#else
typedef RESULT_NUMBER Result;
#endif

INLINE void store_converted(Stored element, global Result* to) {
#if !CONVERTS
  *to = element;
#elif RESULT_IS_FP16 && IS_FLOATING
  vstore_half(number_of(element), 0, (global half*)to);
#elif RESULT_IS_FP16
  vstore_half((float)element, 0, (global half*)to);
#else
  *to = (Result)number_of(element);
#endif
}
