// A built program. Enqueueing sets the arguments of its cl_kernels, so only one thread at a time
// may use it; give each thread its own.
typedef struct tuned_kernel {
  tuned_choice choice;
  cl_program program;
  int refused_builds;  // Configs that were built in vain before this one.
  char log[2048];      // The start of the last failed build's log.
  const char* reason;
  cl_context own_context;
  cl_kernel own_kernels[IMPL_KERNEL_COUNT];
#if TUNED_WITH_SAMPLERS
  cl_sampler own_samplers[20];
#endif  // TUNED_WITH_SAMPLERS
  uint64_t own_key;
} tuned_kernel;

// Harmless after a failed build, and twice.
TUNED_API void tuned_release(tuned_kernel* kernel) {
  for (int i = 0; i < IMPL_KERNEL_COUNT; ++i) {
    if (kernel->own_kernels[i]) clReleaseKernel(kernel->own_kernels[i]);
    kernel->own_kernels[i] = NULL;
  }
#if TUNED_WITH_SAMPLERS
  for (int i = 0; i < 20; ++i) {
    if (kernel->own_samplers[i]) clReleaseSampler(kernel->own_samplers[i]);
    kernel->own_samplers[i] = NULL;
  }
#endif  // TUNED_WITH_SAMPLERS
  if (kernel->program) clReleaseProgram(kernel->program);
  kernel->program = NULL;
}

// FNV-1a of all that decides what is built.
static inline uint64_t impl_key_of(const tuned_plan* plan) {
  uint64_t key = 0xCBF29CE484222325U;
  for (const char* c = plan->macros; *c; ++c) key = (key ^ (unsigned char)*c) * 0x100000001B3U;
  for (const char* c = plan->options; *c; ++c) key = (key ^ (unsigned char)*c) * 0x100000001B3U;
  return key;
}

static inline cl_int impl_report(tuned_kernel* kernel, cl_int status, const char* reason) {
  kernel->reason = status == CL_SUCCESS ? NULL : reason;
  return status;
}

// Kernels are made when first launched, since a config may leave others out of the program.
static inline cl_int impl_create_kernels(tuned_kernel* kernel, const tuned_plan* plan) {
  cl_int status = CL_SUCCESS;
  for (size_t i = 0; i < plan->launch_count && status == CL_SUCCESS; ++i) {
    cl_kernel* made = &kernel->own_kernels[plan->launches[i].own_kernel];
    if (!*made) *made = clCreateKernel(kernel->program, plan->launches[i].kernel, &status);
  }
  return impl_report(kernel, status, "the program lacks a kernel");
}

