// The buffers' sizes for a case, as tuned_make_plan takes it.
TUNED_API cl_int tuned_buffer_sizes(tuned_layouts* sizes, const tuned_choice* choice,
                                    const tuned_case* values) {
  tuned_plan plan;
  const cl_int status = tuned_make_plan(&plan, choice, values);
  *sizes = plan.buffers;
  tuned_release_plan(&plan);
  return status;
}

// Replaces a scalar, vector or struct in every launch of the named kernel, or of any if the name
// is null. Changes nothing unless each has a value of that size there.
TUNED_API cl_int tuned_set_argument(tuned_plan* plan, const char* kernel, cl_uint index,
                                    size_t size, const void* value) {
  cl_int status = plan->launch_count ? CL_INVALID_KERNEL_NAME : CL_SUCCESS;
  for (int is_writing = 0; is_writing < 2; ++is_writing) {
    for (size_t i = 0; i < plan->launch_count; ++i) {
      const tuned_launch* launch = &plan->launches[i];
      if (kernel && strcmp(kernel, launch->kernel) != 0) continue;
      if (index >= launch->argument_count || launch->arguments[index].kind != TUNED_VALUE) {
        return CL_INVALID_ARG_INDEX;
      }
      if (launch->arguments[index].size != size) return CL_INVALID_ARG_SIZE;
      if (is_writing) memcpy(launch->arguments[index].bytes, value, size);
      status = CL_SUCCESS;
    }
  }
  return status;
}

#if TUNED_WITH_SCRATCH_IMAGES
static inline cl_mem impl_create_image(cl_context context, const impl_buffer* buffer,
                                       const tuned_layout* layout, cl_int* status) {
  static const char* const types[] = {"i8", "u8", "i16", "u16", "i32", "u32", "fp16", "fp32"};
  static const cl_channel_type plain[] = {CL_SIGNED_INT8,    CL_UNSIGNED_INT8, CL_SIGNED_INT16,
                                          CL_UNSIGNED_INT16, CL_SIGNED_INT32,  CL_UNSIGNED_INT32,
                                          CL_HALF_FLOAT,     CL_FLOAT};
  static const cl_channel_type normalised[] = {CL_SNORM_INT8, CL_UNORM_INT8, CL_SNORM_INT16,
                                               CL_UNORM_INT16};
  const size_t rank = layout->rank - (buffer->channels > 1);
  size_t sides[3] = {0, 0, 0};
  cl_image_format format = {CL_R, 0};
  cl_image_desc image;
  if (buffer->channels > 1) format.image_channel_order = buffer->channels == 2 ? CL_RG : CL_RGBA;
  for (int i = 0; i < 8; ++i) {
    if (strcmp(layout->type, types[i]) != 0) continue;
    format.image_channel_data_type = buffer->is_normalised && i < 4 ? normalised[i] : plain[i];
  }
  for (size_t i = 0; i < rank && i < 3; ++i) sides[i] = layout->shape[rank - 1 - i];
  memset(&image, 0, sizeof image);
  image.image_type = rank == 1   ? CL_MEM_OBJECT_IMAGE1D
                     : rank == 2 ? CL_MEM_OBJECT_IMAGE2D
                                 : CL_MEM_OBJECT_IMAGE3D;
  image.image_width = sides[0];
  image.image_height = sides[1];
  image.image_depth = sides[2];
  return clCreateImage(context, CL_MEM_READ_WRITE, &format, &image, NULL, status);
}
#endif  // TUNED_WITH_SCRATCH_IMAGES

