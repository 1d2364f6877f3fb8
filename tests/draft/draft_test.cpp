#include "tuner/draft/draft.hpp"

#include <doctest/doctest.h>

#include "tests/helpers/errors.hpp"
#include "tests/helpers/property.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

using testing::check_contains;
using testing::error_of;

/// The draft's document, once the real loader has taken it.
Json drafted(const std::string& source, const DraftRequest& request = {}) {
  static const TemporaryFolder kFolder;
  const Draft draft = draft_problem(source, request);
  write_file(kFolder / "kernel.cl", source);
  write_file(kFolder / "kernel.json", draft.text);
  const std::string error = error_of([] { return load_problem(kFolder / "kernel.json"); });
  if (!error.empty()) throw Error("{}\n{}\n{}", error, source, draft.text);
  return Json::parse(draft.text, nullptr, true, true);
}

void check_json(const Json& actual, const char* expected) {
  CHECK(actual.dump() == Json::parse(expected).dump());
}

std::string keys_of(const Json& object) {
  std::vector<std::string> keys;
  keys.reserve(object.size());
  for (const auto& item : object.items()) keys.push_back(item.key());
  std::ranges::sort(keys);
  return join(keys, " ");
}

constexpr const char* kTiledProduct = R"(
#ifndef TS
#define TS 16
#endif
#if !defined(WPT)
#define WPT 2
#endif
#define RTS (TS / WPT)
kernel void product(int M, int N, int K, global const float* A, global const float* B, global float* C) {
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = TS * get_group_id(0) + x, row = TS * get_group_id(1) + y;
  local float a[TS][TS], b[TS][TS];
  float sum[WPT] = {0};
  for (int t = 0; t < K / TS; t++) {
    for (int w = 0; w < WPT; w++) {
      a[y + w * RTS][x] = A[(row + w * RTS) * K + t * TS + x];
      b[y + w * RTS][x] = B[(t * TS + y + w * RTS) * N + column];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TS; k++) for (int w = 0; w < WPT; w++) sum[w] += a[y + w * RTS][k] * b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int w = 0; w < WPT; w++) C[(row + w * RTS) * N + column] = sum[w];
}
kernel void product_naive(int M, int N, int K, global const float* A, global const float* B, global float* C) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < K; k++) sum += A[y * K + k] * B[k * N + x];
  C[y * N + x] = sum;
})";

constexpr const char* kEveryArgument = R"(
#define IN(type) __global const type* restrict
#define NAME(stem) stem##_kernel
typedef unsigned short count_t;
typedef struct __attribute__((aligned(8))) { int a; float2 b; } Pair;
__attribute__((reqd_work_group_size(8, 4, 1))) __kernel void NAME(all)(
    IN(float4) a, /* int hidden, */ count_t const __global* b,
#ifdef __NV_CL_C_VERSION
    int absent,
#else
    volatile global unsigned int* total,
#endif
    __local float* scratch, read_only image2d_t picture, sampler_t sampler, float2 scale, Pair pair) {
  atomic_add(total, b[get_global_id(0)] + read_imageui(picture, sampler, (int2)(0, get_global_id(1))).x);
})";

constexpr const char* kManyMacros = R"(
#ifndef FILTER_H
#define FILTER_H
#ifndef REAL
#define REAL double
#endif
#ifndef RADIUS
#define RADIUS 2
#endif
#ifndef OTHER_TILE
#define OTHER_TILE 8
#endif
#endif
#ifdef cl_khr_fp64
#endif
enum Mode { FIRST, SECOND = 2 };
constant float WEIGHT = M_PI_F;
kernel void filter(global const REAL* in, global REAL* out, int n) {
  const int LIMIT = n, i = get_global_id(0) * PER_ITEM;
  if (i >= LIMIT) return;
  REAL sum = FLT_EPSILON * SECOND * WEIGHT;
#if MODE == 1
  sum += 1;
#elif MODE == 3
  sum += SPLIT;
#endif
#ifdef FAST
  sum = native_sqrt(sum);
#endif
#if STAGED
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  for (int j = 0; j < PER_ITEM; ++j) out[i + j] = sum + in[i + j] * RADIUS;
}
kernel void other(global int* out) { out[0] = OTHER_TILE + OTHER_COUNT; })";

TEST_CASE("a tiled product gets its shapes, work-group and twin") {
  const Json file = drafted(kTiledProduct);
  check_json(file["buffers"]["A"]["shape"], R"(["M", "K"])");
  check_json(file["buffers"]["B"]["shape"], R"(["K", "N"])");
  check_json(file["buffers"]["C"]["shape"], R"(["M", "N"])");
  CHECK(file["buffers"]["C"]["role"] == "output");
  check_json(file["launches"][0]["global"], R"json(["N", "ceil_div(M, WPT)"])json");
  check_json(file["launches"][0]["local"], R"(["TS", "TS // WPT"])");
  check_json(file["baseline"], R"({"TS": 16, "WPT": 2})");
  CHECK(file["constraints"][0]["require"] == "TS % WPT == 0");
  CHECK(file["reference"]["launches"][0]["kernel"] == "product_naive");
  check_json(file["reference"]["launches"][0]["global"], R"(["N", "M"])");
}

TEST_CASE("signatures are read through macros, typedefs, branches and attributes") {
  const Json file = drafted(kEveryArgument);
  const Json& launch = file["launches"][0];
  CHECK(launch["kernel"] == "all_kernel");
  check_json(launch["local"], "[8, 4]");
  check_json(launch["arguments"], R"(["a", "b", "total", {"local": 128}, "picture", {"sampler": {}},
      {"float2": 0.5}, {"struct": [{"int": 1}, {"float2": 0.5}]}])");
  CHECK(file["buffers"]["a"]["type"] == "float4");
  CHECK(file["buffers"]["b"]["type"] == "ushort");
  CHECK(file["buffers"]["total"]["role"] == "inout");
  CHECK(file["buffers"]["picture"]["type"] == "uint");
}

