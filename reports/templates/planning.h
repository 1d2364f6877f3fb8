static inline size_t impl_size(impl_scope* s, impl_value value, int64_t least) {
  const int64_t size = impl_as_integer(s, value);
  if (size >= least && (uint64_t)size <= SIZE_MAX / 2) return (size_t)size;
  impl_fail(s, "a size is out of range");
  return 1;
}

// For a buffer that the case does without.
static inline void impl_leave_out(tuned_layout* layout) {
  layout->type = "fp32";
  layout->rank = 1;
}

static inline void impl_lay_out(impl_scope* s, tuned_layout* layout, size_t channels,
                                int is_complex, impl_value type, impl_value shape) {
  size_t lanes;
  const impl_element* element = impl_element_of(s, type, &lanes);
  double count = 1;
  layout->type = element->name;
  for (int64_t i = 0; i < shape.integer && layout->rank + 1 < IMPL_MOST_RANK; ++i) {
    layout->shape[layout->rank++] = impl_size(s, shape.items[i], channels > 0);
  }
  if (is_complex && (lanes > 1 || channels > 0)) {
    impl_fail(s, "neither a vector nor an image can be complex");
  }
  lanes = is_complex ? 2 : channels > 0 ? channels : lanes == 3 ? 4 : lanes;
  if (lanes > 1) layout->shape[layout->rank++] = lanes;
  for (size_t i = 0; i < layout->rank; ++i) count *= (double)layout->shape[i];
  if (count < 2147483648.0 && count * (double)element->bytes <= (double)SIZE_MAX) {
    layout->bytes = (size_t)count * element->bytes;
  } else {
    impl_fail(s, "a buffer would have 2^31 elements or more");
  }
}

static inline int64_t impl_repeats(impl_scope* s, impl_value value) {
  const int64_t count = impl_as_integer(s, value);
  if (count >= 0 && count <= 4096) return count;
  return impl_fail(s, "a launch repeats 0 to 4096 times").integer;
}

// Null if the launch is empty, or after a failure.
static inline tuned_launch* impl_add_launch(impl_scope* s, tuned_plan* plan, int kernel,
                                            cl_uint argument_count, impl_value global,
                                            impl_value local) {
  tuned_launch launch, *launches;
  int is_empty = 0;
  memset(&launch, 0, sizeof launch);
  for (int64_t i = 0; i < global.integer && i < 3; ++i) {
    const size_t items = impl_size(s, global.items[i], 0);
    const size_t side = i < local.integer ? impl_size(s, local.items[i], 1) : 0;
    launch.global[i] = side ? (items + side - 1) / side * side : items;
    launch.local[i] = side;
    is_empty = is_empty || items == 0;
  }
  if (is_empty || s->failure) return NULL;
  launch.kernel = impl_kernel_names[kernel];
  launch.own_kernel = kernel;
  launch.dimensions = (cl_uint)global.integer;
  launch.argument_count = argument_count;
  launch.arguments = (tuned_argument*)impl_allocate(s, argument_count * sizeof(tuned_argument));
  launches = (tuned_launch*)impl_grow(s, plan->launches, plan->launch_count, sizeof launch);
  if (!launches || !launch.arguments) return NULL;
  plan->launches = launches;
  launches[plan->launch_count] = launch;
  return &launches[plan->launch_count++];
}

static inline void impl_mark_setup(impl_scope* s, const tuned_plan* plan, tuned_launch* launch) {
  launch->is_setup = 1;
  if (launch != plan->launches && !launch[-1].is_setup) {
    impl_fail(s, "a setup launch must come before all others");
  }
}

static inline void impl_pass_buffer(tuned_argument* argument, int buffer) {
  argument->kind = TUNED_BUFFER;
  argument->buffer = buffer;
}

// OpenCL refuses a size of 0.
static inline void impl_pass_local(impl_scope* s, tuned_argument* argument, impl_value bytes) {
  argument->kind = TUNED_LOCAL;
  argument->size = impl_size(s, bytes, 0);
  if (argument->size == 0) argument->size = 1;
}

static inline void impl_pass_sampler(tuned_argument* argument, cl_addressing_mode addressing,
                                     cl_filter_mode filter, cl_bool normalised) {
  argument->kind = TUNED_SAMPLER;
  argument->addressing = addressing;
  argument->filter = filter;
  argument->normalised = normalised;
}

// IEEE 754 binary16. A fraction that rounds up to 2048 carries into the exponent, as it should.
static inline uint16_t impl_half(double number) {
  const int sign = impl_bits(number) >> 63 ? 0x8000 : 0;
  double steps = (sign ? -number : number) * 16777216.0;
  int bits = 0;
  if (steps >= 65520 * 16777216.0) return (uint16_t)(sign + 0x7C00);
  for (; steps >= 2048; steps /= 2) bits += 1024;
  return (uint16_t)(sign + bits + (int)impl_rounded(steps, 1));
}

static inline void impl_store(impl_scope* s, const impl_element* element, impl_value value,
                              unsigned char* to) {
  const size_t bytes = element->bytes;
  uint64_t bits;
  if (element->name[0] == 'f') {
    const double number = impl_as_real(s, value);
    const float single = (float)number;
    uint32_t single_bits;
    memcpy(&single_bits, &single, 4);
    bits = bytes == 2 ? impl_half(number) : bytes == 4 ? single_bits : impl_bits(number);
  } else {
    const int64_t number = impl_as_integer(s, value);
    const int is_signed = element->name[0] == 'i';
    const int64_t most = bytes == 8 ? INT64_MAX : ((int64_t)1 << (8 * (int)bytes - is_signed)) - 1;
    if (number > most || number < (is_signed ? -most - 1 : 0)) {
      impl_fail(s, "an argument does not fit its type");
    }
    bits = (uint64_t)number;
  }
  {
    const uint16_t one = 1;
    const int is_little_endian = *(const unsigned char*)&one;
    for (size_t i = 0; i < bytes; ++i) {
      to[is_little_endian ? i : bytes - 1 - i] = (unsigned char)(bits >> 8 * i);
    }
  }
}

// Adds a scalar or a vector, aligned to its own size as a struct's member is.
static inline void impl_pass_value(impl_scope* s, tuned_argument* argument, impl_value type,
                                   impl_value values) {
  size_t lanes;
  const impl_element* element = impl_element_of(s, type, &lanes);
  const size_t size = (lanes == 3 ? 4 : lanes) * element->bytes;
  const size_t before = argument->own_used, start = (before + size - 1) / size * size;
  const size_t widest = size > argument->own_alignment ? size : argument->own_alignment;
  unsigned char* bytes;
  if (values.integer != 1 && (size_t)values.integer != lanes) {
    impl_fail(s, "a vector has the wrong number of values");
    return;
  }
  argument->own_used = start + size;
  argument->own_alignment = widest;
  argument->size = (argument->own_used + widest - 1) / widest * widest;
  if (!(bytes = (unsigned char*)impl_allocate(s, argument->size))) return;
  if (argument->bytes) memcpy(bytes, argument->bytes, before);
  argument->bytes = bytes;
  for (size_t i = 0; i < lanes; ++i) {
    impl_store(s, element, values.items[values.integer == 1 ? 0 : i],
               bytes + start + i * element->bytes);
  }
}
