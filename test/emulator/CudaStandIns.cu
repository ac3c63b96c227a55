// cuBLASLt, cuDNN and cuFFT's real transform, on the host, by the definitions in their manuals. They take floats, and
// halves for attention.
#include "CudaStandIns.h"

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <array>
#include <complex>
#include <cstring>
#include <numeric>
#include <vector>

namespace stand_ins {
namespace {

using Long = std::int64_t;

int enter(const char* function) {
  ++calls[function];
  return statuses[function];
}

template <typename T = float>
std::vector<T> fetch(const void* data, Long count) {
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(data) % 16, 0U);
  std::vector<T> values(count);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost), cudaSuccess);
  return values;
}

template <typename T>
int put(void* data, const std::vector<T>& values) {
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(data) % 16, 0U);
  EXPECT_EQ(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice), cudaSuccess);
  return 0;
}

struct Attributes {
  std::uint64_t values[16];
};

int setAttribute(Attributes* descriptor, int what, const void* value, std::size_t bytes) {
  descriptor->values[what] = 0;
  std::memcpy(&descriptor->values[what], value, bytes);
  return 0;
}

// Stored by columns.
struct MatrixLayout {
  std::vector<float> read(const void* data) const {
    EXPECT_GE(leading, rows);
    return fetch(data, (columns - 1) * leading + rows);
  }

  Long rows, columns, leading;
};

// A descriptor of cuDNN, as the bytes of its attributes.
struct DnnDescriptor {
  template <typename T = Long>
  T get(int key, int i = 0) const {
    T value;
    std::memcpy(&value, &attributes.at(key).at(i * sizeof(T)), sizeof(T));  // NOLINT(bugprone-sizeof-expression)
    return value;
  }
  const DnnDescriptor& part(int key, int i = 0) const { return *static_cast<const DnnDescriptor*>(get<void*>(key, i)); }

  // Of a tensor, in the order batch, channels, height, width.
  Long extent(int axis) const { return get(902, axis); }
  Long size() const { return at(extent(0) - 1, extent(1) - 1, extent(2) - 1, extent(3) - 1) + 1; }
  Long at(Long n, Long c, Long y, Long x) const {
    return n * get(903, 0) + c * get(903, 1) + y * get(903, 2) + x * get(903, 3);
  }

  int kind;
  std::map<int, std::vector<char>> attributes{};
  const DnnDescriptor* graph = nullptr;  // of a candidate
  int engine = 0;
};

// Each engine but the last has a reason to be passed over: it is not deterministic, is an FFT, would use TF32, or must
// be compiled first. Each is the key of an attribute, and a note.
constexpr std::pair<int, int> kEngines[] = {{1303, 4}, {1303, 3}, {1303, 0}, {1305, 0}, {1303, 9}};

void* memoryOf(const DnnDescriptor& tensor, const DnnDescriptor& arguments) {
  int i = 0;
  while (arguments.get(1000, i) != tensor.get(906)) ++i;
  return arguments.get<void*>(1001, i);
}

bool isAttention(const DnnDescriptor& graph) { return graph.part(801).kind == 19; }

// Its steps are two products, a factor and seven for the softmax, and four more hide the later keys. Like the library,
// it multiplies a hidden value by zero.
int attend(const DnnDescriptor& graph, const DnnDescriptor& arguments) {
  using Eigen::half;
  const auto steps = static_cast<int>(graph.attributes.at(801).size() / sizeof(void*));
  EXPECT_TRUE(steps == 10 || steps == 14) << steps;
  const DnnDescriptor &q = graph.part(801).part(1520), &k = graph.part(801).part(1521);
  const DnnDescriptor &v = graph.part(801, steps - 1).part(1521), &y = graph.part(801, steps - 1).part(1522);
  const float scale = *static_cast<const float*>(memoryOf(graph.part(801, 1).part(752), arguments));
  const auto read = [&](const DnnDescriptor& tensor) {
    return fetch<half>(memoryOf(tensor, arguments), tensor.size());
  };
  const auto queries = read(q), keys = read(k), values = read(v);
  auto results = read(y);
  std::vector<float> weights(v.extent(2));
  for (Long row = 0; row < q.extent(0) * q.extent(1) * q.extent(2); ++row) {
    const Long i = row % q.extent(2), head = row / q.extent(2) % q.extent(1), n = row / q.extent(2) / q.extent(1);
    for (Long j = 0; j < v.extent(2); ++j) {
      float score = 0;
      for (Long d = 0; d < q.extent(3); ++d)
        score += float{queries[q.at(n, head, i, d)]} * float{keys[k.at(n, head % k.extent(1), d, j)]};
      weights[j] = steps == 14 && j > i ? 0 : std::exp(score * scale);
    }
    const float total = std::accumulate(weights.begin(), weights.end(), 0.f);
    for (Long d = 0; d < v.extent(3); ++d) {
      float sum = 0;
      for (Long j = 0; j < v.extent(2); ++j) sum += weights[j] * float{values[v.at(n, head % v.extent(1), j, d)]};
      results[y.at(n, head, i, d)] = half(sum / total);
    }
  }
  return put(memoryOf(y, arguments), results);
}

