// twice [BITSTREAM]: doubles a vector through a built or a loaded program, and prints the entry.
#include "twice_tuned.h"
// After the header.
#include "device.h"

int main(int count, char** arguments) {
  const Device device = open_device();
  const twice_entry* entry = &twice_entries[0];
  twice_case values = entry->values;
  twice_kernel kernel;
  twice_buffers buffers;
  float data[77];
  cl_event done;
#ifdef LOADS_BITSTREAM
  const cl_int status = twice_load_bitstream(&kernel, device.context, device.id, entry,
                                             count > 1 ? arguments[1] : entry->bitstream);
#else
  const cl_int status = twice_build(&kernel, device.context, device.id, &values);
  (void)count;
  (void)arguments;
#endif
  if (status != CL_SUCCESS) return fprintf(stderr, "%s\n%s", kernel.reason, kernel.log), 1;
  values.length = 77;
  for (int i = 0; i < 77; ++i) data[i] = (float)i;
  buffers.input = upload(&device, data, sizeof data);
  buffers.output = upload(&device, data, sizeof data);
  EXPECT(twice_enqueue(&kernel, device.queue, &values, &buffers, 0, NULL, &done) == CL_SUCCESS);
  download(&device, buffers.output, done, data, sizeof data);
  for (int i = 0; i < 77; ++i) EXPECT(data[i] == 2.0F * (float)i);

  size_t size = 0;
  clGetProgramInfo(kernel.program, CL_PROGRAM_SOURCE, 0, NULL, &size);
  char* source = (char*)calloc(1, size + 1);
  clGetProgramInfo(kernel.program, CL_PROGRAM_SOURCE, size, source, NULL);
  printf("%s\n%s\n%s\n%s", twice_level_name(kernel.choice.level), entry->device.name,
         kernel.choice.config.mode.text, source);
  free(source);
  twice_release(&kernel);
  return 0;
}
