static inline impl_value impl_c_string(const char* text) {
  return impl_string(text, strlen(text));
}

static inline int impl_forward_progress(const tuned_device* device) {
  return !device->is_imposed &&
         (strcmp(device->type, "cpu") == 0 || strcmp(device->runtime, "nvidia") == 0);
}

static inline int64_t impl_nvidia_capability(const tuned_device* device) {
  const int takes_ptx =
      strcmp(device->runtime, "nvidia") == 0 && strncmp(device->architecture, "sm_", 3) == 0;
  return takes_ptx && !device->is_imposed ? strtol(device->architecture + 3, NULL, 10) : 0;
}

// Cuts what does not fit.
static inline void impl_copy_text(char* to, size_t room, impl_value text) {
  size_t i = 0;
  for (; i + 1 < room && i < (size_t)text.integer; ++i) to[i] = text.text[i];
  to[i] = 0;
}

// Ignores letter case.
static inline int impl_mentions(impl_value text, const char* word) {
  const size_t size = strlen(word);
  for (size_t i = 0; i + size <= (size_t)text.integer; ++i) {
    if (impl_is_word(impl_string(text.text + i, size), word)) return 1;
  }
  return 0;
}

static inline const char* impl_vendor_in(impl_value text, const char* otherwise) {
  static const char* const vendors[][2] = {{"nvidia", "nvidia"},     {"intel", "intel"},
                                           {"altera", "intel"},      {"xilinx", "xilinx"},
                                           {"amd", "amd"},           {"advanced micro", "amd"},
                                           {"qualcomm", "qualcomm"}, {"imagination", "imagination"},
                                           {"apple", "apple"},       {"arm", "arm"}};
  for (size_t i = 0; i < sizeof vendors / sizeof *vendors; ++i) {
    if (impl_mentions(text, vendors[i][0])) return vendors[i][1];
  }
  return otherwise;
}

// Of the platform if there is one, else of the device. Empty if the driver does not tell.
static inline impl_value impl_query_text(impl_scope* s, cl_platform_id platform,
                                         cl_device_id device, cl_uint what) {
  size_t size = 0;
  char* text;
  const cl_int status = platform ? clGetPlatformInfo(platform, what, 0, NULL, &size)
                                 : clGetDeviceInfo(device, what, 0, NULL, &size);
  if (status != CL_SUCCESS || !(text = (char*)impl_allocate(s, size + 1))) return IMPL_TEXT("");
  if (platform) {
    clGetPlatformInfo(platform, what, size, text, NULL);
  } else {
    clGetDeviceInfo(device, what, size, text, NULL);
  }
  return impl_trimmed(impl_c_string(text));
}

// Of 4 or 8 bytes; 0 if the driver does not tell.
static inline int64_t impl_query_number(cl_device_id device, cl_device_info what, size_t bytes) {
  cl_uint narrow = 0;
  cl_ulong wide = 0;
  clGetDeviceInfo(device, what, bytes, bytes == 4 ? (void*)&narrow : (void*)&wide, NULL);
  return (int64_t)(wide + narrow);
}

// The numbers are those of cl_nv_device_attribute_query and cl_intel_device_attribute_query.
static inline void impl_read_architecture(tuned_device* facts, cl_device_id device,
                                          impl_value extensions) {
  const size_t room = sizeof facts->architecture;
  const char* gfx = strstr(facts->name, "gfx");
  if (impl_mentions(extensions, " cl_nv_device_attribute_query ")) {
    const int major = (int)impl_query_number(device, 0x4000, 4);
    const int minor = (int)impl_query_number(device, 0x4001, 4);
    if (major) snprintf(facts->architecture, room, "sm_%d%d", major, minor);
  } else if (impl_mentions(extensions, " cl_intel_device_attribute_query ")) {
    const int64_t version = impl_query_number(device, 0x4250, 4);
    const int64_t major = version >> 22, minor = version >> 14 & 255;
    const char* name = major == 9 ? "gen9" : major == 11 ? "gen11" : "";
    if (major == 12) name = minor < 50 ? "xe-lp" : minor / 10 == 6 ? "xe-hpc" : "xe-hpg";
    if (major == 20 || major == 30) name = major == 20 ? "xe2" : "xe3";
    impl_copy_text(facts->architecture, room, impl_c_string(name));
  } else if (gfx && strcmp(facts->vendor, "amd") == 0) {
    impl_copy_text(facts->architecture, room,
                   impl_string(gfx, 3 + strspn(gfx + 3, "0123456789abcdef")));
  }
}