static inline cl_int impl_finish_program(tuned_kernel* kernel, cl_device_id device,
                                         const tuned_plan* plan, const char* options) {
  const cl_int status = clBuildProgram(kernel->program, 1, &device, options, NULL, NULL);
  size_t size = 0;
  char* text;
  kernel->own_key = impl_key_of(plan);
  if (status == CL_SUCCESS) return impl_create_kernels(kernel, plan);
  clGetProgramBuildInfo(kernel->program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  if ((text = (char*)calloc(1, size + 1)) != NULL) {
    clGetProgramBuildInfo(kernel->program, device, CL_PROGRAM_BUILD_LOG, size, text, NULL);
    impl_copy_text(kernel->log, sizeof kernel->log, impl_c_string(text));
    free(text);
  }
  return impl_report(kernel, status, "the program does not build; see the log");
}

static inline cl_int impl_compile(tuned_kernel* kernel, cl_device_id device,
                                  const tuned_plan* plan) {
  const cl_uint count = sizeof impl_source / sizeof *impl_source;
  const char** lines = (const char**)malloc(sizeof(char*) + sizeof impl_source);
  cl_int status;
  if (!lines) return impl_report(kernel, CL_OUT_OF_HOST_MEMORY, "out of memory");
  lines[0] = plan->macros[0] ? plan->macros : "\n";
  memcpy(lines + 1, impl_source, sizeof impl_source);
  kernel->program = clCreateProgramWithSource(kernel->own_context, count + 1, lines, NULL, &status);
  free(lines);
  if (status != CL_SUCCESS) return impl_report(kernel, status, "the program cannot be created");
  return impl_finish_program(kernel, device, plan, plan->options);
}

// Asks the built kernels what they can take, and shrinks the baseline's work-group to suit.
static inline cl_int impl_check_kernels(tuned_kernel* kernel, cl_device_id device,
                                        const tuned_plan* plan, impl_lookup* lookup) {
  const tuned_choice* choice = &kernel->choice;
  // NVIDIA's driver understates both figures, so a measurement of this very program counts more.
  if (choice->entry && impl_was_measured_on(choice->entry, &choice->device) &&
      impl_is_same_case(&choice->entry->values, &choice->values, 0)) {
    return CL_SUCCESS;
  }
  for (size_t i = 0; i < plan->launch_count; ++i) {
    const tuned_launch* launch = &plan->launches[i];
    const cl_kernel made = kernel->own_kernels[launch->own_kernel];
    const int64_t group = (int64_t)impl_work_group(launch);
    size_t most = 0;
    cl_ulong bytes = 0;
    clGetKernelWorkGroupInfo(made, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    clGetKernelWorkGroupInfo(made, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    for (cl_uint j = 0; j < launch->argument_count; ++j) {
      if (launch->arguments[j].kind == TUNED_LOCAL) bytes += launch->arguments[j].size;
    }
    if (most > 0 && group > (int64_t)most) {
      if (!choice->entry) lookup->baseline_work_group = (int64_t)most;
      return impl_report(kernel, CL_INVALID_WORK_GROUP_SIZE, "no kernel takes its work-group");
    }
    if ((int64_t)bytes > choice->own_limits.local_bytes) {
      if (!choice->entry && group > 1) lookup->baseline_work_group = group - 1;
      return impl_report(kernel, CL_OUT_OF_RESOURCES, "the device has too little local memory");
    }
  }
  return CL_SUCCESS;
}

static inline cl_int impl_build_choice(tuned_kernel* kernel, cl_device_id device,
                                       impl_lookup* lookup) {
  tuned_plan plan;
  cl_int status = tuned_make_plan(&plan, &kernel->choice, NULL);
  kernel->reason = plan.reason;
  if (status == CL_SUCCESS) status = impl_compile(kernel, device, &plan);
  if (status == CL_SUCCESS) status = impl_check_kernels(kernel, device, &plan, lookup);
  tuned_release_plan(&plan);
  if (status != CL_SUCCESS) tuned_release(kernel);
  return status;
}

static inline cl_int impl_build_best(tuned_kernel* kernel, cl_device_id device,
                                     impl_lookup* lookup) {
  cl_int status = CL_SUCCESS;
  while (lookup->refused_count < IMPL_MOST_BUILDS) {
    cl_int found = impl_next_choice(lookup, &kernel->choice);
    // The problem may have no smaller work-group, and yet a config that needs less.
    if (found == TUNED_NO_CONFIG && lookup->baseline_work_group < lookup->device.max_work_group) {
      lookup->baseline_work_group = lookup->device.max_work_group;
      found = impl_next_choice(lookup, &kernel->choice);
    }
    if (found != CL_SUCCESS) return status ? status : impl_report(kernel, found, lookup->reason);
    status = impl_build_choice(kernel, device, lookup);
    if (status == CL_SUCCESS || status == CL_INVALID_CONTEXT || status == CL_INVALID_DEVICE ||
        status == CL_COMPILER_NOT_AVAILABLE || status == CL_OUT_OF_HOST_MEMORY) {
      break;
    }
    memcpy(&lookup->refused[lookup->refused_count], &kernel->choice.config, sizeof(tuned_config));
    kernel->refused_builds = ++lookup->refused_count;
  }
  return status;
}

// Builds the best config that works, down to the baseline. `kernel->choice` tells which it is.
TUNED_API cl_int tuned_build(tuned_kernel* kernel, cl_context context, cl_device_id device,
                             const tuned_case* values) {
  tuned_device facts;
  impl_lookup* lookup;
  cl_int status = tuned_describe_device(&facts, device);
  memset(kernel, 0, sizeof *kernel);
  kernel->own_context = context;
  if (status != CL_SUCCESS) return impl_report(kernel, status, "the device cannot be queried");
  lookup = (impl_lookup*)calloc(1, sizeof(impl_lookup));
  if (!lookup) return impl_report(kernel, CL_OUT_OF_HOST_MEMORY, "out of memory");
  status = impl_begin_lookup(lookup, &facts, values);
  kernel->reason = lookup->reason;
  if (status == CL_SUCCESS) status = impl_build_best(kernel, device, lookup);
  impl_end_lookup(lookup);
  return status;
}

#if TUNED_WITH_BINARIES
// Null if it cannot be read.
static inline unsigned char* impl_read_file(const char* path, size_t* size) {
  FILE* file = path ? fopen(path, "rb") : NULL;
  unsigned char* bytes = NULL;
  long end;
  if (!file) return NULL;
  if (fgetc(file) != EOF && fseek(file, 0, SEEK_END) == 0 && (end = ftell(file)) > 0) {
    rewind(file);
    bytes = (unsigned char*)malloc(*size = (size_t)end);
    if (bytes && fread(bytes, 1, *size, file) != *size) {
      free(bytes);
      bytes = NULL;
    }
  }
  fclose(file);
  return bytes;
}

// Takes the place of tuned_build where there is no compiler. The file is `entry->bitstream`.
TUNED_API cl_int tuned_load_binary(tuned_kernel* kernel, cl_context context, cl_device_id device,
                                   const tuned_entry* entry, const char* path) {
  impl_lookup* lookup;
  tuned_plan plan;
  size_t size = 0;
  unsigned char* bytes;
  cl_int status;
  memset(kernel, 0, sizeof *kernel);
  kernel->own_context = context;
  if (!entry || !entry->bitstream)
    return impl_report(kernel, TUNED_NO_CONFIG, "no binary is known");
  lookup = (impl_lookup*)calloc(1, sizeof(impl_lookup));
  if (!lookup) return impl_report(kernel, CL_OUT_OF_HOST_MEMORY, "out of memory");
  // The binary was made with the entry's facts, so its launches must be too.
  lookup->device = entry->device;
  kernel->choice.values = entry->values;
  impl_try_entry(lookup, entry, &kernel->choice);
  impl_end_lookup(lookup);
  status = tuned_make_plan(&plan, &kernel->choice, NULL);
  if (status != CL_SUCCESS) return impl_report(kernel, status, plan.reason);
  bytes = impl_read_file(path, &size);
  status = impl_report(kernel, bytes ? CL_SUCCESS : CL_INVALID_VALUE, "the file cannot be read");
  if (bytes) {
    const unsigned char* binary = bytes;
    kernel->program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status);
    impl_report(
        kernel, status,
        entry->cards ? "the device refuses the bitstream" : "the device refuses the binary");
  }
  if (status == CL_SUCCESS) status = impl_finish_program(kernel, device, &plan, "");
  if (status != CL_SUCCESS) tuned_release(kernel);
  free(bytes);
  tuned_release_plan(&plan);
  return status;
}
#endif  // TUNED_WITH_BINARIES

#if TUNED_WITH_FPGA
// Takes the place of tuned_build for an FPGA. The file must be what `entry->design` compiles to.
TUNED_API cl_int tuned_load_bitstream(tuned_kernel* kernel, cl_context context, cl_device_id device,
                                      const tuned_entry* entry, const char* path) {
  if (entry && entry->cards) return tuned_load_binary(kernel, context, device, entry, path);
  memset(kernel, 0, sizeof *kernel);
  return impl_report(kernel, TUNED_NO_CONFIG, "not an FPGA's entry");
}
#endif  // TUNED_WITH_FPGA
