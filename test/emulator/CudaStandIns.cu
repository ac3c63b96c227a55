// cuBLASLt, cuDNN and cuFFT's real transform for floats, on the host, by the definitions in their manuals.
#include "CudaStandIns.h"

#include <cuda_runtime.h>
#include <gtest/gtest.h>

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

// A tensor or a filter with its channels last, or else a convolution.
struct DnnDescriptor {
  Long size() const { return count * height * width * channels; }
  Long at(Long n, Long y, Long x, Long c) const { return ((n * height + y) * width + x) * channels + c; }

  Long count, channels, height, width;
  std::array<Long, 2> padding, stride, dilation;
  Long groups;
};

int createDescriptor(DnnDescriptor** descriptor) {
  static std::array<DnnDescriptor, 16> room;
  static std::size_t used = 0;
  *descriptor = &room.at(used++);
  return 0;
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
int cudnnCreateTensorDescriptor(DnnDescriptor** descriptor) { return createDescriptor(descriptor); }
int cudnnCreateFilterDescriptor(DnnDescriptor** descriptor) { return createDescriptor(descriptor); }
int cudnnCreateConvolutionDescriptor(DnnDescriptor** descriptor) { return createDescriptor(descriptor); }
STAND_IN(cudnnSetStream)
STAND_IN(cudnnSetConvolutionMathType)

int cudnnSetTensor4dDescriptor(DnnDescriptor* tensor, int format, int type, int n, int c, int h, int w) {
  EXPECT_EQ(std::pair(format, type), std::pair(1, 0));
  return *tensor = {n, c, h, w, {}, {}, {}, 0}, 0;
}
int cudnnSetFilter4dDescriptor(DnnDescriptor* filter, int type, int format, int k, int c, int h, int w) {
  return cudnnSetTensor4dDescriptor(filter, format, type, k, c, h, w);
}
int cudnnSetConvolution2dDescriptor(DnnDescriptor* convolution, int pad_h, int pad_w, int u, int v, int dilation_h,
                                    int dilation_w) {
  return *convolution = {0, 0, 0, 0, {pad_h, pad_w}, {u, v}, {dilation_h, dilation_w}, 1}, 0;
}
int cudnnSetConvolutionGroupCount(DnnDescriptor* convolution, int groups) { return convolution->groups = groups, 0; }
int cudnnGetConvolutionForwardWorkspaceSize(void*, void*, void*, void*, void*, int, std::size_t* bytes) {
  return *bytes = 1000, enter(__func__);
}

int cudnnConvolutionForward(void*, const float* alpha, const DnnDescriptor* of_x, const void* x,
                            const DnnDescriptor* of_w, const void* w, const DnnDescriptor* c, int, void* workspace,
                            std::size_t bytes, const float* beta, const DnnDescriptor* of_y, void* y) {
  if (const int status = enter(__func__)) return status;
  EXPECT_EQ(fetch<char>(workspace, static_cast<Long>(bytes)).size(), 1000U);
  EXPECT_EQ(std::pair(*alpha, *beta), std::pair(1.f, 0.f));
  const auto input = fetch(x, of_x->size()), filters = fetch(w, of_w->size());
  std::vector<float> results(of_y->size());
  for (Long i = 0; i < of_y->size(); ++i) {
    const Long k = i % of_y->channels, pixel = i / of_y->channels, line = pixel / of_y->width;
    const Long first_channel = k / (of_y->channels / c->groups) * of_w->channels;
    for (Long tap = 0; tap < of_w->height * of_w->width; ++tap) {
      const Long r = tap / of_w->width, s = tap % of_w->width;
      const Long row = line % of_y->height * c->stride[0] + r * c->dilation[0] - c->padding[0];
      const Long column = pixel % of_y->width * c->stride[1] + s * c->dilation[1] - c->padding[1];
      if (row < 0 || row >= of_x->height || column < 0 || column >= of_x->width) continue;
      const float* pixels = &input[of_x->at(line / of_y->height, row, column, first_channel)];
      results[i] = std::inner_product(pixels, pixels + of_w->channels, &filters[of_w->at(k, r, s, 0)], results[i]);
    }
  }
  return put(y, results);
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
