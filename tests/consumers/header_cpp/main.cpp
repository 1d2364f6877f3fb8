// Transposes on several threads at once, and prints which config each used.
#include <string>
#include <thread>
#include <vector>

#include "chain_tuned.h"
#include "transpose_tuned.h"
// After the headers.
#include "device.h"

void check_chain(const Device& device);

static std::string transpose(const Device& device, int columns, int rows) {
  std::vector<float> input(columns * rows);
  std::vector<float> output(input.size());
  const size_t bytes = input.size() * sizeof(float);
  for (size_t i = 0; i < input.size(); ++i) input[i] = static_cast<float>(i);
  const transpose_case values = {columns, rows};
  const transpose_buffers buffers = {upload(&device, input.data(), bytes),
                                     upload(&device, output.data(), bytes)};
  transpose_kernel kernel;
  cl_event done;
  EXPECT(transpose_build(&kernel, device.context, device.id, &values) == CL_SUCCESS);
  EXPECT(transpose_enqueue(&kernel, device.queue, nullptr, &buffers, 0, nullptr, &done) == 0);
  download(&device, buffers.output, done, output.data(), bytes);
  for (int i = 0; i < columns * rows; ++i) {
    EXPECT(output[i % columns * rows + i / columns] == input[i]);
  }
  clReleaseMemObject(buffers.input);
  transpose_release(&kernel);
  return transpose_level_name(kernel.choice.level) +
         (" " + std::to_string(kernel.choice.is_same_case));
}

int main() {
  const Device device = open_device();
  std::string other;
  std::thread thread([&] { other = transpose(device, 37, 101); });
  const std::string tuned = transpose(device, 64, 64);
  thread.join();
  printf("transpose %s\ntranspose %s\n", tuned.c_str(), other.c_str());
  check_chain(device);
}
