// What lookup and the problem's expressions know of a device.
typedef struct tuned_device {
  char name[256];
  char driver[256];
  char type[32];          // "cpu", "gpu", "fpga" or "accelerator".
  char vendor[32];        // "nvidia", "amd", "intel", ... or "other".
  char runtime[32];       // "pocl", "oclgrind", "mesa", or the platform's vendor.
  char architecture[32];  // "sm_90", "gfx1100", "xe-hpg"; empty if the driver does not tell.
  int is_emulated, fp16, fp64;
  int64_t compute_units, vector_width, max_work_group, max_work_items[3];
  int64_t local_bytes, constant_bytes, max_buffer_bytes;
  int embedded, int64, images;  // Whether it has the embedded profile, long, and image objects.
  int is_imposed;               // A desktop that was held to the embedded profile's limits.
} tuned_device;

// The winner of one sweep.
typedef struct tuned_entry {
  tuned_device device;
  tuned_case values;
  double time_ms;
  const char* source;               // Of the time: "measured", "compiler" or "modelled".
  int64_t work_group, local_bytes;  // The most that one of its launches takes.
  // These are null except for an FPGA; `bitstream` also names another device's binary. The files
  // are named as they were exported.
  const char* cards;  // Parts of the names of the cards that it is for, each followed by a space.
  const char* design;
  const char* bitstream;
  const char* compile_command;
  impl_value own_config[TUNED_PARAMETER_COUNT + 1];
} tuned_entry;

// What the device shares with the one that a config was tuned on, the best first.
typedef enum tuned_level {
  TUNED_SAME_DEVICE,
  TUNED_SAME_ARCHITECTURE,
  TUNED_SAME_VENDOR,
  TUNED_SAME_TYPE,
  TUNED_BASELINE
} tuned_level;

// A config for one device and case. Plain data: copy it and share it freely.
typedef struct tuned_choice {
  tuned_config config;
  tuned_level level;
  const tuned_entry* entry;  // Null for the baseline.
  int is_same_case;          // Whether the entry was tuned for exactly these values.
  tuned_case values;
  tuned_device device;
  const char* reason;
  tuned_device own_limits;  // Raised to what an entry of the device's own was measured with.
} tuned_choice;

typedef enum tuned_argument_kind {
  TUNED_VALUE,
  TUNED_BUFFER,
  TUNED_LOCAL,
  TUNED_SAMPLER,
  TUNED_NULL
} tuned_argument_kind;

typedef struct tuned_argument {
  tuned_argument_kind kind;
  size_t size;           // Of a value, or of local memory.
  unsigned char* bytes;  // A value's, which you may overwrite.
  int buffer;            // Its place among the problem's buffers.
  cl_addressing_mode addressing;
  cl_filter_mode filter;
  cl_bool normalised;
  size_t own_alignment, own_used;
} tuned_argument;

typedef struct tuned_launch {
  const char* kernel;
  cl_uint dimensions;
  size_t global[3];
  size_t local[3];     // Zeros leave the choice to the driver.
  size_t local_bytes;  // As far as the problem file tells.
  cl_uint argument_count;
  tuned_argument* arguments;
  int is_setup;  // It only fills scratch buffers from inputs that rarely change. These come first.
  int own_kernel;
} tuned_launch;

// A choice and a case, resolved to plain data.
typedef struct tuned_plan {
  const char* macros;  // These lines go before the source.
  const char* options;
  tuned_layouts buffers;
  size_t launch_count;
  tuned_launch* launches;
  const char* reason;
  impl_block* own_memory;
} tuned_plan;

enum { IMPL_AS_INTEGER, IMPL_AS_REAL, IMPL_AS_TEXT };

// A member of tuned_case. It has a range or, if `spellings` is a list, those choices.
typedef struct impl_field {
  const char* refusal;
  size_t offset;
  int storage, is_known_at_run_time;
  int64_t least, most;
  impl_value spellings, choices;
} impl_field;

typedef struct impl_buffer {
  const char *missing, *not_kept;
  size_t memory_offset, layout_offset;
  int is_scratch, channels, is_normalised;
} impl_buffer;
