// result = factor * x + y
//
// Tunable:  GROUP     work-group size
//           PER_ITEM  elements for each work-item

#ifdef PER_ITEM
kernel void saxpy(float factor, global const float* x, global const float* y, global float* result,
                  int length) {
  const int first = get_global_id(0) * PER_ITEM;
  for (int i = first; i < min(first + PER_ITEM, length); ++i) result[i] = factor * x[i] + y[i];
}
#endif

kernel void saxpy_reference(float factor, global const float* x, global const float* y,
                            global float* result) {
  const int i = get_global_id(0);
  result[i] = factor * x[i] + y[i];
}
