// What the programs that use exported headers share. Include such a header first.
#ifndef DEVICE_H
#define DEVICE_H

#define EXPECT(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // clCreateCommandQueue
#endif

typedef struct Device {
  cl_device_id id;
  cl_context context;
  cl_command_queue queue;
} Device;

// The first, with a queue that runs out of order.
static inline Device open_device(void) {
  Device device;
  cl_platform_id platform;
  EXPECT(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
  EXPECT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device.id, NULL) == CL_SUCCESS);
  device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, NULL);
  device.queue =
      clCreateCommandQueue(device.context, device.id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  EXPECT(device.queue != NULL);
  return device;
}

static inline cl_mem upload(const Device* device, void* data, size_t bytes) {
  return clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, bytes, data, NULL);
}

// Releases the buffer and the event.
static inline void download(const Device* device, cl_mem buffer, cl_event after, void* data,
                            size_t bytes) {
  EXPECT(clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, 0, bytes, data, 1, &after, NULL) ==
         CL_SUCCESS);
  clReleaseEvent(after);
  clReleaseMemObject(buffer);
}

#endif