// Checks the caller's buffer, or makes a scratch buffer that it left out. Either is retained.
static inline cl_int impl_take_buffer(tuned_kernel* kernel, const impl_buffer* buffer,
                                      const tuned_layout* layout, cl_mem given, cl_mem* taken) {
  cl_int status = CL_SUCCESS;
  size_t bytes = 0;
  if (given) {
    status = clGetMemObjectInfo(given, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    if (status == CL_SUCCESS && bytes < layout->bytes) status = CL_INVALID_BUFFER_SIZE;
    if (status == CL_SUCCESS) clRetainMemObject(*taken = given);
    return impl_report(kernel, status, buffer->missing);
  }
  if (layout->bytes == 0) return CL_SUCCESS;
  if (!buffer->is_scratch) return impl_report(kernel, CL_INVALID_MEM_OBJECT, buffer->missing);
#if TUNED_WITH_SCRATCH_IMAGES
  if (buffer->channels) {
    *taken = impl_create_image(kernel->own_context, buffer, layout, &status);
    return impl_report(kernel, status, "a scratch image cannot be created");
  }
#endif  // TUNED_WITH_SCRATCH_IMAGES
  *taken = clCreateBuffer(kernel->own_context, CL_MEM_READ_WRITE, layout->bytes, NULL, &status);
  return impl_report(kernel, status, "a scratch buffer cannot be created");
}

#if TUNED_WITH_SAMPLERS
// OpenCL 1.2 has nothing newer.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif
// A kernel does not retain its arguments, so each sampler lasts as long as the program.
static inline cl_int impl_set_sampler(tuned_kernel* kernel, cl_kernel made, cl_uint index,
                                      const tuned_argument* argument) {
  const cl_uint mode = (argument->addressing - CL_ADDRESS_NONE) % 5;
  cl_sampler* sampler = &kernel->own_samplers[4 * mode + (argument->normalised ? 2U : 0U) +
                                              (argument->filter == CL_FILTER_LINEAR)];
  cl_int status = CL_SUCCESS;
  if (!*sampler) {
    *sampler = clCreateSampler(kernel->own_context, argument->normalised, argument->addressing,
                               argument->filter, &status);
  }
  return status != CL_SUCCESS ? status : clSetKernelArg(made, index, sizeof(cl_sampler), sampler);
}
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
#endif  // TUNED_WITH_SAMPLERS

static inline cl_int impl_set_arguments(tuned_kernel* kernel, const tuned_launch* launch,
                                        const cl_mem* memory) {
  const cl_kernel made = kernel->own_kernels[launch->own_kernel];
  const cl_mem none = NULL;
  cl_int status = CL_SUCCESS;
  for (cl_uint i = 0; i < launch->argument_count && status == CL_SUCCESS; ++i) {
    const tuned_argument* argument = &launch->arguments[i];
    if (argument->kind == TUNED_BUFFER || argument->kind == TUNED_NULL) {
      status = clSetKernelArg(made, i, sizeof(cl_mem),
                              argument->kind == TUNED_NULL ? &none : &memory[argument->buffer]);
#if TUNED_WITH_SAMPLERS
    } else if (argument->kind == TUNED_SAMPLER) {
      status = impl_set_sampler(kernel, made, i, argument);
#endif  // TUNED_WITH_SAMPLERS
    } else {
      status = clSetKernelArg(made, i, argument->size, argument->bytes);
    }
  }
  return impl_report(kernel, status, "the kernel refuses an argument");
}

static inline int impl_is_in_order(cl_command_queue queue) {
  cl_command_queue_properties properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  return !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

// On an out-of-order queue each launch waits for the one before. Any other needs no events
// between them, which cost time on NVIDIA's GPUs.
static inline cl_int impl_enqueue_launches(tuned_kernel* kernel, cl_command_queue queue,
                                           const tuned_plan* plan, const cl_mem* memory,
                                           cl_uint wait_count, const cl_event* wait_list,
                                           cl_event* event) {
  const int is_chained = plan->launch_count > 1 && !impl_is_in_order(queue);
  cl_event previous = NULL;
  cl_int status = CL_SUCCESS;
  if (plan->launch_count == 0) {
    status = clEnqueueMarkerWithWaitList(queue, wait_count, wait_list, event);
    return impl_report(kernel, status, "the queue refuses a marker");
  }
  for (size_t i = 0; i < plan->launch_count && status == CL_SUCCESS; ++i) {
    const tuned_launch* launch = &plan->launches[i];
    const cl_uint waits = i == 0 ? wait_count : is_chained ? 1 : 0;
    const cl_event* awaited = i == 0 ? wait_list : is_chained ? &previous : NULL;
    cl_event next = NULL;
    cl_event* done = i + 1 == plan->launch_count ? event : is_chained ? &next : NULL;
    status = impl_set_arguments(kernel, launch, memory);
    if (status == CL_SUCCESS) {
      status = clEnqueueNDRangeKernel(
          queue, kernel->own_kernels[launch->own_kernel], launch->dimensions, NULL, launch->global,
          launch->local[0] ? launch->local : NULL, waits, awaited, done);
      impl_report(kernel, status, "the queue refuses a launch");
    }
    if (previous) clReleaseEvent(previous);
    previous = next;
  }
  return status;
}

// Which of a plan's launches to enqueue.
typedef enum tuned_part { TUNED_WHOLE, TUNED_ONLY_SETUP, TUNED_AFTER_SETUP } tuned_part;

// A view, which is not to be released.
static inline tuned_plan impl_part_of(const tuned_plan* plan, tuned_part part) {
  tuned_plan view = *plan;
  size_t setups = 0;
  while (setups < plan->launch_count && plan->launches[setups].is_setup) ++setups;
  if (part == TUNED_ONLY_SETUP) view.launch_count = setups;
  if (part == TUNED_AFTER_SETUP && setups > 0) {
    view.launches += setups;
    view.launch_count -= setups;
  }
  return view;
}

static inline int impl_passes(const tuned_plan* plan, tuned_part part, int buffer) {
  const tuned_plan view = impl_part_of(plan, part);
  for (size_t i = 0; i < view.launch_count; ++i) {
    for (cl_uint j = 0; j < view.launches[i].argument_count; ++j) {
      const tuned_argument* argument = &view.launches[i].arguments[j];
      if (argument->kind == TUNED_BUFFER && argument->buffer == buffer) return 1;
    }
  }
  return 0;
}

// A part needs only the buffers that it passes, and what both parts pass must outlive the call.
static inline cl_int impl_take_buffers(tuned_kernel* kernel, const tuned_plan* plan,
                                       tuned_part part, const tuned_buffers* buffers,
                                       cl_mem* memory) {
  const tuned_part other = part == TUNED_ONLY_SETUP ? TUNED_AFTER_SETUP : TUNED_ONLY_SETUP;
  cl_int status = CL_SUCCESS;
  for (int i = 0; i < IMPL_BUFFER_COUNT && status == CL_SUCCESS; ++i) {
    const impl_buffer* buffer = &impl_buffers[i];
    const tuned_layout* layout = impl_layout(plan, buffer);
    cl_mem given;
    memcpy(&given, (const char*)buffers + buffer->memory_offset, sizeof(cl_mem));
    if (part != TUNED_WHOLE) {
      if (!impl_passes(plan, part, i)) continue;
      if (!given && buffer->is_scratch && layout->bytes > 0 && impl_passes(plan, other, i)) {
        return impl_report(kernel, CL_INVALID_MEM_OBJECT, buffer->not_kept);
      }
    }
    status = impl_take_buffer(kernel, buffer, layout, given, &memory[i]);
  }
  return status;
}

// Enqueues a part of a plan of `kernel->choice`, which you may have changed and may use again.
TUNED_API cl_int tuned_enqueue_part(tuned_kernel* kernel, cl_command_queue queue,
                                    const tuned_plan* plan, tuned_part part,
                                    const tuned_buffers* buffers, cl_uint wait_count,
                                    const cl_event* wait_list, cl_event* event) {
  const tuned_plan view = impl_part_of(plan, part);
  cl_mem memory[IMPL_BUFFER_COUNT] = {NULL};
  cl_int status;
  if (!kernel->program) return impl_report(kernel, CL_INVALID_PROGRAM, "nothing is built");
  if (!plan->macros || impl_key_of(plan) != kernel->own_key) {
    return impl_report(kernel, TUNED_NO_CONFIG, "the plan is for another program");
  }
  status = impl_create_kernels(kernel, plan);
  if (status == CL_SUCCESS) status = impl_take_buffers(kernel, plan, part, buffers, memory);
  if (status == CL_SUCCESS) {
    status = impl_enqueue_launches(kernel, queue, &view, memory, wait_count, wait_list, event);
  }
  // OpenCL keeps a buffer until the launches that use it have ended.
  for (int i = 0; i < IMPL_BUFFER_COUNT; ++i) {
    if (memory[i]) clReleaseMemObject(memory[i]);
  }
  return status;
}

// The same for all of it.
TUNED_API cl_int tuned_enqueue_plan(tuned_kernel* kernel, cl_command_queue queue,
                                    const tuned_plan* plan, const tuned_buffers* buffers,
                                    cl_uint wait_count, const cl_event* wait_list,
                                    cl_event* event) {
  return tuned_enqueue_part(kernel, queue, plan, TUNED_WHOLE, buffers, wait_count, wait_list,
                            event);
}

static inline cl_int impl_enqueue_case(tuned_kernel* kernel, cl_command_queue queue,
                                       const tuned_case* values, tuned_part part,
                                       const tuned_buffers* buffers, cl_uint wait_count,
                                       const cl_event* wait_list, cl_event* event) {
  tuned_plan plan;
  cl_int status;
  if (!kernel->program) return impl_report(kernel, CL_INVALID_PROGRAM, "nothing is built");
  status = tuned_make_plan(&plan, &kernel->choice, values);
  if (status != CL_SUCCESS) return impl_report(kernel, status, plan.reason);
  status = tuned_enqueue_part(kernel, queue, &plan, part, buffers, wait_count, wait_list, event);
  tuned_release_plan(&plan);
  return status;
}

// Enqueues every launch. `values` may differ from the build's in what is known at run time, or be
// null. TUNED_NO_CONFIG means that this config cannot run them, and tuned_build may find another.
// `event`, unless null, gets the last launch's event.
TUNED_API cl_int tuned_enqueue(tuned_kernel* kernel, cl_command_queue queue,
                               const tuned_case* values, const tuned_buffers* buffers,
                               cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return impl_enqueue_case(kernel, queue, values, TUNED_WHOLE, buffers, wait_count, wait_list,
                           event);
}

// Enqueues only the setup launches, if there are any, such as one that packs weights. The scratch
// buffers that they fill must be yours. Buffers that they do not use may be null.
TUNED_API cl_int tuned_prepare(tuned_kernel* kernel, cl_command_queue queue,
                               const tuned_case* values, const tuned_buffers* buffers,
                               cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return impl_enqueue_case(kernel, queue, values, TUNED_ONLY_SETUP, buffers, wait_count, wait_list,
                           event);
}

// Enqueues the other launches, with the scratch buffers that tuned_prepare filled for this kernel.
TUNED_API cl_int tuned_enqueue_prepared(tuned_kernel* kernel, cl_command_queue queue,
                                        const tuned_case* values, const tuned_buffers* buffers,
                                        cl_uint wait_count, const cl_event* wait_list,
                                        cl_event* event) {
  return impl_enqueue_case(kernel, queue, values, TUNED_AFTER_SETUP, buffers, wait_count, wait_list,
                           event);
}
