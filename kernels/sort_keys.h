// Keys as bits: their order, their digits, and the buffers between which each pass moves them.

#define INLINE static inline __attribute__((always_inline))

#define DIGITS 256
#define PASSES KEY_BYTES
#define HAS_VALUES (VALUE_BYTES > 0)

#define BITS_1 uchar
#define BITS_2 ushort
#define BITS_4 uint
#define BITS_8 ulong
#define BITS_0 uchar
#define BITS_OF_SIZE(bytes) BITS_##bytes
#define BITS(bytes) BITS_OF_SIZE(bytes)

typedef BITS(KEY_BYTES) key_bits;
typedef BITS(VALUE_BYTES) value_bits;

#define SIGN_BIT ((key_bits)((key_bits)1 << (8 * KEY_BYTES - 1)))
#define ALL_BITS ((key_bits)(~(key_bits)0))

#if defined(PRECISION_IS_FP16)
#define INFINITE_KEY ((key_bits)0x7C00)
#elif defined(PRECISION_IS_FP32)
#define INFINITE_KEY 0x7F800000u
#elif defined(PRECISION_IS_FP64)
#define INFINITE_KEY 0x7FF0000000000000ul
#elif defined(PRECISION_IS_I8) || defined(PRECISION_IS_I16) || defined(PRECISION_IS_I32) || \
    defined(PRECISION_IS_I64)
#define FLIPPED_BITS SIGN_BIT
#else
#define FLIPPED_BITS 0
#endif

#ifdef INFINITE_KEY
#define LEAST_KEY (SIGN_BIT | INFINITE_KEY)
#define GREATEST_KEY ALL_BITS

// Both zeros share a rank and so do all NaNs, so a rank cannot stand in for its key.
INLINE key_bits ascending_rank(key_bits key) {
  const key_bits magnitude = key & ~SIGN_BIT;
  const key_bits rank = key >= SIGN_BIT ? INFINITE_KEY - magnitude : INFINITE_KEY + magnitude;
  return magnitude > INFINITE_KEY ? ALL_BITS : rank;
}
#else
#define LEAST_KEY FLIPPED_BITS
#define GREATEST_KEY (ALL_BITS ^ FLIPPED_BITS)

INLINE key_bits ascending_rank(key_bits key) {
  return key ^ FLIPPED_BITS;
}
#endif

// Every digit of LAST_KEY is the highest.
#ifdef ORDER_IS_DESCENDING
#define LAST_KEY ((key_bits)LEAST_KEY)
#define RANK(key) ((key_bits)~ascending_rank(key))
#else
#define LAST_KEY ((key_bits)GREATEST_KEY)
#define RANK(key) ascending_rank(key)
#endif

INLINE uint digit_of(key_bits key, uint pass) {
  return (uint)(RANK(key) >> (8 * pass)) % DIGITS;
}

#define SORT_BUFFERS                                                                          \
  const global key_bits *keys, const global value_bits *values, global key_bits *sorted_keys, \
      global value_bits *sorted_values, global key_bits *spare_keys,                          \
      global value_bits *spare_values

typedef struct {
  const global key_bits* from_keys;
  const global value_bits* from_values;
  global key_bits* to_keys;
  global value_bits* to_values;
} route;

// Passes write to the output and the spare buffers by turns, and end in the output.
INLINE route route_of(SORT_BUFFERS, uint pass) {
  const bool to_output = (PASSES - pass) % 2 == 1;
  route way;
  way.from_keys = pass == 0 ? keys : to_output ? spare_keys : sorted_keys;
  way.from_values = pass == 0 ? values : to_output ? spare_values : sorted_values;
  way.to_keys = to_output ? sorted_keys : spare_keys;
  way.to_values = to_output ? sorted_values : spare_values;
  return way;
}

#define ROUTE(pass) \
  route_of(keys, values, sorted_keys, sorted_values, spare_keys, spare_values, pass)
