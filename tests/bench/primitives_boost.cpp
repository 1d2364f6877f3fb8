// primitives_boost DEVICE LIBRARY PRIMITIVE SIZE SEGMENTS: times Boost.Compute and the winner in
// LIBRARY (primitives_tuned.c) in turns, by the host's clock. Prints Boost's version, the medians
// in ms of the winner and of Boost, and 1 if their results are the same.
#define CL_TARGET_OPENCL_VERSION 120

#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/max_element.hpp>
#include <boost/compute/algorithm/min_element.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/reduce_by_key.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/lambda.hpp>
#include <boost/version.hpp>
#include <chrono>
#include <functional>
#include <iostream>
#include <numeric>
#include <random>

namespace {

namespace compute = boost::compute;

/// Every element here has 32 bits, so results are compared as words.
using Words = std::vector<cl_uint>;

/// One primitive, with its data on the device.
struct Contest {
  std::vector<compute::buffer> buffers;  // The problem's inputs and outputs, in order.
  std::function<void()> run_boost;
  std::function<bool()> results_agree;
  std::function<void()> restore = [] {};
};

template <typename T>
compute::buffer_iterator<T> at(const compute::buffer& buffer, std::size_t index = 0) {
  return compute::make_buffer_iterator<T>(buffer, index);
}

class Bench {
 public:
  Bench(const compute::device& device, std::size_t size)
      : queue(compute::context(device), device), size_(size) {}

  Contest sum() {
    const compute::buffer input = small_integers(), ours = empty(1), theirs = empty(1);
    return {{input, ours},
            [=, this] { compute::reduce(first(input), last(input), first(theirs), queue); },
            [=, this] { return read(ours) == read(theirs); }};
  }

  /// Boost gives an iterator, so it always reads the index back.
  Contest extreme(const std::string& name) {
    const compute::buffer input = fractions(), ours = empty(1);
    return {{input, ours},
            [=, this] {
              found_ = (name == "min" ? compute::min_element(first(input), last(input), queue)
                                      : compute::max_element(first(input), last(input), queue))
                           .get_index();
            },
            [=, this] {
              const Words values = read(input);
              const cl_uint result = read(ours)[0];
              return values.at(found_) == (name == "argmax" ? values.at(result) : result);
            }};
  }

  /// Boost takes a key for each element where cltune takes offsets. No segment is empty.
  Contest segmented_sum(std::size_t segments) {
    const std::size_t mean = size_ / segments;
    Words offsets(segments + 1), ids(size_);
    for (std::size_t i = 0; i < segments; ++i) {
      offsets[i + 1] = cl_uint(i + 1 == segments ? size_ : (i + 1) * mean + random_() % mean);
      std::fill(ids.begin() + offsets[i], ids.begin() + offsets[i + 1], cl_uint(i));
    }
    const compute::buffer input = small_integers(), keys = upload(ids), ours = empty(segments),
                          theirs = empty(segments), unique = empty(segments);
    return {{input, upload(offsets), ours},
            [=, this] {
              compute::reduce_by_key(at<cl_uint>(keys), at<cl_uint>(keys, size_), first(input),
                                     at<cl_uint>(unique), first(theirs), queue);
            },
            [=, this] { return read(ours) == read(theirs); }};
  }

  Contest scan(bool is_inclusive) {
    const compute::buffer input = small_integers(), ours = empty(size_), theirs = empty(size_);
    return {{input, ours},
            [=, this] {
              is_inclusive
                  ? compute::inclusive_scan(first(input), last(input), first(theirs), queue)
                  : compute::exclusive_scan(first(input), last(input), first(theirs), queue);
            },
            [=, this] { return read(ours) == read(theirs); }};
  }

  Contest select() {
    const compute::buffer input = fractions(), ours = empty(size_), theirs = empty(size_),
                          count = empty(1);
    return {
        {input, upload({0}), ours, count},
        [=, this] {
          const auto keep = compute::lambda::_1 > 0.0F;
          found_ =
              compute::copy_if(first(input), last(input), first(theirs), keep, queue).get_index();
        },
        [=, this] {
          const Words kept = read(ours);
          return read(count)[0] == found_ &&
                 std::equal(kept.begin(), kept.begin() + found_, read(theirs).begin());
        }};
  }

  /// Boost sorts in place, so it gets a fresh copy before each run.
  template <typename Key>
  Contest sort(bool has_values) {
    Words places(size_);
    std::iota(places.begin(), places.end(), 0);
    const compute::buffer keys =
        std::is_integral_v<Key> ? generate([](cl_uint bits) { return bits; }) : fractions();
    const compute::buffer values = upload(places), our_keys = empty(size_),
                          our_values = empty(size_), their_keys = empty(size_),
                          their_values = empty(size_);
    return {{keys, values, our_keys, our_values},
            [=, this] {
              const auto begin = at<Key>(their_keys), end = at<Key>(their_keys, size_);
              has_values ? compute::sort_by_key(begin, end, at<cl_uint>(their_values), queue)
                         : compute::sort(begin, end, queue);
            },
            [=, this] {
              return read(our_keys) == read(their_keys) &&
                     (!has_values || read(our_values) == read(their_values));
            },
            [=, this] {
              queue.enqueue_copy_buffer(keys, their_keys, 0, 0, keys.size());
              if (has_values) queue.enqueue_copy_buffer(values, their_values, 0, 0, values.size());
            }};
  }

