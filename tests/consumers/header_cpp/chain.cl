// Reverses the data into a scratch image, copies them back, and then doubles them and adds the step.

#if defined(PICKY) && FUSSY
#error "not on this runtime"
#endif

kernel void reverse(global const float* data, write_only image2d_t spare, int length) {
  const int i = get_global_id(0);
  if (i < length) write_imagef(spare, (int2)(i % 64, i / 64), data[length - 1 - i]);
}

kernel void copy(read_only image2d_t spare, sampler_t sampler, global float* kept, int length) {
  const int i = get_global_id(0);
  if (i < length) kept[i] = read_imagef(spare, sampler, (int2)(i % 64, i / 64)).x;
}

kernel void twice(global float* kept, global float* data, int length, int step) {
  const int i = get_global_id(0);
  if (i < length) data[i] = kept[i] = 2 * kept[i] + step;
}
