// One parameter's value. A boolean is 0 or 1.
typedef struct tuned_setting {
  int64_t integer;            // If it is a whole number.
  double real;                // If it is any number.
  char text[IMPL_TEXT_SIZE];  // As the kernel sees it.
  int own_kind;
} tuned_setting;

// The size of a buffer or an image.
typedef struct tuned_layout {
  size_t bytes;
  const char* type;  // Of one element: "fp32", "u8", ...
  size_t rank;
  size_t shape[IMPL_MOST_RANK];  // The slowest first. Lanes or channels, if several, come last.
} tuned_layout;
