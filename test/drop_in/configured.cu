// A program for stock Eigen that is built in each configuration: with Eigen's macros, hostile ones, and the headers
// FIRST and SECOND in that order. It exits with 0 if its results are right.
#include <algorithm>
#include <chrono>
#include <complex>
#include <cstdio>
#include <future>
#include <iostream>
#include <random>
#include <valarray>

#if defined(HOSTILE)
#include "hostile_macros.h"
#endif

#if !defined(SECOND)
#define SECOND <unsupported/Eigen/CXX11/Tensor>
#endif
#if defined(FIRST)
#include FIRST
#endif
#define EIGEN_USE_GPU
#include SECOND

#if defined(HOSTILE) && !(defined(min) && defined(isnan) && defined(slots))
#error "the user's macros are gone"
#endif

using Index = Eigen::Index;
using Matrix = Eigen::Tensor<float, 2>;
using Vector = Eigen::Tensor<float, 1>;

__global__ void addOne(float* values) { values[threadIdx.x] += 1; }

template <typename Device>
void compute(const Device& device, Eigen::TensorMap<Matrix> x, Eigen::TensorMap<Vector> y) {
  const Eigen::array<Index, 1> rows{0}, columns{1};
  y.device(device) = x.sum(rows);
#if !defined(BRIEF)
  const Eigen::array<Eigen::IndexPair<Index>, 1> pairs{{{0, 0}}};
  const Eigen::array<Index, 2> turn{{1, 0}}, one_row{{1, 4}}, down{{8, 1}}, corner{{0, 0}}, square{{4, 4}};
  const Eigen::array<std::pair<Index, Index>, 1> margins{{{1, 1}}};
  y.device(device) += x.contract(x, pairs).maximum(columns) + x.argmax(0).template cast<float>();
  x.device(device) = (x > x.constant(2)).select(x, y.reshape(one_row).broadcast(down)).cumsum(0).eval();
  y.device(device) = x.shuffle(turn).slice(corner, square).mean(columns) + x.chip(1, 0) +
                     y.pad(margins).convolve(x.chip(0, 1).slice(rows, Eigen::DSizes<Index, 1>(3)), rows).eval();
#else
  static_cast<void>(columns);
#endif
}

int main() {
  Matrix x(8, 4);
  Vector expected(4), actual(4);
  for (int i = 0; i < x.size(); ++i) x(i) = static_cast<float>(i % 5);

  Eigen::GpuStreamDevice stream;
  const Eigen::GpuDevice gpu(&stream);
  auto* memory = static_cast<float*>(gpu.allocate(36 * sizeof(float)));
  gpu.memcpyHostToDevice(memory, x.data(), 32 * sizeof(float));
  compute(gpu, {memory, 8, 4}, {memory + 32, 4});
  LAUNCH_GPU_KERNEL(addOne, 1, 4, 0, gpu, memory + 32);
  gpu.memcpyDeviceToHost(actual.data(), memory + 32, 4 * sizeof(float));
  gpu.synchronize();
  gpu.deallocate(memory);

  compute(Eigen::DefaultDevice(), {x.data(), 8, 4}, {expected.data(), 4});
  int wrong = 0;
  for (int i = 0; i < 4; ++i) wrong += actual(i) == expected(i) + 1 ? 0 : 1;
  std::printf("%d wrong, and the back end has %s\n", wrong,
              Eigen::lastGpuError().code() == 0 ? "no report" : "a report");
  return wrong;
}
