/* Only shows that the header is there and compiles; the header_* projects run what is in it. */
#define CL_TARGET_OPENCL_VERSION 120
#include "saxpy_tuned.h"

int main(void) {
  return 0;
}
