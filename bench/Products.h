// The workloads in which each output sums many products. The host checks a sample of them.
#pragma once

#include "Movement.h"

namespace bench {

constexpr Index kSamples = 4096;

// The shape is rows x depth x columns, or rows x depth for a square second factor.
template <typename T>
Measurement timeProduct(const Workload& w, Harness& harness) {
  if (w.shape.size() != 2 && w.shape.size() != 3) throw Unsupported("matmul takes two or three extents");
  const Index rows = w.shape[0];
  const Index depth = w.shape[1];
  const Index columns = w.shape.back();
  const Input<T> first{1, rows * depth};
  const Input<T> second{2, depth * columns};
  const Buffer<T> a(harness.gpu(), first);
  const Buffer<T> b(harness.gpu(), second);
  const Buffer<T> y(harness.gpu(), rows * columns);
  using Shape = Eigen::array<Index, 2>;
  const Eigen::array<Eigen::IndexPair<Index>, 1> pairs{Eigen::IndexPair<Index>(1, 0)};
  const auto call = [&] {
    const auto left = a.as(Shape{rows, depth}), right = b.as(Shape{depth, columns});
    y.as(Shape{rows, columns}).device(harness.gpu()) =
        (kLayout == Eigen::RowMajor ? left : right).contract(kLayout == Eigen::RowMajor ? right : left, pairs);
  };
  const auto expected = [&](Index i) {
    double sum = 0;
    for (Index k = 0; k < depth; ++k) sum += first[i / columns * depth + k] * second[k * columns + i % columns];
    return sum;
  };
  return measure(harness, a.bytes() + b.bytes(), y, call, expected, 0, kSamples);
}

template <typename T, std::size_t Axes>
Measurement timeConvolutionOver(const Workload& w, Harness& harness, Index side) {
  const Box in(w);
  Box out = in;
  Eigen::array<Index, Axes> axes{};
  Eigen::array<Index, Axes> kernel_shape{};
  Index taps = 1;
  for (std::size_t i = 0; i < Axes; ++i, taps *= side) {
    axes[i] = w.axes[i];
    kernel_shape[i] = side;
    if ((out.shape[axes[i]] -= side - 1) < 1) throw Unsupported("the kernel does not fit");
  }
  const Input<T> input{1, in.size()};
  const Input<T> weights{2, taps};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<T> kernel(harness.gpu(), weights);
  const Buffer<T> y(harness.gpu(), out.size());
  const auto expected = [&](Index i) {
    double sum = 0;
    for (Index tap = 0; tap < taps; ++tap) {
      Coordinates at = out.coordinatesOf(i);
      for (Index rest = tap, n = Axes; n-- > 0; rest /= side) at[axes[n]] += rest % side;
      sum += input[in.indexOf(at)] * weights[tap];
    }
    return sum;
  };
  return measure(
      harness, x.bytes(), y,
      [&] { y.as(out.shape).device(harness.gpu()) = x.as(in.shape).convolve(kernel.as(kernel_shape), axes); }, expected,
      0, 64 * kSamples);
}

// With a kernel of 9, 5 x 5 or 3 x 3 x 3.
template <typename T>
Measurement timeConvolution(const Workload& w, Harness& harness) {
  if (w.axes.size() == 1) return timeConvolutionOver<T, 1>(w, harness, 9);
  if (w.axes.size() == 2) return timeConvolutionOver<T, 2>(w, harness, 5);
  if (w.axes.size() == 3) return timeConvolutionOver<T, 3>(w, harness, 3);
  throw Unsupported("convolve takes one to three axes");
}

template <typename T>
Measurement timeFft(const Workload& w, Harness& harness) {
  const Box box(w);
  const Input<T> input{1, box.size()};
  const Buffer<T> x(harness.gpu(), input);
  const Buffer<T> y(harness.gpu(), box.size());
  Index terms = 1;
  for (const Index axis : w.axes) terms *= box.shape[axis];
  const auto expected = [&](Index i) {
    const Coordinates frequency = box.coordinatesOf(i);
    std::complex<double> sum;
    for (Index term = 0; term < terms; ++term) {
      Coordinates at = frequency;
      double turns = 0;
      Index rest = term;
      for (const Index axis : w.axes) {
        at[axis] = rest % box.shape[axis];
        rest /= box.shape[axis];
        turns +=
            static_cast<double>(at[axis] * frequency[axis] % box.shape[axis]) / static_cast<double>(box.shape[axis]);
      }
      sum += input[box.indexOf(at)] * std::polar(1.0, -2 * static_cast<double>(EIGEN_PI) * turns);
    }
    return sum;
  };
  const auto call = [&] {
    y.as(box.shape).device(harness.gpu()) = x.as(box.shape).template fft<Eigen::BothParts, Eigen::FFT_FORWARD>(w.axes);
  };
  const Index samples = std::clamp<Index>((Index{1} << 25) / terms, 4, kSamples);
  return measure(harness, x.bytes(), y, call, expected, std::sqrt(static_cast<double>(terms)), samples);
}

}  // namespace bench
