// Kernels that find out what a device can do. spaces/probes/ has the problem file of each.

#ifdef LOCAL_BYTES
// Each work-item reads what its neighbour wrote, so that the array cannot be optimised away.
kernel void fill_local_memory(global uint* output, uint seed) {
  local uint words[LOCAL_BYTES / 4];
  const uint step = get_local_size(0);
  for (uint i = get_local_id(0); i < LOCAL_BYTES / 4; i += step) words[i] = i ^ seed;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint result = seed;
  for (uint i = (get_local_id(0) + 1) % step; i < LOCAL_BYTES / 4; i += step) {
    if (words[i] != (i ^ seed)) result = 0;
  }
  if (get_global_id(0) == 0 || result != seed) output[0] = result;
}
#endif

kernel void write_seed(global uint* output, uint seed) {
  if (get_global_id(0) == 0) output[0] = seed;
}

#define PASTE(left, right) left##right
#define VECTOR(type, width) PASTE(type, width)

#ifdef COPY_WIDTH
typedef VECTOR(float, COPY_WIDTH) Copied;

kernel void copy(global const Copied* restrict input, global Copied* restrict output) {
#if STREAMING
  __builtin_nontemporal_store(input[get_global_id(0)], &output[get_global_id(0)]);
#else
  output[get_global_id(0)] = input[get_global_id(0)];
#endif
}
#endif

kernel void copy_reference(global const float* input, global float* output) {
  output[get_global_id(0)] = input[get_global_id(0)];
}

#ifdef CHAINS
#if PRECISION_IS_FP16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define SCALAR half
#elif PRECISION_IS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SCALAR double
#else
#define SCALAR float
#endif
typedef VECTOR(SCALAR, LANES) Lanes;

// Independent chains of multiply-adds, enough to hide their latency. Every lane of every chain
// starts differently, so that the compiler cannot merge any.
kernel void multiply_add(global const Lanes* input, global Lanes* output, int rounds) {
  const Lanes scale = input[CHAINS];
  const Lanes offset = input[CHAINS + 1];
  Lanes chains[CHAINS];
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) chains[i] = input[i] + (SCALAR)(get_global_id(0) % 4);
#pragma unroll 8
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < CHAINS; ++i) chains[i] = chains[i] * scale + offset;
  }
  Lanes sum = 0;
#pragma unroll
  for (int i = 0; i < CHAINS; ++i) sum += chains[i];
  output[get_global_id(0)] = sum;
}
#endif