static inline void impl_read_names(impl_scope* s, tuned_device* facts, cl_platform_id platform,
                                   cl_device_id device) {
  const impl_value name = impl_query_text(s, NULL, device, CL_DEVICE_NAME);
  const impl_value maker = impl_query_text(s, NULL, device, CL_DEVICE_VENDOR);
  const impl_value host = impl_query_text(s, platform, NULL, CL_PLATFORM_NAME);
  const cl_device_type bits = (cl_device_type)impl_query_number(device, CL_DEVICE_TYPE, 8);
  const char* type = "accelerator";
  const char* runtime =
      impl_vendor_in(impl_query_text(s, platform, NULL, CL_PLATFORM_VENDOR), "other");
  if (impl_mentions(host, "fpga") || impl_mentions(host, "xilinx")) type = "fpga";
  if (bits & CL_DEVICE_TYPE_GPU) type = "gpu";
  if (bits & CL_DEVICE_TYPE_CPU) type = "cpu";
  if (impl_mentions(host, "rusticl") || impl_mentions(host, "clover")) runtime = "mesa";
  if (impl_mentions(host, "oclgrind")) runtime = "oclgrind";
  if (impl_mentions(host, "portable computing language")) runtime = "pocl";
  impl_copy_text(facts->name, sizeof facts->name, name);
  impl_copy_text(facts->driver, sizeof facts->driver,
                 impl_query_text(s, NULL, device, CL_DRIVER_VERSION));
  impl_copy_text(facts->type, sizeof facts->type, impl_c_string(type));
  impl_copy_text(facts->runtime, sizeof facts->runtime, impl_c_string(runtime));
  // A CPU runtime may give its own maker as the vendor, so the name goes first.
  impl_copy_text(facts->vendor, sizeof facts->vendor,
                 impl_c_string(impl_vendor_in(name, impl_vendor_in(maker, "other"))));
  facts->is_emulated = strcmp(runtime, "oclgrind") == 0 || impl_mentions(name, "emulat");
}

TUNED_API cl_int tuned_describe_device(tuned_device* facts, cl_device_id device) {
  impl_scope scope, *s = &scope;
  impl_value extensions;
  cl_platform_id platform = NULL;
  size_t sides[16] = {0};
  const cl_int status =
      clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  memset(facts, 0, sizeof *facts);
  if (status != CL_SUCCESS) return status;
  memset(s, 0, sizeof scope);
  impl_read_names(s, facts, platform, device);
  extensions = impl_query_text(s, NULL, device, CL_DEVICE_EXTENSIONS);
  extensions = impl_join(s, impl_join(s, IMPL_TEXT(" "), extensions), IMPL_TEXT(" "));
  if (strcmp(facts->type, "gpu") == 0) impl_read_architecture(facts, device, extensions);
  // Intel's FPGA emulator computes in half precision without listing the extension.
  facts->fp16 = impl_mentions(extensions, " cl_khr_fp16 ") ||
                (strcmp(facts->type, "fpga") == 0 && strcmp(facts->runtime, "intel") == 0);
  facts->fp64 = impl_mentions(extensions, " cl_khr_fp64 ");
  facts->embedded = impl_mentions(impl_query_text(s, NULL, device, CL_DEVICE_PROFILE), "embedded");
  facts->int64 = !facts->embedded || facts->fp64 || strcmp(facts->type, "fpga") == 0 ||
                 impl_mentions(extensions, " cles_khr_int64 ");
  facts->images = impl_query_number(device, CL_DEVICE_IMAGE_SUPPORT, 4) != 0;
  facts->compute_units = impl_query_number(device, CL_DEVICE_MAX_COMPUTE_UNITS, 4);
  facts->vector_width = impl_query_number(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 4);
  if (facts->vector_width < 1) facts->vector_width = 1;
  facts->max_work_group = impl_query_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t));
  clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
  for (int i = 0; i < 3; ++i) {
    facts->max_work_items[i] = sides[i] ? (int64_t)sides[i] : facts->max_work_group;
  }
  facts->local_bytes = impl_query_number(device, CL_DEVICE_LOCAL_MEM_SIZE, 8);
  facts->constant_bytes = impl_query_number(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 8);
  facts->max_buffer_bytes = impl_query_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, 8);
  impl_free_until(&s->memory, NULL);
  return s->is_out_of_memory ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}
