// Prints what the headers of gemm and convolution plan for this device, and for a GPU.
#include "convolution_tuned.h"
#include "gemm_tuned.h"
// After the headers.
#include "device.h"

static void show_convolution(const convolution_device* device, const convolution_case* values) {
  convolution_choice choice;
  convolution_plan plan;
  EXPECT(convolution_select_for(&choice, device, values) == CL_SUCCESS);
  EXPECT(convolution_make_plan(&plan, &choice, NULL) == CL_SUCCESS);
  printf("%s %zux%zu", convolution_level_name(choice.level), plan.buffers.output.shape[2],
         plan.buffers.output.shape[1]);
  for (size_t i = 0; i < plan.launch_count; ++i) {
    printf(" %s%s", plan.launches[i].kernel, plan.launches[i].is_setup ? "*" : "");
  }
  printf("\n");
  convolution_release_plan(&plan);
}

int main(void) {
  const Device device = open_device();
  convolution_case layer = convolution_entries[0].values;
  convolution_device facts;
  gemm_case product = gemm_entries[0].values;
  gemm_choice choice;
  gemm_plan plan;
  EXPECT(convolution_describe_device(&facts, device.id) == CL_SUCCESS);
  show_convolution(&facts, &layer);
  // The winner is Winograd's variant, which takes no stride.
  layer.stride_x = 2;
  show_convolution(&facts, &layer);
  layer.stride_x = 1;
  strcpy(facts.type, "gpu");
  show_convolution(&facts, &layer);

  EXPECT(gemm_select(&choice, device.id, &product) == CL_SUCCESS);
  EXPECT(gemm_make_plan(&plan, &choice, NULL) == CL_SUCCESS);
  EXPECT(!plan.launches[0].is_setup && plan.buffers.shortcut.bytes == 0);
  printf("%s %zux%zu\n", gemm_level_name(choice.level), plan.buffers.output.shape[0],
         plan.buffers.output.shape[1]);
  gemm_release_plan(&plan);
  return 0;
}
