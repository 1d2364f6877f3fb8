// Tuned OpenCL kernel, written by "cltune export". Export it again instead of editing it.
//
// This file puts no licence duty on you: use, change and ship it under any terms, with no notice.
// It comes with no warranty. Kernel source that is not cltune's keeps its own terms.
//
// It is C99 and C++11, needs OpenCL 1.2 or later, and has no global state. Names with "impl" or
// "own" are private. A function that gives a cl_int gives CL_SUCCESS, an OpenCL error or
// one of the two errors below, and leaves the cause in `reason`.
//
//   tuned_case values = tuned_default_case();
#if TUNED_WITH_LAUNCHES
//   tuned_kernel kernel;
//   tuned_build(&kernel, context, device, &values);
//   tuned_enqueue(&kernel, queue, &values, &buffers, 0, NULL, NULL);
//   tuned_release(&kernel);
#endif  // TUNED_WITH_LAUNCHES
#if TUNED_WITH_PARAMETERS_ONLY
//   tuned_choice choice;
//   tuned_select(&choice, device, &values);
#endif  // TUNED_WITH_PARAMETERS_ONLY

#ifndef TUNED_TUNED_H_INCLUDED
#define TUNED_TUNED_H_INCLUDED

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GNUC__
#define TUNED_API static inline __attribute__((unused))
#else
#define TUNED_API static inline
#endif

// The problem does not allow these case values on this device.
#define TUNED_INVALID_CASE (-9001)
// The config cannot run this case; or, in a lookup, none can.
#define TUNED_NO_CONFIG (-9002)
