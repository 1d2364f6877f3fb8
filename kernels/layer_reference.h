// How the layers' references read and write fp16 and fp32.

#pragma once

#if PRECISION_IS_FP16
typedef half element;
#define LOAD(from, index) vload_half(index, from)
#define STORE(value, to, index) vstore_half(value, index, to)
#else
typedef float element;
#define LOAD(from, index) (from)[index]
#define STORE(value, to, index) ((to)[index] = (value))
#endif
