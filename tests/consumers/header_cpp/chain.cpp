// A second unit with both headers, which runs several kernels behind an event.
#include <vector>

#include "chain_tuned.h"
#include "transpose_tuned.h"
// After the headers.
#include "device.h"

void check_chain(const Device& device) {
  chain_case values = chain_default_case();
  chain_kernel kernel;
  EXPECT(chain_build(&kernel, device.context, device.id, &values) == CL_SUCCESS);
  printf("chain %s %d %d\n", chain_level_name(kernel.choice.level), kernel.refused_builds,
         strstr(kernel.log, "not on this runtime") != nullptr);

  values.length = 5003;
  values.class_ = 3;
  std::vector<float> data(5003);
  const size_t bytes = data.size() * sizeof(float);
  chain_buffers buffers = {};
  buffers.data = upload(&device, data.data(), bytes);
  for (size_t i = 0; i < data.size(); ++i) data[i] = static_cast<float>(i);
  cl_event gate = clCreateUserEvent(device.context, nullptr);
  cl_event written;
  cl_event done;
  EXPECT(clEnqueueWriteBuffer(device.queue, buffers.data, CL_FALSE, 0, bytes, data.data(), 1, &gate,
                              &written) == CL_SUCCESS);
  EXPECT(chain_enqueue(&kernel, device.queue, &values, &buffers, 1, &written, &done) == CL_SUCCESS);
  clSetUserEventStatus(gate, CL_COMPLETE);
  download(&device, buffers.data, done, data.data(), bytes);
  for (size_t i = 0; i < data.size(); ++i) EXPECT(data[i] == 8.0F * (5002 - i) + 4);

  values.length = 13;
  EXPECT(chain_enqueue(&kernel, device.queue, &values, &buffers, 0, nullptr, nullptr) ==
         CHAIN_NO_CONFIG);
  EXPECT(strcmp(kernel.reason, "a group must be full") == 0);
  chain_release(&kernel);
}
