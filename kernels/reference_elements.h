// How references read and write elements of a floating PRECISION.

#pragma once

#if PRECISION_IS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

#if PRECISION_IS_FP16
typedef half element;
#define LOAD(from, index) vload_half(index, from)
#define STORE(value, to, index) vstore_half(value, index, to)
#else
typedef real element;
#define LOAD(from, index) (from)[index]
#define STORE(value, to, index) ((to)[index] = (value))
#endif