TEST_CASE("only macros that the kernel leaves open are tuned") {
  const Json file = drafted(kManyMacros);
  CHECK(keys_of(file["parameters"]) == "GROUP_X MODE PER_ITEM SPLIT STAGED WITH_FAST");
  CHECK(keys_of(file["case"]) == "RADIUS REAL n");
  check_json(file["parameters"]["MODE"], "[1, 3]");
  check_json(file["parameters"]["STAGED"], "[0, 1]");
  check_json(file["options"], R"([{"when": "WITH_FAST", "add": "-DFAST"}, "-DOTHER_COUNT=1024"])");
  CHECK(file["buffers"]["out"]["type"] == "REAL");
  CHECK(file["reference"] == "baseline");
  const Json settled = drafted(kManyMacros, {.defines = {"MODE=1", "FAST", "STAGED=0"}});
  CHECK(keys_of(settled["parameters"]) == "GROUP_X PER_ITEM");
}

TEST_CASE("strides in bytes, offsets and borders") {
  const Json file = drafted(R"(
kernel void edge(global const uchar* from, int step, int offset, global float* to, int rows, int cols) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x > 0 && x < cols && y < rows) to[y * cols + x] = *(global const float*)(from + mad24(y, step, 4 * x + offset));
})");
  check_json(
      file["launches"][0]["arguments"],
      R"(["from", {"int": "4 * cols"}, {"int": 0}, "to", {"int": "rows"}, {"int": "cols"}])");
  check_json(file["buffers"]["from"],
             R"({"role": "input", "type": "float", "shape": ["rows", "cols"]})");
  CHECK(file["buffers"]["to"]["role"] == "inout");
}

TEST_CASE("a parameter that an output's size depends on keeps one value") {
  const Json file = drafted(R"(
kernel void sums(global const float* data, global float* partial, int n) {
  local float part[WG];
  part[get_local_id(0)] = get_global_id(0) < n ? data[get_global_id(0)] : 0;
  if (get_local_id(0) == 0) partial[get_group_id(0)] = part[0];
})");
  check_json(file["parameters"], R"({"WG": [64]})");
  check_json(file["buffers"]["partial"]["shape"], R"json(["ceil(n / 64)"])json");
}

TEST_CASE("a grid that moves on is smaller, and a family of toggles is left alone") {
  const Json file = drafted(R"(
kernel void apply(global float* data, int n) {
  for (int pass = 0; pass < PER_ITEM; ++pass) {
    const int i = pass * get_global_size(0) + get_global_id(0);
#if defined(OP_A) || defined(OP_B) || defined(OP_C)
    if (i < n) data[i] += 1;
#else
    if (i < n) data[i] *= 2;
#endif
  }
})");
  CHECK(keys_of(file["parameters"]) == "GROUP_X PER_ITEM");
  CHECK(file["launches"][0]["global"][0] == "ceil_div(n, PER_ITEM)");
  check_json(file["buffers"]["data"]["shape"], R"(["n"])");
}

TEST_CASE("a missing kernel is named") {
  check_contains(error_of([] { return draft_problem("int f() { return 1; }", {}); }),
                 "kernel.cl: it defines no kernel");
  check_contains(error_of([] { return draft_problem(kManyMacros, {.kernel = "filtr"}); }),
                 "did you mean \"filter\"");
}

TEST_CASE("work and depth are bounded") {
  std::string doubling = "#define M0 x x\n";
  for (int level = 1; level < 60; ++level)
    doubling += fmt::format("#define M{0} M{1} M{1}\n", level, level - 1);
  check_contains(error_of([&] { return draft_problem(doubling + "M59", {}); }), "limit of");
  std::string nested = "#define F(x) x\n";
  for (int level = 0; level < 200; ++level) nested += "F(";
  check_contains(error_of([&] { return draft_problem(nested, {}); }), "nest deeper");
  for (const char c : {'(', '!', '*', '['}) {
    const std::string deep(2000, c);
    const std::string source =
        "#if " + deep + "\n#endif\nkernel void k(global int* p) { k(p); p[0] = " + deep + "1; }";
    const std::string error = error_of([&] { return drafted(source); });
    CHECK((error.empty() || error.find("limit of") != std::string::npos));
  }
}

TEST_CASE("the draft of a damaged kernel still loads") {
  const std::vector<std::string> words = split(
      "step in not N _x 0 99999999999 / % - * ( ) ; , { } [ ] \n # local half "
      "get_global_id(2) get_num_groups(0) size min TS float3 struct \xff",
      ' ');
  testing::check_property(200, [&] {
    std::vector<std::string> pieces;
    const std::string whole = *rc::gen::element(kTiledProduct, kEveryArgument, kManyMacros);
    for (std::size_t at = 0; at < whole.size();) {
      const std::size_t end =
          std::max(std::min(whole.find_first_of(" \n[]();,", at), whole.size()), at + 1);
      pieces.push_back(whole.substr(at, end - at));
      at = end;
    }
    const auto below = [](std::size_t end) {
      return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, end));
    };
    for (std::size_t edits = below(6); edits > 0; --edits) {
      const std::string old = pieces[below(pieces.size())];
      const std::string& word = words[below(words.size())];
      if (is_identifier(old) && below(2) == 0) {
        std::ranges::replace(pieces, old, word);
      } else {
        pieces[below(pieces.size())] = word;
      }
    }
    const std::string error = error_of([&] { return drafted(join(pieces, "")); });
    RC_ASSERT(error.empty() || error.find("no kernel") != std::string::npos);
  });
}

}  // namespace
}  // namespace cltune