Long fft_length = 0, fft_batch = 0;

}  // namespace

#define STAND_IN(name) \
  int name() { return enter(#name); }

extern "C" {

STAND_IN(eigen_gpu_has_library_stand_ins)

int cublasLtCreate(void** handle) { return *handle = &calls, 0; }
int cublasLtMatmulDescInit_internal(Attributes* product) { return *product = {}, 0; }
int cublasLtMatmulPreferenceInit_internal(Attributes* preference) { return *preference = {}, 0; }
int cublasLtMatmulDescSetAttribute(Attributes* product, int what, const void* value, std::size_t bytes) {
  return setAttribute(product, what, value, bytes);
}
int cublasLtMatmulPreferenceSetAttribute(Attributes* preference, int what, const void* value, std::size_t bytes) {
  return setAttribute(preference, what, value, bytes);
}
int cublasLtMatrixLayoutInit_internal(MatrixLayout* layout, std::size_t, int, Long rows, Long columns, Long leading) {
  return *layout = {rows, columns, leading}, 0;
}
int cublasLtMatmulAlgoGetHeuristic(void*, void*, void*, void*, void*, void*, void*, int, void*, int* found) {
  return *found = 1, enter(__func__);
}

int cublasLtMatmul(void*, const Attributes* product, const float* alpha, const void* a, const MatrixLayout* of_a,
                   const void* b, const MatrixLayout* of_b, const float* beta, const void* c, const MatrixLayout* of_c,
                   void* d, const MatrixLayout* of_d) {
  if (const int status = enter(__func__)) return status;
  const bool turns_a = product->values[3] != 0, turns_b = product->values[4] != 0, has_bias = product->values[7] == 4;
  const Long rows = of_d->rows, depth = turns_a ? of_a->rows : of_a->columns;
  EXPECT_EQ(turns_a ? of_a->columns : of_a->rows, rows);
  EXPECT_EQ(turns_b ? of_b->rows : of_b->columns, of_d->columns);
  EXPECT_EQ(turns_b ? of_b->columns : of_b->rows, depth);
  const void* bias_data = nullptr;
  std::memcpy(&bias_data, &product->values[8], sizeof bias_data);
  const auto left = of_a->read(a), right = of_b->read(b),
             bias = has_bias ? fetch(bias_data, rows) : std::vector<float>(rows);
  auto results = of_c->read(c);
  for (Long n = 0; n < rows * of_d->columns; ++n) {
    const Long i = n % rows, j = n / rows;
    float sum = 0;
    for (Long k = 0; k < depth; ++k) {
      sum += left[turns_a ? k + i * of_a->leading : i + k * of_a->leading] *
             right[turns_b ? j + k * of_b->leading : k + j * of_b->leading];
    }
    float& result = results[i + j * of_d->leading];
    result = *alpha * sum + (*beta != 0 ? *beta * result : 0) + bias[i];
  }
  return put(d, results);
}

int cudnnCreate(void** handle) { return *handle = &calls, 0; }
int cudnnGetProperty(int, int* value) { return *value = minor_version, 0; }
STAND_IN(cudnnSetStream)
int cudnnBackendCreateDescriptor(int kind, DnnDescriptor** descriptor) {
  return ++live_descriptors, *descriptor = new DnnDescriptor{kind}, 0;
}
int cudnnBackendDestroyDescriptor(DnnDescriptor* descriptor) { return --live_descriptors, delete descriptor, 0; }
int cudnnBackendFinalize(const DnnDescriptor* descriptor) { return descriptor->kind == 5 ? enter(__func__) : 0; }

int cudnnBackendSetAttribute(DnnDescriptor* descriptor, int key, int type, Long count, const char* values) {
  const bool is_narrow = type == 1 || type == 4 || type == 7 || type == 8 || type == 14 || type == 18;
  descriptor->attributes[key].assign(values, values + count * (type == 2 ? 1 : is_narrow ? 4 : 8));
  return 0;
}

int cudnnBackendGetAttribute(const DnnDescriptor* descriptor, int key, int, Long, Long* count, void* values) {
  auto** const results = static_cast<DnnDescriptor**>(values);
  *count = 1;
  if (key == 202) {
    for (int i = 0; i < (*count = std::size(kEngines)); ++i)
      results[i]->graph = &descriptor->part(201), results[i]->engine = i;
    if (isAttention(descriptor->part(201))) *count = 2, results[1]->engine = 3;
  } else if (key == 300) {
    results[0]->engine = descriptor->engine;
  } else if (key == 402) {
    *static_cast<Long*>(values) = 1000;
  } else {
    *count = kEngines[descriptor->engine].first == key ? 1 : 0;
    *static_cast<int*>(values) = kEngines[descriptor->engine].second;
  }
  return 0;
}

int cudnnBackendExecute(void*, const DnnDescriptor* plan, const DnnDescriptor* arguments) {
  if (const int status = enter(__func__)) return status;
  if (isAttention(*plan->part(401).graph)) {
    EXPECT_EQ(plan->part(401).engine, 3);
    return attend(*plan->part(401).graph, *arguments);
  }
  EXPECT_EQ(plan->part(401).engine, 4);
  const DnnDescriptor &forward = plan->part(401).graph->part(801), &options = forward.part(702);
  const DnnDescriptor &w = forward.part(703), &x = forward.part(704), &y = forward.part(705);
  EXPECT_EQ(fetch<char>(arguments->get<void*>(1003), 1000).size(), 1000U);
  EXPECT_EQ(std::pair(forward.get<float>(700), forward.get<float>(701)), std::pair(1.f, 0.f));
  const auto input = fetch(memoryOf(x, *arguments), x.size()), filters = fetch(memoryOf(w, *arguments), w.size());
  std::vector<float> results(y.size());
  for (Long i = 0; i < y.size(); ++i) {
    const Long k = i % y.extent(1), pixel = i / y.extent(1), line = pixel / y.extent(3);
    const Long first_channel = k / (y.extent(1) / (x.extent(1) / w.extent(1))) * w.extent(1);
    for (Long tap = 0; tap < w.extent(2) * w.extent(3); ++tap) {
      const Long r = tap / w.extent(3), s = tap % w.extent(3);
      const Long row = line % y.extent(2) * options.get(103, 0) + r * options.get(102, 0) - options.get(105, 0);
      const Long column = pixel % y.extent(3) * options.get(103, 1) + s * options.get(102, 1) - options.get(105, 1);
      if (row < 0 || row >= x.extent(2) || column < 0 || column >= x.extent(3)) continue;
      const float* pixels = &input[x.at(line / y.extent(2), first_channel, row, column)];
      results[i] = std::inner_product(pixels, pixels + w.extent(1), &filters[w.at(k, 0, r, s)], results[i]);
    }
  }
  return put(memoryOf(y, *arguments), results);
}

STAND_IN(cufftCreate)
STAND_IN(cufftDestroy)
STAND_IN(cufftSetAutoAllocation)
STAND_IN(cufftSetStream)
STAND_IN(cufftSetWorkArea)
STAND_IN(cufftExecC2C)
STAND_IN(cufftExecZ2Z)
STAND_IN(cufftExecD2Z)

// It serves the latest plan alone, and declines all but those of real floats.
int cufftMakePlanMany64(int, int, const Long* lengths, void*, Long, Long, void*, Long, Long, int type, Long batch) {
  if (type != 0x2a) return 0x10;
  return fft_length = lengths[0], fft_batch = batch, 0;
}

int cufftExecR2C(int, const void* from, void* to) {
  if (const int status = enter(__func__)) return status;
  const auto points = fetch(from, fft_batch * fft_length);
  const Long bins = fft_length / 2 + 1;
  std::vector<std::complex<float>> results(fft_batch * bins);
  for (Long i = 0; i < fft_batch * bins * fft_length; ++i) {
    const Long result = i / fft_length, point = i % fft_length;
    const auto turns = static_cast<float>(point * (result % bins) % fft_length) / static_cast<float>(fft_length);
    results[result] += points[result / bins * fft_length + point] * std::polar(1.f, -2 * std::acos(-1.f) * turns);
  }
  return put(to, results);
}

}  // extern "C"
}  // namespace stand_ins
