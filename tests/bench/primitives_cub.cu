// primitives_cub PRIMITIVE SIZE...: times CUB as docs/measuring.md describes, and checks its
// results. Prints the GPU's name, CUB's version, and the median in ms at each size, one to a line.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <iterator>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr int kRuns = 21;
constexpr int kBins = 256;
constexpr int kPeriod = 4'194'301;

void require(bool condition, const char* complaint) {
  if (condition) return;
  std::fprintf(stderr, "error: %s\n", complaint);
  std::exit(1);
}

void check(cudaError_t status) {
  require(status == cudaSuccess, cudaGetErrorString(status));
}

cudaDeviceProp gpu_properties() {
  cudaDeviceProp gpu;
  check(cudaGetDeviceProperties(&gpu, 0));
  return gpu;
}

template <typename T>
struct DeviceArray {
  explicit DeviceArray(std::size_t count) : size(count) {
    check(cudaMalloc(&data, std::max<std::size_t>(count, 1) * sizeof(T)));
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    check(cudaMemcpy(data, values.data(), size * sizeof(T), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data); }

  std::vector<T> read() const {
    std::vector<T> values(size);
    check(cudaMemcpy(values.data(), data, size * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

  std::size_t size;
  T* data = nullptr;
};

__global__ void evict(uint4* memory) {
  const std::size_t index = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  memory[gridDim.x * std::size_t{blockDim.x} + index] = memory[index];
}

// As eviction_bytes() in tuner/measure/memory_budget.cpp.
std::size_t eviction_bytes() {
  const cudaDeviceProp gpu = gpu_properties();
  const std::size_t wanted = std::max(2 * std::size_t(gpu.l2CacheSize), gpu.totalGlobalMem / 64);
  return std::min(wanted, std::size_t{512} << 20) >> 20 << 20;
}

/// `call` takes CUB's first two arguments: the temporary storage and its size.
template <typename Call>
float median_ms(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  const DeviceArray<char> storage(bytes);
  const DeviceArray<uint4> memory(eviction_bytes() / sizeof(uint4));
  check(call(storage.data, bytes));

  cudaEvent_t events[kRuns][2];
  for (auto& pair : events) {
    for (cudaEvent_t& event : pair) check(cudaEventCreate(&event));
  }
  // Nothing waits between runs, so the host stays ahead and its overhead is not timed.
  for (auto& pair : events) {
    evict<<<memory.size / 2 / 256, 256>>>(memory.data);
    check(cudaGetLastError());
    check(cudaEventRecord(pair[0]));
    check(call(storage.data, bytes));
    check(cudaEventRecord(pair[1]));
  }
  check(cudaDeviceSynchronize());
  std::vector<float> times_ms;
  for (auto& pair : events) {
    check(cudaEventElapsedTime(&times_ms.emplace_back(), pair[0], pair[1]));
    for (cudaEvent_t event : pair) check(cudaEventDestroy(event));
  }
  std::sort(times_ms.begin(), times_ms.end());
  return times_ms[kRuns / 2];
}

/// Uniform over an integer type's whole range, or over 0 to 1. They repeat as a sweep's data do,
/// which helps a sort a little.
template <typename T>
std::vector<T> random_values(int size) {
  std::mt19937 random(size);
  std::vector<T> values(size);
  for (int i = 0; i < size; ++i) {
    const T drawn = std::is_integral_v<T> ? T(random()) : T((random() >> 8) * 0x1p-24);
    values[i] = i < kPeriod ? drawn : values[i - kPeriod];
  }
  return values;
}

bool is_close(float sum, double exact) {
  return std::abs(sum - exact) <= 1e-4 * exact;
}

float time_sum(int size) {
  const auto values = random_values<float>(size);
  const DeviceArray<float> input(values), output(1);
  const float time_ms = median_ms([&](void* storage, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(storage, bytes, input.data, output.data, size);
  });
  const double exact = std::accumulate(values.begin(), values.end(), 0.0);
  require(is_close(output.read()[0], exact), "CUB's sum is wrong");
  return time_ms;
}

float time_scan(int size) {
  const auto values = random_values<float>(size);
  const DeviceArray<float> input(values), output(size);
  const float time_ms = median_ms([&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, input.data, output.data, size);
  });
  const std::vector<float> sums = output.read();
  double exact = 0;
  for (int i = 0; i < size; ++i)
    require(is_close(sums[i], exact += values[i]), "CUB's scan is wrong");
  return time_ms;
}

struct Above {
  float threshold;
  __host__ __device__ bool operator()(float value) const { return value > threshold; }
};

float time_select(int size) {
  const auto values = random_values<float>(size);
  const DeviceArray<float> input(values), output(size);
  const DeviceArray<int> count(1);
  const Above keep{0.5f};
  const float time_ms = median_ms([&](void* storage, std::size_t& bytes) {
    return cub::DeviceSelect::If(storage, bytes, input.data, output.data, count.data, size, keep);
  });
  std::vector<float> expected, kept = output.read();
  std::copy_if(values.begin(), values.end(), std::back_inserter(expected), keep);
  kept.resize(count.read()[0]);
  require(kept == expected, "CUB's selection is wrong");
  return time_ms;
}

template <typename T, typename Level, int kHigh>
float time_histogram(int size) {
  const auto values = random_values<T>(size);
  const DeviceArray<T> input(values);
  const DeviceArray<unsigned> counts(kBins);
  const float time_ms = median_ms([&](void* storage, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(storage, bytes, input.data, counts.data, kBins + 1,
                                               Level(0), Level(kHigh), size);
  });
  std::vector<unsigned> expected(kBins);
  for (const T value : values) ++expected[int(value * (kBins / kHigh))];
  require(counts.read() == expected, "CUB's histogram is wrong");
  return time_ms;
}

/// The same for every order of the keys.
std::uint64_t fingerprint(const std::vector<std::uint32_t>& keys) {
  std::uint64_t sum = 0;
  for (const std::uint64_t key : keys) sum += key * key + key;
  return sum;
}

float time_sort(int size) {
  const auto keys = random_values<std::uint32_t>(size);
  const DeviceArray<std::uint32_t> input(keys), output(size);
  const float time_ms = median_ms([&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(storage, bytes, input.data, output.data, size);
  });
  const auto sorted = output.read();
  require(std::is_sorted(sorted.begin(), sorted.end()) && fingerprint(sorted) == fingerprint(keys),
          "CUB's sort is wrong");
  return time_ms;
}

float time_sort_pairs(int size) {
  const auto keys = random_values<std::uint32_t>(size);
  std::vector<std::uint32_t> places(size);
  std::iota(places.begin(), places.end(), 0);
  const DeviceArray<std::uint32_t> input(keys), values(places), output(size), moved(size);
  const float time_ms = median_ms([&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, input.data, output.data, values.data,
                                           moved.data, size);
  });
  const auto sorted = output.read();
  places = moved.read();
  for (int i = 0; i < size; ++i) {
    const bool is_in_order =
        i == 0 || std::pair(sorted[i - 1], places[i - 1]) < std::pair(sorted[i], places[i]);
    require(is_in_order && keys.at(places[i]) == sorted[i], "CUB's sort of pairs is wrong");
  }
  return time_ms;
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, float (*)(int)> primitives{
      {"sum", time_sum},
      {"inclusive-scan", time_scan},
      {"select", time_select},
      {"histogram-u8", time_histogram<std::uint8_t, int, kBins>},
      {"histogram-fp32", time_histogram<float, float, 1>},
      {"sort-u32", time_sort},
      {"sort-pairs-u32", time_sort_pairs}};
  require(count > 2 && primitives.count(arguments[1]) == 1, "give a primitive and its sizes");
  std::printf("%s\n%d.%d.%d\n", gpu_properties().name, CUB_MAJOR_VERSION, CUB_MINOR_VERSION,
              CUB_SUBMINOR_VERSION);
  for (int i = 2; i < count; ++i) {
    std::printf("%g\n", primitives.at(arguments[1])(std::stoi(arguments[i])));
  }
}