  double time_ms(const std::function<void()>& work) {
    queue.finish();
    const auto start = std::chrono::steady_clock::now();
    work();
    queue.finish();
    const auto elapsed = std::chrono::steady_clock::now() - start;
    return std::chrono::duration<double, std::milli>(elapsed).count();
  }

  compute::command_queue queue;

 private:
  static compute::buffer_iterator<float> first(const compute::buffer& buffer) {
    return at<float>(buffer);
  }
  static compute::buffer_iterator<float> last(const compute::buffer& buffer) {
    return at<float>(buffer, buffer.size() / sizeof(float));
  }

  [[nodiscard]] compute::buffer empty(std::size_t count) const {
    return {queue.get_context(), count * sizeof(cl_uint)};
  }

  compute::buffer upload(const Words& words) {
    compute::buffer buffer = empty(words.size());
    queue.enqueue_write_buffer(buffer, 0, buffer.size(), words.data());
    return buffer;
  }

  Words read(const compute::buffer& buffer) {
    Words words(buffer.size() / sizeof(cl_uint));
    queue.enqueue_read_buffer(buffer, 0, buffer.size(), words.data());
    return words;
  }

  template <typename FromBits>
  compute::buffer generate(FromBits from_bits) {
    Words words(size_);
    for (cl_uint& word : words) word = std::bit_cast<cl_uint>(from_bits(cl_uint(random_())));
    return upload(words);
  }

  /// Their sums are exact in any order.
  compute::buffer small_integers() {
    return generate([](cl_uint bits) { return float(bits % 17) - 8; });
  }

  /// From -1 to 1.
  compute::buffer fractions() {
    return generate([](cl_uint bits) { return float(bits >> 8) * 0x1p-23F - 1; });
  }

  std::size_t size_;
  std::size_t found_ = 0;
  std::mt19937 random_;
};

Contest contest_of(Bench& bench, const std::string& name, std::size_t segments) {
  if (name == "sum") return bench.sum();
  if (name == "min" || name == "max" || name == "argmax") return bench.extreme(name);
  if (name == "segmented-sum") return bench.segmented_sum(segments);
  if (name.ends_with("-scan")) return bench.scan(name == "inclusive-scan");
  if (name == "select") return bench.select();
  if (!name.starts_with("sort-")) throw std::runtime_error("unknown primitive " + name);
  const bool has_values = name.starts_with("sort-pairs-");
  return name.ends_with("u32") ? bench.sort<cl_uint>(has_values) : bench.sort<float>(has_values);
}

template <typename... Arguments>
std::function<void(Arguments...)> load_function(const std::string& file, const char* name) {
  void* library = dlopen(file.c_str(), RTLD_NOW);
  void* symbol = library == nullptr ? nullptr : dlsym(library, name);
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  return [function = reinterpret_cast<const char* (*)(Arguments...)>(symbol)](Arguments... given) {
    if (const char* failure = function(given...)) throw std::runtime_error(failure);
  };
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void compare(const std::vector<std::string>& words) {
  if (words.size() != 5) throw std::runtime_error("give DEVICE LIBRARY PRIMITIVE SIZE SEGMENTS");
  const std::vector<compute::device> devices = compute::system::devices();
  const auto device = std::ranges::find_if(
      devices, [&](const auto& each) { return each.name().find(words[0]) != std::string::npos; });
  if (device == devices.end()) throw std::runtime_error("OpenCL shows no device " + words[0]);
  const std::size_t size = std::stoul(words[3]);
  Bench bench(*device, size);
  const Contest contest = contest_of(bench, words[2], std::stoul(words[4]));

  std::vector<cl_mem> buffers(contest.buffers.size());
  std::ranges::transform(contest.buffers, buffers.begin(), &compute::buffer::get);
  const auto prepare = load_function<cl_context, cl_device_id, std::size_t, cl_mem*, std::size_t>(
      words[1], "prepare");
  prepare(bench.queue.get_context(), device->id(), size, buffers.data(), buffers.size());
  const auto enqueue = load_function<cl_command_queue>(words[1], "enqueue");

  // The first round fills the caches of programs. After three more, two seconds are enough.
  std::vector<double> ours, theirs;
  for (double spent_ms = 0; ours.size() < 4 || (ours.size() < 102 && spent_ms < 2000);) {
    ours.push_back(bench.time_ms([&] { enqueue(bench.queue); }));
    contest.restore();
    theirs.push_back(bench.time_ms(contest.run_boost));
    if (ours.size() > 1) spent_ms += ours.back() + theirs.back();
  }
  std::cout << BOOST_LIB_VERSION << ' ' << median({ours.begin() + 1, ours.end()}) << ' '
            << median({theirs.begin() + 1, theirs.end()}) << ' ' << contest.results_agree() << '\n';
}

}  // namespace

int main(int count, char** arguments) {
  try {
    compare({arguments + 1, arguments + count});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
